"""Tell the formats apart and read an edit."""

import re
from collections import Counter
from collections.abc import Callable

from detour.patch.blocks import read_blocks
from detour.patch.cut_line import refuse_cut_line
from detour.patch.document import BOM, split_lines
from detour.patch.envelope import read_envelope
from detour.patch.model import ADD, FileEdit, InvalidDiffError
from detour.patch.syntax import DIFF_FENCES, ENVELOPE, REPLACE, SEARCH, UNIFIED, Reader
from detour.patch.unified import read_unified
from detour.text import say

MAX_HUNKS = 2_000
MAX_PARTS = 100  # for one file; each costs a pass over it
_FORMATS = ((ENVELOPE, read_envelope), (SEARCH, read_blocks), (UNIFIED, read_unified))
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")


def parse(text: str, is_file: Callable[[str], bool] = lambda name: False) -> list[FileEdit]:
    """The edit's parts in order; there is at least one. `is_file` tells names from prose."""
    text = text.removeprefix(BOM)
    if text.startswith("\x1b["):  # git diff --color
        text = _COLOUR.sub("", text)
    lines, _ = split_lines(text)
    if not (unterminated := lines[-1]):
        lines.pop()
    edits = _read(lines, is_file) or _read(_with_hunk_headers(lines), is_file)
    if not edits:
        raise InvalidDiffError(say("patch.no_edit"))
    if sum(len(edit.hunks) or 1 for edit in edits) > MAX_HUNKS:
        raise InvalidDiffError(say("patch.too_many_hunks", limit=MAX_HUNKS))
    if max(Counter(edit.name for edit in edits).values()) > MAX_PARTS:
        raise InvalidDiffError(say("patch.too_many_parts", limit=MAX_PARTS))
    if unterminated.startswith(ADD):
        refuse_cut_line(edits, unterminated)
    return edits


def _read(lines: list[str], is_file: Callable[[str], bool]) -> list[FileEdit]:
    """The first marker decides the format. Its indentation is a margin if all markers have it."""
    for line in lines:
        text = line.lstrip(" \t")
        for marker, read in _FORMATS:
            if marker.match(text):
                margin = "" if any(map(_is_marker, lines)) else line.removesuffix(text)
                reader = Reader([each.removeprefix(margin) for each in lines], is_file)
                try:
                    return read(reader)
                except InvalidDiffError as error:
                    error.file = reader.file
                    raise
    return []


def _is_marker(line: str) -> bool:
    return any(marker.match(line) for marker in (ENVELOPE, SEARCH, REPLACE, UNIFIED))


def _with_hunk_headers(lines: list[str]) -> list[str]:
    """In chat, a `diff` fence often holds prefixed lines and nothing else."""
    headed = []
    for line in lines:
        headed += [line, "@@"] if line.rstrip() in DIFF_FENCES else [line]
    return headed
