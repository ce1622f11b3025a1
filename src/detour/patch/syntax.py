"""The marker lines of the three formats, and a cursor over an edit's lines."""

import re
from collections.abc import Callable

from detour.core.redaction import ends
from detour.patch.model import InvalidDiffError
from detour.text import Message, say

MAX_QUOTED = 120
SEARCH = re.compile(r"(?:(?:<{3,9}|-{3,9}) ?SEARCH>?|<{5,9} ORIGINAL)\s*$")
DIVIDER = re.compile(r"={5,9}\s*$")
REPLACE = re.compile(r"(?:(?:>{3,9}|\+{3,9}) ?REPLACE>?|>{5,9} UPDATED)\s*$")
START_LINE = re.compile(r":start_line: ?(\d{1,9})\s*$")
ENVELOPE = re.compile(r"\*\*\* (?:Begin Patch|(?:Add|Update|Delete) File:)")
UNIFIED = re.compile(r"@@|diff --git |\+\+\+ (?!REPLACE)\S")
FENCE = re.compile(r"`{3,}|~{3,}")
DIFF_FENCES = ("```diff", "```patch", "```udiff")
_BULLET = re.compile(r"- \S|-{2,}\s*$")


class Reader:
    def __init__(self, lines: list[str], is_file: Callable[[str], bool]) -> None:
        self.is_file = is_file
        self.file: str | None = None  # whose part is being read
        self.raw = lines
        self.lines = [line.removesuffix("\r") for line in lines]
        self.at = 0

    @property
    def done(self) -> bool:
        return self.at >= len(self.lines)

    def peek(self, ahead: int = 0) -> str:
        return self.line(self.at + ahead)

    def line(self, at: int) -> str:
        return self.lines[at] if at < len(self.lines) else ""

    def take(self) -> str:
        self.at += 1
        return self.line(self.at - 1)

    def skip_prose(self) -> str:
        """Pass over a line outside the edit, unless that would drop a part of the edit."""
        line = self.peek().lstrip(" \t")
        if any(each.match(line) for each in (SEARCH, REPLACE, ENVELOPE, UNIFIED)):
            raise self.unexpected()
        return self.take()

    def unexpected(self) -> InvalidDiffError:
        return InvalidDiffError(say("patch.unexpected", line=self.at + 1, text=clip(self.peek())))


def looks_like_change(line: str) -> bool:
    """Whether a line reads as added or removed, and not as a bullet or rule in prose."""
    return line.startswith(("+", "-")) and not _BULLET.match(line)


def cut_off(why: Message) -> InvalidDiffError:
    return InvalidDiffError(say("patch.cut_off", why=why))


def clip(text: str) -> str:
    return text if len(text) <= MAX_QUOTED else ends(text, MAX_QUOTED, 0, "…")
