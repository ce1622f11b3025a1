"""What the project's authors have already written down elsewhere."""

import ast
from collections import Counter
from collections.abc import Iterator

from detour.ecosystems.python.annotations.codebase import Member, Unit
from detour.ecosystems.python.annotations.syntax import (
    decorators,
    is_method,
    own_nodes,
    parameters,
    positional,
)
from detour.ecosystems.python.annotations.types import (
    FALSE,
    LITERAL,
    NONE,
    TRUE,
    UNKNOWN,
    Type,
    builtin,
    union,
)
from detour.ecosystems.python.imports.statements import statements
from detour.ecosystems.python.source import Function

# What the language itself demands of special methods.
_SPECIAL_RETURNS = {
    **dict.fromkeys(("init", "init_subclass", "setattr", "delattr", "setitem", "delitem"), NONE),
    **dict.fromkeys(("str", "repr", "format"), builtin("str")),
    **dict.fromkeys(("len", "hash", "int", "index", "length_hint"), builtin("int")),
    **dict.fromkeys(("bool", "contains"), builtin("bool")),
    **{name: builtin(name) for name in ("float", "bytes", "complex")},
}
_EXIT = (
    union([builtin("type", builtin("BaseException")), NONE]),
    union([builtin("BaseException"), NONE]),
    union([Type("types.TracebackType"), NONE]),
)
_SPECIAL_PARAMETERS = {
    **dict.fromkeys(("getattr", "getattribute", "setattr", "delattr", "format"), (builtin("str"),)),
    **dict.fromkeys(("exit", "aexit"), _EXIT),
}


def _special(function: Function) -> str:
    is_special = function.name.startswith("__") and function.name.endswith("__")
    return function.name.strip("_") if is_special else ""


def demanded(unit: Unit, function: Function, parameter: ast.arg | None) -> Iterator[Type]:
    """The type of a parameter, or else of the result, that another signature dictates."""
    if parameter is None:
        yield _SPECIAL_RETURNS.get(_special(function), UNKNOWN)
    elif parameter in (ordered := positional(unit, function)):
        fixed = zip(ordered, _SPECIAL_PARAMETERS.get(_special(function), ()), strict=False)
        yield dict(fixed).get(parameter, UNKNOWN)
    yield from _of_namesakes_in_scope(unit, function, parameter)
    if (owner := unit.owner(function)) and is_method(unit, function):
        for base in unit.codebase.lookup(unit, owner, function.name):
            if base.unit.scope(base.node) is not owner:
                yield counterpart(base, parameter)


def _of_namesakes_in_scope(
    unit: Unit, function: Function, parameter: ast.arg | None
) -> Iterator[Type]:
    """Overloads and their implementation, or the getter of a setter."""
    body = getattr(unit.scope(function) or unit.tree, "body", [])
    others = [
        node
        for node in statements(body)
        if isinstance(node, Function) and node.name == function.name and node is not function
    ]
    marks = decorators(function)
    if "setter" in marks and parameter:
        yield from (unit.type_of(other.returns) for other in others)

    def slot(other: Function) -> Type:
        return counterpart(Member(unit, other), parameter)

    overloads = [slot(each) for each in others if "overload" in decorators(each)]
    if "overload" not in marks:
        yield union(each for each in overloads if each != UNKNOWN)
        return
    whole = union(slot(each) for each in others if "overload" not in decorators(each))
    taken = set(union(overloads).members)
    yield union(_untaken(member, taken) for member in whole.members if member not in taken)
    yield whole
    # One neighbour proves nothing: this may be the very place where the two differ.
    declaring = [each for each in overloads if each != UNKNOWN]
    if len(declaring) > 1 and len(set(declaring)) == 1:
        yield declaring[0]


def _untaken(member: Type, taken: set[Type]) -> Type:
    """Of a `bool`, the half that the other overloads leave."""
    halves = {Type(LITERAL, (TRUE,)), Type(LITERAL, (FALSE,))} - taken
    return halves.pop() if member == builtin("bool") and len(halves) == 1 else member


def counterpart(other: Member, parameter: ast.arg | None) -> Type:
    """What a related function declares in the place of a parameter, or else of the result."""
    if not isinstance(other.node, Function):
        return UNKNOWN
    if parameter is None:
        return other.unit.type_of(other.node.returns)
    matches = [each for each in parameters(other.unit, other.node) if each.arg == parameter.arg]
    return other.unit.type_of(matches[0].annotation) if matches else UNKNOWN


def of_overriders(unit: Unit, function: Function, parameter: ast.arg | None) -> list[Type]:
    found = unit.codebase.overriders(unit, function)
    return [counterpart(Member(*each), parameter) for each in found]


def of_namesakes(unit: Unit, function: Function, parameter: ast.arg | None) -> Counter[Type]:
    """Votes from what has the same name: in this file if there are any, else in the project."""
    name = parameter.arg if parameter else function.name
    for units in ([unit], unit.codebase.mentioning(name)):
        votes = Counter(vote for home in units for vote in _votes(home, function, parameter))
        del votes[UNKNOWN]
        if votes:
            return votes
    return Counter()


def _votes(home: Unit, function: Function, parameter: ast.arg | None) -> Iterator[Type]:
    """A parameter counts twice if it also shares its function's name."""
    for other in home.functions:
        is_alike = other.name == function.name
        if parameter is None and is_alike:
            yield home.type_of(other.returns)
        for each in parameters(home, other):
            if parameter and each.arg == parameter.arg:
                yield from [home.type_of(each.annotation)] * (
                    1 + (is_alike and not _special(other))
                )


def of_local(unit: Unit, function: Function, name: str) -> Type:
    """How a function declares one of its parameters or variables."""
    for node in (*parameters(unit, function), *own_nodes(function)):
        if isinstance(node, ast.arg | ast.AnnAssign):
            written = node.arg if isinstance(node, ast.arg) else ast.unparse(node.target)
            if written == name:
                return unit.type_of(node.annotation)
    return UNKNOWN
