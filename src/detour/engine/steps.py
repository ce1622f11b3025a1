"""Run one command as a unit. Nothing that repairs is imported until it has failed."""

import os
from collections.abc import Mapping, Sequence

from detour.core.errors import UsageError
from detour.core.model import Step, command_line
from detour.core.redaction import redact
from detour.engine.options import Options
from detour.engine.results import RunResult, StepResult
from detour.engine.run import Run
from detour.engine.tree_look import is_named_a_test
from detour.host.streams import is_fed
from detour.store.journal import REPORTED
from detour.store.state import names_in, notice_id, sources_elsewhere, state_folders
from detour.text import Message, say

_MAX_ID = 60


def run_command(
    argv: Sequence[str],
    cwd: str | os.PathLike[str],
    options: Options,
    *,
    timeout: float | None = None,
    idle_timeout: float | None = None,
    repeat: bool | None = None,
    reports_crashes: bool = True,
) -> RunResult:
    if not argv or not argv[0] or any("\0" in word for word in argv):
        raise UsageError(say("run.no_command"))
    line = " ".join(redact(command_line(argv)).split())
    name = line if len(line) <= _MAX_ID else f"{line[: _MAX_ID - 3]}..."
    limits = {"timeout": timeout, "idle_timeout": idle_timeout, "repeat": repeat}
    step = Step(name, tuple(argv), "command", "", {}, timeout, idle_timeout, repeat=repeat)
    run = Run(cwd, options)
    if reports_crashes:
        report_interrupted(run.root, options)
    plan = [{"unit_type": step.type, "unit_id": step.id}]
    with run.recording(command=line, argv=_storable(argv), plan=plan, limits=limits):
        return run.end([run_step(run, step)])


def _storable(argv: Sequence[str]) -> Sequence[str] | None:
    """What resuming would run. A secret may span two arguments, as in `--token X`."""
    line = " ".join(argv)
    return argv if redact(line) == line and not is_fed() else None


def report_interrupted(root: str, options: Options) -> None:
    """Tell, once, of runs that died. With none pending this only lists one folder."""
    pending = (name for state in state_folders(root) for name in names_in(f"{state}/open"))
    if any(not name.endswith(REPORTED) for name in pending):
        from detour.engine.crashes import report_once

        report_once(root, options.tell)


def run_step(run: Run, step: Step, attempts: Mapping[str, int] | None = None) -> StepResult:
    """`attempts` are those already used, in a run that is being resumed."""
    with run.unit(step.type, step.id, command=step.command) as unit:
        if step.needs_upstream:
            from detour.engine.upstream import run_when_level

            result = run_when_level(run, step, attempts)
        elif (
            not _commits(step)
            and (execution := run.execute(step)).passed
            and not execution.stopped_by
        ):
            result = StepResult(step.id, "PASSED", "CONTINUE", 0)
        else:
            from detour.engine.repair import report
            from detour.engine.repair.loop import Loop
            from detour.engine.repair.observe import examine, observe

            seen = observe(run, step) if _commits(step) else examine(run, step, execution)
            loop = Loop(run, step, attempts)
            seen = loop.repair(seen)
            if held := run.options.streams.held:
                held.settle_on(seen.execution)
            result = report.end(loop.account, seen)
        if result.signal:
            unit.stopped(result.signal)
        unit.end(result.status, action=result.action, exit_code=result.exit_code)
    if result.action == "CONTINUE":
        _close_notice(run, step, result)
        if "set-up" not in result.detour_attempts and (warning := _tested_elsewhere(run, step)):
            run.options.tell(warning)
            return result._replace(notes=(*result.notes, warning))
    return result


def _tested_elsewhere(run: Run, step: Step) -> Message | None:
    """The one thing that is said of a command that passed: it may have tested other code."""
    line, cwd = step.command, step.cwd or run.cwd
    if not is_named_a_test(line):
        return None
    words = line.split() if len(step.argv) == 3 and step.argv[1] == "-c" else step.argv[:1]
    named = (os.path.join(cwd, word.rpartition("/bin/")[0]) for word in words if "/bin/" in word)
    venv = next((each for each in named if os.path.exists(f"{each}/pyvenv.cfg")), None)
    venv = venv or step.env.get("VIRTUAL_ENV") or os.environ.get("VIRTUAL_ENV")
    if not venv or not (sources := sources_elsewhere(run.root, venv)):
        return None
    from detour.fix.other_worktree import warning

    return warning(sources, line, cwd, {**os.environ, **step.env})


def _commits(step: Step) -> bool:
    """Then the commit gate must look before it runs. Most lines need not even be parsed."""
    if "commit" not in step.command:
        return False
    from detour.core.shell import commands

    return any(each.git_verb == "commit" for each in commands(step.command))


def _close_notice(run: Run, step: Step, result: StepResult) -> None:
    name = notice_id(step.command, step.cwd or run.cwd)
    if any(os.path.exists(f"{state}/notices/{name}.json") for state in state_folders(run.root)):
        from detour.engine.twins import close_passed

        close_passed(run.root, name, None if result.detours else {**os.environ, **step.env})
