"""What one use of a value says about its type."""

import ast
from collections.abc import Sequence

from detour.ecosystems.python.annotations.calls import callee_of
from detour.ecosystems.python.annotations.codebase import Unit
from detour.ecosystems.python.annotations.syntax import is_none, own_nodes, parameter_at, slot_of
from detour.ecosystems.python.annotations.types import UNKNOWN, Type, builtin, without_none
from detour.ecosystems.python.source import Function, last_name


def declared_for(unit: Unit, use: ast.expr) -> Type:
    """The project's own annotation on the place that a value goes to unchanged."""
    match unit.parents[use]:
        case ast.Return():
            return unit.type_of(getattr(unit.scope(use), "returns", None))
        case ast.AnnAssign(annotation=annotation, value=value) if value is use:
            return unit.type_of(annotation)
    parent = unit.parents[use]
    call = unit.parents[parent] if isinstance(parent, ast.keyword) else parent
    if isinstance(call, ast.Call) and (slot := slot_of(call, use)) is not None:
        home, callee = callee_of(unit, call) or (unit, None)
        if isinstance(callee, Function) and (parameter := parameter_at(home, callee, slot)):
            return home.type_of(parameter.annotation)
    return UNKNOWN


def tested_classes(unit: Unit, uses: Sequence[ast.expr]) -> list[Type]:
    """The classes that `isinstance` looks for, each of which the author expects to meet."""
    found: list[Type] = []
    for use in uses:
        match unit.parents[use]:
            case ast.Call(func=ast.Name(id="isinstance"), args=[value, classes]) if value is use:
                for each in classes.elts if isinstance(classes, ast.Tuple) else [classes]:
                    found += without_none(unit.type_of(each)).members
    # A bare `list` says nothing of its items; other evidence may.
    bare = {UNKNOWN, *map(builtin, ("list", "dict", "set", "tuple", "type"))}
    return [each for each in dict.fromkeys(found) if each not in bare]


def is_tested_for_none(unit: Unit, use: ast.expr) -> bool:
    """Whether the value that was passed is compared with None, not a later one of that name."""
    test, scope = unit.parents[use], unit.scope(use)
    if not isinstance(test, ast.Compare) or not is_none(test.comparators[0]) or not scope:
        return False
    names = (each for each in own_nodes(scope) if isinstance(each, ast.Name))
    stores = (each for each in names if isinstance(each.ctx, ast.Store))
    return not any(each.id == last_name(use) and each.lineno < use.lineno for each in stores)
