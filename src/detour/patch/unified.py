"""Unified diffs, from git or from memory. The body is trusted over the header's counts."""

import re

from detour.patch.hunk_body import (
    Header,
    count,
    fold_signposts,
    is_newline_note,
    read_header,
    read_hunk,
)
from detour.patch.model import ADD, KEEP, REMOVE, FileEdit, Hunk, InvalidDiffError, Operation
from detour.patch.syntax import (
    DIFF_FENCES,
    ENVELOPE,
    FENCE,
    SEARCH,
    Reader,
    clip,
    cut_off,
    looks_like_change,
)
from detour.patch.unified_names import at_file_header, at_names, read_file_header
from detour.text import say

MAX_MISCOUNT = 3  # a last hunk that is shorter than its counts by more has lost a change
_HEREDOC = re.compile(r"<<-? ?['\"]?([A-Z_]{2,20})\b")
_TAG = re.compile(r"<(diff|patch|edit)(?: [^<>]*)?>")
_SENTENCE = re.compile(
    r"(?:#{1,4} |\*\*)?[A-Z][a-z']*,? \S+ \S|\*\*\w|1[.)] \w|[A-Z]\w+[.!:]$|[\u4e00-\u9fff]"
)
_TOOL_LINE = re.compile(r"diff -|Index: |Only in |Binary files |\*\*\* End (?:Patch|of File)")
_BINARY = re.compile(r"GIT binary patch$|Binary files .+ differ$")
_SIGNATURE = "-- "  # ends each mail of `git format-patch`


def read_unified(reader: Reader) -> list[FileEdit]:
    sections: list[tuple[FileEdit, list[Hunk]]] = [(FileEdit(None), [])]
    closer = ""  # the line that will end the fence, tag or here-document that we are in
    after_hunk = False
    while not reader.done:
        line = reader.peek()
        if at_file_header(reader, reader.at):
            sections.append((read_file_header(reader), []))
            reader.file = sections[-1][0].name
            if reader.peek().startswith((ADD, REMOVE, KEEP)) and not _at_boundary(
                reader, reader.at
            ):
                sections[-1][1].append(_read_hunk(reader, Header(), closer))
        elif line.startswith("@@"):
            sections[-1][1].append(_read_hunk(reader, read_header(reader.take()), closer))
            after_hunk = True
        elif _BINARY.match(line):
            raise InvalidDiffError(say("patch.not_text", path=clip(sections[-1][0].name or line)))
        elif after_hunk and (looks_like_change(line) or _opens_diff_fence(reader)):
            raise reader.unexpected()
        else:
            after_hunk = after_hunk and line != _SIGNATURE
            closer = _next_closer(reader.skip_prose(), closer)
    return [_finish(edit, hunks) for edit, hunks in sections if edit.name or hunks]


def _opens_diff_fence(reader: Reader) -> bool:
    """In a `diff` fence, even a line that looks like a bullet is a change."""
    return reader.line(reader.at - 1) in DIFF_FENCES and reader.peek().startswith((KEEP, REMOVE))


def _finish(edit: FileEdit, hunks: list[Hunk]) -> FileEdit:
    if not hunks and edit.operation is Operation.UPDATE and edit.executable is None:
        raise cut_off(say("patch.no_hunks", path=clip(edit.name or "")))
    if edit.operation is Operation.CREATE:
        return edit._replace(hunks=tuple(hunks))
    return edit._replace(hunks=fold_signposts(hunks))


def _next_closer(line: str, closer: str) -> str:
    if closer and line.rstrip() == closer:
        return ""
    if heredoc := _HEREDOC.search(line):
        return heredoc[1]
    if not closer and (tag := _TAG.fullmatch(line.rstrip())):
        return f"</{tag[1]}>"
    fence = FENCE.match(line)
    return closer or (fence[0] if fence else "")


def _read_hunk(reader: Reader, header: Header, closer: str) -> Hunk:
    start = reader.at
    end = _counted_end(reader, header, closer)
    if end is None:
        end = _apparent_end(reader, closer)
        if end == len(reader.lines):
            _check_whole(reader.lines[start:], header, closer)
    reader.at = end
    # git passes a file's carriage returns through, but ends its own lines without one.
    endings = ["\r\n" if line.endswith("\r") else "\n" for line in reader.raw[start:end]]
    faithful = "\r\n" in endings and not reader.raw[start - 1].endswith("\r")
    return read_hunk(header, reader.lines[start:end], endings if faithful else None)


def _counted_end(reader: Reader, header: Header, closer: str) -> int | None:
    """Where the counts say that the hunk ends, if it plainly does end there."""
    if header.counts is None:
        return None
    old, new = header.counts
    at = reader.at
    while old > 0 or new > 0 or is_newline_note(reader.line(at)):
        line = reader.line(at)
        if at >= len(reader.lines) or line[:1] not in " +-\\" or _at_next_file(reader, at):
            return None
        if not is_newline_note(line):
            old -= not line.startswith(ADD)
            new -= not line.startswith(REMOVE)
        at += 1
    after = at
    while after < len(reader.lines) and not reader.line(after):
        after += 1
    following = reader.line(after)
    ends = following.rstrip() in ("", closer) and following[:1] != KEEP
    ends = ends or _at_boundary(reader, after)
    ends = ends or bool(_SENTENCE.match(following))
    return at if (old, new) == (0, 0) and ends else None


def _apparent_end(reader: Reader, closer: str) -> int:
    prose = None  # where closing remarks seem to begin
    prefixed = True
    at = reader.at
    while at < len(reader.lines) and not _at_boundary(reader, at):
        line = reader.line(at)
        if closer and line.rstrip() == closer:
            return at
        if looks_like_change(line):
            prose = None
        elif line[:1] not in " +-\\":
            remark = _SENTENCE.match(line) and not reader.line(at - 1)
            if prefixed and (remark or FENCE.fullmatch(line)):
                prose = at
            prefixed = False
        at += 1
    return prose or at


def _at_boundary(reader: Reader, at: int) -> bool:
    line = reader.line(at)
    if line.startswith("@@") or at_file_header(reader, at) or _at_signature(reader, at):
        return True
    return any(each.match(line) for each in (_TOOL_LINE, SEARCH, ENVELOPE))


def _at_next_file(reader: Reader, at: int) -> bool:
    """Tell a file's two names from a removed `-- comment` and an added `++ line`."""
    if not at_names(reader, at) or not reader.line(at + 2).startswith("@@"):
        return False
    old, new = reader.line(at)[4:], reader.line(at + 1)[4:]
    return old == new or old.startswith(("a/", '"a/', "/dev/null"))


def _at_signature(reader: Reader, at: int) -> bool:
    return reader.line(at) == _SIGNATURE and reader.line(at + 1)[:1].isdigit()


def _check_whole(body: list[str], header: Header, closer: str) -> None:
    """Refuse a hunk that runs into the end of the input and shows signs of stopping early."""
    if closer or not body:
        raise cut_off(
            say("patch.never_closed", marker=closer) if closer else say("patch.empty_hunk")
        )
    if header.counts is None:
        return
    old, new = (said - real for said, real in zip(header.counts, count(body), strict=True))
    in_a_change = body[-1].startswith((ADD, REMOVE))
    if max(old, new) > (0 if in_a_change else MAX_MISCOUNT) and (in_a_change or old != new):
        raise cut_off(say("patch.short_of_counts"))
