"""`dotnet build`, `format` and `test`."""

import re
from collections.abc import Iterator
from itertools import takewhile

from detour.core.model import Finding
from detour.diagnose.transcript import PATH, Clue, Transcript, found

_ERROR = (
    rf" *(?:\d+>)?(?P<path>{PATH})(?:\((?P<line>\d+),(?P<column>\d+)[\d,]*\))? ?: error "
    r"(?P<code>(?!TS\d)[A-Z][A-Za-z]*\d{3,5}|WHITESPACE|FINALNEWLINE|ENDOFLINE|IMPORTS|CHARSET): "
    r"(?P<message>.+?)(?: \[[^\]]+proj(?:::[^\]]+)?\])?$"
)
_OF_A_BUILD_STEP = rf"(?P<path>{PATH}) : error : (?P<message>.+?) \[[^\]]+proj\]$"
_NO_PROJECT = ("MSB1003", "MSB1009")
_FAILED = r"  +(?:Failed (\S.*) \[[<\d ms]+\]|failed (\S.*) \([\d ms]+\))$"
_FRAME = r" +at .* in (.+):(?:line )?(\d{1,9})$"
_MESSAGE_LINES = 3
_MAX_BLOCK = 100


def read(out: Transcript) -> Iterator[Clue]:
    for at, match in out.matches(": error ", _ERROR):
        finding = found("unknown", "dotnet", match)
        if finding.code in _NO_PROJECT:
            finding = finding._replace(kind="wrong-directory", path="")
        elif finding.code.isalpha():
            finding = finding._replace(kind="lint-errors")
        yield Clue(at, finding)
    for at, match in out.matches(" : error : ", _OF_A_BUILD_STEP):
        yield Clue(at, found("unknown", "dotnet", match))
    for at, match in list(out.matches("ailed ", _FAILED)):
        yield _test(out, at, match[1] or match[2])


def _test(out: Transcript, at: int, test: str) -> Clue:
    below = out.lines[at + 1 : at + _MAX_BLOCK]
    block = list(takewhile(lambda line: line and not re.match(_FAILED, line), below))
    out.claim(at, at + 1 + len(block))
    words = (line.strip() for line in block if line.strip() != "Error Message:")
    said = list(takewhile(lambda line: not line.startswith(("Stack Trace:", "at ")), words))
    frame = next(filter(None, (re.match(_FRAME, line) for line in block)), None)
    path, line = (frame[1], int(frame[2])) if frame else ("", 0)
    message = "; ".join(said[:_MESSAGE_LINES]) or test
    return Clue(at, Finding("unknown", "dotnet", message, path, line, test=test))
