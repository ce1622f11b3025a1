"""Evidence for a parameter's type, strongest first."""

import ast
from collections.abc import Iterator

from detour.ecosystems.python.annotations import declared
from detour.ecosystems.python.annotations.calls import (
    MAX_CALL_SITES,
    calls_of,
    reaches,
    type_at_call,
)
from detour.ecosystems.python.annotations.codebase import Unit
from detour.ecosystems.python.annotations.oracle import Oracle
from detour.ecosystems.python.annotations.syntax import (
    decorators,
    default_of,
    is_none,
    parameter_at,
    slot_of,
)
from detour.ecosystems.python.annotations.types import (
    NONE,
    SCALARS,
    UNKNOWN,
    Type,
    agreed,
    builtin,
    from_value,
    union,
    widen,
)
from detour.ecosystems.python.annotations.uses import (
    declared_for,
    is_tested_for_none,
    tested_classes,
)
from detour.ecosystems.python.source import Function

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
    passed = list(_passed(unit, function, parameter, oracle))
    seen = union(each for each in passed if each != UNKNOWN)
    uses = _uses(function, parameter)
    may_be_none = any(is_tested_for_none(unit, use) for use in uses)
    for each in _hints(unit, function, parameter, uses, passed):
        # The checker skips untyped callers, so their arguments are compared here.
        if not _contradicts(each, seen):
            yield union([each, NONE]) if may_be_none else each


def _hints(
    unit: Unit, function: Function, parameter: ast.arg, uses: list[ast.expr], passed: list[Type]
) -> Iterator[Type]:
    """A namesake's annotation is preferred wherever other evidence bears it out: it is the
    author's own, and often wider than what any one caller or use shows.
    """
    votes = declared.of_namesakes(unit, function, parameter)
    namesakes = [each for each, _ in votes.most_common()]
    tested = tested_classes(unit, uses)

    # What the authors have declared.
    yield agreed(declared.of_overriders(unit, function, parameter))
    yield from (union([*tested, declared_for(unit, use)]) for use in uses)

    # What the default and the callers pass.
    if (given := unit.codebase.common(passed)) != NONE:
        wanted = {*widen(given).members, *tested}
        yield from (each for each in namesakes if wanted <= set(each.members))
        yield from (union([*tested, each]) for each in (widen(given), given))

    # What the name means elsewhere.
    yield from (each for each in namesakes[:3] if votes[each] >= _ENOUGH_VOTES)


def _contradicts(candidate: Type, seen: Type) -> bool:
    """Whether plain values that callers pass would not fit a plain type."""
    offered = set(widen(candidate).members) - {NONE}
    if not offered <= SCALARS:
        return False
    offered |= {builtin("int")} if builtin("float") in offered else set()
    offered |= {builtin("bool")} if builtin("int") in offered else set()
    return any(each.name.startswith("builtins.") for each in set(seen.members) - offered)


def _uses(function: Function, parameter: ast.arg) -> list[ast.expr]:
    if parameter in (function.args.vararg, function.args.kwarg):
        return []
    nodes = (node for statement in function.body for node in ast.walk(statement))
    names = (node for node in nodes if isinstance(node, ast.Name) and node.id == parameter.arg)
    return [name for name in names if isinstance(name.ctx, ast.Load)]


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
        found = type_at_call(home, value, oracle)
        if reaches(home, call, unit, function, oracle):
            yield found
