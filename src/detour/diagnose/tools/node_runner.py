"""`node --test`, as TAP and in its `spec` layout."""

import re
from collections.abc import Iterator
from itertools import takewhile

from detour.core.model import Finding
from detour.diagnose.tools.node import placed
from detour.diagnose.transcript import Clue, Transcript

_NOT_OK = r"( *)not ok \d+ - (?!.* # (?:TODO|SKIP))(.+)"
_FAILED = r" *✖ (.+) \([\d.]+ms\)$"
_PLACE = r"(?:file://)?(.+):(\d{1,9}):\d+"
_NO_REASON = "test failed"  # of a file that did not load, whose own error stands further up
_MAX_BLOCK = 200
_MESSAGE_LINES = 4


def read(out: Transcript) -> Iterator[Clue]:
    return (clue for clue in _failed(out) if clue.finding.message != _NO_REASON)


def _failed(out: Transcript) -> Iterator[Clue]:
    for at, match in list(out.matches("not ok ", _NOT_OK)):
        if clue := _tap(out, at, f"{match[1]}  ", match[2]):
            yield clue
    listed = list(out.matches("✖ ", _FAILED))
    closing = [each for each in listed if out.line(each[0] - 1).startswith("test at ")]
    for at, match in closing or listed:
        yield _spec(out, at, match[1])


def _tap(out: Transcript, at: int, indent: str, title: str) -> Clue | None:
    below = out.lines[at + 1 : at + _MAX_BLOCK]
    inside = takewhile(lambda line: not line or line.startswith(indent), below)
    block = [line.removeprefix(indent) for line in inside]
    fields = dict(line.split(": ", 1) for line in block if re.match(r"\w+: ", line))
    if "duration_ms" not in fields or fields.get("failureType") == "'subtestsFailed'":
        return None
    out.claim(at, at + 1 + len(block))
    message = fields.get("error", "").strip("'\"")
    if message == "|-":
        rest = block[block.index("error: |-") + 1 :]
        message = _joined(list(takewhile(lambda line: not line[:1].strip(), rest)))
    if name := fields.get("name", "").strip("'"):
        message = f"{name}: {message}"
    return _clue(at, title, fields.get("location", "").strip("'"), message)


def _spec(out: Transcript, at: int, title: str) -> Clue:
    indent = out.lines[at].partition("✖")[0] + "  "
    below = out.lines[at + 1 : at + _MAX_BLOCK]
    block = list(takewhile(lambda line: not line or line.startswith(indent), below))
    out.claim(at, at + 1 + len(block))
    message = _joined(list(takewhile(lambda line: not line.lstrip().startswith("at "), block)))
    clue = _clue(at, title, out.line(at - 1).partition("test at ")[2], message.strip("'"))
    return clue._replace(finding=placed(out, at, clue.finding, at + 1 + len(block)))


def _joined(lines: list[str]) -> str:
    return " ".join([line.strip() for line in lines if line][:_MESSAGE_LINES])


def _clue(at: int, title: str, location: str, message: str) -> Clue:
    place = re.fullmatch(_PLACE, location)
    path, line = (place[1], int(place[2])) if place else ("", 0)
    test = f"{path} > {title}" if path else title
    return Clue(at, Finding("unknown", "node-test", message or test, path, line, test=test))
