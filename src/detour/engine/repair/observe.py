"""Run a step and read its failure; or take a failure that happened elsewhere."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from detour.core.earlier_runs import History
from detour.core.model import Diagnosis, Failure, Step
from detour.core.shell import directory_of
from detour.diagnose.hidden_causes import uncovering
from detour.engine import commit_gate, earlier_runs
from detour.engine.run import Run
from detour.fix.proposal import Situation
from detour.git.facts import diagnose_in
from detour.git.worktree import Worktree
from detour.host.process import Execution, Streams

ASIDE = Streams(shown=False, stdin=False)


class Observation(NamedTuple):
    situation: Situation
    diagnosis: Diagnosis
    execution: Execution | None = None  # None: Detour did not run the command
    began: float = 0.0
    history: History = History()
    was_hidden: bool = False  # the findings are from a second look, and not in the output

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
    baseline = commit_gate.before_step(step, workplace(run, step, step.command))
    seen = examine(run, step, run.execute(step, streams))
    if baseline is None or seen.passed:
        return seen
    baseline = commit_gate.after_failure(baseline, seen.situation.root)
    return seen._replace(situation=seen.situation._replace(baseline=baseline))


def examine(run: Run, step: Step, execution: Execution) -> Observation:
    began = time.time() - execution.seconds
    failure = _failure(step, execution)
    if execution.passed or _was_cut_off(execution):
        cwd = Path(step.cwd or run.cwd)
        situation = Situation(Worktree(Path(run.root)), cwd, step, failure, ())
        return Observation(situation, Diagnosis(), execution, began)
    seen = hear_of(run, step, failure)
    history = earlier_runs.note_failure(run, step, seen.diagnosis)
    if step.repeat is not False and (argv := uncovering(step.argv, seen.diagnosis.findings)):
        seen = _with_causes(run, seen, step._replace(argv=argv))
    return seen._replace(execution=execution, began=began, history=history)


def _failure(step: Step, execution: Execution) -> Failure:
    return Failure(execution.output.decode(errors="replace"), step.command, execution.exit_code)


def _with_causes(run: Run, seen: Observation, look: Step) -> Observation:
    execution = run.execute(look, ASIDE)
    found = hear_of(run, look, _failure(look, execution)).diagnosis
    files = [{each.test for each in one.findings} for one in (found, seen.diagnosis)]
    if _was_cut_off(execution) or files[0] != files[1]:
        return seen
    diagnosis = found._replace(reach=seen.diagnosis.reach, cut_short=seen.diagnosis.cut_short)
    return hear_of(run, seen.step, seen.situation.failure, diagnosis)._replace(was_hidden=True)


def hear_of(
    run: Run, step: Step, failure: Failure, diagnosis: Diagnosis | None = None
) -> Observation:
    cwd = workplace(run, step, failure.command)
    if diagnosis is None:
        failure, diagnosis = diagnose_in(cwd, failure)
    placed = step._replace(cwd=step.cwd or run.cwd)
    worktree, allow = Worktree(Path(run.root)), run.options.allow | run.user_config.allow
    return Observation(
        Situation(worktree, cwd, placed, failure, diagnosis.findings, run.config, allow), diagnosis
    )


def workplace(run: Run, step: Step, command: str) -> Path:
    """Where the command worked, after it had changed its directory."""
    start = Path(step.cwd or run.cwd)
    moved = Path(os.path.realpath(start / os.path.expanduser(directory_of(command))))
    return moved if os.path.isdir(moved) else start
