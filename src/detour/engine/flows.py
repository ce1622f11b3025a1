"""Run the steps of a flow in order, each under the loop."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from detour.core.config import DEFAULT_FLOW
from detour.core.config_parser import nearest
from detour.core.errors import ConfigError
from detour.core.model import Step
from detour.core.shell import directory_of
from detour.engine.options import Options
from detour.engine.project_config import require_config, warned
from detour.engine.results import RunResult, StepResult
from detour.engine.run import Run
from detour.engine.steps import report_interrupted, run_step
from detour.store.config_file import ConfigFile, load_config
from detour.text import Message, say


def run_flow(
    name: str | None,
    cwd: str | os.PathLike[str],
    options: Options,
    *,
    file: ConfigFile | None = None,
    only: str | None = None,
    **limits: Any,
) -> RunResult:
    """`limits` (timeout, idle_timeout, repeat) override each step's own; `only` names one step."""
    file = file or warned(load_config(require_config(os.fspath(cwd))), options.tell)
    steps = steps_of(file, name or DEFAULT_FLOW, limits, only)
    run = Run(cwd, for_flow(options), config=file.config)
    report_interrupted(run.root, options)
    with run.recording(
        **describe_flow(name or DEFAULT_FLOW, file, steps), limits=limits, only=only
    ):
        return run_steps(run, steps, {}, {})


def for_flow(options: Options) -> Options:
    """Nobody means piped input for whichever step happens to read first."""
    return options._replace(streams=options.streams._replace(stdin=False))


def steps_of(
    file: ConfigFile, name: str, limits: Mapping[str, Any], only: str | None = None
) -> list[Step]:
    flows = file.config.flows
    if not flows:
        raise ConfigError(say("flow.no_steps", file=file.path), "NO_SUCH_FLOW")
    if name not in flows:
        message = say("flow.no_such_flow", name=name, nearest=nearest(name, flows), known=[*flows])
        raise ConfigError(message, "NO_SUCH_FLOW")
    given = {key: value for key, value in limits.items() if value is not None}
    steps = [step._replace(**given) for step in flows[name] if only in (None, step.id)]
    if not steps:
        known = [step.id for step in flows[name]]
        raise ConfigError(say("flow.no_such_step", name=only, known=known), "NO_SUCH_FLOW")
    return steps


def describe_flow(name: str, file: ConfigFile, steps: Sequence[Step]) -> dict[str, Any]:
    return {
        "flow": name,
        "command": f"flow {name}",
        "config": str(file.path),
        "config_sha256": file.digest,
        "plan": [{"unit_type": step.type, "unit_id": step.id} for step in steps],
    }


def run_steps(
    run: Run,
    steps: Sequence[Step],
    finished: Mapping[str, StepResult],
    attempts: Mapping[str, Mapping[str, int]],
) -> RunResult:
    tell, results = run.options.tell, []
    for number, step in enumerate(steps, 1):
        place = {"number": number, "total": len(steps), "step": step.id}
        if step.id in finished:
            tell(say("flow.skipping", **place))
            results.append(finished[step.id])
            continue
        if reason := _unfit_to_push(run, step, results):
            tell(reason)
            results.append(StepResult(step.id, "FIX_APPLIED", "RERUN", 1, handoff=str(reason)))
            break
        tell(say("flow.starting", **place, command=step.command))
        results.append(run_step(run, step, attempts.get(step.id)))
        if not results[-1].goes_on:
            break
    tell(_summary(steps, results))
    return run.end(results)


def _unfit_to_push(run: Run, step: Step, earlier: Sequence[StepResult]) -> Message | None:
    if not (run.journal.folder and any(each.detour_attempts for each in earlier)):
        return None
    from detour.engine import commit_gate

    fixed = commit_gate.fixed_by(run.journal.folder, run.root)
    return commit_gate.of_push(
        step.command, Path(step.cwd or run.cwd, directory_of(step.command)), fixed
    )


def _summary(steps: Sequence[Step], results: Sequence[StepResult]) -> Message:
    width = max(len(step.id) for step in steps)
    rows = [
        f"\n  {each.id:<{width}}  {each.status} {', '.join(each.detour_attempts)}".rstrip()
        for each in results
    ]
    rows += [f"\n  {step.id:<{width}}  -" for step in steps[len(results) :]]
    if not results[-1].goes_on:
        return say("flow.stopped", step=results[-1].id, table="".join(rows))
    warned_of = any(each.action == "ADVANCE_WITH_WARNINGS" for each in results)
    return say("flow.warnings" if warned_of else "flow.passed", table="".join(rows))
