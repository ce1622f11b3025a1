"""SEARCH/REPLACE blocks."""

import re
from difflib import SequenceMatcher, get_close_matches
from itertools import islice, pairwise

from detour.patch.model import (
    ADD,
    KEEP,
    REMOVE,
    FileEdit,
    Hunk,
    InvalidDiffError,
    Row,
    Rows,
    has_changes,
)
from detour.patch.syntax import DIVIDER, FENCE, REPLACE, SEARCH, START_LINE, Reader, cut_off
from detour.text import say

MAX_COMPARED = 40_000  # pairs of lines; past it, the middle of a block is replaced as a whole
MAX_HEADING = 300
_USUAL_DIVIDER = "======="
_LABEL = re.compile(r"(?:#+|//|(?:File(?:name)?|Path):)\s*", re.IGNORECASE)
_WORD = re.compile(r"[^\s`*\"'<>()]*[\w\]]")
_POINTER = re.compile("in|to|for|of|file|path|edit|update|modify|change|create", re.IGNORECASE)


def read_blocks(reader: Reader) -> list[FileEdit]:
    files: dict[str | None, list[Hunk]] = {}
    above = ""  # the last line of prose, which may name the file
    while not reader.done:
        if SEARCH.match(reader.peek()):
            creates = bool(DIVIDER.match(reader.peek(1)))
            reader.file = _file_name(above[:MAX_HEADING], reader, creates)
            files.setdefault(reader.file, []).append(_read_block(reader))
            above = ""
        elif files and reader.peek().rstrip() == _USUAL_DIVIDER:
            raise reader.unexpected()
        else:
            line = reader.skip_prose().strip()
            if FENCE.match(line):  # its language is no name, but ```python:app.py has one
                line = re.split("[: ]", line.lstrip("`~"))[-1] if "." in line else ""
            above = line if line not in ("", "<diff>") else above
    return [
        FileEdit(name, tuple(hunk for hunk in hunks if has_changes(hunk.rows) or not hunk.rows))
        for name, hunks in files.items()
    ]


def _file_name(line: str, reader: Reader, creates: bool) -> str | None:
    """The file that the line above a block names; where it names none, the last block's."""
    bare = line.replace("**", "")
    if label := _LABEL.match(bare):
        bare = bare[label.end() :]
    bare = bare.removesuffix(":").strip("`\"'")
    looks_like_path = creates or "." in bare or "/" in bare
    if reader.is_file(bare) or (_WORD.fullmatch(bare) and looks_like_path):
        return bare
    words: list[str] = _WORD.findall(line)
    mentioned = {word for word in words if ("." in word if creates else reader.is_file(word))}
    if not mentioned and not creates:
        return reader.file
    meant = mentioned & {word for before, word in pairwise(words) if _POINTER.fullmatch(before)}
    if len(meant) == 1:
        return meant.pop()
    return reader.file if mentioned == {reader.file} else None


def _read_block(reader: Reader) -> Hunk:
    opened = reader.at + 1
    reader.take()
    line = None
    rule = 2 if reader.peek(1).startswith(":end_line:") else 1
    if (start := START_LINE.match(reader.peek())) and reader.peek(rule).startswith("-----"):
        line = max(int(start[1]) - 1, 0)
        reader.at += rule + 1
    body = []
    while not REPLACE.match(reader.peek()):
        if reader.done or SEARCH.match(reader.peek()):
            raise cut_off(say("patch.never_closed", marker=">>>>>>> REPLACE"))
        body.append(reader.take())
    reader.take()
    dividers = [at for at, text in enumerate(body) if DIVIDER.match(text)]
    if len(dividers) > 1:
        dividers = [at for at in dividers if body[at].rstrip() == _USUAL_DIVIDER]
    if len(dividers) != 1:
        raise InvalidDiffError(say("patch.one_divider", line=opened))
    rows = compare(body[: dividers[0]], body[dividers[0] + 1 :])
    return Hunk(rows, line=line, new_line=line, inferred=True)


def refuse_borrowed_divider(lines: list[str], hunk: Hunk, end: int) -> None:
    """Refuse a block whose divider, with what follows it, may be more of the file's own text."""
    if not hunk.inferred:
        return
    new = [*filter(None, map(str.strip, hunk.new))]
    rest = filter(None, (lines[at].strip() for at in range(end, len(lines))))
    if not DIVIDER.match(next(rest, "")):
        return
    below = list(islice(rest, len(new) + 1))
    copied = set(new).intersection(below).difference(map(str.strip, hunk.old))
    if not new or new[:1] == below[:1] or copied or _is_likelier(new[0], below[:1], hunk.old):
        raise InvalidDiffError(say("patch.borrowed_divider"))


def _is_likelier(line: str, these: list[str], those: list[str]) -> bool:
    """Whether a line is a changed copy of one of these, sooner than of one of those."""
    near = get_close_matches(line[:MAX_HEADING], [each.strip() for each in these + those], 2, 0.7)
    return bool(near) and set(near) <= set(these)


def compare(old: list[str], new: list[str]) -> Rows:
    """Tell kept lines from changed ones, so that the kept can be copied from the file."""
    most = min(len(old), len(new))
    head = next((at for at in range(most) if old[at] != new[at]), most)
    tail = next((at for at in range(most - head) if old[~at] != new[~at]), most - head)
    gone, come = old[head : len(old) - tail], new[head : len(new) - tail]
    runs = [(len(gone), len(come), 0)]
    if len(gone) * len(come) <= MAX_COMPARED:
        runs = [*SequenceMatcher(None, gone, come, autojunk=False).get_matching_blocks()]
    rows = [Row(KEEP, text) for text in old[:head]]
    left = right = 0
    for same_left, same_right, size in runs:
        rows += (Row(REMOVE, text) for text in gone[left:same_left])
        rows += (Row(ADD, text) for text in come[right:same_right])
        left, right = same_left + size, same_right + size
        rows += (Row(KEEP, text) for text in gone[same_left:left])
    return (*rows, *(Row(KEEP, text) for text in old[len(old) - tail :]))
