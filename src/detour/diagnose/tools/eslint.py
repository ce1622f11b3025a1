"""eslint, stylelint and yamllint, which list each file's problems under its name."""

import re
from collections.abc import Iterator

from detour.diagnose.transcript import Clue, Transcript, found

_PROBLEM = (
    r" *(?P<line>\d+):(?P<column>\d+) +(?P<level>error|warning|Error:|Warning:|✖) +"
    r"(?P<message>\S.*?)(?:  ++(?P<code>[@\w/-]++))?$"
)
_FILE = r"(?!\s)[^:]*\.\w+$"
_SUMMARY = r"✖ \d+ problems? \([1-9]\d* errors?, "
_MAX_MESSAGE_LINES = 40


def read(out: Transcript) -> Iterator[Clue]:
    cues = [" error  ", " Error: ", " ✖  "]
    # Warnings fail a run only past --max-warnings, but are as fixable as the errors beside them.
    too_many = "too many warnings" in out.text
    problems = dict(each for cue in cues for each in out.matches(cue, _PROBLEM))
    if problems or too_many:
        problems |= out.matches(" warning  ", _PROBLEM)
    fixable = "potentially fixable" in out.text  # it says how many, but not which
    path, previous = "", -1
    is_file = re.compile(_FILE).match
    for at, match in sorted(problems.items()):
        above = out.lines[max(previous + 1, at - _MAX_MESSAGE_LINES) : at]
        path, previous = next(filter(is_file, reversed(above)), path), at
        tool = "stylelint" if match["level"] == "✖" else "eslint"
        if path.endswith((".yaml", ".yml")) and not match["code"]:
            tool = "yamllint"
        if path or " problem" in out.text:
            yield Clue(at, found("lint-errors", tool, match, path=path, fixable=fixable))
    if not problems:
        for at, match in out.matches(" problem", _SUMMARY):
            yield Clue(at, found("lint-errors", "eslint", match, fixable=fixable))
