"""The `@@` line and the prefixed lines that unified diffs and envelopes share."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from detour.patch.model import ADD, KEEP, REMOVE, Hunk, InvalidDiffError, Row, has_changes
from detour.patch.syntax import clip
from detour.text import say

_NUMBERS = re.compile(r"@@ ?-(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))?(?: ?@@|\s*$)")
_NO_NUMBERS = re.compile(r"@@ ?-[\w,.?]{1,30} \+[\w,.?]{1,30} ?@@")
_STRAY_SIGN = re.compile(r"[\s\d:|]*+(?:\+|-(?! \S|-))")  # a change that reads as context
_NO_NEWLINE = re.compile(r"\\ \S")  # git translates the words


class Header(NamedTuple):
    scope: str = ""
    line: int | None = None
    new_line: int | None = None
    counts: tuple[int, int] | None = None


def read_header(line: str) -> Header:
    if numbers := _NUMBERS.match(line):
        old, old_count, new, new_count = (int(each or 1) for each in numbers.groups())
        # An empty side is numbered by the line before it.
        starts = max(old - bool(old_count), 0), max(new - bool(new_count), 0)
        return Header(line[numbers.end() :].strip(), *starts, (old_count, new_count))
    scope = _NO_NUMBERS.sub("", line, count=1).strip().removeprefix("@@").removesuffix("@@")
    return Header(scope.strip() if scope.strip(" .…@") else "")


def is_newline_note(line: str) -> bool:
    return bool(_NO_NEWLINE.match(line))


def count(body: Iterable[str]) -> tuple[int, int]:
    """How many old and new lines a body holds."""
    ops = [line[:1] for line in body if not is_newline_note(line)]
    return len(ops) - ops.count(ADD), len(ops) - ops.count(REMOVE)


def read_hunk(header: Header, body: list[str], endings: list[str] | None = None) -> Hunk:
    counted = count(body) == header.counts
    end = len(body)
    while end and not counted and not body[end - 1]:  # they only set it off from what follows
        end -= 1
    rows: list[Row] = []
    unprefixed: list[Row] = []
    unterminated = set()
    for at, line in enumerate(body[:end]):
        if is_newline_note(line) and rows:
            unterminated.add(rows[-1].op)
        elif line.startswith((ADD, REMOVE)):
            rows.append(Row(line[0], line[1:], endings[at] if endings and counted else ""))
            unprefixed.append(rows[-1])
        else:
            rows.append(Row(KEEP, line.removeprefix(KEEP)))
            unprefixed.append(Row(KEEP, line))
    return Hunk(
        tuple(rows),
        tuple(unprefixed) if unprefixed != rows else (),
        header.line,
        header.new_line,
        counted,
        scopes=(header.scope,) if header.scope else (),
        at_end=bool(unterminated),
        final_newline=False if ADD in unterminated else REMOVE in unterminated or None,
    )


def fold_signposts(hunks: Iterable[Hunk]) -> tuple[Hunk, ...]:
    """A hunk that changes nothing only points the way to the next: make it that one's scope."""
    folded = []
    scopes: list[str] = []
    for hunk in hunks:
        scopes += hunk.scopes
        if has_changes(hunk.rows):
            folded.append(hunk._replace(scopes=tuple(scopes)))
            scopes = []
        elif stray := next((row for row in hunk.rows if _STRAY_SIGN.match(row.text)), None):
            raise InvalidDiffError(say("patch.stray_sign", text=clip(stray.text)))
        elif hunk.line is None:
            scopes += (row.text.strip() for row in hunk.rows if not row.blank)
        else:
            scopes = []
    return tuple(folded)
