"""Shorten the very long texts in an event before it is parsed, which would copy them twice."""

import json
import re
from collections.abc import Iterator

from detour.agents.events import MAX_OUTPUT
from detour.core.encoding import JSON_STRING

_KEPT = MAX_OUTPUT * 6 // 10  # characters at each end: what is read, and an agent's own lines
_STRING = f"(?s){JSON_STRING}".encode()
_WHOLE_ESCAPES = rb"(?:[^\\]++|\\u\w{4}|\\[^u]|(?!))*+"
_TORN = 4  # characters that a cut through one may spoil


def shortened(data: bytes) -> bytes:
    return b"".join(_parts(data))


def _parts(data: bytes) -> Iterator[bytes]:
    done = 0
    for string in re.finditer(_STRING, data):
        start, end = string.start() + 1, string.end() - 1
        if ends := _ends(data, start, end):
            yield data[done:start] + json.dumps(ends).encode()[1:-1]
            done = end
    yield data[done:]


def _ends(data: bytes, start: int, end: int) -> str:
    """Of the string between these places; nothing if it is too short to need cutting."""
    window = 2 * _KEPT  # bytes, of which one character may take twelve
    while end - start > 2 * window:
        head = _text(data[start : _boundary(data, start, start + window)])
        tail = _text(data[_boundary(data, start, end - window) : end])
        if min(len(head), len(tail)) > _KEPT + _TORN:
            return head[:_KEPT] + tail[-_KEPT:]
        window *= 2
    return ""


def _boundary(data: bytes, start: int, near: int) -> int:
    """A place at which a string can be cut without tearing an escape."""
    found = re.compile(_WHOLE_ESCAPES).match(data, start, near)
    return found.end() if found else start


def _text(inside: bytes) -> str:
    return str(json.loads(f'"{inside.decode(errors="replace")}"', strict=False))
