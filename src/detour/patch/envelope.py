"""`*** Begin Patch` envelopes."""

import re

from detour.patch.hunk_body import Header, fold_signposts, read_header, read_hunk
from detour.patch.model import ADD, KEEP, FileEdit, Hunk, Operation
from detour.patch.syntax import FENCE, Reader, cut_off, looks_like_change
from detour.patch.unified_names import at_names
from detour.text import say

_BEGIN, _END = "*** Begin Patch", "*** End Patch"
_END_OF_FILE, _MOVE = "*** End of File", "*** Move to:"
_FILE = re.compile(r"\*\*\* (Add|Update|Delete) File:(.+)")
_OPERATIONS = {"Add": Operation.CREATE, "Update": Operation.UPDATE, "Delete": Operation.DELETE}


def read_envelope(reader: Reader) -> list[FileEdit]:
    edits = []
    inside = False
    while not reader.done:
        line = reader.peek()
        if named := _FILE.match(line):
            reader.take()
            reader.file = named[2].strip()
            edits.append(_read_file(reader, _OPERATIONS[named[1]], reader.file))
        elif _BEGIN in line or line.startswith(_END):  # a shell quote may open on the same line
            inside = _BEGIN in reader.take()
        elif (inside and line.strip()) or (edits and looks_like_change(line)):
            raise reader.unexpected()
        else:
            reader.skip_prose()
    if inside:
        raise cut_off(say("patch.never_closed", marker=_END))
    return edits


def _read_file(reader: Reader, operation: Operation, name: str) -> FileEdit:
    new_name = None
    if operation is Operation.UPDATE and reader.peek().startswith(_MOVE):
        operation, new_name = Operation.RENAME, reader.take().removeprefix(_MOVE).strip()
    if at_names(reader, reader.at) and reader.peek(2).startswith("@@"):
        reader.at += 2  # a unified diff's header, out of habit
    hunks = []
    while not _at_marker(reader):
        hunks.append(_read_hunk(reader))
    if operation is Operation.CREATE:
        return FileEdit(name, tuple(hunks), operation)
    if not hunks and operation is Operation.UPDATE:
        raise cut_off(say("patch.no_hunks", path=name))
    return FileEdit(name, fold_signposts(hunks), operation, new_name)


def _read_hunk(reader: Reader) -> Hunk:
    header = read_header(reader.take()) if reader.peek().startswith("@@") else Header()
    body = []
    while not _at_marker(reader) and not reader.peek().startswith("@@"):
        body.append(reader.take())
    if body and body[-1] in (ADD + _END, KEEP + _END):  # it caught the prefix above it
        body.pop()
        reader.at -= 1
        reader.lines[reader.at] = _END
    hunk = read_hunk(header, body)
    if reader.peek().startswith(_END_OF_FILE):
        reader.take()
        return hunk._replace(at_end=True)
    return hunk


def _at_marker(reader: Reader) -> bool:
    line = reader.peek()
    last_fence = reader.at == len(reader.lines) - 1 and FENCE.fullmatch(line)
    return reader.done or line.startswith("*** ") or bool(last_fence)
