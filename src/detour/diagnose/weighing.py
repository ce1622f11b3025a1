"""Rules that need more than one line: facts, notices, and complaints that stopped nothing."""

import re
from collections.abc import Iterable, Iterator

from detour.core.model import Finding
from detour.diagnose import status
from detour.diagnose.commit_hook import hook_stopped_commit
from detour.diagnose.transcript import Clue, Transcript

_DETACHED = "detached-head-rescue-branch"
_FORBIDDEN = "push-forbidden-github-cli"
_GH_FACTS = frozenset({"gh-available", "gh-remote-eligible"})
_LINES_AFTER_NOTICE = 2_000
_TROUBLE = (
    r"(?i)(?!warning|hint|\[|\s)(?:[^\s:]+: ){0,3}"
    r"(?:fatal\b|error\b|fail|\*\*\* |npm err|panic|schwerwiegend|fehler|no such file|cannot\b)"
)
# How a script says that a program which it started has failed.
_PASSES_ON = ("CalledProcessError", "Command failed", "GitCommandError", "exit status", "git ")
_TESTS_PASSED = (
    (" passed", r"(?:=+ |Tests: +| +Tests +)?\d+ passed"),
    ("ok  \t", r"ok  \t"),
    ("test result: ok", r"test result: ok"),
    (" in ", r"Ran \d+ tests? in "),
)
# The tests that run after a failing one print too, up to this line.
_TESTS_FAILED = (
    ("FAIL\t", r"FAIL\t\S+\t"),
    ("test result: FAILED", r"test result: FAILED"),
    (" failed", r"(?:Tests:| +Tests) +\d+ failed"),
)
# Their findings tell of the surroundings; every other tool's tell of the work itself.
_BYSTANDERS = ("git", "shell", "hook", "machine")
_HARMLESS_IF_SURVIVED = ("nothing-to-commit", "branch-already-exists")
_ENDS_A_SCRIPT = ('See "git help gc"', "make: ")


def weigh(out: Transcript, clues: list[Clue]) -> list[Clue]:
    if not out.failure.facts >= _GH_FACTS:
        clues = [clue.of_kind("unknown") if clue.kind == _FORBIDDEN else clue for clue in clues]
    notices = {clue.kind: clue for clue in clues if clue.notice}.values()
    failures = [clue for clue in clues if not clue.notice]
    kept = list(_without_survived(out, failures))
    kept += [notice for notice in notices if _explains(out, notice, failures)]
    if not notices and hook_stopped_commit(out, kept):
        kept.append(Clue(0, Finding("hook-rejected", "hook", next(filter(None, out.lines)))))
    if "detached-head" in out.failure.facts and _git_failed(out, kept):
        kept.append(Clue(0, Finding(_DETACHED, "git", "HEAD detached")))
    return kept


def _without_survived(out: Transcript, clues: list[Clue]) -> Iterator[Clue]:
    """A run that went on to another failure, or to passing tests, survived what came before."""
    work = [clue for clue in clues if clue.finding.tool not in _BYSTANDERS]
    work = [clue for clue in work if not any(word in clue.finding.message for word in _PASSES_ON)]
    passed = _last(out, _TESTS_PASSED) if clues and not out.failure.exit_code else -1
    end = max(passed, work[-1].at if work else -1)
    if work and work[-1].finding.test:
        end = max(end, _last(out, _TESTS_FAILED))
    programs = {command.program for command in out.commands}
    git_counts = _goes_on_after_git(out)
    for clue in clues:
        tool = clue.finding.tool
        if clue.at >= end or clue.finding.test:
            yield clue
        elif tool in ("python", "node") and not clue.finding.code.startswith("TS"):
            if clue.at > passed:  # it may yet be what led to the later failure
                yield clue if clue.kind == work[-1].kind else clue._replace(headline="unknown")
        elif tool == "git":
            if git_counts and clue.kind not in _HARMLESS_IF_SURVIVED:
                yield clue
        elif tool == "shell":
            if clue.finding.name in programs or out.failure.exit_code == 127:
                yield clue
        elif tool not in ("machine", "verdict") or clue.at > passed:
            yield clue


def _goes_on_after_git(out: Transcript) -> bool:
    """Whether more can follow a failure of git's: not in `git add . && make test`."""
    if out.commands and all(command.then == "&&" for command in out.commands[:-1]):
        return out.commands[-1].program == "git"
    return out.ran("git")


def _last(out: Transcript, patterns: Iterable[tuple[str, str]]) -> int:
    lines = (at for cue, pattern in patterns for at, _ in out.matches(cue, pattern))
    return max(lines, default=-1)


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
    return not any(map(re.compile(_TROUBLE).match, below))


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
