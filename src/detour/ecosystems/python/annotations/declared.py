"""What the project's authors have already written down elsewhere."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from detour.ecosystems.python.annotations.codebase import Member, Unit
from detour.ecosystems.python.annotations.syntax import (
    decorators,
    default_of,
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
    from_text,
    union,
    without_none,
)
from detour.ecosystems.python.imports.statements import statements
from detour.ecosystems.python.source import Function, last_name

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
_MAX_DOCSTRING = 20_000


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
                yield counterpart(base, unit, function, parameter)


def _of_namesakes_in_scope(
    unit: Unit, function: Function, parameter: ast.arg | None
) -> Iterator[Type]:
    """Overloads and their implementation, or the two halves of a property."""
    body = getattr(unit.scope(function) or unit.tree, "body", [])
    others = [
        node
        for node in statements(body)
        if isinstance(node, Function) and node.name == function.name and node is not function
    ]
    marks = decorators(function)
    for other in others:
        if "setter" in marks and parameter:
            yield unit.type_of(other.returns)
        elif "property" in marks and "setter" in decorators(other):
            yield union(unit.type_of(each.annotation) for each in positional(unit, other))

    def slot(other: Function) -> Type:
        return counterpart(Member(unit, other), unit, function, parameter)

    overloads = [slot(each) for each in others if "overload" in decorators(each)]
    if "overload" not in marks:
        yield union(each for each in overloads if each != UNKNOWN)
        return
    whole = union(slot(each) for each in others if "overload" not in decorators(each))
    taken = set(union(overloads).members)
    default = default_of(function, parameter) if parameter else None
    if isinstance(default, ast.Constant) and any(each.name == LITERAL for each in taken):
        yield Type(LITERAL, (Type(f"={default.value!r}"),))
    yield union(_untaken(member, taken) for member in whole.members if member not in taken)
    if NONE in overloads:  # another overload is there for None alone
        yield without_none(whole)
    yield whole
    # One neighbour proves nothing: this may be the very place where the two differ.
    declaring = [each for each in overloads if each != UNKNOWN]
    if len(declaring) > 1 and len(set(declaring)) == 1:
        yield declaring[0]


def _untaken(member: Type, taken: set[Type]) -> Type:
    """Of a `bool`, the half that the other overloads leave."""
    halves = {Type(LITERAL, (TRUE,)), Type(LITERAL, (FALSE,))} - taken
    return halves.pop() if member == builtin("bool") and len(halves) == 1 else member


def counterpart(other: Member, unit: Unit, function: Function, parameter: ast.arg | None) -> Type:
    """What a related function declares in the place of a parameter, or else of the result."""
    if not isinstance(other.node, Function):
        is_attribute = parameter is None and "property" in decorators(function)
        return other.unit.type_of(getattr(other.node, "annotation", None) if is_attribute else None)
    if parameter is None:
        return other.unit.type_of(other.node.returns)
    matches = [each for each in parameters(other.unit, other.node) if each.arg == parameter.arg]
    is_override = other.unit.scope(other.node) is not unit.scope(function)
    if not matches and is_override and function.name not in ("__init__", "__new__"):
        pairs = zip(positional(unit, function), positional(other.unit, other.node), strict=False)
        matches = [theirs for ours, theirs in pairs if ours is parameter]
    return other.unit.type_of(matches[0].annotation) if matches else UNKNOWN


def of_overriders(unit: Unit, function: Function, parameter: ast.arg | None) -> list[Type]:
    found = unit.codebase.overriders(unit, function)
    return [counterpart(Member(*each), unit, function, parameter) for each in found]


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
    """A parameter counts twice if it also shares its function's name, or a default but None."""
    if parameter is None:
        yield from (home.type_of(e.returns) for e in home.functions if e.name == function.name)
        return
    default = default_of(function, parameter)
    for other in home.functions:
        if other.name == parameter.arg and "property" in decorators(other):
            yield home.type_of(other.returns)
        for each in parameters(home, other):
            if each.arg == parameter.arg:
                is_alike = _same_value(default, default_of(other, each))
                is_alike |= other.name == function.name and not _special(function)
                yield from [home.type_of(each.annotation)] * (1 + is_alike)


def _same_value(first: ast.expr | None, second: ast.expr | None) -> bool:
    return bool(first and second and "None" != ast.unparse(first) == ast.unparse(second))


def documented(unit: Unit, function: Function, parameter: ast.arg | None) -> Type:
    """The type that a Sphinx, Google or NumPy docstring gives."""
    text = (ast.get_docstring(function) or "")[:_MAX_DOCSTRING]
    some = r"([\w.\[\], |]{1,80}?)"
    forms = [rf":rtype: {some}$", rf"^Returns:\n +{some}: ", rf"^Returns\n-+\n{some}$"]
    if parameter:
        name, end = parameter.arg, "(?:, optional)?"
        forms = [rf":type {name}: {some}{end}$", rf":param {some} {name}:"]
        forms += [rf"^ *{name} \({some}{end}\):", rf"^{name} : {some}{end}$"]
    found = (re.search(form, text, re.MULTILINE) for form in forms)
    written = next((match[1] for match in found if match), "")
    return from_text(written.replace(" or ", " | "), unit.resolve)


def of_local(unit: Unit, function: Function, name: str) -> Type:
    """How a function declares one of its parameters or variables."""
    for node in (*parameters(unit, function), *own_nodes(function)):
        if isinstance(node, ast.arg | ast.AnnAssign):
            written = node.arg if isinstance(node, ast.arg) else ast.unparse(node.target)
            if written == name:
                return unit.type_of(node.annotation)
    return UNKNOWN


def of_attribute(unit: Unit, target: ast.expr) -> Type:
    """How the class around `self.name`, or one of its bases, declares that attribute."""
    owner, name = unit.owner(target), last_name(target)
    if not owner:
        return UNKNOWN
    for home, cls in [(unit, owner), *unit.codebase.ancestors(unit, owner)]:
        for node in ast.walk(cls):
            if not isinstance(node, ast.AnnAssign) or last_name(node.target) != name:
                continue
            if isinstance(node.target, ast.Attribute) or home.scope(node) is cls:
                return home.type_of(node.annotation)
    return UNKNOWN
