"""What one use of a value says about its type."""

import ast
from collections.abc import Sequence

from detour.ecosystems.python.annotations import declared
from detour.ecosystems.python.annotations.calls import callee_of
from detour.ecosystems.python.annotations.codebase import Unit, defined_name
from detour.ecosystems.python.annotations.oracle import Oracle
from detour.ecosystems.python.annotations.syntax import is_none, own_nodes, parameter_at, slot_of
from detour.ecosystems.python.annotations.types import (
    NONE,
    SCALARS,
    UNKNOWN,
    Type,
    agreed,
    builtin,
    union,
    widen,
    without_none,
)
from detour.ecosystems.python.source import Function, last_name

_KEYED = ("dict", "defaultdict", "OrderedDict", "Mapping", "MutableMapping")
_INDEXED = ("list", "str", "bytes", "tuple", "Sequence", "deque")
_PATH_LIKE = Type("os.PathLike", (builtin("str"),))


def _call_around(unit: Unit, use: ast.expr) -> tuple[ast.Call, int | str] | None:
    parent = unit.parents[use]
    call = unit.parents[parent] if isinstance(parent, ast.keyword) else parent
    if isinstance(call, ast.Call) and (slot := slot_of(call, use)) is not None:
        return call, slot
    return None


def declared_for(unit: Unit, use: ast.expr, hops: int = 2) -> Type:
    """The project's own annotation on the place that a value goes to unchanged."""
    match unit.parents[use]:
        case ast.BoolOp(op=ast.Or()) as choice:
            return declared_for(unit, choice, hops)
        case ast.IfExp(test=test) as choice if test is not use:
            return declared_for(unit, choice, hops)
        case ast.Return():
            return unit.type_of(getattr(unit.scope(use), "returns", None))
        case ast.AnnAssign(annotation=annotation, value=value) if value is use:
            return unit.type_of(annotation)
        case ast.Assign(targets=[ast.Attribute(value=ast.Name(id="self")) as target], value=value):
            return declared.of_attribute(unit, target) if value is use else UNKNOWN
        case ast.Assign(targets=[ast.Name() as target], value=value) if value is use and hops:
            return _declared_for_local(unit, target, hops - 1)
    call, slot = _call_around(unit, use) or (None, 0)
    callee = callee_of(unit, call) if call else None
    if callee and isinstance(callee.node, Function):
        parameter = parameter_at(callee.unit, callee.node, slot)
        return callee.unit.type_of(parameter.annotation if parameter else None)
    return UNKNOWN


def _declared_for_local(unit: Unit, target: ast.Name, hops: int) -> Type:
    if not isinstance(function := unit.scope(target), Function):
        return UNKNOWN
    if (stated := declared.of_local(unit, function, target.id)) != UNKNOWN:
        return stated
    names = [each for each in own_nodes(function) if isinstance(each, ast.Name)]
    uses = [each for each in names if each.id == target.id and each is not target]
    if any(isinstance(each.ctx, ast.Store) for each in uses):
        return UNKNOWN
    return agreed([declared_for(unit, use, hops) for use in uses])


def fallback_for(unit: Unit, use: ast.expr, oracle: Oracle) -> Type:
    """In `value or {}`, the value is like its fallback, or None."""
    match unit.parents[use]:
        case ast.BoolOp(op=ast.Or(), values=[first, fallback]) if first is use:
            return union([widen(oracle.type_of(unit, fallback)), NONE])
    return UNKNOWN


def expected_by_callee(unit: Unit, use: ast.expr, oracle: Oracle) -> Type:
    call, slot = _call_around(unit, use) or (None, 0)
    if call is None or last_name(call.func) in ("isinstance", "issubclass", "super", "cast"):
        return UNKNOWN  # these lose their meaning to the checker once they are asked about
    return _everyday(agreed(each.expects(slot) for each in oracle.signatures(unit, call.func)))


def _everyday(expected: Type) -> Type:
    """What a person writes for the standard library's exact ideas of a path and a file."""
    if _PATH_LIKE in expected.members:  # it also takes bytes and descriptors
        return union([builtin("str"), _PATH_LIKE, *{NONE} & {*expected.members}])
    if expected.name in ("_typeshed.SupportsRead", "_typeshed.SupportsWrite") and expected.args:
        return union(Type("typing.IO", (each,)) for each in expected.args[0].members)
    if expected.name.endswith("._ReadableFileobj"):
        return Type("typing.IO", (builtin("bytes"),))
    return expected


def implied_by_operation(unit: Unit, use: ast.expr, oracle: Oracle) -> Type:
    """A value is like what it is compared with or added to, and fits what it goes into."""
    match unit.parents[use]:
        case ast.Compare(left=left, ops=[ast.In() | ast.NotIn()], comparators=[whole]):
            return _element(oracle.type_of(unit, whole)) if left is use else UNKNOWN
        case ast.Compare(ops=[ast.Is() | ast.IsNot()]):
            return UNKNOWN
        case ast.Compare(left=left, comparators=others):
            return _scalar(unit, [each for each in (left, *others) if each is not use], oracle)
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub(), right=right):
            return _scalar(unit, [right if left is use else left], oracle)
        case ast.Subscript(value=whole, slice=key) if key is use:
            container = oracle.type_of(unit, whole)
            kind = container.name.rpartition(".")[2]
            if kind in _INDEXED:
                return builtin("int")
            return _element(container) if kind in _KEYED else UNKNOWN
        case ast.Assign(targets=[ast.Subscript(value=whole, slice=key)]) if (
            type(key) is not ast.Slice
        ):
            container = oracle.type_of(unit, whole)
            is_plain = container.name.rpartition(".")[2] in (*_KEYED, "list") and container.args
            return container.args[-1] if is_plain else UNKNOWN
        case ast.Attribute(attr="write") as method:
            call = unit.parents[method]
            data = _scalar(unit, call.args, oracle) if isinstance(call, ast.Call) else UNKNOWN
            if data in (builtin("str"), builtin("bytes")):
                return Type("typing.IO", (data,))
    return UNKNOWN


def _scalar(unit: Unit, operands: Sequence[ast.expr], oracle: Oracle) -> Type:
    found = widen(agreed([oracle.type_of(unit, each) for each in operands]))
    return found if found in SCALARS else UNKNOWN


def _element(container: Type) -> Type:
    if container.name == "builtins.tuple":
        return agreed(each for each in container.args if each.name != "...")
    return container.args[0] if container.args and container.name != "|" else UNKNOWN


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


def attributes_used(unit: Unit, uses: Sequence[ast.expr]) -> set[str]:
    parents = (unit.parents[use] for use in uses)
    return {each.attr for each in parents if isinstance(each, ast.Attribute)}


def of_attributes_used(unit: Unit, parameter: ast.arg, uses: Sequence[ast.expr]) -> Type:
    """Text, or the one class of the project that has every attribute that is used."""
    if not (used := attributes_used(unit, uses)):
        return UNKNOWN
    if all(hasattr(str, name) for name in used) and not any(hasattr(list, name) for name in used):
        could_be_bytes = all(hasattr(bytes, name) for name in used) and _handles_bytes(
            unit, parameter
        )
        return UNKNOWN if could_be_bytes else builtin("str")
    if all(hasattr(bytes, name) for name in used) and "decode" in used:
        return builtin("bytes")
    fits = [
        Type(f"{home.module}.{cls.name}")
        for home in unit.codebase.mentioning(max(sorted(used), key=len))
        for cls in home.tree.body
        if isinstance(cls, ast.ClassDef)
        and used <= _attributes(cls)
        and (len(used) > 1 or cls.name.lower() == parameter.arg.replace("_", ""))
    ]
    return fits[0] if len(fits) == 1 else UNKNOWN


def _handles_bytes(unit: Unit, parameter: ast.arg) -> bool:
    nodes = ast.walk(unit.scope(parameter) or unit.tree)
    return any(
        isinstance(getattr(node, "value", None), bytes) or last_name(node) in ("bytes", "decode")
        for node in nodes
    )


def _attributes(cls: ast.ClassDef) -> set[str]:
    stores = (node for node in ast.walk(cls) if isinstance(node, ast.Attribute))
    assigned = {node.attr for node in stores if isinstance(node.ctx, ast.Store)}
    return assigned | set(map(defined_name, cls.body))
