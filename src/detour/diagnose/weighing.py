"""Rules that need more than one line: facts, and notices that git also gives on success."""

import re

from detour.core.model import Finding
from detour.diagnose import status
from detour.diagnose.commit_hook import hook_stopped_commit
from detour.diagnose.survival import without_survived
from detour.diagnose.transcript import Clue, Transcript

_DETACHED = "detached-head-rescue-branch"
_FORBIDDEN = "push-forbidden-github-cli"
_GH_FACTS = frozenset({"gh-available", "gh-remote-eligible"})
_LINES_AFTER_NOTICE = 2_000
_TROUBLE = (
    r"(?i)(?!warning|hint|\[|\s)(?:[^\s:]+: ){0,3}"
    r"(?:fatal\b|error\b|fail|\*\*\* |npm err|panic|schwerwiegend|fehler|no such file|cannot\b)"
)
_ENDS_A_SCRIPT = ('See "git help gc"', "make: ")


def weigh(out: Transcript, clues: list[Clue]) -> list[Clue]:
    if not out.failure.facts >= _GH_FACTS:
        clues = [clue.of_kind("unknown") if clue.kind == _FORBIDDEN else clue for clue in clues]
    notices = {clue.kind: clue for clue in clues if clue.notice}.values()
    failures = [clue for clue in clues if not clue.notice]
    kept = without_survived(out, failures)
    kept += [notice for notice in notices if _explains(out, notice, failures)]
    if not notices and hook_stopped_commit(out, kept):
        kept.append(Clue(0, Finding("hook-rejected", "hook", next(filter(None, out.lines)))))
    if "detached-head" in out.failure.facts and _git_failed(out, kept):
        kept.append(Clue(0, Finding(_DETACHED, "git", "HEAD detached")))
    return kept


def _explains(out: Transcript, notice: Clue, failures: list[Clue]) -> bool:
    """A notice is the cause only where git failed with nothing else to show."""
    later = {clue.kind for clue in failures if clue.at > notice.at}
    if later:  # a refused commit starts with the state of HEAD
        return later == {"nothing-to-commit"} and notice.finding.message.startswith(("HEAD", "Not"))
    if out.failure.exit_code == 0 or (out.failure.exit_code is None and out.commands):
        return False
    below = out.lines[notice.at + 1 : notice.at + _LINES_AFTER_NOTICE]
    programs = [each.program for each in out.commands if each.program not in ("cd", "echo", "exit")]
    if programs and programs[-1] != "git":  # a script counts only if it ended right there
        said_more = any(line and not line.startswith(_ENDS_A_SCRIPT) for line in below)
        return "git" not in programs and not said_more
    if notice.kind == _DETACHED and len(programs) > 1:
        return False  # the command that said it worked, and the line went on
    return not any(map(re.compile(_TROUBLE).match, below))


def _git_failed(out: Transcript, clues: list[Clue]) -> bool:
    if any(clue.kind == _DETACHED or clue.finding.tool != "git" for clue in clues):
        return False
    if clues:
        return True
    if not out.commands:
        return out.failure.exit_code != 0 and not any(out.lines)
    only_git = all(command.program in ("git", "cd") for command in out.commands)
    return bool(out.failure.exit_code) and only_git and not status.asks(out.failure)
