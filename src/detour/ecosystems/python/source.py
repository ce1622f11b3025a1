"""A parsed Python file that can be edited without disturbing any other byte."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.ecosystems.python.newer_syntax import parse
from detour.text import say

MAX_SOURCE = 2 * 2**20  # bytes; a larger file is generated, and takes seconds to parse

Function = ast.FunctionDef | ast.AsyncFunctionDef
Located = ast.stmt | ast.expr | ast.arg | ast.alias | ast.keyword


class SourceError(DetourError):
    """A file cannot be read as Python, or an edit cannot be written to it."""

    error_type = "BAD_SOURCE"


class Splice(NamedTuple):
    """Put `text` in place of `source.text[start:end]`. Each "\\n" becomes the file's line end."""

    start: int
    end: int
    text: str


class Source:
    """Immutable. Offsets count the characters of `text`, which has no BOM; lines count from 1."""

    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self.data = path, data
        if len(data) > MAX_SOURCE:
            raise SourceError(say("imports.too_large", file=path.name, limit=MAX_SOURCE // 2**20))
        try:
            self.encoding = encoding_of(data)
            self.text = data.decode(self.encoding)
            with warnings.catch_warnings(action="ignore"):  # such as invalid escapes
                self.tree = parse(self.text.replace("\r\n", "\n").replace("\r", "\n"))
        except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError) as error:
            raise SourceError(say("imports.unparsable", file=path.name, error=error)) from None

    @classmethod
    def read(cls, path: Path) -> "Source":
        try:
            with path.open("rb") as file:
                return cls(path, file.read(MAX_SOURCE + 1))
        except OSError as error:
            raise SourceError(
                say("imports.unparsable", file=path.name, error=error.strerror)
            ) from None

    @cached_property
    def lines(self) -> list[str]:
        """With their endings, split as Python does: not at form feeds or Unicode separators."""
        return io.StringIO(self.text, newline="").readlines()

    @cached_property
    def newline(self) -> str:
        found = re.search(r"\r\n?|\n", self.text)
        return found[0] if found else "\n"

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.lines))]

    def line(self, number: int) -> str:
        """A line without its ending; empty outside the file."""
        return self.lines[number - 1].rstrip("\r\n") if 0 < number <= len(self.lines) else ""

    def offset(self, line: int, column: int = 0) -> int:
        """Where an `ast` position is. Its column counts UTF-8 bytes, whatever the encoding."""
        if line > len(self.lines):
            return len(self.text)
        before = self.lines[line - 1][:column]
        if not before.isascii():
            column = len(before.encode()[:column].decode())
        return self._starts[line - 1] + column

    def span(self, node: Located) -> tuple[int, int]:
        end = self.offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self.offset(node.lineno, node.col_offset), end

    def segment(self, node: Located) -> str:
        return self.text[slice(*self.span(node))]

    def whole_lines(self, statement: ast.stmt) -> tuple[int, int]:
        """The span of a statement's lines, with its decorators and its last line ending."""
        return self.offset(first_line(statement)), self.offset(last_line(statement) + 1)

    def indent(self, line: int) -> str:
        text = self.line(line)
        return text[: len(text) - len(text.lstrip(" \t"))]

    def insert_lines(self, before: int, text: str) -> Splice:
        """Insert whole lines above a line, or past the last one even if that has no ending."""
        at = self.offset(before)
        if at == len(self.text) and self.text[-1:] not in "\r\n":
            text = "\n" + text
        return Splice(at, at, text)

    def splice(self, edits: Iterable[Splice]) -> "Source":
        """The file after edits that do not overlap. Those at one offset keep their order."""
        pieces, at = [], 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            if start < at:
                raise ValueError(f"overlapping edits at offset {start} of {self.path}")
            pieces += [self.text[at:start], re.sub(r"\r\n?|\n", self.newline, text)]
            at = end
        try:
            data = "".join([*pieces, self.text[at:]]).encode(self.encoding)
            # A few codecs have two spellings for one character, and would swap them.
            if self.text.encode(self.encoding) == self.data:
                return Source(self.path, data)
        except UnicodeError:
            pass
        raise SourceError(say("imports.unencodable", file=self.path.name, encoding=self.encoding))


def encoding_of(data: bytes) -> str:
    """By the BOM or the coding line; raises SyntaxError as Python would."""
    return tokenize.detect_encoding(iter(data.splitlines(keepends=True)).__next__)[0]


def first_line(statement: ast.stmt) -> int:
    """Where a statement starts, counting its decorators."""
    decorators: list[ast.expr] = getattr(statement, "decorator_list", [])
    return decorators[0].lineno if decorators else statement.lineno


def last_line(node: Located) -> int:
    return node.end_lineno or node.lineno


def last_name(node: ast.AST) -> str:
    """The `c` of `a.b.c` or of a plain `c`; empty for any other expression."""
    return getattr(node, "attr", "") or getattr(node, "id", "")
