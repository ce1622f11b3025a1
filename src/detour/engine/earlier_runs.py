"""Remember how each run of the tests went, and say what that shows of a failure."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from detour.core.earlier_runs import (
    History,
    SuiteRun,
    is_shifting,
    own_name,
    recall,
    selection_of,
    setting_of,
)
from detour.core.model import Diagnosis, Step
from detour.core.redaction import redact
from detour.core.shell import commands
from detour.core.tools import reporter, tool
from detour.git.calls import CHANGED_LINES, git
from detour.git.contents import contents_of
from detour.store import suite_runs
from detour.store.state import short_hash
from detour.text import Message, say

if TYPE_CHECKING:
    from detour.engine.run import Run

_PATIENCE = 1.0  # seconds, for a look that has outlasted the failing tests
_MOST_KEPT, _MOST_NAMED, _MOST_READ = 500, 3, 200


def note_pass(run: "Run", step: Step) -> None:
    is_masked = any(each.then not in ("&&", "") for each in commands(step.command))
    if not is_masked and (passed := _suite_run(run, step)):
        suite_runs.add(run.root, run.id, passed)


def note_failure(run: "Run", step: Step, diagnosis: Diagnosis) -> History:
    from detour.diagnose.digest import gist

    failures = [finding for finding in diagnosis.findings if finding.test]
    if not failures or not run.look:
        return History()
    run.look.wait(_PATIENCE)
    if (now := _suite_run(run, step)) is None:
        return History()
    errors = {redact(finding.test): finding for finding in failures}
    tests = list(errors)[:_MOST_KEPT]
    causes = [short_hash(gist(errors[test])) for test in tests]
    reaches = (diagnosis.reach.get(reporter(finding)) for finding in failures)
    is_whole = all(each and each.is_whole for each in reaches) and _is_one_runner(step)
    is_whole = is_whole and now.is_whole and len(errors) <= _MOST_KEPT
    now = now._replace(failed=tests, causes=causes, is_whole=is_whole)
    history = recall(now, suite_runs.besides(run.root, run.id))
    if _has_moved_on(run, now, history):
        return History()
    suite_runs.add(run.root, run.id, now)
    return history


def _has_moved_on(run: "Run", now: SuiteRun, history: History) -> bool:
    """Whether files changed while the tests ran. It is asked where that would excuse a failure."""
    if history.flaky:
        return contents_of(Path(run.root)) != (now.files, now.commit)
    return now.files == now.commit and bool(git(Path(run.root), "status", "-s", "-uno").text)


def _is_one_runner(step: Step) -> bool:
    """In a chain or a task, the first runner that fails may keep another from running."""
    line = [each for each in commands(step.command) if each.program != "cd"]
    return len(line) == 1 and tool(line[0].program).role == "tests"


def _suite_run(run: "Run", step: Step) -> SuiteRun | None:
    if not run.look or not (contents := run.look.contents):
        return None
    selection = selection_of(step.command)  # hashed, since a command may hold a secret
    name = short_hash(selection) + short_hash(selection[::-1])
    env = {**os.environ, **step.env}
    is_whole = not is_shifting(f"{step.command} {env.get('PYTEST_ADDOPTS', '')}")
    return SuiteRun(step.cwd or run.cwd, name, *contents, (), is_whole, short_hash(setting_of(env)))


def _not_just_written(root: Path, tests: Sequence[str]) -> list[str]:
    """That a test did not fail before it was written is no news."""
    from detour.host.project_files import read_text

    patch = git(root, "diff", *CHANGED_LINES, "HEAD", "--", timeout=_PATIENCE).text.splitlines()
    untracked = git(root, "ls-files", "-oz", "--exclude-standard", timeout=_PATIENCE).text
    files = (read_text(root / name) for name in untracked.split("\0")[:_MOST_READ])
    added = "\n".join((*(line for line in patch if line.startswith("+")), *files))
    removed = "\n".join(line for line in patch if line.startswith("-"))

    def is_fresh(test: str) -> bool:
        name = re.escape(own_name(test))
        written = re.compile(rf"""(?:def|func|fn) {name}\b|\(\s*["'`]{name}["'`]""")
        return bool(written.search(added)) and not written.search(removed)

    return [test for test in tests if not is_fresh(test)]


def sentences(history: History, run: "Run") -> list[Message]:
    if history.new:
        history = history._replace(new=_not_just_written(Path(run.root), history.new))
    if run.look and (now := run.look.contents) and now.files == now.commit:
        history = history._replace(already_failing=())  # there is no change to blame instead
    said = []
    for name, tests in history._asdict().items():
        shown = [
            *tests[:_MOST_NAMED],
            *[f"+{len(tests) - _MOST_NAMED}"] * (len(tests) > _MOST_NAMED),
        ]
        said += [say(f"run.history_{name}", tests=shown)] if tests else []
    return said
