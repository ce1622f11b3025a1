"""Marks of an edit's own format that would be written into the file as if they were its text."""

import re
from collections.abc import Sequence

from detour.patch.gutters import line_number
from detour.patch.indentation import indent_of
from detour.patch.model import ADD, KEEP, REMOVE, Change, Hunk, InvalidDiffError, solid
from detour.patch.syntax import DIFF_FENCES, START_LINE, clip
from detour.text import say

NEARBY = 100  # lines on each side that show how a file is written
_PROSE = (".md", ".mdx", ".mdc", ".markdown", ".qmd", ".rmd", ".rst", ".adoc", ".txt")
_FENCE = "```"  # tildes are more often a heading's underline
_PLUS = re.compile(r"\+(?![-+=]| ?\()")  # not a table's rule, `++i` or an Objective-C method
_BULLET = re.compile(r"\+ \S")


def is_prose(name: str) -> bool:
    return name.lower().endswith(_PROSE)


def refuse_fences(lines: list[str], hunks: Sequence[Hunk], *, prose: bool) -> None:
    """Refuse a new fence at the very edge of a hunk, unless the file has a use for it."""
    edged = [hunk for hunk in hunks if not hunk.counted and _has_a_new_fence_at_its_edge(hunk)]
    if not edged:
        return
    had = _fences(lines)
    gained = sum(_fences(hunk.new) - _fences(hunk.old) for hunk in hunks)
    unpairs = had % 2 == 0 and gained % 2 == 1
    for hunk in edged:
        first = next(filter(None, hunk.new))
        wraps = first.startswith(_FENCE) and first not in hunk.old
        foreign = not (prose or had) or first.endswith(("`markdown", "`md"))
        if unpairs or (wraps and foreign):
            raise InvalidDiffError(say("patch.fence"))


def _has_a_new_fence_at_its_edge(hunk: Hunk) -> bool:
    rows = solid(hunk.rows, KEEP + ADD)
    return any(row.op == ADD and row.text.startswith(_FENCE) for row in rows[:1] + rows[-1:])


def _fences(lines: list[str]) -> int:
    return sum(line.startswith(_FENCE) for line in lines)


def refuse_residue(lines: list[str], hunk: Hunk, change: Change, *, prose: bool) -> None:
    added = [row.text for row in change.added]
    if hunk.counted or not any(map(str.strip, added)):  # with right counts it means what it says
        return
    refuse_line_numbers(lines, added, change.start)
    if START_LINE.match(added[0]) or _keeps_its_minus(lines, change):
        raise InvalidDiffError(say("patch.residue", text=clip(added[0])))
    if stray := _stray_plus(lines, change, prose=prose):
        raise InvalidDiffError(say("patch.residue", text=clip(stray)))
    if not (hunk.inferred or prose) and _is_off_by_one(lines, added, change.start):
        raise InvalidDiffError(say("patch.off_by_one", text=clip(ADD + added[0])))


def refuse_line_numbers(lines: Sequence[str], added: Sequence[str], start: int) -> None:
    """Refuse lines that each begin with the number of the line that they would become."""
    numbered = all(line_number(text) == number for number, text in enumerate(added, start + 1))
    beside = lines[max(start - 1, 0) : start + 2]
    if numbered and added and beside and not any(line.lstrip()[:1].isdigit() for line in beside):
        raise InvalidDiffError(say("patch.residue", text=clip(added[0])))


def _keeps_its_minus(lines: list[str], change: Change) -> bool:
    first, last = change.added[0].text, change.added[-1].text
    signed = change.end > change.start and first == REMOVE + lines[change.start]
    return signed and (last.startswith(ADD) or first[1:].startswith(("  ", "\t")))


def _stray_plus(lines: list[str], change: Change, *, prose: bool) -> str:
    """A new line that starts with `+`, where no line near it does and it quotes no diff."""
    added = [row.text for row in change.added]
    signed = (text for text in added if _PLUS.match(text) and not (prose and _BULLET.match(text)))
    if not (stray := next(signed, "")):
        return ""
    around = (*_near(lines, change.start), *added)
    quoted = any(line.startswith(("@@", "+++", *DIFF_FENCES)) for line in around)
    usual = any(line.startswith(ADD) for line in _near(lines, change.start))
    return "" if quoted or usual else stray


def _near(lines: list[str], at: int) -> list[str]:
    return lines[max(at - NEARBY, 0) : at + NEARBY]


def _is_off_by_one(lines: list[str], added: list[str], start: int) -> bool:
    """Whether a space was put after the `+`, or the `+` was put in place of one."""
    if not all(_is_odd(text) for text in added if text.strip()):
        return False
    aligned = start > 0 and lines[start - 1].endswith((",", "\\"))  # under an open bracket
    return not aligned and not any(map(_is_odd, _near(lines, start)))


def _is_odd(line: str) -> bool:
    return bool(line.strip()) and indent_of(line).count(" ") % 2 == 1
