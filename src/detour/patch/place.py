"""Give every hunk of an edit its one place in the original file, or refuse them all."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from detour.patch.fit import Fit, Slips, fit_at
from detour.patch.locate import (
    across_elisions,
    covers,
    fits_in,
    locate,
    locate_result,
    ungutter,
    with_first_indent,
    without_invented,
)
from detour.patch.model import ADD, KEEP, REMOVE, AlreadyAppliedError, Hunk, InvalidDiffError, solid
from detour.patch.nearest import explain_miss
from detour.patch.search import Index
from detour.text import Message, say

FULL_CONTEXT = 3
MAX_LISTED = 5


class _Survey(NamedTuple):
    hunk: Hunk
    fits: list[Fit]
    landed: int | None = None  # the line at which its result already stands


def place(lines: list[str], hunks: Sequence[Hunk]) -> list[Fit]:
    index = Index(lines)
    stated = [fit for hunk in hunks if (fit := _as_stated(index, hunk))]
    if len(stated) == len(hunks):
        return stated
    surveys = []
    for hunk in hunks:
        surveys.append(_survey(index, ungutter(index, hunk)))
        if _is_hopeless(surveys[-1]):
            break  # it is refused below, whatever the others do
    landed = [survey.landed + 1 for survey in surveys if survey.landed is not None]
    if len(landed) == len(hunks):
        raise AlreadyAppliedError(say("patch.already_at", line=landed[0]))
    # How far the hunks that need no line number are from theirs.
    drifts = {
        fits[0].start - hunk.line
        for hunk, fits, _ in surveys
        if len(fits) == 1 and hunk.line is not None
    } - {0}
    return [_choose(index, survey, drifts, number) for number, survey in enumerate(surveys, 1)]


def _is_hopeless(survey: _Survey) -> bool:
    hunk, fits, landed = survey
    tied = len(fits) > 1 and hunk.line is None and not hunk.at_end
    return landed is None and (tied or not fits)


def _as_stated(index: Index, hunk: Hunk) -> Fit | None:
    """The fit of a flawless hunk, found without a search."""
    if hunk.line is None or not index.stands(hunk.old, hunk.line):
        return None
    if not hunk.counted and not solid(hunk.rows, KEEP + REMOVE):
        return None
    below = len(list(takewhile(lambda row: row.op == KEEP, reversed(hunk.rows))))
    if below < FULL_CONTEXT and len(hunk.new) > len(hunk.old) and index.stands(hunk.new, hunk.line):
        return None  # an insertion that is sent again still matches
    return fit_at(hunk.rows, hunk.line) if hunk.counted or not hunk.scopes else None


def _survey(index: Index, hunk: Hunk) -> _Survey:
    if not solid(hunk.rows, KEEP + REMOVE):
        return _survey_unanchored(index, hunk)
    fits = locate(index, hunk)
    if (landed := _landed(index, hunk, fits)) is not None:
        return _Survey(hunk, [], landed)
    if not fits and (whole := with_first_indent(index, hunk)):
        return _survey(index, whole)
    fits = fits or across_elisions(index, hunk)
    if not fits and (rest := without_invented(index, hunk)):
        return _survey(index, rest)
    return _Survey(hunk, fits)


def _survey_unanchored(index: Index, hunk: Hunk) -> _Survey:
    """With no text to look for, only the file's end or a well-formed header gives a place."""
    if not any(index.keys) and index.stands(hunk.old, 0):
        return _Survey(hunk, [fit_at(hunk.rows, 0)])
    start = result = None
    if hunk.counted:
        start, result = hunk.line, hunk.new_line
    elif hunk.at_end:
        start, result = len(index.lines) - len(hunk.old), len(index.lines) - len(hunk.new)
    elif index.lines == hunk.new:
        result = 0
    if len(hunk.new) > len(hunk.old) and index.stands(hunk.new, result):
        return _Survey(hunk, [], result)
    if start is None or not index.stands(hunk.old, start):
        return _Survey(hunk, [])
    return _Survey(hunk, [fit_at(hunk.rows, start)])


def _landed(index: Index, hunk: Hunk, fits: list[Fit]) -> int | None:
    """Where the hunk's result stands, if that is better evidence than its old text."""
    added, removed = solid(hunk.rows, ADD), solid(hunk.rows, REMOVE)
    # A removal with context on one side leaves nothing that shows it has happened.
    telling = bool(added) or hunk.rows[0].op == hunk.rows[-1].op == KEEP
    at_its_line = index.stands(hunk.old, hunk.line)
    if telling and not at_its_line and index.stands(hunk.new, hunk.new_line):
        inside = (fit.start <= (hunk.new_line or 0) < fit.end for fit in fits)
        if not any(inside):
            return hunk.new_line
    if at_its_line and hunk.line is not None:
        fits = [fit_at(hunk.rows, hunk.line)]
    omission = bool(fits) and Slips.OMISSION in fits[0].slips
    results = locate_result(index, hunk, omission=omission) if telling or not removed else []
    if not fits:
        return results[0].start if len(results) == 1 else None
    for result in results:
        if len(fits) == 1 and _outweighs(result, fits[0], hunk):
            return result.start
    return None


def _outweighs(result: Fit, fit: Fit, hunk: Hunk) -> bool:
    grows = len(solid(hunk.rows, ADD)) > len(solid(hunk.rows, REMOVE))
    if grows and covers(result, fit):
        return result.slips.level <= max(fit.slips.level, Slips.SPACING.level)
    if len(hunk.new) > len(hunk.old) and covers(result, fit) and not result.slips:
        return True
    if result.start < fit.end and fit.start < result.end:
        same_words = len(solid(hunk.rows, ADD)) == len(solid(hunk.rows, REMOVE))
        return same_words and result.slips.level < fit.slips.level
    # Elsewhere: the old text is left only as a look-alike at another depth.
    return len(solid(hunk.rows, KEEP + ADD)) > 1 and not result.slips and fit.slips >= Slips.INDENT


def _choose(index: Index, survey: _Survey, drifts: set[int], number: int) -> Fit:
    hunk, fits, landed = survey
    if landed is not None:
        raise _refusal(number, say("patch.hunk_applied", line=landed + 1))
    if not fits:
        raise _refusal(number, explain_miss(index, hunk))
    if drifts and hunk.counted and not solid(hunk.rows, KEEP + REMOVE):
        raise _refusal(number, say("patch.no_anchor"))
    numbered = _starting_at(index, hunk, hunk.line) if hunk.line is not None else None
    if len(fits) == 1:
        if numbered is None or numbered.changes == fits[0].changes:
            return fits[0]
        fits = [*fits, numbered]  # the text is closest to one place, and the number says another
    elif numbered and hunk.line is not None and numbered.slips.level == fits[0].slips.level:
        if not any(_starting_at(index, hunk, hunk.line + drift) for drift in drifts):
            return numbered
    elif hunk.at_end and (last := _ending_the_file(index, hunk)):
        return last
    starts = sorted({fit.start + 1 for fit in fits})[:MAX_LISTED]
    raise _refusal(number, say("patch.ambiguous", lines=starts))


def _starting_at(index: Index, hunk: Hunk, line: int) -> Fit | None:
    fits = fits_in(index, hunk, range(max(line, 0), max(line + len(hunk.old), 0)))
    return fits[0] if fits and fits[0].start == line and fits[0].slips < Slips.BLANKS else None


def _ending_the_file(index: Index, hunk: Hunk) -> Fit | None:
    return _starting_at(index, hunk, len(index.lines) - len(hunk.old))


def _refusal(number: int, why: Message) -> InvalidDiffError:
    return InvalidDiffError(say("patch.hunk", number=number, why=why))
