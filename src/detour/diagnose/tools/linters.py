"""Linters with a line for each problem: markdownlint, shellcheck, rubocop and more."""

import re
from collections.abc import Iterator

from detour.diagnose.transcript import PATH, Clue, Transcript, found

_PLACE = rf"(?P<path>{PATH}):(?P<line>\d+)(?::(?P<column>\d+))?"
_ONE_LINE = (
    ("markdownlint", " MD0", rf"{_PLACE}:? (?:error )?(?P<code>MD\d{{3}})\S* (?P<message>.+)"),
    ("shellcheck", " [SC", rf"{_PLACE}: \w+: (?P<message>.+) \[(?P<code>SC\d+)\]$"),
    ("rubocop", ".rb:", rf"{_PLACE}: [CWEF]: (?:\[\w+\] )?(?P<code>\w+/\w+): (?P<message>.+)"),
    ("yamllint", ": [error] ", rf"{_PLACE}: \[error\] (?P<message>.+) \((?P<code>[\w-]+)\)$"),
    ("hadolint", " DL", rf"{_PLACE} (?P<code>DL\d{{4}}) (?P<message>.+)"),
)
_SHELLCHECK_PLACE = r"In (?P<path>.+) line (?P<line>\d+):$"
_SHELLCHECK_NOTE = r"\s*\^-*\^? (SC\d+)(?: \(\w+\))?: (.+)"


def read(out: Transcript) -> Iterator[Clue]:
    for tool, cue, pattern in _ONE_LINE:
        for at, match in out.matches(cue, pattern):
            yield Clue(at, found("lint-errors", tool, match))
    for at, place in out.matches(" line ", _SHELLCHECK_PLACE):
        if note := re.match(_SHELLCHECK_NOTE, out.line(at + 2)):
            yield Clue(at, found("lint-errors", "shellcheck", place, code=note[1], message=note[2]))
