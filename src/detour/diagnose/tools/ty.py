"""The type checker ty, in its full and concise layouts."""

import re
from collections.abc import Iterator

from detour.core.model import Finding
from detour.diagnose.transcript import PATH, Clue, Transcript, found

_PLACE = rf"(?P<path>{PATH}\.pyi?):(?P<line>\d+):(?P<column>\d+)"
_ERROR = r"error\[(?P<code>[a-z-]+)\]:? (?P<message>.+)"
_SPECIFIC = (
    ("missing-import", r"Name `(\w+)` used when not defined"),
    ("missing-dependency", r"Cannot resolve imported module `(\w[\w.]*)`"),
)


def read(out: Transcript) -> Iterator[Clue]:
    for at, match in out.matches(": error[", rf"{_PLACE}: {_ERROR}"):
        yield _clue(at, found("type-errors", "ty", match))
    for at, match in out.matches("error[", _ERROR):
        if place := re.match(rf" *--> {_PLACE}$", out.line(at + 1)):
            yield _clue(at, found("type-errors", "ty", place, **match.groupdict()))


def _clue(at: int, finding: Finding) -> Clue:
    for kind, pattern in _SPECIFIC:
        if name := re.match(pattern, finding.message):
            finding = finding._replace(kind=kind, name=name[1])
    return Clue(at, finding, "type-errors")
