"""A type as a value, read from an annotation or from what a checker reveals."""

import ast
import typing
import warnings
from collections import abc
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

ABC = "collections.abc"
_BUILTIN_ALIASES = ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type")
# The standard spelling of each old alias in `typing`.
TYPING_ALIASES = {
    **{name: f"builtins.{name.lower()}" for name in _BUILTIN_ALIASES},
    **{name: f"{ABC}.{name}" for name in set(dir(abc)) & set(typing.__all__) - {"Set"}},
    **{name: f"collections.{name}" for name in ("OrderedDict", "Counter", "ChainMap")},
    "AbstractSet": f"{ABC}.Set",
    "DefaultDict": "collections.defaultdict",
    "Deque": "collections.deque",
    "Match": "re.Match",
    "Pattern": "re.Pattern",
}
# Names that exist only for checkers, and what a person writes for them.
_PUBLIC = {
    "typing.LiteralString": "builtins.str",
    "_collections_abc.dict_items": f"{ABC}.ItemsView",
    "_thread.lock": "threading.Lock",
    "_thread.LockType": "threading.Lock",
    "_thread.RLock": "threading.RLock",
}
# Each defines classes that the module without the underscore exports.
_ACCELERATORS = ("_io", "_asyncio", "_contextvars", "_decimal", "_queue", "_struct")
_SPECIAL = ("Optional", "Union", "Literal", "Annotated", "Final", "ClassVar", "LiteralString")
_UNKNOWN = frozenset({"Any", "Unknown", "object", "Incomplete"})

Resolver = Callable[[str], str | None]  # a dotted name as written, to its full name


class Type(NamedTuple):
    """`name` is a full dotted name, one of the marks below, or a literal's `repr` after "="."""

    name: str
    args: tuple["Type", ...] = ()

    @property
    def members(self) -> tuple["Type", ...]:
        return self.args if self.name == UNION else (self,)

    def walk(self) -> Iterator["Type"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    @property
    def is_known(self) -> bool:
        return UNKNOWN not in self.walk()


UNION, PARAMETERS, LITERAL = "|", "[]", "typing.Literal"
# EMPTY is what an empty container holds.
NONE, ELLIPSIS, EMPTY, UNKNOWN = Type("None"), Type("..."), Type("()"), Type("?")
TRUE, FALSE = Type("=True"), Type("=False")


def builtin(name: str, *args: Type) -> Type:
    return Type(f"builtins.{name}", args)


SCALARS = frozenset(map(builtin, ("str", "bytes", "int", "float", "bool")))


def union(types: Iterable[Type]) -> Type:
    """The flat union, with None last and without members that say nothing new."""
    members = list(dict.fromkeys(member for each in types for member in each.members))
    members = [each for each in members if not _is_redundant(each, members)]
    if literals := [each for each in members if each.name == LITERAL]:
        values = tuple(dict.fromkeys(value for each in literals for value in each.args))
        merged = builtin("bool") if set(values) == {TRUE, FALSE} else Type(LITERAL, values)
        members = [merged if each.name == LITERAL else each for each in members]
    members = sorted(dict.fromkeys(members), key=lambda each: each == NONE)
    return Type(UNION, tuple(members)) if len(members) > 1 else members[0] if members else UNKNOWN


def _is_redundant(member: Type, members: list[Type]) -> bool:
    if member.name == LITERAL:
        return all(_base_of(value) in members for value in member.args)
    return any(each != member and _covers(each, member) for each in members)


def _covers(first: Type, second: Type) -> bool:
    """A `list[int]` covers an empty `[]`, and a list of unknown items covers both."""
    if first.name != second.name or not first.args or not second.args:
        return first == second
    if len(first.args) != len(second.args):
        return second.args == (EMPTY,) and first.args[-1] == ELLIPSIS
    pairs = zip(first.args, second.args, strict=True)
    return all(a == UNKNOWN or b == EMPTY or _covers(a, b) for a, b in pairs)


def agreed(types: Iterable[Type]) -> Type:
    """The one of several types that covers the others, give or take None."""
    known = [each for each in types if each not in (UNKNOWN, EMPTY)]
    whole = union(known)
    needed = set(whole.members) - {NONE}
    if {each.name for each in needed} == {"builtins.int", "builtins.float"}:
        return union(each for each in whole.members if each.name != "builtins.int")
    if any(needed <= set(each.members) for each in known):
        return whole
    shapes = {(each.name, len(each.args)) for each in needed}
    if len(shapes) != 1:
        return UNKNOWN
    name, size = shapes.pop()  # the same container, with items of different types
    return union([Type(name, (UNKNOWN,) * size), *set(whole.members) - needed])


def without_none(whole: Type) -> Type:
    return union(member for member in whole.members if member != NONE)


def known_part(whole: Type) -> Type:
    return union(member for member in whole.members if member != UNKNOWN)


def widen(whole: Type, most: int = 0) -> Type:
    """Replace each choice of more than `most` literals by their plain types."""
    if whole.name == LITERAL:
        return union(map(_base_of, whole.args)) if len(whole.args) > most else whole
    args = [widen(arg, most) for arg in whole.args]
    return union(args) if whole.name == UNION else Type(whole.name, tuple(args))


def _base_of(value: Type) -> Type:
    if value.name.startswith("="):
        return builtin(type(ast.literal_eval(value.name[1:])).__name__)
    return Type(value.name.rpartition(".")[0] or UNKNOWN.name)  # a member of an enum


def from_annotation(node: ast.expr | None, resolve: Resolver) -> Type:
    match node:
        case ast.Constant(value=None):
            return NONE
        case ast.Constant(value=str(text)):
            return from_text(text, resolve)
        case ast.Constant(value=value) if value is Ellipsis:
            return ELLIPSIS
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return union([from_annotation(left, resolve), from_annotation(right, resolve)])
        case ast.List(elts=items):
            return Type(PARAMETERS, tuple(from_annotation(item, resolve) for item in items))
        case ast.Tuple(elts=[]):
            return EMPTY
        case ast.Name() | ast.Attribute():
            return _named(ast.unparse(node), resolve)
        case ast.Subscript(value=head, slice=inner):
            items = inner.elts if isinstance(inner, ast.Tuple) and inner.elts else [inner]
            return _applied(from_annotation(head, resolve), items, resolve)
    return UNKNOWN


def from_text(text: str, resolve: Resolver) -> Type:
    try:
        with warnings.catch_warnings(action="ignore"):
            return from_annotation(ast.parse(text.strip(), mode="eval").body, resolve)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return UNKNOWN


def _named(written: str, resolve: Resolver) -> Type:
    if written == "Never":
        return EMPTY
    if written.rpartition(".")[2] in _UNKNOWN or not (full := resolve(written)):
        return UNKNOWN
    module, _, name = full.rpartition(".")
    if module in ("typing", "typing_extensions"):
        full = TYPING_ALIASES.get(name) or (f"typing.{name}" if name in _SPECIAL else full)
    elif module in _ACCELERATORS:
        full = full.removeprefix("_")
    return Type(_PUBLIC.get(full, full))


def _applied(head: Type, items: list[ast.expr], resolve: Resolver) -> Type:
    if head.name == LITERAL:
        return Type(LITERAL, tuple(_literal(item, resolve) for item in items))
    args = tuple(from_annotation(item, resolve) for item in items)
    if head.name in ("typing.Annotated", "typing.Final", "typing.ClassVar"):
        return args[0]
    if head.name in ("typing.Optional", "typing.Union"):
        return union([*args, NONE] if head.name == "typing.Optional" else args)
    return head if head == UNKNOWN else Type(head.name, args)


def _literal(node: ast.expr, resolve: Resolver) -> Type:
    try:
        return Type(f"={ast.literal_eval(node)!r}")
    except (ValueError, TypeError):
        return _named(ast.unparse(node), resolve)


def from_value(node: ast.expr | None) -> Type:
    """The type of a value that is spelt out in the source."""
    match node:
        case ast.Constant(value=None):
            return NONE
        case ast.Constant(value=value) if value is not Ellipsis:
            return builtin(type(value).__name__)
        case ast.JoinedStr():
            return builtin("str")
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return from_value(operand)
        case ast.List(elts=items) | ast.Set(elts=items):
            return builtin(type(node).__name__.lower(), _of_items(items))
        case ast.Dict(keys=keys, values=values):
            return builtin("dict", _of_items(keys), _of_items(values))
        case ast.Tuple(elts=items):
            return builtin("tuple", *[*map(from_value, items)] or [EMPTY])
    return UNKNOWN


def _of_items(items: Sequence[ast.expr | None]) -> Type:
    return union(map(from_value, items)) if items else EMPTY
