"""Which function a call means, and which calls mean a function."""

import ast
from collections.abc import Iterable, Iterator

from detour.ecosystems.python.annotations.codebase import Member, Unit
from detour.ecosystems.python.annotations.declared import of_local
from detour.ecosystems.python.annotations.oracle import Oracle
from detour.ecosystems.python.annotations.syntax import decorators, is_method, own_nodes
from detour.ecosystems.python.annotations.types import (
    UNKNOWN,
    Type,
    from_value,
    known_part,
    without_none,
)
from detour.ecosystems.python.source import Function, last_name

MAX_CALL_SITES = 30


def callee_of(unit: Unit, call: ast.Call) -> Member | None:
    """The project's function that a call plainly means."""
    functions = (each for each in _callees(unit, call) if isinstance(each.node, Function))
    return next((each for each in functions if not _is_marked(each.node, "overload")), None)


def _callees(unit: Unit, call: ast.Call) -> Iterable[Member]:
    codebase, owner, name = unit.codebase, unit.owner(call), last_name(call.func)
    receiver = ast.unparse(call.func.value) if isinstance(call.func, ast.Attribute) else ""
    if owner and receiver in ("self", "cls"):
        return codebase.lookup(unit, owner, name)
    if owner and receiver == "super()":
        found = codebase.lookup(unit, owner, name)
        return (each for each in found if each.unit.scope(each.node) is not owner)
    if owner and name == "cls" and not receiver:
        return codebase.lookup(unit, owner, "__init__")
    if cls := codebase.find_class(unit.resolve(receiver)):
        found = codebase.lookup(*cls, name)
        return (each for each in found if _is_marked(each.node, "staticmethod", "classmethod"))
    full = unit.resolve(ast.unparse(call.func))
    if cls := codebase.find_class(full):
        return codebase.lookup(*cls, "__init__")
    return filter(None, [codebase.definition(full)])


def _is_marked(node: ast.stmt, *marks: str) -> bool:
    return isinstance(node, Function) and not decorators(node).isdisjoint(marks)


def calls_of(unit: Unit, function: Function) -> Iterator[tuple[Unit, ast.Call]]:
    """Calls by the function's name, those in its own file first."""
    owner = unit.scope(function)
    is_maker = isinstance(owner, ast.ClassDef) and function.name == "__init__"
    name = getattr(owner, "name", "") if is_maker else function.name
    names = {name, function.name, *["cls"] * is_maker}
    for home in dict.fromkeys([unit, *unit.codebase.mentioning(name)]):
        for node in home.nodes:
            if isinstance(node, ast.Call) and last_name(node.func) in names:
                yield home, node


def reaches(home: Unit, call: ast.Call, unit: Unit, function: Function, oracle: Oracle) -> bool:
    """Whether a call by the function's name is a call of that very function."""
    if callee := callee_of(home, call):
        return callee.node is function
    if not is_method(unit, function) or not isinstance(call.func, ast.Attribute):
        return False
    named = home.resolve(ast.unparse(call.func.value))
    if named and not home.codebase.definition(named):  # a module, or a library's object
        return False
    receiver = without_none(type_at_call(home, call.func.value, oracle))
    if receiver == UNKNOWN:  # outside what the checker reads: trust a name that nothing shares
        return _is_distinctive(unit, function)
    classes = filter(None, (unit.codebase.find_class(each.name) for each in receiver.members))
    nearest = filter(
        None, (next(unit.codebase.lookup(*each, function.name), None) for each in classes)
    )
    return any(each.unit.scope(each.node) is unit.owner(function) for each in nearest)


def _is_distinctive(unit: Unit, function: Function) -> bool:
    if any(hasattr(each, function.name) for each in (str, dict, list, set)):
        return False
    units = unit.codebase.mentioning(f"def {function.name}")
    namesakes = {node for each in units for node in each.functions if node.name == function.name}
    return namesakes - {node for _, node in unit.codebase.overriders(unit, function)} == {function}


def type_at_call(unit: Unit, value: ast.expr, oracle: Oracle) -> Type:
    """The checker's word; in a file that it does not read, such as a test, the source's."""
    found = known_part(oracle.type_of(unit, value))
    return _plain_type(unit, _only_value(unit, value)) if found == UNKNOWN else found


def _only_value(unit: Unit, value: ast.expr) -> ast.expr:
    """For a local variable that is assigned once, what it is assigned."""
    if not isinstance(value, ast.Name) or not isinstance(scope := unit.scope(value), Function):
        return value
    names = (each for each in own_nodes(scope) if isinstance(each, ast.Name))
    match [unit.parents[each] for each in names if each.id == value.id and _is_stored(each)]:
        case [ast.Assign(value=assigned)]:
            return assigned
    return value


def _is_stored(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)


def _plain_type(unit: Unit, value: ast.expr) -> Type:
    if isinstance(value, ast.Name) and isinstance(scope := unit.scope(value), Function):
        return of_local(unit, scope, value.id)
    if not isinstance(value, ast.Call):
        return from_value(value)
    if unit.codebase.find_class(full := unit.resolve(ast.unparse(value.func))):
        return Type(full or "")
    home, callee = callee_of(unit, value) or (unit, None)
    is_plain = isinstance(callee, ast.FunctionDef) and not callee.decorator_list
    return home.type_of(getattr(callee, "returns", None)) if is_plain else UNKNOWN
