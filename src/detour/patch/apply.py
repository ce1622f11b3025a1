"""Carry out one file's part of an edit on its bytes."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from detour.patch.blocks import refuse_borrowed_divider
from detour.patch.document import BOM, Document, read_document
from detour.patch.fit import Fit
from detour.patch.model import (
    KEEP,
    REMOVE,
    AlreadyAppliedError,
    Change,
    FileEdit,
    Hunk,
    InvalidDiffError,
    Operation,
    Rows,
    solid,
)
from detour.patch.place import place
from detour.patch.placeholders import refuse_placeholders
from detour.patch.residue import is_prose, refuse_fences, refuse_line_numbers, refuse_residue
from detour.patch.wrapping import refuse_wrapping
from detour.text import say

MAX_CHAINED = 20  # blocks that are tried one upon another, at one pass over the file each


def apply(edit: FileEdit, before: bytes | None, name: str = "") -> bytes | None:
    """The new content. None, given or returned, stands for no file."""
    prose = is_prose(name or edit.name or "")
    only_adds = bool(edit.hunks) and not any(hunk.old for hunk in edit.hunks)
    if edit.operation is Operation.CREATE or (before is None and only_adds and _from_top(edit)):
        return _create(edit.hunks, before, prose)
    if before is None and edit.operation is Operation.DELETE:
        raise AlreadyAppliedError(say("patch.already_gone"))
    if before is None:
        raise InvalidDiffError(say("patch.no_such_file"))
    if not edit.hunks and edit.operation is not Operation.DELETE:
        return before
    if not edit.hunks and not edit.from_git:  # git deletes only an empty file without a hunk
        return None
    document = read_document(before)
    if only_adds and _repeats_the_top(edit, document):
        raise InvalidDiffError(say("patch.exists"))
    hunks = [_without_bom(hunk) for hunk in edit.hunks]
    updated = _update(document, hunks, prose)
    refuse_fences(document.lines, hunks, prose=prose)
    if edit.operation is not Operation.DELETE:
        return updated.encode()
    if any(map(str.strip, updated.lines)):
        raise InvalidDiffError(say("patch.more_than_deleted"))
    return None


def rewrite(content: str, before: bytes | None, name: str = "") -> bytes:
    """Whole new content, in the old file's encoding and line endings."""
    old = read_document(before or b"")
    new = old.rewritten(content)
    refuse_wrapping(old.lines, new.lines, name)
    refuse_placeholders(old.lines, new.lines, prose=is_prose(name))
    refuse_line_numbers(old.lines, new.lines, 0)
    return new.encode()


def _from_top(edit: FileEdit) -> bool:
    """Whether the edit can be a whole new file: an empty SEARCH, or `@@ -0,0`."""
    first = edit.hunks[0]
    return len(edit.hunks) == 1 and (first.inferred or first.line == 0)


def _repeats_the_top(edit: FileEdit, document: Document) -> bool:
    """`@@ -0,0` inserts at the top, but models also send a whole new version under it."""
    top = next(filter(str.strip, document.lines), None)
    first = edit.hunks[0]
    return first.line == 0 and top in first.new and first.new != document.lines[: len(first.new)]


def _create(hunks: Sequence[Hunk], before: bytes | None, prose: bool) -> bytes:
    rows = tuple(row for hunk in hunks for row in hunk.rows)
    if solid(rows, KEEP + REMOVE):
        raise InvalidDiffError(say("patch.only_additions"))
    refuse_placeholders([], [row.text for row in rows])
    refuse_fences([], hunks, prose=prose)
    document = Document([], []).changed([Change(0, 0, rows)])
    after = document._replace(terminated=all(h.final_newline is not False for h in hunks)).encode()
    if before == after:
        raise AlreadyAppliedError(say("patch.already_applied"))
    if before:
        raise InvalidDiffError(say("patch.exists"))
    return after


def _update(document: Document, hunks: list[Hunk], prose: bool) -> Document:
    try:
        return _all_at_once(document, hunks, prose)
    except InvalidDiffError:
        # By their format's rule, each block applies to what the one before it left.
        if hunks[0].inferred and 1 < len(hunks) <= MAX_CHAINED and not _has(document, hunks[-1]):
            with suppress(InvalidDiffError, AlreadyAppliedError):
                for hunk in hunks:
                    document = _all_at_once(document, [hunk], prose)
                return document
        raise


def _has(document: Document, hunk: Hunk) -> bool:
    """Whether the hunk's result is already in the file."""
    try:
        place(document.lines, [hunk])
    except (AlreadyAppliedError, InvalidDiffError) as refusal:
        return isinstance(refusal, AlreadyAppliedError)
    return False


def _all_at_once(document: Document, hunks: list[Hunk], prose: bool) -> Document:
    placed = list(zip(hunks, place(document.lines, hunks), strict=True))
    changes = []
    for number, (hunk, fit) in enumerate(placed, 1):
        refuse_borrowed_divider(document.lines, hunk, fit.end)
        refuse_placeholders(*_sides(document.lines, fit), counted=hunk.counted, prose=prose)
        for change in fit.changes:
            refuse_residue(document.lines, hunk, change, prose=prose)
            changes.append((change, number))
        if hunk.final_newline is not None and fit.end == len(document.lines):
            document = document._replace(terminated=hunk.final_newline)
    changes.sort(key=lambda each: each[0][:2])
    for (above, first), (below, second) in pairwise(changes):
        if below.start < above.end or (above[:2] == below[:2] and first != second):
            raise InvalidDiffError(say("patch.overlap", first=first, second=second))
    return document.changed(change for change, _ in changes)


def _sides(lines: list[str], fit: Fit) -> tuple[list[str], list[str]]:
    """The lines that a fit covers, before and after."""
    new: list[str] = []
    done = fit.start
    for start, end, added in fit.changes:
        new += [*lines[done:start], *(row.text for row in added)]
        done = end
    return lines[fit.start : fit.end], new + lines[done : fit.end]


def _without_bom(hunk: Hunk) -> Hunk:
    """git shows a file's BOM as a part of its first line."""

    def stripped(rows: Rows) -> Rows:
        return tuple(
            row._replace(text=row.text[1:]) if row.text.startswith(BOM) else row for row in rows
        )

    return hunk._replace(rows=stripped(hunk.rows), unprefixed=stripped(hunk.unprefixed))
