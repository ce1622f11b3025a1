"""The telling lines in the output of a tool that has no reader."""

import re
from collections.abc import Sequence

_MAX_DISTINCT = 2_000  # different suspect lines weighed
_MAX_ERRORS = 200
_ROUTINE = 20  # a line that recurs more often than this is a log's background
_DETAILS = 3
_ENDING = 2
_RUNNER_LINES = 6
_TAIL = 8
_SUSPECT = (
    "error|fatal|panic|exception|fail|denied|not found|no such|cannot|could not|unable to"
    "|undefined|segmentation|abort|killed|err!|assert|not ok|timed out|refused|critical"
)
# A line that labels itself an error, at its start or after a place, a time or a program's name.
_LABELLED = (
    r"(?:^|[\s\[:=])(?:(?i:error|fatal|panic|critical)(?: ?\[?[A-Z]{0,4}\d+\]?)?(?:[:\]]| msg=)"
    r"|(?:ERROR|FATAL|CRITICAL|FAIL(?:ED|URE)?)\b|[\w.]*[a-z](?:Error|Exception)(?::|$))"
    r"|undefined reference|Segmentation fault|Assertion .* failed|^not ok|CMake Error|^! [A-Z]"
    r"""|"level": ?"(?:error|fatal)\""""
)
_HARMLESS = (
    r"(?i)\b(?:0|no) (?:errors?|fail)|\b(?:errors?|fail\w*)[:=] ?0\b|-Werror|^(?:ok|✓|✔) "
    r"|^(?:(?!error|fatal|fail).){0,60}?\b(?:warn|warning|info|debug|compiling|downloading)\b"
    r"|\b(?:retrying|ignored)\b|\bpassed(?: +\[ *\d+%\])?$"
)
# These only pass on that something below them failed.
_RUNNER = r"g?make(?:\[\d+\])?: |npm (?:error|ERR!) |ERROR task failed|\s?ELIFECYCLE|collect2: "
_PLACE = r"\w\.\w{1,5}[:(]\d"


def telling_lines(lines: Sequence[str]) -> list[int]:
    """The first real error with its details, the other errors, then the last words."""
    errors = error_lines(lines)
    if not errors:
        return list(range(max(len(lines) - _TAIL, 0), len(lines)))
    first = errors[0]
    details = []
    for at in range(first + 1, min(first + 1 + _DETAILS, len(lines))):
        if not lines[at][0].isspace():
            break
        details.append(at)
    ending = range(max(len(lines) - _ENDING, 0), len(lines))
    # An error with no place of its own often follows the line that gives its reason.
    has_reason = first and not re.search(_PLACE, lines[first]) and lines[first - 1].strip(" #^~")
    reason = [first - 1] if has_reason else []
    return list(dict.fromkeys([first, *details, *errors, *reason, *ending]))


def error_lines(lines: Sequence[str], *, labelled_only: bool = False) -> list[int]:
    """Where the errors are: labelled and placed ones first, routine ones and runners' last."""
    suspect = re.compile(_SUSPECT).search
    digits = dict.fromkeys(map(ord, "0123456789"))
    alike: dict[str, list[int]] = {}
    for at, line in enumerate(lines):
        if suspect(line.lower()):
            alike.setdefault(line.translate(digits), []).append(at)
    labelled, harmless = re.compile(_LABELLED).search, re.compile(_HARMLESS).search
    runner, placed = re.compile(_RUNNER).match, re.compile(_PLACE).search
    groups = [group for group in alike.values() if labelled(lines[group[0]])][:_MAX_DISTINCT]
    groups = [group for group in groups if not harmless(lines[group[0]])]
    if labelled_only:
        return [group[0] for group in groups if not runner(lines[group[0]])]
    if all(runner(lines[group[0]]) or len(group) > _ROUTINE for group in groups):
        vague = [group for group in alike.values() if not labelled(lines[group[0]])]
        groups += [group for group in vague[-_MAX_DISTINCT:] if not harmless(lines[group[0]])]

    def rank(group: list[int]) -> tuple[bool, ...]:
        line = lines[group[0]]
        return (len(group) > _ROUTINE and not placed(line), bool(runner(line)), not placed(line))

    ranked = sorted(groups, key=rank)[:_MAX_ERRORS]
    # npm labels every line of its usage text an error.
    surplus = [group[0] for group in ranked if runner(lines[group[0]])][_RUNNER_LINES:]
    return [at for group in ranked if group[0] not in surplus for at in group]
