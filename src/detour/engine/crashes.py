"""Say why a unit died, and report the runs that were interrupted."""

import contextlib
import os
import signal
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.core.redaction import redact
from detour.diagnose.plain import plain_lines
from detour.engine.results import GOING_ON
from detour.host import machine
from detour.host.output import size_of
from detour.host.programs import run_tool
from detour.store import journal
from detour.store.checkpoint import Checkpoint
from detour.store.events import Event
from detour.store.history import StoredRun, stored_runs
from detour.text import Message, recalled, say, verbatim

NOTIFY_TIMEOUT = 30.0
_MAX_SUMMARY = 300
_LAST_LINES = 5


class Interruption(NamedTuple):
    run_id: str
    unit_type: str
    unit_id: str
    pid: int | None
    started_at: str
    log: str | None
    cause: Message
    last_output: str
    half_applied: tuple[str, ...]  # detour ids
    can_resume: bool

    @property
    def message(self) -> Message:
        quoted = "".join(f"\n    | {line}" for line in self.last_output.splitlines())
        half = "crash.aside" if "stash-and-retry" in self.half_applied else "crash.half"
        return say(
            "crash.report",
            **self._asdict(),
            where=say("crash.log", path=self.log) if size_of(self.log) else "",
            output=say("crash.output", lines=quoted) if quoted else "",
            half=say(half, detours=self.half_applied) if self.half_applied else "",
            next=say("crash.resume" if self.can_resume else "crash.dismiss", run=self.run_id),
        )

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"cause": str(self.cause), "message": str(self.message)}


def summarise_exception(error: BaseException) -> Message:
    try:
        text = " ".join(redact(str(error)[:100_000]).split())
    except Exception:  # someone's broken __str__
        text = ""
    return verbatim(f"{type(error).__name__}: {text}".removesuffix(": ")[:_MAX_SUMMARY])


def summarise_signal(number: int, oom_kills_before: int | None) -> Message:
    if number == signal.SIGKILL and _ran_out_of_memory(oom_kills_before):
        return say("crash.signal_oom")
    try:
        return say("crash.signal", signal=signal.Signals(number).name)
    except ValueError:
        return say("crash.signal", signal=number)


def _ran_out_of_memory(before: int | None) -> bool:
    return before is not None and (machine.oom_kills() or 0) > before


def likely_cause(run: StoredRun) -> Message:
    """Why Detour itself died."""
    start = run.last("run-start", "run-resume")
    if _has_restarted_since(start):
        return say("crash.reboot")
    return say("crash.oom" if _ran_out_of_memory(start.oom_kills) else "crash.killed")


def _has_restarted_since(start: Event) -> bool:
    """Only Linux names each boot. Elsewhere the clock has to tell."""
    if start.boot and (boot := machine.boot_id()):
        return start.boot != boot
    import psutil

    with contextlib.suppress(psutil.Error, OSError):  # a sandbox may not say
        return psutil.boot_time() > (moment_of(start) or float("inf"))
    return False


def moment_of(event: Event) -> float | None:
    from datetime import datetime

    try:
        return datetime.fromisoformat(event.time).timestamp()
    except (ValueError, OverflowError):
        return None


def current_unit(run: StoredRun) -> Event:
    """The unit that was under way; between two steps, the one that was due."""
    start, last = run.last("run-start", "run-resume"), run.last("unit-start", "unit-end")
    if last.event == "unit-start":
        return last
    done = finished_units(run)
    due = next((unit for unit in start.plan if unit["unit_id"] not in done), last._asdict())
    kind, name = (due[key] or "?" for key in ("unit_type", "unit_id"))
    return Event(time=last.time or start.time, unit_type=kind, unit_id=name)


def finished_units(run: StoredRun) -> dict[str, Event]:
    """The `unit-end` of each step that the flow went on from."""
    return {e.unit_id: e for e in run.all("unit-end") if e.action in GOING_ON}


def half_applied(run: StoredRun, root: str) -> list[Checkpoint]:
    """Fixes whose own check had not passed, newest first."""
    found = Checkpoint.of_run(run.folder, Path(root))
    return [each for each in reversed(found) if each.stage == "open" and each.is_in_effect]


def describe(run: StoredRun, root: str) -> Interruption:
    start, unit = run.last("run-start", "run-resume"), current_unit(run)
    cause = run.last("crash-note", "run-resume").cause
    lines = plain_lines(run.last_output(since=run.last("unit-start").log_at))[0]
    shown = ["".join(filter(str.isprintable, line))[:200] for line in lines if line.strip()]
    return Interruption(
        run_id=run.id,
        unit_type=unit.unit_type,
        unit_id=unit.unit_id,
        pid=start.pid,
        started_at=unit.time,
        log=run.log if os.path.exists(run.log) else None,
        cause=recalled(cause) if isinstance(cause, dict) else likely_cause(run),
        last_output="\n".join(shown[-_LAST_LINES:]),
        half_applied=tuple(checkpoint.detour for checkpoint in half_applied(run, root)),
        can_resume=bool(start.flow or start.argv),
    )


def interruption(run: StoredRun, root: str) -> Interruption | None:
    """None for a run that is alive, has ended, or is not this version's to read."""
    with contextlib.suppress(DetourError, OSError):
        if run.is_interrupted:
            with run.amending():
                return describe(run, root) if run.is_interrupted else None
    return None


def report_once(root: str, tell: Callable[[Message], None]) -> None:
    for run in stored_runs(root, "open"):
        marker = journal.marker(run.folder, "open")
        if os.path.exists(marker) and (found := interruption(run, root)):
            with contextlib.suppress(OSError):  # of two starts, the one that renames it tells
                os.rename(marker, marker + journal.REPORTED)
                tell(found.message)


def run_notifier(argv: Argv, root: str, run_id: str, unit: Mapping[str, str], text: str) -> None:
    """The message goes on stdin and in variables, never into the command."""
    if argv:
        given = {"message": text, "run_id": run_id, **unit}
        env = {f"DETOUR_{key.upper()}": value.replace("\0", "") for key, value in given.items()}
        stdin = f"{text}\n".encode(errors="replace")
        run_tool(argv, Path(root), env=os.environ | env, stdin=stdin, timeout=NOTIFY_TIMEOUT)
