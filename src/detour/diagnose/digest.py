"""A failure in few words: its cause, how to run just that, and a name for telling repeats."""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice

from detour.core.kinds import KINDS
from detour.core.model import Diagnosis, Failure, Finding
from detour.core.redaction import redact
from detour.core.shell import commands
from detour.core.tools import tool
from detour.diagnose.plain import plain_lines
from detour.diagnose.screen import both_ends
from detour.diagnose.status import ZSH, is_answer, masked, only_shows, shows_history
from detour.diagnose.transcript import Transcript
from detour.diagnose.unread import error_lines, telling_lines

__all__ = ["cause_lines", "fingerprint", "is_answer"]

_MAX_WIDTH = 260  # characters of one line
_WHOLE = 12  # lines of an output so short that it is best shown as it is
_OTHER_ERRORS = 3
_TOTALS = 3
_NEAR_THE_ENDS = 200_000  # characters in which they are looked for
_COUNTS = r"(?i)\d (?:previous )?(?:fail|error|problem)|fail(?:ures|ed)?[=: ]+\d|errors=\d"
# A hook that passed, a shell's complaint about its own start-up file, and a frame or a rule.
_ASIDE = (
    r".*\.(?:\([\w ]+\))?(?:Passed|Skipped)$|[^\s:]*/\.[^\s:]*(?:rc|profile|snapshot[^\s:]*):"
    r"|(?:\w+ )?[ \u2500-\u257f]+$"
)
_REASON = r"\w+: (?!Total |\w+ (?:objects|deltas): ).*\w"  # neither progress nor a rule
_VARYING = r"(?<![\w.~@-])(?:[\w.~@-]*+/|(?!))++[\w.@-]*+|\b(?:0x)?[0-9a-f]{7,}+\b|\d[\d.:]*+"


def cause_lines(failure: Failure, diagnosis: Diagnosis, budget: int) -> list[str]:
    """What went wrong, most telling first, in at most `budget` bytes with a newline after each.

    `(xN)` marks a line that stands for N alike, and a last `(+N)` counts the lines left out.
    """
    lines = _causes(failure, diagnosis, budget)
    totals = _totals(failure, budget // 4)
    shown = {line.strip() for line in lines} if len(lines) <= _WHOLE else set()
    if totals and not (shown >= set(totals) and sum(map(_size, lines)) <= budget):
        lines = [line for line in lines if line.strip() not in totals]
        return [*_fitted(lines, budget - sum(map(_size, totals))), *totals]
    return _fitted(lines, budget)


def doubtful_lines(failure: Failure, budget: int) -> list[str]:
    """Of a line that exited 0 with no failure that is sure: what still reads like an error."""
    hidden = masked(commands(failure.command))
    lines = _lines(failure) if hidden else []
    own = (*(f"{each.program}: " for each in hidden if each.program), *ZSH)
    places = [at for at, line in enumerate(lines) if line.startswith(own)]
    if not all(only_shows(each) or shows_history(each) for each in hidden):
        places += error_lines(lines, labelled_only=True)
    return _fitted(_folded(("", lines[at], lines[at]) for at in dict.fromkeys(places)), budget)


def _totals(failure: Failure, room: int) -> list[str]:
    """The tools' own counts, which tell how much the findings above them leave out."""
    from detour.diagnose.tools.verdicts import closing_lines

    ending = Transcript(failure._replace(output=both_ends(failure.output, _NEAR_THE_ENDS)))
    said = (match.string for _, match in sorted(dict(closing_lines(ending)).items()))
    counts = (" ".join(line.strip("= ").split()) for line in said if re.search(_COUNTS, line))
    kept = [_shortened(redact(line), _MAX_WIDTH) for line in dict.fromkeys(counts)][-_TOTALS:]
    return kept if sum(map(_size, kept)) <= room else []


def _fitted(lines: list[str], budget: int) -> list[str]:
    width = budget // 2 if len(lines) > 1 else budget - 1
    kept: list[str] = []
    for at, line in enumerate(lines):
        line, left_out = _shortened(redact(line), width), f"(+{len(lines) - at})"
        if _size(line) + (_size(left_out) if at + 1 < len(lines) else 0) > budget:
            return [*kept, left_out] if _size(left_out) <= budget else kept
        kept.append(line)
        budget -= _size(line)
    return kept


def fingerprint(failure: Failure, diagnosis: Diagnosis) -> str:
    """A short name that is the same for the same failure, whatever its paths, numbers and times."""
    if _findings_suffice(diagnosis):
        parts = set(map(gist, diagnosis.findings))
    else:
        lines = _lines(failure)
        parts = {_shape(lines[at]) for at in error_lines(lines) or telling_lines(lines)}
    words = "\n".join([diagnosis.kind, *sorted(parts)]).encode(errors="replace")
    return f"{zlib.crc32(words):08x}"


def gist(finding: Finding) -> str:
    return f"{finding.code} {_shape(finding.test)} {_shape(finding.message)}"


def _findings_suffice(diagnosis: Diagnosis) -> bool:
    """That a hook, git or a runner gave up does not say why; the reason is in the lines around."""
    vague = diagnosis.kind in ("unknown", "hook-rejected") or KINDS[diagnosis.kind].from_checkers
    return any(not (vague and tool(each.tool).is_vague) for each in diagnosis.findings)


def _causes(failure: Failure, diagnosis: Diagnosis, budget: int) -> list[str]:
    if not _findings_suffice(diagnosis):
        lines = _lines(failure)
        if "PRIVATE KEY" in failure.output:  # the one secret that spans lines
            lines = redact("\n".join(lines)).split("\n")
        if len(lines) <= _WHOLE and sum(map(_size, lines)) <= budget:
            return lines
        hooks = [each.message for each in diagnosis.findings if each.tool == "hook" and each.name]
        lines = [*hooks, *(lines[at] for at in telling_lines(lines) if lines[at] not in hooks)]
        return _folded(("", line, line) for line in lines)
    findings = sorted(diagnosis.findings, key=lambda each: each.kind != diagnosis.kind)
    forms = _spellings(findings, failure.output)
    causes = _folded((f.code, f.message, _describe(f, forms)) for f in _listing(findings))
    has_reason = any(each.test and each.message != each.test for each in findings)
    if (diagnosis.kind == "unknown" and not has_reason) or findings[0].tool == "machine":
        causes += _other_errors(_lines(failure), findings)
    elif findings[0].tool == "git":
        causes += [line for line in _reasons(_lines(failure)) if line not in causes]
    return causes


def _listing(findings: Sequence[Finding]) -> Iterator[Finding]:
    """Git lists files under one sentence; put them after it again."""
    for (name, message), alike in groupby(findings, key=lambda each: (each.tool, each.message)):
        group = list(alike)
        if name == "git" and group[0].path and not _names(message, group[0].path):
            paths = ", ".join(each.path for each in group)
            group = [group[0]._replace(message=f"{message} {paths}", path="")]
        yield from group


def _reasons(lines: list[str]) -> list[str]:
    """What a server or a signer said: git's own line tells only that it refused."""
    said = (" ".join(line.split()) for line in lines if line.startswith(("remote: ", "gpg: ")))
    return list(dict.fromkeys(line for line in said if re.match(_REASON, line)))[:_WHOLE]


def _other_errors(lines: list[str], findings: Sequence[Finding]) -> list[str]:
    """A tool without a reader may have failed beside the one that was understood."""
    errors = (lines[at] for at in error_lines(lines, labelled_only=True)[:100])
    unseen = (
        line
        for line in errors
        if not line.startswith("    ")  # a source excerpt
        and not any(each.message[:60] in line or line in each.message for each in findings)
        and not any(each.test and each.test in line for each in findings)
    )
    return list(islice(unseen, _OTHER_ERRORS))


def _lines(failure: Failure) -> list[str]:
    is_aside = re.compile(_ASIDE).match
    lines = [line for line in plain_lines(failure.output)[0] if line]
    return [line for line in lines if not is_aside(line)] or lines


def _describe(finding: Finding, forms: Mapping[str, str]) -> str:
    message = finding.message
    if finding.code not in message and not finding.code.startswith("pytest-"):
        message = f"{finding.code} {message}"
    if finding.line:
        form = forms.get(finding.tool, ":{}") if finding.column else ":{}"
        message = f"{finding.path}{form.format(finding.line, finding.column)}: {message}"
    elif not _names(message, finding.path):
        message = f"{finding.path}: {message}"
    test, path = finding.test, finding.path
    shown = path.endswith(test) or test == finding.message or (path and test.endswith(f"/{path}"))
    return message if shown else f"{test}: {message}"


def _spellings(findings: Sequence[Finding], output: str) -> dict[str, str]:
    """How each tool writes a line and a column, so that a search of its output finds the place."""
    return {
        each.tool: form
        for each in {each.tool: each for each in findings if each.column}.values()
        for form in ("({},{})", ":{}:{}")
        if each.path.rpartition("/")[2] + form.format(each.line, each.column) in output
    }


def _names(message: str, path: str) -> bool:
    """Whether `path` stands in the message as a word of its own; an empty one does."""
    return (
        not path
        or f" {path} " in f" {message} "
        or any(f"{path}{mark}" in message for mark in "':")
    )


def _folded(lines: Iterable[tuple[str, str, str]]) -> list[str]:
    """Of (code, text, line), one line for all whose texts differ only in numbers, with a count."""
    digits = dict.fromkeys(map(ord, "0123456789"))
    groups: dict[tuple[str, str], list[str]] = {}
    for code, text, line in lines:
        groups.setdefault((code, text.translate(digits)), []).append(line)
    return [
        group[0] if len(group) == 1 else _counted(group[0], len(group)) for group in groups.values()
    ]


def _counted(line: str, count: int) -> str:
    room = _MAX_WIDTH - 12
    return f"{line if len(line) <= room else redact(line)[:room]} (x{count})"


def _shape(text: str) -> str:
    return re.sub(_VARYING, "#", text)


def _shortened(line: str, size: int) -> str:
    """Fit a line, and drop the control characters with which output could drive a terminal."""
    data = "".join(each if each.isprintable() else " " for each in line[:_MAX_WIDTH]).encode()
    if len(data) <= size and len(line) <= _MAX_WIDTH:
        return data.decode()
    return f"{data[: max(size - 3, 0)].decode(errors='ignore')}…"


def _size(line: str) -> int:
    return len(line.encode(errors="replace")) + 1
