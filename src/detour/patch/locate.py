"""The places that one hunk can mean, by its text and its scope."""

import re
from itertools import groupby, takewhile

from detour.patch.blocks import compare
from detour.patch.fit import Fit, Slips, loose
from detour.patch.gutters import without_gutter
from detour.patch.indentation import indent_of
from detour.patch.model import ADD, KEEP, REMOVE, Hunk, Row, Rows, has_changes, solid
from detour.patch.placeholders import is_elision
from detour.patch.scopes import block_of, defined_name, find_scope, reach_of
from detour.patch.search import Index

MAX_INVENTED = 2  # lines at each end of a hunk
MAX_ELISIONS = 20
_FIRST_WORD = re.compile(r"^(\W*+\w+).*")
_COMMENTS = ("#", "//", "/*", "<!--")


def locate(index: Index, hunk: Hunk) -> list[Fit]:
    """Fits of the hunk as written: inside its scope if there are any there, else below it."""
    scopes = find_scope(index, hunk.scopes)
    if scopes is None:
        return fits_in(index, hunk, index.whole)
    blocks = [block_of(index, at) for at in scopes]
    if inside := _within(index, hunk, blocks):
        return inside
    if not (below := _within(index, hunk, [index.whole[at:] for at in scopes[:1]])):
        return []
    reach = max(reach_of(index, at) for at in scopes)
    near = any(fit.start <= reach for fit in below)
    return below if near or _is_unrelated(index, hunk, blocks) else []


def _is_unrelated(index: Index, hunk: Hunk, blocks: list[range]) -> bool:
    """Whether the scope is only a signpost.

    If it has a line of the hunk, or one that starts like the hunk's only line, it is more likely
    the place that was meant, since changed, and a fit past it is a look-alike.
    """
    old = {loose(text) for text in hunk.old if any(map(str.isalnum, text))}
    held = {index.keys[at] for block in blocks for at in block}
    if len(old) == 1:
        old, held = ({_FIRST_WORD.sub(r"\1", key) for key in keys} for keys in (old, held))
    return bool(old) and old.isdisjoint(held)


def _within(index: Index, hunk: Hunk, spans: list[range]) -> list[Fit]:
    """Fits whose changes lie in one of the spans; their context may reach outside."""
    changed = [at for at, row in enumerate(hunk.rows) if row.op != KEEP]
    above, below = (changed[0], len(hunk.rows) - 1 - changed[-1]) if changed else (0, 0)
    widened = (range(max(span.start - above, 0), span.stop + below) for span in spans)
    return list(dict.fromkeys(fit for span in widened for fit in fits_in(index, hunk, span)))


def fits_in(index: Index, hunk: Hunk, span: range) -> list[Fit]:
    """The fits of whichever reading of the hunk needs less forgiven."""
    fits = index.fits(hunk.rows, span)
    if not hunk.unprefixed or (fits and not fits[0].slips):
        return fits
    others = index.fits(hunk.unprefixed, span)
    return others if others and (not fits or others[0].slips < fits[0].slips) else fits


def locate_result(index: Index, hunk: Hunk, *, omission: bool = False) -> list[Fit]:
    """Where the text that the hunk would leave behind already stands."""

    def result(rows: Rows) -> Rows:
        return tuple(Row(KEEP, row.text) for row in rows if row.op != REMOVE)

    fits = locate(index, hunk._replace(rows=result(hunk.rows), unprefixed=result(hunk.unprefixed)))
    return [fit for fit in fits if omission or Slips.OMISSION not in fit.slips]


def ungutter(index: Index, hunk: Hunk) -> Hunk:
    """The hunk without pasted line numbers, if only then it matches, indentation and all."""
    readings = list(without_gutter(hunk))
    if readings and not locate(index, hunk):
        for plain in readings:
            fits = locate(index, plain) or locate_result(index, plain)
            if fits and Slips.INDENT not in fits[0].slips:
                return plain
    return hunk


def with_first_indent(index: Index, hunk: Hunk) -> Hunk | None:
    """A block that was copied from its first word, not from the start of that line.

    It then reads as a plain replacement of text, so all of it must be in the file exactly.
    """
    old, new = hunk.old, hunk.new
    if not hunk.inferred or not any(map(str.strip, old[1:])) or not new:
        return None
    if not old[0][:1].strip() or not new[0][:1].strip():
        return None
    depths = {indent_of(line) for text in (old, new) for line in [*filter(str.strip, text[1:])][:1]}
    if len(depths) > 1:  # the new text may have been dedented as a whole
        return None
    rest = index.fits(tuple(Row(KEEP, text) for text in old[1:]), index.whole)
    above = [index.lines[fit.start - 1] for fit in rest if fit.start and not fit.slips]
    margins = {indent_of(line) for line in above if line.lstrip() == old[0]}
    if len(margins) != 1 or not (margin := margins.pop()):
        return None
    return hunk._replace(rows=compare([margin + old[0], *old[1:]], [margin + new[0], *new[1:]]))


def across_elisions(index: Index, hunk: Hunk) -> list[Fit]:
    """Place the pieces between `...` lines in turn, each one below the last."""
    runs = groupby(hunk.rows, key=lambda row: row.op == KEEP and is_elision(row.text))
    pieces = [tuple(rows) for elided, rows in runs if not elided]
    if sum(map(len, pieces)) == len(hunk.rows) or len(pieces) > MAX_ELISIONS:
        return []
    placed: list[Fit] = []
    for rows in (rows for rows in pieces if has_changes(rows) or solid(rows, KEEP)):
        piece = Hunk(rows, scopes=hunk.scopes)
        fits = _below(index, piece, placed[-1]) if placed else locate(index, piece)
        if placed and not has_changes(rows):
            fits = fits[:1]
        if len(fits) != 1 or _is_there(index, piece, fits[0]):
            return fits if len(fits) > 1 else []
        placed += fits
    changes = tuple(change for fit in placed for change in fit.changes)
    return [Fit(Slips.OMISSION, placed[0].start, placed[-1].end, changes)]


def _below(index: Index, piece: Hunk, last: Fit) -> list[Fit]:
    """Below a piece that opens a definition, a change must be inside that definition."""
    opened = [at for at in range(last.start, last.end) if defined_name(index.lines[at])]
    end = len(index.lines)
    if opened and solid(piece.rows, REMOVE):
        end = block_of(index, opened[-1]).stop + len(piece.rows)
    return index.fits(piece.rows, range(last.end, end))


def _is_there(index: Index, piece: Hunk, fit: Fit) -> bool:
    grows = len(solid(piece.rows, ADD)) > len(solid(piece.rows, REMOVE))
    return grows and any(covers(each, fit) for each in locate_result(index, piece))


def covers(outer: Fit, inner: Fit) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def without_invented(index: Index, hunk: Hunk) -> Hunk | None:
    """The hunk less outer context that is nowhere in the file, if the rest is sure of its place.

    Context that does not match usually means that the place is gone and a look-alike remains.
    So the rest must hold a top-level definition, or start at the stated line, or the dropped
    lines must be comments or lie beyond the file's ends. A method's name is not enough: its
    look-alike is the same method of another class.
    """
    head, tail = _invented(index, hunk.rows), _invented(index, hunk.rows[::-1])
    rows = hunk.rows[head : len(hunk.rows) - tail]
    dropped = solid(hunk.rows[:head] + hunk.rows[len(hunk.rows) - tail :], KEEP)
    real = [row.text for row in solid(rows, KEEP) if any(map(str.isalnum, row.text))]
    if not dropped or not real or any(defined_name(row.text) for row in hunk.rows[:head]):
        return None
    if (head and rows[0].op == ADD) or (tail and rows[-1].op == ADD and len(real) < 2):
        return None
    if tail and rows[-1].op != KEEP and not hunk.counted and _may_be_new(hunk.rows[-tail:]):
        return None
    rest = Hunk(rows, scopes=hunk.scopes)
    fits = locate(index, rest)
    if len(fits) != 1 or fits[0].slips > Slips.SPACING:
        return None
    start, end = fits[0].start, fits[0].end
    edges = index.lines[max(start - head, 0) : start] + index.lines[end : end + tail]
    remarks = all(_is_comment(row.text) for row in dropped) and not any(map(_is_comment, edges))
    sure = (
        any(_is_landmark(index, at) for at in range(start, end))
        or (hunk.line is not None and hunk.line + head == start)
        or (len(real) > 1 and (remarks or not edges))
    )
    return rest if sure else None


def _may_be_new(rows: Rows) -> bool:
    """Whether lines right below a change may go on with it, and have only lost their `+`."""
    return not rows[0].blank or solid(rows, KEEP)[0].text[0].isspace()


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(_COMMENTS)


def _is_landmark(index: Index, at: int) -> bool:
    """A definition at the top level, on a line that the file has only once."""
    line = index.lines[at]
    return bool(defined_name(line)) and not line[0].isspace() and index.places_of(line) == [at]


def _invented(index: Index, rows: Rows) -> int:
    """How many leading rows are context that the file does not have anywhere."""

    def is_absent(row: Row) -> bool:
        return row.op == KEEP and (row.blank or not index.places_of(row.text))

    absent = list(takewhile(is_absent, rows))
    return len(absent) if 0 < len(solid(absent, KEEP)) <= MAX_INVENTED else 0
