"""A failure in few words: its cause, how to run just that, and a name for telling repeats."""

import re
import zlib
from collections.abc import Iterator, Sequence

from detour.core.model import Diagnosis, Failure, Finding
from detour.diagnose.narrowing import narrow_argv, narrow_command
from detour.diagnose.plain import plain_lines
from detour.diagnose.status import is_answer

__all__ = ["cause_lines", "fingerprint", "is_answer", "narrow_argv", "narrow_command"]

_MAX_WIDTH = 240  # characters of one line
_MAX_ERRORS = 200
_TAIL = 8
_CONTEXT = 2
_ERROR_CUES = (
    "error|fatal|panic|exception|fail|denied|not found|no such|cannot|could not|unable to"
    "|undefined|segmentation|abort|killed|err!|assert|not ok|timed out|refused|critical"
)
# A line that labels itself an error, at its start or after a place, a time or a program's name.
_LABELLED = (
    r"(?:^|[\s\[:=])(?:(?i:error|fatal|panic|critical)(?: ?\[?[A-Z]{0,4}\d+\]?)?[:\]]"
    r"|(?:ERROR|FATAL|CRITICAL|FAIL(?:ED|URE)?)\b|\w*[a-z](?:Error|Exception)(?::|$))"
    r"|undefined reference|Segmentation fault|Assertion .* failed|^not ok|CMake Error"
)
_HARMLESS = (
    r"(?i)\b(?:0|no) (?:errors?|fail)|\b(?:errors?|fail\w*)[:=] ?0\b|\bwarn(?:ing)?\b[:\] ]|-Werror"
    r"|\b(?:info|debug|passed|retrying|ignored)\b|^(?:ok|✓|✔|compiling|downloading) "
)
_RUNNER = r"g?make(?:\[\d+\])?: |npm (?:error|ERR!) |ERROR task failed| ?ELIFECYCLE|collect2: "
_VARYING = r"(?:[\w.~@-]*+/)++[\w.@-]*+|\b0x[0-9a-f]++|\b[0-9a-f]{7,}+\b|\d[\d.:]*+"


def cause_lines(failure: Failure, diagnosis: Diagnosis, budget: int) -> list[str]:
    """What went wrong, most telling first, in at most `budget` bytes with a newline after each.

    `(xN)` marks a line that stands for N alike, and a last `(+N)` counts the lines left out.
    """
    lines = [_shortened(line, budget // 2) for line in _causes(failure, diagnosis)]
    kept: list[str] = []
    for at, line in enumerate(lines):
        left_out = f"(+{len(lines) - at})"
        reserve = len(left_out) + 1 if at + 1 < len(lines) else 0
        if _size(line) + reserve > budget:
            return [*kept, left_out] if _size(left_out) <= budget else kept
        kept.append(line)
        budget -= _size(line)
    return kept


def fingerprint(failure: Failure, diagnosis: Diagnosis) -> str:
    """A short name that is the same for the same failure, whatever its paths, numbers and times."""
    if diagnosis.findings:
        parts = [
            f"{each.code} {each.name} {each.test.rpartition('/')[2]} {_shape(each.message)}"
            for each in diagnosis.findings
        ]
    else:
        parts = [_shape(line.rpartition(" (x")[0] or line) for line in _unread(failure.output)]
    words = "\n".join([diagnosis.kind, *sorted(set(parts))]).encode(errors="replace")
    return f"{zlib.crc32(words):08x}"


def _causes(failure: Failure, diagnosis: Diagnosis) -> list[str]:
    findings = sorted(diagnosis.findings, key=lambda each: each.kind != diagnosis.kind)
    lines = _folded(
        [(f"{each.code} {each.name} {each.message}", _describe(each)) for each in findings]
    )
    # That a hook or git gave up does not say why; the reason is in the lines around.
    if all(each.tool in ("hook", "git") for each in findings) and diagnosis.kind in (
        "unknown",
        "hook-rejected",
    ):
        return list(dict.fromkeys([*_unread(failure.output), *lines]))
    return lines


def _describe(finding: Finding) -> str:
    message = finding.message
    if finding.code not in message and not finding.code.startswith("pytest-"):
        message = f"{finding.code} {message}"
    if finding.path and (finding.line or finding.path not in message):
        message = f"{finding.path}{f':{finding.line}' * bool(finding.line)}: {message}"
    shown = finding.test in ("", finding.path, finding.message)
    return message if shown else f"{finding.test}: {message}"


def _folded(lines: Sequence[tuple[str, str]]) -> list[str]:
    """One line for each group of (likeness, line) pairs, with a count."""
    groups: dict[str, list[str]] = {}
    for likeness, line in lines:
        groups.setdefault(_shape(likeness), []).append(line)
    return [
        group[0] if len(group) == 1 else f"{group[0][:_MAX_WIDTH]} (x{len(group)})"
        for group in groups.values()
    ]


def _unread(output: str) -> list[str]:
    """The telling lines of a tool that has no reader: its errors, or else its last words."""
    lines = [line for line in plain_lines(output)[0] if line]
    errors = _error_lines(lines)
    if not errors:
        return _folded([(line, line) for line in lines[-_MAX_ERRORS:]])[-_TAIL:]
    first = errors[0]
    details = [line for line in lines[first + 1 : first + 1 + _CONTEXT] if line[0].isspace()]
    head, *rest = _folded([(lines[at], lines[at]) for at in errors])
    ending = _folded([(line, line) for line in lines[-_CONTEXT:]])
    shapes = {_shape(lines[at]) for at in errors}
    ending = [line for line in ending if _shape(line.rpartition(" (x")[0] or line) not in shapes]
    return list(dict.fromkeys([head, *details, *rest, *ending]))


def _error_lines(lines: list[str]) -> list[int]:
    """Where the errors are: those with a place first, and those that recur all the time last."""
    labelled, harmless = re.compile(_LABELLED).search, re.compile(_HARMLESS).search
    runner, placed = re.compile(_RUNNER).match, re.compile(r"\w\.\w{1,5}[:(]\d").search
    groups: dict[str, list[int]] = {}
    for at in _suspects(lines):
        if len(groups) < 10 * _MAX_ERRORS:
            groups.setdefault(re.sub(r"\d+", "", lines[at]), []).append(at)

    def rank(group: list[int]) -> tuple[bool, ...]:
        line = lines[group[0]]
        return (not labelled(line), len(group) > 20, bool(runner(line)), not placed(line))

    real = [group for group in groups.values() if not harmless(lines[group[0]])]
    if any(labelled(lines[group[0]]) for group in real):
        real = [
            group for group in real if labelled(lines[group[0]]) or group[-1] >= len(lines) - _TAIL
        ]
    return [at for group in sorted(real, key=rank)[:_MAX_ERRORS] for at in group]


def _suspects(lines: list[str]) -> Iterator[int]:
    cue = re.compile(_ERROR_CUES).search
    return (at for at, line in enumerate(lines) if cue(line.lower()))


def _shape(text: str) -> str:
    return re.sub(_VARYING, "#", text[:_MAX_WIDTH])


def _shortened(line: str, size: int) -> str:
    """Fit a line, and drop the control characters with which output could drive a terminal."""
    line = "".join(each if each.isprintable() else " " for each in line[: _MAX_WIDTH + 20])
    data = line.encode()
    return line if len(data) <= size else f"{data[: max(size - 3, 0)].decode(errors='ignore')}…"


def _size(line: str) -> int:
    return len(line.encode()) + 1
