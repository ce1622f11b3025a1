"""Parse code that is written for a newer Python than the one that runs Detour.

New syntax is swapped for old syntax of the same length, so every position in the tree is true of
the real file. This covers type parameters, `type` statements, `except A, B`, template strings,
and quotes inside an f-string's fields.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

_QUOTE = rb"""(?:\b(?P<prefix>[bfrtuBFRTU]{1,2}))?(?P<quote>"{3}|'{3}|["'])"""
_COMMENT_OR_STRING = re.compile(rb"#[^\n]*+|" + _QUOTE)
_IN_STRING = re.compile(rb"\\[^{}]|\{\{?|\}|" + _QUOTE)
_HEAD = re.compile(
    rb"(?m)^[ \t]*+(?P<keyword>(?:async[ \t]++)?def|class|type)[ \t]++"
    rb"(?P<name>[\w\x80-\xff]++)(?=[ \t]*+[\[=])(?P<bracket>[ \t]*+\[)?"
)
_BRACKET = re.compile(rb"[\[\]]")
_PARENTHESIS = re.compile(rb"[ \t]*+\(")
_EXCEPTIONS = re.compile(rb"(?m)^[ \t]*+except\b\*?[\w. \t]++,[\w., \t]++:")
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class TypeParameter(ast.expr):
    """Stands in for `ast.TypeVar` and its kin."""

    _fields = ("name", "bound")


def parse(text: str) -> ast.Module:
    """Like `ast.parse`, for text whose lines end in "\\n"."""
    try:
        return ast.parse(text)
    except SyntaxError:
        with suppress(SyntaxError):  # a real mistake is reported as it is written
            return _Disguise(text.encode()).parse()
        raise


class _Disguise:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._older = bytearray(data)
        self._code = bytearray(data)  # without its strings and comments

    def parse(self) -> ast.Module:
        at = 0
        while found := _COMMENT_OR_STRING.search(self._data, at):
            at = self._string(found) if found["quote"] else found.end()
            self._code[found.start() : at] = self._data[found.start() : at].translate(_BLANKS)
        for found in _EXCEPTIONS.finditer(self._code):
            self._put(found.start(), found[0].replace(b",", b"|"))
        parameters = dict(self._heads())
        tree = ast.parse(self._older.decode())
        for node in ast.walk(tree):
            if isinstance(node, ast.stmt) and (own := parameters.pop(node.lineno, None)):
                fields = tuple(dict.fromkeys((*node._fields, "type_params")))
                vars(node).update(type_params=own, _fields=fields)
        return tree

    def _put(self, at: int, text: bytes) -> None:
        self._older[at : at + len(text)] = text

    def _blank(self, start: int, end: int, opening: bytes = b"(", closing: bytes = b")") -> None:
        """Leave only a pair of brackets, inside which lines may break."""
        inside = self._data[start + len(opening) : end - len(closing)]
        self._put(start, opening + inside.translate(_BLANKS) + closing)

    def _string(self, opening: re.Match[bytes]) -> int:
        """Where a string ends."""
        quote, at, depth = opening["quote"], opening.end(), 0
        if has_fields := _has_fields(opening):
            self._put(opening.start(), opening["prefix"].lower().replace(b"t", b"f"))
        while found := _IN_STRING.search(self._data, at):
            at = found.end()
            if found["quote"] and depth:
                at = self._string(found)
                if not _has_fields(found):
                    self._blank(found.start(), at)
            elif found["quote"] and found["quote"].startswith(quote):
                return found.start("quote") + len(quote)
            elif has_fields and (found[0] == b"{" or (found[0] == b"{{" and depth)):
                depth += len(found[0])
            elif found[0] == b"}" and depth:
                depth -= 1
        raise SyntaxError

    def _heads(self) -> Iterator[tuple[int, list[TypeParameter]]]:
        """Disguise each generic definition and alias, and give its line and its parameters."""
        line, counted, end = 1, 0, 0
        while head := _HEAD.search(self._code, end):
            start = end = head.end()
            if head["bracket"]:
                end = self._past_bracket(start)
                line, counted = line + self._data.count(b"\n", counted, start), start
                yield line, _parameters(self._older[start : end - 1], line, start - head.start())
            if head["keyword"] == b"type":  # becomes an assignment to `(Name)`
                self._blank(head.start("keyword"), end, opening=b"(" + head["name"])
            elif following := _PARENTHESIS.match(self._code, end):
                self._blank(start - 1, following.end(), closing=b"")
            elif head["bracket"]:
                self._blank(start - 1, end)

    def _past_bracket(self, inside: int) -> int:
        depth = 1
        for found in _BRACKET.finditer(self._code, inside):
            if not (depth := depth + (1 if found[0] == b"[" else -1)):
                return found.end()
        raise SyntaxError


def _has_fields(opening: re.Match[bytes]) -> bool:
    return not set(b"fFtT").isdisjoint(opening["prefix"] or b"")


def _parameters(listed: bytearray, line: int, column: int) -> list[TypeParameter]:
    """Without their stars, type parameters are written like a function's."""
    tree = ast.parse(f"def _(\n{' ' * column}{listed.decode().replace('*', ' ')}\n): ...")
    found = []
    for function in ast.increment_lineno(tree, line - 2).body:
        for each in function.args.args if isinstance(function, ast.FunctionDef) else ():
            found.append(ast.copy_location(TypeParameter(), each))
            vars(found[-1]).update(name=each.arg, bound=each.annotation)
    return found
