"""Run a step and read its failure; or take a failure that happened elsewhere."""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from detour.core.model import Diagnosis, Failure, Step
from detour.core.shell import directory_of
from detour.diagnose import diagnose
from detour.engine.run import Run
from detour.fix.proposal import Situation
from detour.git.worktree import Worktree
from detour.host.process import Execution, Streams


class Observation(NamedTuple):
    situation: Situation
    diagnosis: Diagnosis
    execution: Execution | None = None  # None: Detour did not run the command
    began: float = 0.0
    staged: Mapping[str, str] | None = None  # the index as a failed `git commit` left it

    @property
    def step(self) -> Step:
        return self.situation.step

    @property
    def passed(self) -> bool:
        return bool(self.execution and self.execution.passed and not self.execution.stopped_by)

    @property
    def was_cut_off(self) -> bool:
        return self.execution is not None and _was_cut_off(self.execution)


def _was_cut_off(execution: Execution) -> bool:
    """Then the output says nothing certain about why the step ended."""
    return bool(
        execution.stopped_by or execution.signal or execution.expired or execution.write_error
    )


def observe(run: Run, step: Step, streams: Streams | None = None) -> Observation:
    """Run the step. Before a commit, note what a hook might otherwise hide."""
    unstaged = head = None
    if "commit" in step.command:
        from detour.engine.committing import unstaged_files
        from detour.git.calls import resolve

        cwd = workplace(run, step, step.command)
        if (unstaged := unstaged_files(step, cwd)) is not None:
            head = resolve(cwd, "HEAD") or ""
    seen = examine(run, step, run.execute(step, streams))
    if unstaged is not None and not seen.passed and (Path(run.root) / ".git").exists():
        from detour.git.index import staged_now

        seen = seen._replace(staged=staged_now(Path(run.root)))
    return seen._replace(
        situation=seen.situation._replace(unstaged_before=unstaged, head_before=head)
    )


def examine(run: Run, step: Step, execution: Execution) -> Observation:
    began = time.time() - execution.seconds
    failure = Failure(execution.output.decode(errors="replace"), step.command, execution.exit_code)
    if execution.passed or _was_cut_off(execution):
        cwd = Path(step.cwd or run.cwd)
        situation = Situation(Worktree(Path(run.root)), cwd, step, failure, ())
        return Observation(situation, Diagnosis(), execution, began)
    return hear_of(run, step, failure)._replace(execution=execution, began=began)


def hear_of(
    run: Run, step: Step, failure: Failure, diagnosis: Diagnosis | None = None
) -> Observation:
    cwd = workplace(run, step, failure.command)
    if diagnosis is None:
        if "git" in failure.command or "fatal: " in failure.output:
            from detour.git.facts import gather

            failure = failure._replace(facts=gather(cwd, failure.output))
        diagnosis = diagnose(failure)
        if diagnosis.kind == "unknown" and "git" in failure.command:
            from detour.git.facts import lock_behind

            diagnosis = lock_behind(cwd, failure.output) or diagnosis
    placed = step._replace(cwd=step.cwd or run.cwd)
    worktree, allow = Worktree(Path(run.root)), run.options.allow
    return Observation(
        Situation(worktree, cwd, placed, failure, diagnosis.findings, run.config, allow), diagnosis
    )


def workplace(run: Run, step: Step, command: str) -> Path:
    """Where the command worked, after its own `cd` or `git -C`."""
    start = Path(step.cwd or run.cwd)
    moved = Path(os.path.realpath(start / os.path.expanduser(directory_of(command))))
    return moved if os.path.isdir(moved) else start
