"""Lay a hunk over one place in the file: what had to be forgiven, and what would change."""

import re
from collections.abc import Sequence
from enum import IntFlag
from itertools import groupby
from typing import NamedTuple

from detour.patch.indentation import indent_of, reindent
from detour.patch.model import ADD, KEEP, REMOVE, Change, Row, Rows, solid

_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u00a0", "''\"\"-- ")
_CURLY = frozenset("\u2018\u2019\u201c\u201d")
_STRING = re.compile(r"""(["'`])(?:\\.|(?!\1).|(?!))*+\1?""")


class Slips(IntFlag):
    """From the slightest to the gravest."""

    NONE = 0
    SPACING = 1  # trailing or inner spaces, curly quotes
    INDENT = 2
    BLANKS = 4
    OMISSION = 8  # one line of context left out

    @property
    def level(self) -> int:
        return self.bit_length()


class Fit(NamedTuple):
    slips: Slips
    start: int
    end: int
    changes: tuple[Change, ...]


def loose(line: str) -> str:
    """A line without anything that a slip of formatting changes."""
    return " ".join((line if line.isascii() else line.translate(_PLAIN)).split())


def fit_at(rows: Sequence[Row], start: int, slips: Slips = Slips.NONE) -> Fit:
    """For rows whose old lines answer one for one to the file's from `start`."""
    changes = []
    at = start
    for kept, group in groupby(rows, key=lambda row: row.op == KEEP):
        run = list(group)
        added = tuple(row for row in run if row.op == ADD)
        end = at + len(run) - len(added)
        if not kept:
            changes.append(Change(at, end, added))
        at = end
    return Fit(slips, start, at, tuple(changes))


def align(rows: Rows, lines: list[str], places: Sequence[int]) -> Fit | None:
    """`places` are the lines that loosely equal the hunk's old lines, blank ones aside."""
    pairs = list(zip(solid(rows, KEEP + REMOVE), (lines[at] for at in places), strict=True))
    differing = [(row, line) for row, line in pairs if row.text.lstrip() != line.lstrip()]
    if any(_strings(row.text) != _strings(line) for row, line in differing):
        return None
    if _would_curl(differing, rows):
        return None
    slips = Slips.SPACING if differing else Slips.NONE
    indents = {(indent_of(row.text), indent_of(line)) for row, line in pairs}
    if any(said != real for said, real in indents):
        moved = reindent(rows, indents) if _shift_is_shared(rows) else None
        if moved is None:
            return None
        rows, slips = moved, slips | Slips.INDENT
    return _align_gaps(rows, lines, places, slips)


def _would_curl(differing: list[tuple[Row, str]], rows: Rows) -> bool:
    """Whether straight quotes in the file would be replaced by the edit's curly ones."""
    return any(
        row.op == REMOVE and not _CURLY.isdisjoint(row.text) and _CURLY.isdisjoint(line)
        for row, line in differing
    ) and any(row.op == ADD and not _CURLY.isdisjoint(row.text) for row in rows)


def _strings(line: str) -> list[str]:
    """A line's quoted parts, in which every space counts."""
    return [found[0] for found in _STRING.finditer(line.translate(_PLAIN).rstrip())]


def _shift_is_shared(rows: Rows) -> bool:
    """With no context, new text that starts at another depth may have the right one already."""
    removed, added = solid(rows, REMOVE), solid(rows, ADD)
    if solid(rows, KEEP) or not added:
        return True
    return indent_of(removed[0].text) == indent_of(added[0].text)


def _align_gaps(rows: Rows, lines: list[str], places: Sequence[int], slips: Slips) -> Fit | None:
    """Make the rows between each two matched lines answer to what the file has there."""
    marks = [at for at, row in enumerate(rows) if row.op != ADD and not row.blank]
    start = places[0] - _blanks_beside(lines, places[0], -1, rows[: marks[0]])
    end = places[-1] + 1 + _blanks_beside(lines, places[-1], 1, rows[marks[-1] + 1 :])
    marks, places = [-1, *marks, len(rows)], [start - 1, *places, end]
    aligned: list[Row] = []
    for at in range(len(marks) - 1):
        gap = rows[marks[at] + 1 : marks[at + 1]]
        real = lines[places[at] + 1 : places[at + 1]]
        said = [row.text for row in gap if row.op != ADD]
        following = rows[marks[at + 1] : marks[at + 1] + 1]
        if len(said) != len(real) or any(map(str.strip, real)):
            sides = (aligned[-1].op if aligned else KEEP) + (following[0].op if following else KEEP)
            mended = _mend_gap(gap, len(real), sides)
            if mended is None:
                return None
            gap, slips = mended, slips | Slips.BLANKS
        elif said != real:
            slips |= Slips.SPACING
        aligned += (*gap, *following)
    return fit_at(aligned, start, slips)


def _blanks_beside(lines: list[str], place: int, step: int, edge: Rows) -> int:
    """How many of the blank lines at the hunk's edge the file really has."""
    wanted = sum(row.op != ADD for row in edge)
    for found in range(wanted):
        at = place + step * (found + 1)
        if not 0 <= at < len(lines) or lines[at].strip():
            return found
    return wanted


def _mend_gap(gap: Rows, size: int, sides: str) -> Rows | None:
    """Give a gap the file's `size` lines, if it is clear whether they stay, and where."""
    if sum(row.op != ADD for row in gap) > size:
        gap = _with_inner_blanks_added(gap)
    blanks = [at for at, row in enumerate(gap) if row.op != ADD]
    if len(blanks) == size == 0:
        return gap
    ops = {gap[at].op for at in blanks}
    added = tuple(row for row in gap if row.op == ADD)
    kept = (Row(KEEP, ""),) * size
    if ops == {KEEP} and blanks[-1] - blanks[0] < len(blanks):
        return gap[: blanks[0]] + kept + gap[blanks[-1] + 1 :]
    if KEEP not in ops and (sides == REMOVE * 2 or size < len(blanks)):
        return (Row(REMOVE, ""),) * size + added
    if not ops and (sides[0] == REMOVE or not added):
        return added + kept
    return None


def _with_inner_blanks_added(gap: Rows) -> Rows:
    """A blank line among added ones, which the file lacks, is an added one without its `+`."""
    added = [at for at, row in enumerate(gap) if row.op == ADD]
    inner = range(added[0], added[-1]) if added else ()
    return tuple(
        row._replace(op=ADD) if at in inner and row.op == KEEP else row
        for at, row in enumerate(gap)
    )
