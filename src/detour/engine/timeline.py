"""A stored run as a person reads it: its steps, and what each detour did."""

from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.redaction import redact
from detour.store.checkpoint import Checkpoint
from detour.store.history import StoredRun, find_run, stored_runs
from detour.store.jsonl import Record
from detour.store.shapes import by_language
from detour.store.state import find_root
from detour.text import recall

RECENT_RUNS = 20


class FixView(NamedTuple):
    detour_id: str
    outcome: str  # a run's outcome, or "applying" or "undone"
    summary: str
    detail: str
    diff: str
    can_undo: bool


class UnitView(NamedTuple):
    unit_type: str
    unit_id: str
    command: str
    started_at: str
    status: str  # a step's status, or "cancelled", "running" or "interrupted"
    summary: str
    fixes: list[FixView]


class RunView(NamedTuple):
    run_id: str
    command: str
    started_at: str
    status: str  # as a unit's, or "unreadable"
    log: str
    units: list[UnitView]
    events: list[Record]

    @property
    def last_cause(self) -> list[str]:
        causes = [event.get("cause", []) for event in self.events if event["event"] == "failure"]
        return causes[-1] if causes else []


def recent_runs(cwd: str, wanted: str | None = None) -> list[RunView]:
    """One run, or the latest, oldest first."""
    root = find_root(cwd)
    if not wanted:
        return [view_of(run, root) for run in stored_runs(root)[-RECENT_RUNS:]]
    run = find_run(root, wanted)
    run.require_readable()
    return [view_of(run, root)]


def view_of(run: StoredRun, root: str) -> RunView:
    unended = "running" if run.is_alive else "interrupted"
    units: list[UnitView] = []
    for event in run.events:
        name = event["event"]
        if name == "unit-start":
            kind, unit_id, line = (
                str(event.get(k, "")) for k in ("unit_type", "unit_id", "command")
            )
            units = [_ended(unit) for unit in units]
            units.append(UnitView(kind, unit_id, line, event["time"], unended, "", []))
        elif units and name == "unit-end":
            status = str(event.get("status", ""))
            units[-1] = units[-1]._replace(status=status, summary=summary_of(event))
        elif units and name in ("detour-start", "detour-end", "detour-skipped"):
            _add_fix(units[-1].fixes, event, run, root)
    start, last = run.last("run-start"), run.last("run-start", "run-resume", "run-end")
    status = str(last.get("status", unended)) if run.events else "unreadable"
    command, began = str(start.get("command", "")), str(start.get("time", ""))
    return RunView(run.id, command, began, status, run.log, units, run.events)


def _ended(unit: UnitView) -> UnitView:
    """A unit that a later one follows is not running, even if the resumed run is."""
    return unit._replace(status="interrupted") if unit.status == "running" else unit


def _add_fix(fixes: list[FixView], event: Record, run: StoredRun, root: str) -> None:
    summary, detail = (_stored_text(event.get(key)) for key in ("summary", "detail"))
    if event["event"] == "detour-end" and fixes and fixes[-1].outcome == "applying":
        summary = summary or fixes[-1].summary
        fixes.pop()
    outcome, diff, can_undo = str(event.get("outcome", "applying")), "", False
    if name := event.get("checkpoint"):
        checkpoint = Checkpoint(Path(run.folder, Path(str(name)).name), Path(root))
        outcome = "undone" if checkpoint.stage == "undone" and "outcome" in event else outcome
        can_undo = checkpoint.is_in_effect
        try:
            diff = redact(checkpoint.diff())
        except (OSError, DetourError) as error:
            detail = str(error)
    fixes.append(FixView(str(event.get("detour_id", "")), outcome, summary, detail, diff, can_undo))


def summary_of(event: Record) -> str:
    """Why a unit ended, in the reader's language where that was stored."""
    return _stored_text(event.get("cause")) or str(event.get("summary", ""))


def _stored_text(value: object) -> str:
    return recall(value) if by_language(value) and isinstance(value, dict) else ""
