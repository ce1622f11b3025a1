"""Evidence for a parameter's type, strongest first."""

import ast
import builtins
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
    parameters,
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
    without_none,
)
from detour.ecosystems.python.annotations.uses import (
    attributes_used,
    declared_for,
    expected_by_callee,
    fallback_for,
    implied_by_operation,
    is_tested_for_none,
    of_attributes_used,
    tested_classes,
)
from detour.ecosystems.python.source import Function, last_name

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
    uses = _uses(unit, function, parameter)
    may_be_none = any(is_tested_for_none(unit, use) for use in uses)
    for each in _hints(unit, function, parameter, uses, passed, oracle):
        # The checker skips untyped callers, so their arguments are compared here.
        if not _contradicts(each, seen) and not _lacks_attribute(unit, each, uses):
            yield union([each, NONE]) if may_be_none else each


def _hints(
    unit: Unit,
    function: Function,
    parameter: ast.arg,
    uses: list[ast.expr],
    passed: list[Type],
    oracle: Oracle,
) -> Iterator[Type]:
    """A namesake's annotation is preferred wherever other evidence bears it out: it is the
    author's own, and often wider than what any one caller or use shows.
    """
    votes = declared.of_namesakes(unit, function, parameter)
    namesakes = [each for each, _ in votes.most_common()]
    tested = tested_classes(unit, uses)

    # What the authors have declared.
    stated = [declared_for(unit, use) for use in uses]
    yield agreed(declared.of_overriders(unit, function, parameter))
    yield from (each for each in namesakes if each in stated)
    yield from (union([*tested, each]) for each in stated)
    yield declared.documented(unit, function, parameter)

    # What the default and the callers pass.
    if (given := unit.codebase.common(passed)) != NONE:
        wanted = {*widen(given).members, *tested}
        yield from (each for each in namesakes if wanted <= set(each.members))
        yield from (union([*tested, each]) for each in (widen(given), given))
    if len(tested) > 1:
        yield union(tested)

    # What the body does with it.
    shown = [
        agreed(implied_by_operation(unit, use, oracle) for use in uses),
        of_attributes_used(unit, parameter, uses),
        *(expected_by_callee(unit, use, oracle) for use in uses),
    ]
    popular = [each for each in namesakes[:3] if votes[each] >= _ENOUGH_VOTES]
    yield from (each for each in namesakes if without_none(each) in shown)
    if len(namesakes) == 1:
        yield from popular
    yield from (union([*tested, each]) for each in shown)
    yield from popular
    yield from (fallback_for(unit, use, oracle) for use in uses)


def _contradicts(candidate: Type, seen: Type) -> bool:
    """Whether plain values that callers pass would not fit a plain type."""
    offered = set(widen(candidate).members) - {NONE}
    if not offered <= SCALARS:
        return False
    offered |= {builtin("int")} if builtin("float") in offered else set()
    offered |= {builtin("bool")} if builtin("int") in offered else set()
    return any(each.name.startswith("builtins.") for each in set(seen.members) - offered)


def _lacks_attribute(unit: Unit, candidate: Type, uses: list[ast.expr]) -> bool:
    """Whether a built-in type is one that the body could not work with."""
    module, _, name = candidate.name.rpartition(".")
    cls = getattr(builtins, name, None) if module == "builtins" and name != "type" else None
    return cls is not None and not all(hasattr(cls, each) for each in attributes_used(unit, uses))


def _uses(unit: Unit, function: Function, parameter: ast.arg) -> list[ast.expr]:
    """Where the value is read: by its name, or from the attribute that it is kept in."""
    if parameter in (function.args.vararg, function.args.kwarg):
        return []
    nodes = (node for statement in function.body for node in ast.walk(statement))
    names = (node for node in nodes if isinstance(node, ast.Name) and node.id == parameter.arg)
    direct = [name for name in names if isinstance(name.ctx, ast.Load)]
    return [*direct, *(use for name in direct for use in _uses_as_attribute(unit, name))]


def _uses_as_attribute(unit: Unit, value: ast.expr) -> list[ast.Attribute]:
    """After `self.name = value`, the reads of `self.name`, unless it is also given other values."""
    owner = unit.owner(value)
    match unit.parents[value]:
        case ast.Assign(targets=[ast.Attribute(value=ast.Name(id="self")) as kept]) if owner:
            others = [
                node
                for node in ast.walk(owner)
                if isinstance(node, ast.Attribute) and node.attr == kept.attr and node is not kept
                if last_name(node.value) == "self" and unit.owner(node) is owner
            ]
            return others if all(isinstance(each.ctx, ast.Load) for each in others) else []
    return []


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
        found = type_at_call(home, value, oracle)
        if reaches(home, call, unit, function, oracle):
            yield found
