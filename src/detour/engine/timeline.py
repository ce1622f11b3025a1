"""A stored run as a person reads it: its steps, and what each detour did."""

from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.redaction import redact
from detour.store.checkpoint import Checkpoint
from detour.store.events import Event
from detour.store.history import StoredRun, find_run, stored_runs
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
    events: list[Event]

    @property
    def last_cause(self) -> list[str]:
        causes = [event.cause for event in self.events if event.event == "failure"]
        return list(causes[-1]) if causes else []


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
        name = event.event
        if name == "unit-start":
            begun = UnitView(
                event.unit_type, event.unit_id, event.command, event.time, unended, "", []
            )
            units = [*map(_ended, units), begun]
        elif units and name == "unit-end":
            units[-1] = units[-1]._replace(status=event.status, summary=summary_of(event))
        elif units and name in ("detour-start", "detour-end", "detour-skipped"):
            _add_fix(units[-1].fixes, event, run, root)
    start, last = run.last("run-start"), run.last("run-start", "run-resume", "run-end")
    status = last.status or unended if run.events else "unreadable"
    return RunView(run.id, start.command, start.time, status, run.log, units, run.events)


def _ended(unit: UnitView) -> UnitView:
    """A unit that a later one follows is not running, even if the resumed run is."""
    return unit._replace(status="interrupted") if unit.status == "running" else unit


def _add_fix(fixes: list[FixView], event: Event, run: StoredRun, root: str) -> None:
    summary, detail = _stored_text(event.summary), _stored_text(event.detail)
    if event.event == "detour-end" and fixes and fixes[-1].outcome == "applying":
        summary = summary or fixes[-1].summary
        fixes.pop()
    outcome, diff, can_undo = event.outcome or "applying", "", False
    if name := event.checkpoint:
        checkpoint = Checkpoint(Path(run.folder, Path(name).name), Path(root))
        outcome = "undone" if checkpoint.stage == "undone" and event.outcome else outcome
        can_undo = checkpoint.is_in_effect
        try:
            diff = redact(checkpoint.diff())
        except (OSError, DetourError) as error:
            detail = str(error)
    fixes.append(FixView(event.detour_id, outcome, summary, detail, diff, can_undo))


def summary_of(event: Event) -> str:
    """Why a unit ended, in the reader's language where that was stored."""
    return _stored_text(event.cause) or str(event.summary)


def _stored_text(value: object) -> str:
    return recall(value) if isinstance(value, dict) else ""
