"""What earlier runs show of the tests that fail now. Whatever they do not show is left unsaid."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

# Options that change what a runner prints or where it stops, and not which tests it selects.
_DISPLAY = re.compile(
    r" (?:-[qvsx]+|--(?:quiet|verbose|no-header|silent|tb=\S+|color=\S+|maxfail=\d+))(?= |$)"
)
# Options that select tests by earlier runs, by git or by chance, so that no two runs are alike.
_SHIFTING = re.compile(
    r" (?:-o(?! *\w+=)|--(?:lf|last-failed|sw|stepwise|testmon|picked|only-?changed|only-?failures"
    r"|changed|lastcommit|last-commit|affected))",
    re.IGNORECASE,
)
_INCIDENTAL = re.compile(r"_|(?:OLD)?PWD|SHLVL|COLUMNS|LINES|DETOUR_\w+")
_SERIAL = re.compile(r"(?:\D*\d){3}")  # as in the id of a session, a process or a port
_MOST_BY_CHANCE = 3
_INSIDE = ("::", "/", "[", ".", " > ")


class SuiteRun(NamedTuple):
    cwd: str
    selection: str  # the same for commands that run the same tests
    files: str  # the same for the same content of the project's files
    commit: str  # what `files` would be with no uncommitted change
    failed: Sequence[str] = ()
    is_whole: bool = True  # every test ran, and `failed` has each that failed
    setting: str = ""  # the same for the same environment variables
    causes: Sequence[str] = ()  # for each of `failed`, the same for the same error


class History(NamedTuple):
    new: Sequence[str] = ()  # it did not fail before the latest changes
    already_failing: Sequence[str] = ()  # it failed so at this commit, with nothing uncommitted
    flaky: Sequence[str] = ()  # it passed on the very same files


def selection_of(command: str) -> str:
    return _DISPLAY.sub("", command)


def own_name(test: str) -> str:
    """As its source spells it: without its file, its groups or its parameters."""
    if " > " in test:
        return test.rpartition(" > ")[2]
    last = test.partition("[")[0].rpartition("::")[2]
    return last if " " in last else last.partition("/")[0].rpartition(".")[2]


def is_shifting(command: str) -> bool:
    return bool(_SHIFTING.search(command))


def setting_of(env: Mapping[str, str]) -> str:
    """Less what differs between any two commands or sessions."""
    names = sorted(name for name in env if not _INCIDENTAL.fullmatch(name))
    return ascii([(name, "" if _SERIAL.match(env[name]) else env[name]) for name in names])


def recall(now: SuiteRun, earlier: Sequence[SuiteRun]) -> History:
    """`earlier` is oldest first."""
    here = [run for run in earlier if run.cwd == now.cwd]
    alike = [run for run in here if run.selection == now.selection and run.is_whole]
    failed_at_commit = {each for run in here if run.files == now.commit for each in _errors(run)}
    on_these_files = [run for run in alike if (run.files, run.setting) == (now.files, now.setting)]
    at_commit = [run for run in alike if run.files == now.commit]
    before = at_commit or [run for run in alike if run.commit == now.commit][-1:]
    found: dict[str, list[str]] = {name: [] for name in History._fields}
    for test, cause in _errors(now):
        if any(_spared(run, test) for run in on_these_files):
            found["flaky"].append(test)
        elif (test, cause) in failed_at_commit:
            found["already_failing"].append(test)
        elif any(_spared(run, test) for run in before if run.files != now.files):
            found["new"].append(test)
    return History(**found)


def passed_on_rerun(first: SuiteRun, second: SuiteRun) -> list[str]:
    """Many at once had one cause, such as a database that has been started since."""
    alike = first._replace(failed=second.failed, causes=second.causes, is_whole=True)
    is_rerun = alike == second
    tests = [test for test in first.failed if is_rerun and _spared(second, test)]
    return tests if len(tests) <= _MOST_BY_CHANCE else []


def _errors(run: SuiteRun) -> Iterable[tuple[str, str]]:
    return zip_longest(run.failed, run.causes, fillvalue="")


def _spared(run: SuiteRun, test: str) -> bool:
    """Neither it failed, nor the file or group that holds it, nor a test that it holds."""
    return not any(_holds(each, test) or _holds(test, each) for each in run.failed)


def _holds(outer: str, inner: str) -> bool:
    return inner == outer or (inner.startswith(outer) and inner.startswith(_INSIDE, len(outer)))
