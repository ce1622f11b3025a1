"""Marks of an edit's own format that would be written into the file as if they were its text."""

from collections.abc import Sequence

from detour.patch.gutters import line_number
from detour.patch.indentation import indent_of
from detour.patch.model import ADD, REMOVE, Change, Hunk, InvalidDiffError
from detour.patch.syntax import START_LINE, clip
from detour.text import say

NEARBY = 100  # lines on each side that show how a file is indented


def refuse_residue(lines: list[str], hunk: Hunk, change: Change) -> None:
    added = [row.text for row in change.added]
    if hunk.counted or not any(map(str.strip, added)):  # with right counts it means what it says
        return
    refuse_line_numbers(lines, added, change.start)
    signed = change.end > change.start and added[0] == REMOVE + lines[change.start]
    if (signed and added[-1].startswith(ADD)) or START_LINE.match(added[0]):
        raise InvalidDiffError(say("patch.residue", text=clip(added[0])))
    if not hunk.inferred and _is_off_by_one(lines, added, change.start):
        raise InvalidDiffError(say("patch.off_by_one", text=clip(ADD + added[0])))


def refuse_line_numbers(lines: Sequence[str], added: Sequence[str], start: int) -> None:
    """Refuse lines that each begin with the number of the line that they would become."""
    numbered = all(line_number(text) == number for number, text in enumerate(added, start + 1))
    beside = lines[max(start - 1, 0) : start + 2]
    if numbered and added and beside and not any(line.lstrip()[:1].isdigit() for line in beside):
        raise InvalidDiffError(say("patch.residue", text=clip(added[0])))


def _is_off_by_one(lines: list[str], added: list[str], start: int) -> bool:
    """Whether a space was put after the `+`, or the `+` was put in place of one."""
    if not all(_is_odd(text) for text in added if text.strip()):
        return False
    aligned = start > 0 and lines[start - 1].endswith((",", "\\"))  # under an open bracket
    return not aligned and not any(map(_is_odd, lines[max(start - NEARBY, 0) : start + NEARBY]))


def _is_odd(line: str) -> bool:
    return bool(line.strip()) and indent_of(line).count(" ") % 2 == 1
