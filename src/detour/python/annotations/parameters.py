"""Evidence for a parameter's type, strongest first."""

import ast
from collections.abc import Iterator

from detour.python.annotations import declared
from detour.python.annotations.codebase import Unit
from detour.python.annotations.oracle import Oracle
from detour.python.annotations.syntax import (
    decorators,
    default_of,
    is_method,
    is_none,
    parameter_at,
    parameters,
    slot_of,
)
from detour.python.annotations.types import (
    NONE,
    UNKNOWN,
    Type,
    agreed,
    builtin,
    from_value,
    union,
    widen,
    without_none,
)
from detour.python.annotations.uses import (
    declared_for,
    expected_by_callee,
    fallback_for,
    implied_by_operation,
    of_attributes_used,
    tested_classes,
)
from detour.python.source import Function, last_name

MAX_CALL_SITES = 30
_ENOUGH_VOTES = 2


def parameter_types(
    unit: Unit, function: Function, parameter: ast.arg, oracle: Oracle
) -> Iterator[Type]:
    default = default_of(function, parameter)
    for each in _evidence(unit, function, parameter, oracle):
        if each != NONE:  # a default of None says nothing of the other values
            yield union([each, NONE]) if is_none(default) else each


def _evidence(unit: Unit, function: Function, parameter: ast.arg, oracle: Oracle) -> Iterator[Type]:
    yield from declared.demanded(unit, function, parameter)
    if "overload" in decorators(function):  # it has no body, and no caller of its own
        yield from_value(default_of(function, parameter))
        return
    yield from of_foreign_base(unit, function, parameter, oracle)
    passed = list(_passed(unit, function, parameter, oracle))
    seen = union(each for each in passed if each != UNKNOWN)
    for each in _hints(unit, function, parameter, passed, oracle):
        # The checker skips untyped callers, so their arguments are compared here.
        if not _contradicts(each, seen):
            yield each


def _hints(
    unit: Unit, function: Function, parameter: ast.arg, passed: list[Type], oracle: Oracle
) -> Iterator[Type]:
    is_single = parameter not in (function.args.vararg, function.args.kwarg)
    uses = _uses(function, parameter) if is_single else []
    given, tested = agreed(passed), tested_classes(unit, uses)
    namesakes = declared.of_namesakes(unit, function, parameter)
    stated = [declared_for(unit, use) for use in uses]
    yield agreed(declared.of_overriders(unit, function, parameter))
    yield from (each for each, _ in namesakes.most_common() if each in stated)
    yield from (union([*tested, each]) for each in stated)
    yield declared.documented(unit, function, parameter)
    if given != NONE:
        wanted = {*widen(given).members, *tested}
        yield from (each for each, _ in namesakes.most_common() if wanted <= set(each.members))
        yield from (union([*tested, each]) for each in (widen(given), given))
    if len(tested) > 1:
        yield union(tested)
    voted = [each for each, votes in namesakes.most_common(3) if votes >= _ENOUGH_VOTES]
    implied = agreed(implied_by_operation(unit, use, oracle) for use in uses)
    expected = [expected_by_callee(unit, use, oracle) for use in uses]
    shown = [implied, of_attributes_used(unit, parameter, uses), *expected]
    yield from (each for each in namesakes if without_none(each) in shown)
    yield from voted if len(namesakes) == 1 else []
    yield from (union([*tested, each]) for each in shown)
    yield from voted
    yield from (fallback_for(unit, use, oracle) for use in uses)


def _contradicts(candidate: Type, seen: Type) -> bool:
    """Whether plain values that callers pass would not fit a plain type."""
    scalars = {builtin(name) for name in ("str", "bytes", "int", "float", "bool")}
    offered = set(widen(candidate).members) - {NONE}
    if not offered <= scalars:
        return False
    offered |= {builtin("int")} if builtin("float") in offered else set()
    offered |= {builtin("bool")} if builtin("int") in offered else set()
    return any(each.name.startswith("builtins.") for each in set(seen.members) - offered)


def _uses(function: Function, parameter: ast.arg) -> list[ast.Name]:
    return [
        node
        for statement in function.body
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and node.id == parameter.arg and type(node.ctx) is ast.Load
    ]


def of_foreign_base(
    unit: Unit, function: Function, parameter: ast.arg | None, oracle: Oracle
) -> Iterator[Type]:
    """What a library's class declares for the method that this one overrides."""
    owner = unit.scope(function)
    if not isinstance(owner, ast.ClassDef) or not owner.bases or function.name == "__init__":
        return
    signatures = oracle.signatures(unit, function)
    if len(signatures) == 1 and parameter is None:
        yield signatures[0].returns
    elif len(signatures) == 1 and parameter:
        by_name = {each.name.lstrip("*"): each.type for each in signatures[0].parameters}
        at = parameters(unit, function).index(parameter)
        yield by_name.get(parameter.arg) or signatures[0].expects(at)


def _passed(unit: Unit, function: Function, parameter: ast.arg, oracle: Oracle) -> Iterator[Type]:
    if default := default_of(function, parameter):
        yield oracle.type_of(unit, default)
    sites = [
        (home, call, value)
        for home, call in calls_of(unit, function)
        for value in (*call.args, *(each.value for each in call.keywords))
        if (slot := slot_of(call, value)) is not None
        and parameter_at(unit, function, slot) is parameter
    ]
    for home, call, value in sites[:MAX_CALL_SITES]:
        found = oracle.type_of(home, value)
        if reaches(home, call, unit, function, oracle):
            yield found if found != UNKNOWN else from_value(value)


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
    if callee := declared.callee_of(home, call):
        return callee.node is function
    if not is_method(unit, function) or not isinstance(call.func, ast.Attribute):
        return False
    named = home.resolve(ast.unparse(call.func.value))
    if named and not home.codebase.definition(named):  # a module, or a library's object
        return False
    owner, receiver = unit.owner(function), without_none(oracle.type_of(home, call.func.value))
    if receiver == UNKNOWN:  # outside what the checker reads: trust a name that nothing shares
        return _is_distinctive(unit, function)
    for member in receiver.members:
        found = unit.codebase.definition(member.name)
        if found and isinstance(found.node, ast.ClassDef) and owner:
            nearest = next(unit.codebase.lookup(found.unit, found.node, function.name), None)
            if nearest and nearest.unit.scope(nearest.node) is owner:
                return True
    return False


def _is_distinctive(unit: Unit, function: Function) -> bool:
    if any(hasattr(each, function.name) for each in (str, dict, list, set)):
        return False
    units = unit.codebase.mentioning(f"def {function.name}")
    namesakes = {node for each in units for node in each.functions if node.name == function.name}
    owner = unit.owner(function)
    overriders = unit.codebase.overriders(owner, function.name) if owner else ()
    return namesakes - {each.node for each in overriders} == {function}
