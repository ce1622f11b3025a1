"""A stored run as a person reads it: its steps, and what each detour did."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.redaction import redact
from detour.store.checkpoint import Checkpoint
from detour.store.events import Event
from detour.store.history import StoredRun, find_run, stored_runs
from detour.store.state import find_root
from detour.text import Message, recall, say

RECENT_RUNS = 20
_BEGINNINGS = ("run-start", "run-resume")
_FIX_EVENTS = ("detour-start", "detour-end", "detour-skipped")
_SIGNS_OF_LIFE = ("unit-start", "unit-end", "command-start", "command-end", "crash-note", "run-end")


class FixView(NamedTuple):
    detour_id: str
    outcome: str  # a run's outcome, or "applying", "interrupted", "undone" or "partly-undone"
    summary: str
    detail: str
    diff: str
    can_undo: bool
    preview: str = ""  # the diff or commands of a fix that was not applied
    restored: tuple[str, ...] = ()  # the files of a fix that is partly undone, like the next
    left: tuple[str, ...] = ()


class UnitView(NamedTuple):
    unit_type: str
    unit_id: str
    command: str
    started_at: str
    status: str  # a step's status, or "cancelled", "running" or "interrupted"
    summary: str
    fixes: list[FixView]
    exit_code: int | None  # of a command that failed
    headline: str  # of its hand-off, such as that it ran out of time
    cause: list[str]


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
        return _last_cause(self.events)

    @property
    def remaining(self) -> list[str]:
        """The steps of its plan that never started."""
        plans = [event.plan for event in self.events if event.event in _BEGINNINGS]
        started = {unit.unit_id for unit in self.units}
        return [each["unit_id"] for p in plans[-1:] for each in p if each["unit_id"] not in started]

    @property
    def seconds(self) -> float | None:
        """How long it worked, without the wait before each resumption."""
        spans: list[list[str]] = []
        for event in self.events:
            if event.event in _BEGINNINGS:
                spans.append([event.time, event.time])
            elif spans and event.event in _SIGNS_OF_LIFE:
                spans[-1][1] = event.time
        try:
            times = [[datetime.fromisoformat(time).timestamp() for time in span] for span in spans]
        except ValueError:
            return None
        return round(sum(end - start for start, end in times), 3) if times else None


def recent_runs(cwd: str, wanted: str | None = None) -> list[RunView]:
    """One run, or the latest, oldest first."""
    root = find_root(cwd)
    if not wanted:
        return [view_of(run, root) for run in stored_runs(root)[-RECENT_RUNS:]]
    run = find_run(root, wanted)
    run.require_readable()
    return [view_of(run, root)]


def view_of(run: StoredRun, root: str, *, with_diffs: bool = True) -> RunView:
    unended = "running" if run.is_alive else "interrupted"
    groups = events_by_unit(run.events)
    # A unit that a later one follows is not running, even if the resumed run is.
    units = [
        _unit(events, unended if events is groups[-1] else "interrupted", run, root, with_diffs)
        for events in groups
    ]
    start, last = run.last("run-start"), run.last(*_BEGINNINGS, "run-end")
    status = last.status or unended if run.events else "unreadable"
    return RunView(run.id, start.command, start.time, status, run.log, units, run.events)


def events_by_unit(events: list[Event]) -> list[list[Event]]:
    """Each list begins with a `unit-start`, and goes on until the next."""
    groups: list[list[Event]] = []
    for event in events:
        if event.event == "unit-start":
            groups.append([])
        if groups:
            groups[-1].append(event)
    return groups


def _unit(
    events: list[Event], unended: str, run: StoredRun, root: str, with_diffs: bool
) -> UnitView:
    last = {event.event: event for event in events}
    start, end = events[0], last.get("unit-end", Event())
    status = end.status or unended
    unsettled = "applying" if status == "running" else "interrupted"
    fixes = [_fix(event, unsettled, run, root, with_diffs) for event in _last_of_each_fix(events)]
    has_failed = bool(end.exit_code)
    return UnitView(
        *(start.unit_type, start.unit_id, start.command, start.time, status, summary_of(end)),
        fixes,
        exit_code=end.exit_code if has_failed and "command-end" in last else None,
        headline=_stored_text(last.get("hand-off", Event()).summary),
        cause=_last_cause(events) if has_failed else [],
    )


def _last_cause(events: list[Event]) -> list[str]:
    causes = [event.cause for event in events if event.event in ("failure", "hand-off")]
    return list(causes[-1]) if causes else []


def _last_of_each_fix(events: list[Event]) -> list[Event]:
    found: list[Event] = []
    for event in (each for each in events if each.event in _FIX_EVENTS):
        if event.event == "detour-end" and found and found[-1].event == "detour-start":
            start = found.pop()
            event = event._replace(summary=event.summary or start.summary)
        found.append(event)
    return found


def _fix(event: Event, unsettled: str, run: StoredRun, root: str, with_diff: bool) -> FixView:
    summary, detail = _stored_text(event.summary), _stored_text(event.detail)
    outcome = event.outcome or unsettled
    fix = FixView(event.detour_id, outcome, summary, detail, "", False, event.preview)
    if not event.checkpoint:
        return fix
    checkpoint = Checkpoint(Path(run.folder, Path(event.checkpoint).name), Path(root))
    fix = _after_undo(fix._replace(can_undo=checkpoint.is_in_effect), checkpoint, run.all("undo"))
    try:
        return fix._replace(diff=redact(checkpoint.diff())) if with_diff else fix
    except (OSError, DetourError) as error:
        return fix._replace(detail=str(error))


def _after_undo(fix: FixView, checkpoint: Checkpoint, undos: list[Event]) -> FixView:
    if checkpoint.stage == "undone":
        return fix._replace(outcome="undone")
    named = {name for undo in undos for name in undo.restored}
    left = tuple(dict.fromkeys(checkpoint.standing_files()))
    restored = tuple(n for n in dict.fromkeys(checkpoint.restored_files()) if n in named - {*left})
    if fix.can_undo and (restored or any(checkpoint.folder.name in undo.partly for undo in undos)):
        return fix._replace(outcome="partly-undone", restored=restored, left=left)
    return fix


def what_undo_did(fix: FixView) -> list[Message]:
    lists = {"undo.restored": fix.restored, "undo.left": fix.left}
    return [say(key, files=files) for key, files in lists.items() if files]


def summary_of(event: Event) -> str:
    """Why a unit ended, in the reader's language where that was stored."""
    return _stored_text(event.cause) or str(event.summary)


def _stored_text(value: object) -> str:
    return recall(value) if isinstance(value, dict) else ""
