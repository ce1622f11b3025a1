"""The `import ... from` statements of a script, and taking names out of them."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

_COMMENT = r"//[^\n]*+|/\*(?s:.{0,2000}?)\*/"
_STATEMENT = re.compile(
    rf"""(?m)(?:^[ \t]*+|(?<=\A\ufeff))import(?![\w$])\s*+(?P<type>type\s++(?!from\b))?
        (?P<clause>(?:{_COMMENT}|[^;'"`()=/]){{1,8000}}?)(?<![\w$])from\s*+
        (?P<quote>['"])(?P<module>[^'"\n]++)(?P=quote)
        (?:[ \t]*+(?:with|assert)\s*+\{{[^{{}}]*+\}})?(?:[ \t]*+;)?""",
    re.VERBOSE,
)
_ITEM = re.compile(rf"{_COMMENT}|(?:type\s+(?!as\b))?(?:(?:[\w$]+|\*)\s*\bas\s+)?([\w$]+)")


class Statement(NamedTuple):
    start: int
    end: int
    module: str
    names: dict[str, tuple[int, int]]  # each name that it binds, and the place of its item
    whole: tuple[str, ...]  # of those, the ones outside the braces: the module, or its default
    is_type: bool
    quote: str
    has_semicolon: bool


def statements(text: str) -> Iterator[Statement]:
    for found in _STATEMENT.finditer(text):
        start, end = found.span("clause")
        names = {item[1]: item.span() for item in _ITEM.finditer(text, start, end) if item[1]}
        whole = tuple(name for name, (at, _) in names.items() if "{" not in text[start:at])
        look = found["quote"], found[0].endswith(";")
        yield Statement(*found.span(), found["module"], names, whole, bool(found["type"]), *look)


def binding(text: str, name: str) -> Statement | None:
    return next((each for each in statements(text) if name in each.names), None)


def body(text: str) -> str:
    """The script without these statements."""
    return _STATEMENT.sub("", text)


def uses(name: str) -> re.Pattern[str]:
    """Where a name stands alone, and not as a member of something else."""
    return re.compile(rf"(?<![\w$])(?<![^.]\.){re.escape(name)}(?![\w$])")


def well_formed(text: str, name: str) -> str:
    """Early native compilers write `import type { A,type B }`, which is not even valid."""
    if not (statement := binding(text, name)):
        return text
    start, end = statement.names[name]
    item = text[start:end].removeprefix("type ") if statement.is_type else text[start:end]
    is_cramped = text[start - 1] == "," and "{ " in text[statement.start : start]
    return text[:start] + " " * is_cramped + item + text[end:]


def without(text: str, names: Collection[str]) -> str:
    """A statement goes with the last of its names. Comments in one that stays, stay."""
    for name in names:
        if not (statement := binding(text, name)):
            continue
        if len(statement.names) == 1:
            text = _without_statement(text, statement)
            continue
        start, end = statement.names[name]
        head, tail = text[statement.start : start], text[end : statement.end]
        if comma := re.match(r"((?:\s*/\*[^*]*\*/)*)\s*,[ \t]*", tail):
            tail = comma[1] + tail[comma.end() :]
        elif not re.search(r"\n[ \t]*\Z", head):
            head = re.sub(r",[ \t]*\Z", "", head)
        if re.search(r"\n[ \t]*\Z", head) and re.match(r"\r?\n", tail):  # it had its own line
            head, tail = head.rstrip(" \t"), tail.partition("\n")[2]
        shorter = re.sub(r",\s*\{\s*\}", "", head + tail)
        text = text[: statement.start] + shorter + text[statement.end :]
    return text


def _without_statement(text: str, statement: Statement) -> str:
    head, tail = text[: statement.start], text[statement.end :].lstrip(" \t")
    follows_a_gap = head in ("", "\ufeff") or re.search(r"\n\r?\n\Z", head[-3:])
    return head + re.sub(r"\A(?:\r?\n){1,2}" if follows_a_gap else r"\A\r?\n", "", tail)
