"""Go on with a run that was interrupted, or with a flow that stopped at a step."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import cast

from detour.core.consent import REPEAT
from detour.core.errors import DetourError
from detour.core.model import Step
from detour.core.shell import commands
from detour.engine import flows
from detour.engine.aftermath import survivors
from detour.engine.crashes import finished_units, half_applied
from detour.engine.options import Options, Question
from detour.engine.project_config import warned
from detour.engine.results import GOING_ON, NextAction, RunResult, Status, StepResult
from detour.engine.run import Run
from detour.engine.steps import run_step
from detour.git.calls import GitError
from detour.host import descendants
from detour.host.saved_files import SavedFiles
from detour.store.config_file import ConfigFile, load_config
from detour.store.events import Event
from detour.store.history import StoredRun, find_run, stored_runs
from detour.store.journal import Journal
from detour.store.state import find_root
from detour.store.turns import writing
from detour.text import say


def resume(wanted: str | None, cwd: str, options: Options) -> RunResult:
    root = find_root(cwd)
    stored = find_run(root, wanted) if wanted else _newest(root)
    journal = Journal(stored.folder)
    with stored.amending():
        start = stored.last("run-start", "run-resume")
        if not _is_unfinished(stored):
            raise DetourError(say("resume.finished", run=stored.id), "NOTHING_TO_RESUME")
        file = _config(start, options) if start.flow else None
        steps = _steps(stored, start, file)
        if file and _is_superseded(stored, root):
            _require(options, Question("resume", say("resume.superseded")), "--yes")
        _end_survivors(stored, options)
        _confirm_restart(stored, steps, options)
        _take_back_killed_rebase(stored, root, options)
        roll_back_half_applied(stored, root, options)
        cwd = start.cwd or root
        run = Run(cwd, flows.for_flow(options), config=file and file.config, journal=journal)
        journal.hold()
    kept = {key: start.stored.get(key) for key in ("command", "argv", "plan", "limits", "only")}
    if file:
        kept |= flows.describe_flow(start.flow, file, steps)
    with run.recording("run-resume", **kept):
        if file:
            return flows.run_steps(run, steps, _finished(stored), _attempts(stored))
        options.tell(say("resume.restarting", command=steps[0].command))
        return run.end([run_step(run, steps[0], _attempts(stored)[steps[0].id])])


def command_to_resume(stored: StoredRun) -> str | None:
    """For a flow that stopped at a step, with any flags that its hand-off asked for."""
    if not stored.last("run-start").flow or stored.is_alive or not _is_unfinished(stored):
        return None
    asked = stored.last("unit-start", "hand-off").next_command
    flags = asked.removeprefix("detour resume") if asked.startswith("detour resume ") else ""
    return f"detour resume {stored.id}{flags}"


def roll_back_half_applied(stored: StoredRun, root: str, options: Options) -> None:
    if not (checkpoints := half_applied(stored, root)):
        return
    with writing(root, options.tell):
        for checkpoint in checkpoints:
            left = checkpoint.reverse("rolled-back")
            for remark in checkpoint.remarks:
                options.tell(remark)
            if left:
                message = say("resume.cannot_roll_back", detour=checkpoint.detour, why=left)
                raise DetourError(message, "HALF_APPLIED_FIX")
            identity = {"detour_id": checkpoint.detour, "checkpoint": checkpoint.folder.name}
            stored.write("detour-end", **identity, outcome="rolled-back", changed=[])
            options.tell(say("resume.rolled_back", detour=checkpoint.detour))


def _take_back_killed_rebase(stored: StoredRun, root: str, options: Options) -> None:
    """Otherwise git would refuse to start the step's rebase again."""
    unit = stored.last("unit-start")
    verbs = {each.git_verb for each in commands(unit.command)}
    if any(each.detour == "conflict-fix" for each in half_applied(stored, root)):
        return  # its rollback returns to the conflict, from which the step goes on
    if stored.is_interrupted and not verbs.isdisjoint(("rebase", "pull")):
        from detour.git.killed_rebase import take_back

        since = datetime.fromisoformat(unit.time).timestamp()
        saved = SavedFiles(Path(stored.folder))
        with writing(root, options.tell), contextlib.suppress(GitError):
            if take_back(Path(root), since, saved):
                for message in (say("resume.rebase_taken_back"), *saved.remarks):
                    options.tell(message)


def _newest(root: str) -> StoredRun:
    """The newest interrupted run; failing that, the newest flow, if it did not get to its end."""
    interrupted = [run for run in stored_runs(root, "open") if run.is_interrupted]
    runnable = [run for run in interrupted if run.last("run-start").plan]
    if interrupted:
        return (runnable or interrupted)[-1]
    if (newest := next(_whole_flows(root), None)) and _is_unfinished(newest):
        return newest
    raise DetourError(say("resume.nothing"), "NOTHING_TO_RESUME")


def _whole_flows(root: str) -> Iterator[StoredRun]:
    """Newest first."""
    for run in reversed(stored_runs(root)):
        if run.last("run-start").flow and not run.last("run-start").only:
            yield run


def _is_superseded(stored: StoredRun, root: str) -> bool:
    def flow_of(run: StoredRun) -> tuple[object, object]:
        return run.last("run-start").flow, run.last("run-start").config

    later = takewhile(lambda run: run.id > stored.id, _whole_flows(root))
    return any(flow_of(run) == flow_of(stored) and not _is_unfinished(run) for run in later)


def _is_unfinished(stored: StoredRun) -> bool:
    last = stored.last("run-start", "run-resume", "run-end")
    if last.event != "run-end":
        return True
    went_on = last.action in GOING_ON
    return bool(stored.last("run-start").flow) and not went_on


def _config(start: Event, options: Options) -> ConfigFile:
    path = Path(start.config)
    if not path.is_file():
        raise DetourError(say("resume.config_gone", file=path), "NO_CONFIG")
    file = warned(load_config(path), options.tell)
    if file.digest != start.config_sha256:
        _require(options, Question("resume", say("resume.config_changed", file=path)), "--yes")
    return file


def _steps(stored: StoredRun, start: Event, file: ConfigFile | None) -> list[Step]:
    if file:
        return flows.steps_of(file, start.flow, start.limits, start.only)
    if not start.argv:
        key = "resume.not_stored" if start.plan else "resume.not_a_command"
        raise DetourError(say(key, run=stored.id), "CANNOT_RESUME")
    unit = start.plan[0]
    return [Step(unit["unit_id"], tuple(start.argv), unit["unit_type"], **start.limits)]


def _end_survivors(stored: StoredRun, options: Options) -> None:
    if alive := survivors(stored):
        listed = descendants.listed(alive)
        _require(options, Question("resume", say("resume.survivors", processes=listed)), "--yes")
        descendants.end(lambda: survivors(stored))


def _confirm_restart(stored: StoredRun, steps: list[Step], options: Options) -> None:
    started = {event.unit_id for event in stored.all("unit-start")} - {*finished_units(stored)}
    for step in steps:
        if step.repeat is False and step.id in started:
            summary, warning = say("run.repeat", command=step.command), say("run.marked_no_repeat")
            _require(options, Question(REPEAT, summary, "", warning), f"--allow {REPEAT}")


def _require(options: Options, question: Question, flag: str) -> None:
    if not options.consent(question):
        message = say("resume.needs_consent", what=question.summary, flag=flag)
        raise DetourError(message, "NEEDS_CONFIRMATION")
    options.tell(say("resume.going_to", what=question.summary))


def _finished(stored: StoredRun) -> dict[str, StepResult]:
    attempts = _attempts(stored)
    return {
        name: StepResult(
            name,
            cast(Status, end.status),
            cast(NextAction, end.action),
            end.exit_code,
            detour_attempts=attempts[name],
        )
        for name, end in finished_units(stored).items()
    }


def _attempts(stored: StoredRun) -> dict[str, Counter[str]]:
    """By step and detour. An attempt counts from its start, so a fix that kills is not endless."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for event in stored.all("detour-start"):
        counts[event.unit_id][event.detour_id] += 1
    return counts
