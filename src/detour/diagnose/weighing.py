"""Rules that need more than one line: facts, notices, and complaints that did not stop the run."""

import re

from detour.core.model import Finding
from detour.diagnose import status
from detour.diagnose.transcript import Clue, Transcript

_DETACHED = "detached-head-rescue-branch"
_GH_FACTS = frozenset({"gh-available", "gh-remote-eligible"})
_LINES_AFTER_NOTICE = 2_000
_TROUBLE = (
    r"(?i)(?!warning|hint|\[|\s)(?:[^\s:]+: ){0,3}"
    r"(?:fatal\b|error\b|fail|\*\*\* |npm err|panic|schwerwiegend|fehler|no such file|cannot\b)"
)
# How a script says that a program which it started has failed.
_PASSES_ON = ("CalledProcessError", "Command failed", "GitCommandError", "exit status", "git ")


def weigh(out: Transcript, clues: list[Clue]) -> list[Clue]:
    if not out.failure.facts >= _GH_FACTS:
        clues = [
            _unknown(clue) if clue.kind == "push-forbidden-github-cli" else clue for clue in clues
        ]
    notices = {clue.kind: clue for clue in clues if clue.notice}.values()
    failures = [clue for clue in clues if not clue.notice]
    clues = _without_survived(out, failures)
    clues += [notice for notice in notices if _explains(out, notice, failures)]
    if "detached-head" in out.failure.facts and _git_failed(out, clues):
        clues.append(Clue(0, Finding(_DETACHED, "git", "HEAD detached")))
    return clues


def _unknown(clue: Clue) -> Clue:
    return Clue(clue.at, clue.finding._replace(kind="unknown"))


def _without_survived(out: Transcript, clues: list[Clue]) -> list[Clue]:
    """A script that went on to a different failure did not fail of its earlier complaints."""
    ends = [
        clue.at
        for clue in clues
        if clue.finding.tool not in ("git", "shell", "hook", "machine")
        and not any(words in clue.finding.message for words in _PASSES_ON)
    ]
    end = max(ends, default=-1)
    programs = {command.program for command in out.commands}
    kept = []
    for clue in clues:
        finding = clue.finding
        if clue.at >= end or finding.test:
            kept.append(clue)
        elif finding.tool == "python":
            kept.append(
                clue if _last_of_its_kind(clue, clues) else clue._replace(headline="unknown")
            )
        elif finding.tool == "git":
            kept += [clue] if "git" in programs else []
        elif finding.tool == "shell" and finding.name not in programs:
            kept += [clue] if out.failure.exit_code == 127 else []
        else:
            kept.append(clue)
    return kept


def _last_of_its_kind(clue: Clue, clues: list[Clue]) -> bool:
    return clue.kind == clues[-1].kind


def _explains(out: Transcript, notice: Clue, failures: list[Clue]) -> bool:
    """A notice is the cause only of a git command that failed with nothing else to show."""
    if out.failure.exit_code == 0 or (out.failure.exit_code is None and out.commands):
        return False
    if out.commands and not _ends_with_git(out):
        return False
    if any(clue.at > notice.at and clue.kind != "nothing-to-commit" for clue in failures):
        return False
    below = out.lines[notice.at + 1 : notice.at + _LINES_AFTER_NOTICE]
    return not any(map(re.compile(_TROUBLE).match, below))


def _ends_with_git(out: Transcript) -> bool:
    last = [command for command in out.commands if command.program not in ("cd", "echo")][-1:]
    return bool(last) and last[0].program == "git"


def _git_failed(out: Transcript, clues: list[Clue]) -> bool:
    if any(clue.kind == _DETACHED or clue.finding.tool != "git" for clue in clues):
        return False
    if clues:
        return True
    if out.failure.exit_code == 0 or status.is_answer(out.failure):
        return False
    if not out.commands:
        return not out.text.strip()
    return bool(out.failure.exit_code) and all(
        command.program in ("git", "cd") for command in out.commands
    )
