"""Read what mypy and pyright print for `reveal_type`, which is nearly an annotation."""

import re
from collections.abc import Iterator

from detour.ecosystems.python.annotations.types import (
    ABC,
    ELLIPSIS,
    LITERAL,
    PARAMETERS,
    UNION,
    UNKNOWN,
    Resolver,
    Type,
    from_text,
    union,
    widen,
)

MAX_LENGTH = 4_000  # characters; nobody wants a longer annotation written for them
MAX_DEPTH = 12
_MAX_LITERALS = 4
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|->|.""", re.DOTALL)
# Marks of a type variable's scope, of a narrowed type, and of the line of a local class.
_DECORATION = re.compile(r"`-?\d+|@\w+|(?<=\w)\*")
# Classes with an argument that a person would not write: what stands for each, and what it keeps.
_VIEWS = {
    "dict_keys": (f"{ABC}.KeysView", slice(0, 1)),
    "dict_values": (f"{ABC}.ValuesView", slice(1, 2)),
    "TextIOWrapper": ("typing.TextIO", slice(0)),
    "BufferedReader": ("typing.BinaryIO", slice(0)),
}
_NARROWED = {Type(LITERAL, (Type(f"={value!r}"),)) for value in ("", b"", 0, False, True)}
_PARAMETER_NAME = re.compile(r"^\*{0,2}\w*: ")


def revealed_text(message: str) -> str | None:
    """The type in a checker's answer to `reveal_type`."""
    if message.startswith(('Revealed type is "', 'Type of "')) and message.endswith('"'):
        return message[:-1].rpartition(' is "')[2]
    return None


def read_type(text: str, resolve: Resolver) -> Type:
    if len(text) > MAX_LENGTH:
        return UNKNOWN
    return _unnarrowed(widen(_read(text, resolve, 0), _MAX_LITERALS))


def _unnarrowed(whole: Type) -> Type:
    """`Literal[""]` and the like are what `if`, `and` and `or` leave of a plain type."""
    if whole in _NARROWED:
        return widen(whole)
    args = tuple(map(_unnarrowed, whole.args))
    return union(args) if whole.name == UNION else Type(whole.name, args)


def _read(text: str, resolve: Resolver, depth: int) -> Type:
    text = text.strip()
    if depth > MAX_DEPTH or not text:
        return UNKNOWN
    if function := _callable(text, resolve, depth):
        return function
    if len(members := _split(text, "|")) > 1:
        return union(_read(member, resolve, depth + 1) for member in members)
    if text.startswith("Literal["):
        literal = from_text(text.removesuffix("?"), lambda name: _literal_name(name, resolve))
        return widen(literal) if text.endswith("?") else literal
    if text.startswith("TypedDict("):
        return _read(text[len("TypedDict(") :].partition(",")[0].strip("'"), resolve, depth + 1)
    if text.startswith("(") and text.endswith(")") and text != "()":
        return _read(text[1:-1], resolve, depth + 1)
    if text.startswith("Self@"):
        text = text.removeprefix("Self@")
    head, bracket, rest = text.partition("[")
    name = _DECORATION.sub("", head)
    if not bracket:
        return from_text(name, resolve)
    parts = _split(rest[:-1], ",")
    if parts and parts[-1].startswith("fallback="):  # how mypy shows a named tuple
        return _read(parts[-1].removeprefix("fallback="), resolve, depth + 1)
    args = tuple(_read(part, resolve, depth + 1) for part in parts)
    if name in ("Union", "Optional"):
        return union(args)
    if public := _VIEWS.get(name.rpartition(".")[2]):
        return Type(public[0], args[public[1]])
    generic = from_text(name, resolve)
    return generic if generic == UNKNOWN else Type(generic.name, args)


def _literal_name(name: str, resolve: Resolver) -> str | None:
    return "typing.Literal" if name == "Literal" else resolve(name)


def _callable(text: str, resolve: Resolver, depth: int) -> Type | None:
    head, *returned = _split(text, "->", 1) or [""]
    if head.startswith("def ") and "(" in head:
        head = _split(head, " ")[-1]  # past any type variables, whose bounds have brackets too
    elif not returned:
        return None
    if not (head.startswith("(") and head.endswith(")")):
        return None
    declared = [(_split(part, "=", 1) or [""])[0] for part in _split(head[1:-1], ",")]
    written = (_PARAMETER_NAME.sub("", each) for each in declared if each != "/")
    taken = Type(PARAMETERS, tuple(_read(each, resolve, depth + 1) for each in written))
    is_plain = not any(each.startswith("*") for each in declared)
    returns = _read(returned[0] if returned else "None", resolve, depth + 1)
    return Type(f"{ABC}.Callable", (taken if is_plain else ELLIPSIS, returns))


def _split(text: str, separator: str, most: int = -1) -> list[str]:
    """Split outside brackets and quotes."""
    cuts = list(_separators(text, separator))
    cuts = cuts if most < 0 else cuts[:most]
    starts = [0, *(cut + len(separator) for cut in cuts)]
    parts = (text[start:end].strip() for start, end in zip(starts, [*cuts, None], strict=True))
    return [part for part in parts if part]


def _separators(text: str, separator: str) -> Iterator[int]:
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if depth == 0 and token[0] == separator:
            yield token.start()
