"""A run in progress: its journal, its log, its watcher and its units."""

import contextlib
import os
import time
from collections.abc import Iterator
from functools import cached_property

from detour.core.errors import DetourError, Interrupted
from detour.core.model import Step
from detour.engine.options import Options
from detour.engine.results import RunResult, StepResult, conclude
from detour.engine.tree_look import TreeLook
from detour.host import machine, marks
from detour.host.output import Log, size_of
from detour.host.process import Execution, Streams, execute
from detour.host.streams import reserve_standard_descriptors
from detour.host.watcher import Watcher
from detour.light import TYPE_CHECKING, signal
from detour.store.journal import Journal
from detour.store.state import find_root, is_worktree
from detour.text import Message, say, store

if TYPE_CHECKING:
    from detour.core.config import Config, UserConfig

DRY_RUN = "DETOUR_DRY_RUN"  # tells a Detour that a step starts, as from a Makefile or a git hook
_MOST_NAMED = 5


class Run:
    def __init__(
        self,
        cwd: str | os.PathLike[str],
        options: Options,
        *,
        config: "Config | None" = None,
        journal: Journal | None = None,
    ) -> None:
        reserve_standard_descriptors()
        self.root = find_root(cwd)
        self.cwd, self.began = os.path.realpath(cwd), time.time()
        dry_run = options.dry_run or bool(os.environ.get(DRY_RUN))
        self.options = options._replace(dry_run=dry_run, standing=lambda: self.user_config)
        self.journal = journal or Journal.create(self.root)
        self.id, self.log = self.journal.id, Log(self.journal.log)
        self.mark = f"{self.id}.{os.urandom(3).hex()}"
        self.oom_kills = machine.oom_kills()
        self.has_crashed = self.is_flow = False
        self.leaves_notices = True
        self.look: TreeLook | None = None  # at the files on which the latest command ran
        self.stopped_by = 0  # a signal sent to Detour while a step ran
        self._rewritten: dict[str, dict[str, None]] = {}  # by step, under --fail-on-fix
        self._given_config, self._units = config, 0
        self._ending: dict[str, object] = {"status": "PASSED"}

    @cached_property
    def config(self) -> "Config":
        """Read only once something has failed. A broken file is reported, and the run goes on."""
        from detour.engine.project_config import config_for, with_users

        config = self._given_config or config_for(self.cwd, self.root, self.options.tell)
        config = with_users(config, self.user_config, self.root)
        return config._replace(merge_check=self.options.merge_check or config.merge_check)

    @cached_property
    def user_config(self) -> "UserConfig":
        from detour.engine.project_config import user_config

        return user_config(self.options.tell)

    @contextlib.contextmanager
    def recording(self, event: str = "run-start", **fields: object) -> Iterator[None]:
        """Journal and watch the block. A flow that crashes stays in `detour status`."""
        self.is_flow = "flow" in fields
        watcher = None
        if self.journal.folder:
            with contextlib.suppress(OSError):
                watcher = Watcher(self.journal.folder, self.root)
        session = self.options.session or os.environ.get("DETOUR_SESSION")
        facts = {"boot": machine.boot_id(), "oom_kills": self.oom_kills, "mark": self.mark}
        self.journal.begin(event, cwd=self.cwd, session=session, **facts, **fields)
        try:
            yield
        except BaseException:
            self._ending = {"status": "cancelled"}
            raise
        finally:
            self.journal.write("run-end", **self._ending)
            self.journal.close(interrupted=self.is_flow and self.has_crashed)
            if watcher:
                watcher.dismiss()

    def end(self, steps: list[StepResult], *, has_log: bool = True) -> RunResult:
        steps = [self._naming_rewrites(step) for step in steps]
        result = conclude(self.id, self.log.path if has_log else None, steps)
        if self._rewritten and not result.handoff:
            result = result._replace(handoff=next((s.handoff for s in steps if s.handoff), None))
        if not result.exit_code and (self._stops_git(result) or self._fails_on_fix(result)):
            result = result._replace(exit_code=1)
        self._ending = {key: getattr(result, key) for key in ("status", "action", "exit_code")}
        return result._replace(stopped_by=self.stopped_by)

    def _naming_rewrites(self, step: StepResult) -> StepResult:
        if not (names := list(self._rewritten.get(step.id, ()))):
            return step
        files = names[:_MOST_NAMED] + ["..."] * (len(names) > _MOST_NAMED)
        message = say("run.step_rewrote", step=step.id, files=files)
        self.options.tell(message)
        return step._replace(handoff=step.handoff or str(message), notes=(*step.notes, message))

    def _stops_git(self, result: RunResult) -> bool:
        """A hook that passes on the fixed files must not let git go on with the unfixed ones."""
        is_hook = "GIT_EXEC_PATH" in os.environ
        if not (is_hook and result.detour_attempts and self.journal.folder):
            return False
        from pathlib import Path

        from detour.engine import commit_gate

        fixed = commit_gate.fixed_by(self.journal.folder, self.root)
        if reason := commit_gate.of_calling_git(Path(self.cwd), fixed):
            self.options.tell(reason)
        return reason is not None

    def _fails_on_fix(self, result: RunResult) -> bool:
        """On a fix of its own, a step's, or that of a run that a step started or ran beside."""
        if not self.options.fail_on_fix:
            return False
        if result.status == "REPAIRED" or result.detour_attempts:
            self.options.tell(say("run.repair_fails"))
            return True
        from detour.store.turns import repaired_by_another

        if helped := repaired_by_another(self.root, self.id, self.began):
            self.options.tell(say("run.repaired_by_another"))
        return helped or bool(self._rewritten)

    @contextlib.contextmanager
    def unit(self, unit_type: str, unit_id: str, **fields: object) -> Iterator["Unit"]:
        self._units += 1
        mark = f"{self.mark}.{self._units}"
        unit = Unit(self, unit_type, unit_id)
        log_at = size_of(self.log.path)
        self.journal.write("unit-start", **unit.identity, mark=mark, log_at=log_at, **fields)
        token = marks.current.set(mark)
        try:
            yield unit
        except BaseException as error:
            unit.abort(error)
            raise
        else:
            unit.end("PASSED")
        finally:
            marks.current.reset(token)

    def execute(self, step: Step, streams: Streams | None = None) -> Execution:
        """With `streams` of its own, it is a trial that the user does not see."""
        place = {"log_at": size_of(self.log.path), **({"is_trial": True} if streams else {})}
        self.look = None

        def started(pid: int) -> None:
            self.look = TreeLook(self.root, step.command)
            self.journal.write("command-start", command=step.command, pid=pid, **place)

        env = {**step.env, DRY_RUN: "1"} if self.options.dry_run else step.env
        placed = step._replace(cwd=step.cwd or self.cwd, env=env)
        with self._noting_rewrites(step) if self.options.fail_on_fix else contextlib.nullcontext():
            execution = execute(placed, streams or self.options.streams, self.log, started)
        self.stopped_by = self.stopped_by or execution.stopped_by
        seconds = round(execution.seconds, 3)
        self.journal.write("command-end", exit_code=execution.exit_code, seconds=seconds)
        self._end_look(step, execution)
        return execution

    def _end_look(self, step: Step, execution: Execution) -> None:
        if self.look:
            self.look.command_ended()
            if self.look.contents and execution.passed and not execution.stopped_by:
                from detour.engine.earlier_runs import note_pass

                note_pass(self, step)

    @contextlib.contextmanager
    def _noting_rewrites(self, step: Step) -> Iterator[None]:
        from detour.git.tracked import TrackedFiles

        tracked = None
        with self._telling_if_git_fails():
            tracked = TrackedFiles(self.root) if is_worktree(self.root) else None
        yield
        with self._telling_if_git_fails():
            if tracked and (names := tracked.rewritten()):
                self._rewritten.setdefault(step.id, {}).update(dict.fromkeys(names))

    @contextlib.contextmanager
    def _telling_if_git_fails(self) -> Iterator[None]:
        try:
            yield
        except DetourError as error:
            self.options.tell(say("run.rewrites_unknown", error=error.message))


class Unit:
    """A step, or a block of someone's own program. It ends once."""

    def __init__(self, run: Run, unit_type: str, unit_id: str) -> None:
        self.run, self.identity = run, {"unit_type": unit_type, "unit_id": unit_id}
        self._has_ended = False

    def end(self, status: str, **fields: object) -> None:
        if not self._has_ended:
            self._has_ended = True
            self.run.journal.write("unit-end", **self.identity, status=status, **fields)

    def abort(self, error: BaseException) -> None:
        if isinstance(error, Interrupted):
            self.stopped(error.signal)
        elif isinstance(error, KeyboardInterrupt) or type(error).__name__ == "CancelledError":
            self.stopped(signal.SIGINT)
        elif isinstance(error, SystemExit):
            self.end("FAILED" if error.code else "PASSED")
        else:
            from detour.engine.crashes import summarise_exception

            self.crash(summarise_exception(error))

    def stopped(self, number: int) -> None:
        """Ctrl-C is no crash. Nor is a reader that has seen enough, or a lone command's `kill`."""
        from detour.engine.crashes import summarise_signal

        summary = summarise_signal(number, self.run.oom_kills)
        on_request = self.run.stopped_by and not self.run.is_flow
        if number in (signal.SIGINT, signal.SIGPIPE) or on_request:
            self.end("cancelled", summary=str(summary), cause=store(summary))
        else:
            self.crash(summary)

    def crash(self, summary: Message) -> None:
        """Write first and tell afterwards; a failure to tell must not hide the crash."""
        from detour.engine.crashes import run_notifier

        run, text = self.run, str(summary)
        run.has_crashed = True
        run.journal.write("crash-note", **self.identity, summary=text, cause=store(summary))
        self.end("cancelled", summary=text, cause=store(summary))
        message = say("crash.unit_died", **self.identity, summary=summary)
        with contextlib.suppress(Exception):
            run.options.tell(message)
        with contextlib.suppress(Exception):
            run_notifier(run.config.notify, run.root, run.id, self.identity, str(message))
