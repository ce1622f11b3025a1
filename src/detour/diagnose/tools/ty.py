"""The type checkers ty and pyrefly, in their full and concise layouts."""

import re
from collections.abc import Iterator

from detour.core.model import Finding
from detour.diagnose.transcript import PATH, Clue, Transcript, found

_PLACE = rf"(?P<path>{PATH}\.pyi?):(?P<line>\d+):(?P<column>\d+)"
_TY = r"error\[(?P<code>[a-z-]+)\]:? (?P<message>.+)"
_PYREFLY = r"(?P<message>.+) \[(?P<code>[a-z-]+)\]$"
# The tool, its cue, an error on one line, and an error whose place is on the next.
_LAYOUTS = (
    ("ty", "error[", rf"{_PLACE}: {_TY}", _TY),
    ("pyrefly", "ERROR ", rf"ERROR {_PLACE}-[\d:]+: {_PYREFLY}", f"ERROR {_PYREFLY}"),
)
_SPECIFIC = (
    ("missing-import", r"Name `(\w+)` used when not defined"),
    ("missing-dependency", r"Cannot resolve imported module `(\w[\w.]*)`"),
)


def read(out: Transcript) -> Iterator[Clue]:
    for tool, cue, concise, full in _LAYOUTS:
        for at, match in out.matches(cue, concise):
            yield _clue(at, found("type-errors", tool, match))
        for at, match in out.matches(cue, full):
            if place := re.match(rf" *--> {_PLACE}$", out.line(at + 1)):
                yield _clue(at, found("type-errors", tool, place, **match.groupdict()))


def _clue(at: int, finding: Finding) -> Clue:
    for kind, pattern in _SPECIFIC:
        if name := re.match(pattern, finding.message):
            finding = finding._replace(kind=kind, name=name[1])
    return Clue(at, finding, "type-errors")
