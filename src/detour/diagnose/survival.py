"""Complaints that stopped nothing: the run went on, and failed or passed for another reason."""

import re
from collections.abc import Iterable, Iterator, Sequence

from detour.core.shell import Command
from detour.core.tools import tool
from detour.diagnose import status
from detour.diagnose.commit_hook import QUIET
from detour.diagnose.transcript import Clue, Transcript, passes_on

_TESTS_PASSED = (
    (" passed", r"(?:=+ |Tests: +| +Tests +)?\d+ passed"),
    ("ok  \t", r"ok  \t"),
    ("test result: ok", r"test result: ok"),
    (" in ", r"Ran \d+ tests? in "),
    (" fail", r" *0 fail$|[#\u2139] fail 0$"),
    (" passing", r" +\d+ passing"),
    ("Passed! ", r"Passed! +- "),
)
# What git prints once its hooks have let it through.
_WENT_THROUGH = {
    "commit": (("] ", r"\[.+ [0-9a-f]{7,}\] "), (" changed", r" \d+ files? changed")),
    "push": ((" -> ", r" (?:\* \[new \w+\]|[ +] [0-9a-f]{7,}\.\.\.?[0-9a-f]{7,}) "),),
}
# The tests that run after a failing one print too, up to this line.
_TESTS_FAILED = (
    ("FAIL\t", r"FAIL\t\S+\t"),
    ("test result: FAILED", r"test result: FAILED"),
    (" failed", r"(?:Tests:| +Tests) +\d+ failed"),
    (" fail", r" *\d+ fail$|[#\u2139] fail \d+$"),
    ("FAILED (", r"FAILED \((?:failures|errors)="),
)
_HARMLESS_IF_SURVIVED = ("nothing-to-commit", "branch-already-exists")
# Git's word that the line has mended the failure itself, as in `git push || git push -u ...`.
_MENDED = {
    "no-upstream-branch": ("set up to track", r"[Bb]ranch '.+' set up to track"),
    "push-non-fast-forward": ("Successfully rebased", r"Successfully rebased"),
}
# What scripts often try and do without, and the exit status that shows where one could not.
_PROBES = {"command-not-found": 127, "not-a-repository": 128}
_BEFORE_ANY_TEST = ("stale-lock",)
_CARRIERS = ("failed to push", "hook", "filesystem boundary", "ERROR task failed")


def without_survived(out: Transcript, clues: list[Clue]) -> list[Clue]:
    clues = _only_from_tests(out, list(_not_outlived(out, _not_let_through(out, clues))))
    last = {clue.kind: clue for clue in clues}
    mended = {kind for kind, clue in last.items() if _is_mended(out, clue)}
    doubted = {kind for kind, clue in last.items() if _was_a_probe(out, clue)}
    if status.shows_a_file(out.commands) and not status.works_with_git(out.commands):
        doubted |= {clue.kind for clue in clues if clue.finding.tool == "git"}
    return [
        clue._replace(headline="unknown") if clue.kind in doubted else clue
        for clue in clues
        if clue.kind not in mended
    ]


def _not_let_through(out: Transcript, clues: list[Clue]) -> list[Clue]:
    """Whatever the hooks of a commit or a push printed, they passed if it was then made."""
    line = [each for each in out.commands if not status.only_shows(each)]
    at = next((at for at, each in enumerate(line) if each.git_verb in _WENT_THROUGH), None)
    if not clues or at is None or any(each.then != "&&" for each in line[:at]):
        return clues
    lines = _own_receipts(out, line[at], line[at + 1 :])
    made = min((at for cue, form in lines for at, _ in out.matches(cue, form)), default=-1)
    return [clue for clue in clues if clue.at > made]


def _own_receipts(out: Transcript, git: Command, later: list[Command]) -> Sequence[tuple[str, str]]:
    """The lines that only it can have printed, and only below what its hooks did."""
    is_quiet = any(re.fullmatch(QUIET, word) for word in git.git_arguments)
    if is_quiet or (out.failure.exit_code and not (later or git.then)):
        return ()
    verbs = {each.git_verb for each in later if each.program not in ("gh", "glab")}
    if git.git_verb == "push":
        # It reports on stderr, which may be kept below the stdout of the commands after it.
        is_out_of_order = "" in verbs and "2>&1" not in out.failure.command
        is_partial = "failed to push" in out.text  # it can take one branch and refuse another
        has_rival = bool(verbs & {"fetch", "pull", "push"})
        return () if is_out_of_order or is_partial or has_rival else _WENT_THROUGH["push"]
    if verbs >= {"commit", ""}:
        return ()
    counts_files = any(_may_count_files(each) for each in later)
    return _WENT_THROUGH["commit"][: 1 if counts_files else None]


def _may_count_files(command: Command) -> bool:
    if command.git_verb in ("log", "show", "diff"):
        return any("stat" in word for word in command.git_arguments)
    return command.git_verb not in ("add", "status", "push", "tag")


def _not_outlived(out: Transcript, clues: list[Clue]) -> Iterator[Clue]:
    """A run that went on to another failure, or to passing tests, survived what came before."""
    work = [clue for clue in clues if tool(clue.finding.tool).role != "surroundings"]
    work = [clue for clue in work if not passes_on(clue.finding.message)]
    passed = _last(out, _TESTS_PASSED) if clues and not out.failure.exit_code else -1
    end = max(passed, work[-1].at if work else -1)
    if work and work[-1].finding.test:
        end = max(end, _last(out, _TESTS_FAILED))
    programs = {command.program for command in out.commands}
    git_counts = _goes_on_after_git(out)
    for clue in clues:
        name = clue.finding.tool
        if clue.at >= end or clue.finding.test:
            yield clue
        elif tool(name).role == "runtime" and not clue.finding.code.startswith("TS"):
            if clue.at > passed:  # it may yet be what led to the later failure
                yield clue if clue.kind == work[-1].kind else clue._replace(headline="unknown")
        elif name == "git":
            if git_counts and clue.kind not in _HARMLESS_IF_SURVIVED:
                yield clue
        elif name == "shell":
            if clue.finding.name in programs or out.failure.exit_code == 127:
                yield clue
        elif name == "verdict" and sum(map(status.runs_tests, out.commands)) > 1:
            yield clue  # the tests that passed are another run's
        elif name not in ("machine", "verdict") or clue.at > passed:
            yield clue


def _only_from_tests(out: Transcript, clues: list[Clue]) -> list[Clue]:
    """Where only a test runner ran, other tools' words are what its tests printed."""
    if any(clue.finding.test for clue in clues):  # after one of these, no test would have run
        clues = [clue for clue in clues if clue.kind not in _BEFORE_ANY_TEST]
    tools = [each for each in out.commands if not status.only_shows(each)]
    if out.failure.exit_code == 0 and tools and all(map(status.runs_tests, tools)):
        clues = [clue for clue in clues if clue.finding.tool != "git"]
    roles = {tool(each.program).role for each in tools}
    if roles == {"tests"} and any(clue.finding.test for clue in clues):
        return [clue for clue in clues if clue.finding.test or _is_of_a_test_run(clue.finding.tool)]
    return clues


def _is_of_a_test_run(name: str) -> bool:
    return tool(name).role in ("tests", "runtime") or name == "machine"


def _is_mended(out: Transcript, clue: Clue) -> bool:
    return clue.kind in _MENDED and _last(out, [_MENDED[clue.kind]]) > clue.at


def _was_a_probe(out: Transcript, clue: Clue) -> bool:
    """Whether a script had more to say after this complaint, and none of it bears on that."""
    code, program = _PROBES.get(clue.kind), clue.finding.name or "git"
    if not code or out.failure.exit_code in (None, code) or out.ran(program):
        return False
    below = "\n".join(out.lines[clue.at + 1 :])
    if not any(map(str.isalnum, below)) or "- hook id: " in out.text:  # a spinner; pre-commit
        return False
    if passes_on(below) or any(words in below for words in (program, *_CARRIERS)):
        return False
    return not re.search(rf"[ (=]{code}\b(?!\.\d| \(ignored)", out.text)


def _goes_on_after_git(out: Transcript) -> bool:
    """Whether more can follow a failure of git's: not in `git add . && make test`."""
    if out.commands and all(command.then == "&&" for command in out.commands[:-1]):
        return out.commands[-1].program == "git"
    tests = [at for at, command in enumerate(out.commands) if status.runs_tests(command)]
    earlier = out.commands[: tests[-1]] if tests else out.commands
    return any(each.program == "git" and (each.then != "&&" or not tests) for each in earlier)


def _last(out: Transcript, patterns: Iterable[tuple[str, str]]) -> int:
    lines = (at for cue, pattern in patterns for at, _ in out.matches(cue, pattern))
    return max(lines, default=-1)
