"""A file's imports and definitions, read off its lines: fast enough for a whole project.

A scan may err on odd code, so it only finds leads. A file that is edited is always parsed.
"""

import re
from bisect import bisect_left
from functools import cached_property
from typing import Literal, NamedTuple

from detour.ecosystems.python.imports.statements import Import

# When a line runs: as the module loads, under `if` or `try`, for checkers only, or if called.
When = Literal["always", "maybe", "typing", "later"]

_IMPORT = re.compile(
    rb"\n([ \t]*+)(?:from[ \t]++([\w.\x80-\xff]++)[ \t]++)?import\b[ \t]*+"
    rb"(?:\(((?:[^()#]++|#[^\n]*+|(?!))*+)|((?:[^\n#;\\]++|\\\n|(?!))++))"
)
_CLAUSE = re.compile(r"\s*+([\w.]++|\*)(?:\s++as\s++(\w++))?\s*+")
_BLOCK = re.compile(rb"\n(?:def|class|async|if|elif|else|try|except|with|for|while)\b[^\n]{0,60}")
# Around a name that is assigned to: `a, name, b = ...` or `name: type`.
_TARGETS = re.compile(rb"(?:\w++, |(?!))++")
_ASSIGNED = re.compile(rb"(?:, \w++|(?!))*+ *+=(?!=)| *+:")


class Seen(NamedTuple):
    item: Import
    offset: int
    when: When


class Scan:
    def __init__(self, data: bytes) -> None:
        data = data.removeprefix(b"\xef\xbb\xbf")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        self.data = b"\n" + data  # so that every line starts alike, with a literal to search for

    @cached_property
    def imports(self) -> list[Seen]:
        found: list[Seen] = []
        at = doubles = singles = 0
        for match in _IMPORT.finditer(self.data):
            doubles += self.data.count(b'"""', at, match.start())
            singles += self.data.count(b"'''", at, match.start())
            at = match.start()
            if doubles % 2 == singles % 2 == 0:
                when = self._when_indented(at) if match[1] else "always"
                found += (Seen(item, at, when) for item in _items(match))
        return found

    @cached_property
    def _blocks(self) -> list[tuple[int, bytes]]:
        return [(match.start(), match[0][1:]) for match in _BLOCK.finditer(self.data)]

    def _when_indented(self, offset: int) -> When:
        index = bisect_left(self._blocks, (offset, b""))
        header = self._blocks[index - 1][1] if index else b"def"
        if header.startswith((b"def", b"class", b"async")) or b"__main__" in header:
            return "later"
        return "typing" if b"TYPE_CHECKING" in header and b"not " not in header else "maybe"

    def definition(self, name: str) -> int | None:
        """The offset at which the module first seems to define a name."""
        for match in re.finditer(rb"%b(?![\w.])" % re.escape(name.encode()), self.data):
            start, end = match.span()
            before = self.data[max(start - 32, 0) : start].rpartition(b"\n")[2]
            keyword = before.lstrip()
            after = self.data[end : end + 80]
            assigned = _ASSIGNED.match(after) and (not keyword or _TARGETS.fullmatch(before))
            defined = assigned or keyword in (b"def ", b"class ", b"async def ", b"type ")
            if defined and (before == keyword or self._when_indented(start) != "later"):
                return start
        return None


def _items(match: re.Match[bytes]) -> list[Import]:
    module = (match[2] or b"").decode(errors="replace")
    text = re.sub(rb"#[^\n]*|\\\n", b" ", match[3] or match[4] or b"").decode(errors="replace")
    clauses = filter(None, map(_CLAUSE.fullmatch, text.split(",")))
    if module:
        return [Import(module, clause[1], clause[2] or "") for clause in clauses]
    return [Import(clause[1], "", clause[2] or "") for clause in clauses]
