"""What went wrong in recent runs, as data and as a report fit for a bug tracker."""

import os
import platform
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import detour
from detour.core.redaction import redact
from detour.engine.timeline import RunView, recent_runs, summary_of
from detour.store.events import Event
from detour.text import Message, say

STUCK_AFTER = 3
_CANNOT_EXECUTE = (126, 127)


class Anomaly(NamedTuple):
    code: str
    run_id: str
    message: Message


class Forensics(NamedTuple):
    runs: list[RunView]
    anomalies: list[Anomaly]
    detours: dict[str, Counter[str]]  # how often each detour had each outcome

    def as_json(self) -> dict[str, object]:
        return {
            "timeline": [event.stored for run in self.runs for event in run.events],
            "anomalies": [a._asdict() | {"message": str(a.message)} for a in self.anomalies],
            "detours": self.detours,
            "report": report(self),
        }


def investigate(cwd: str, wanted: str | None = None) -> Forensics:
    runs = recent_runs(cwd, wanted)
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for fix in (fix for run in runs for unit in run.units for fix in unit.fixes):
        outcomes[fix.detour_id][fix.outcome] += 1
    anomalies = [anomaly for run in runs for anomaly in _anomalies(run)]
    return Forensics(runs, [*anomalies, *_stuck_loops(runs)], dict(outcomes))


def _anomalies(run: RunView) -> Iterator[Anomaly]:
    def anomaly(code: str, event: Event) -> Anomaly:
        values = event._asdict() | {"summary": summary_of(event)}
        return Anomaly(code, run.run_id, say(f"forensics.{code}", **values))

    if run.status == "unreadable":
        yield anomaly("unreadable_journal", Event())
    for unit in run.units:
        if unit.status == "interrupted":
            yield anomaly(
                "start_without_end", Event(unit_type=unit.unit_type, unit_id=unit.unit_id)
            )
    for event in run.events:
        if event.event == "crash-note":
            yield anomaly("crash", event)
        elif event.event == "unit-end" and event.exit_code in _CANNOT_EXECUTE:
            yield anomaly("cannot_execute", event)
        elif event.event == "unit-end" and event.status == "LIMIT_REACHED":
            yield anomaly("limit_reached", event)


def _stuck_loops(runs: list[RunView]) -> Iterator[Anomaly]:
    """One unit failing the same way time after time, with no pass between."""
    streaks: dict[str, list[Event]] = defaultdict(list)
    for event in (event for run in runs for event in run.events):
        unit = event.unit_id
        if event.event == "unit-end" and event.action == "CONTINUE":
            streaks.pop(unit, None)
        elif event.event == "failure":
            same = [e for e in streaks[unit] if e.fingerprint == event.fingerprint]
            streaks[unit] = [*same, event]
    for unit, failures in streaks.items():
        if len(failures) >= STUCK_AFTER:
            message = say("forensics.stuck_loop", unit_id=unit, count=len(failures))
            yield Anomaly("stuck_loop", failures[-1].run_id, message)


def report(found: Forensics) -> str:
    """Markdown. It holds no diffs, no secrets and no home folder."""
    system = f"Python {platform.python_version()}, {platform.system()} {platform.release()}"
    anomalies = [f"{a.code} ({a.run_id}): {a.message}" for a in found.anomalies]
    detours = [
        f"{name}: {', '.join(f'{count} {outcome}' for outcome, count in outcomes.items())}"
        for name, outcomes in sorted(found.detours.items())
    ]
    text = say(
        "forensics.report",
        versions=f"detour {detour.__version__}, {system}",
        anomalies=_block(anomalies),
        detours=_block(detours),
        timeline=_block([line for run in found.runs for line in _timeline(run)]),
    )
    home = os.path.expanduser("~")
    return redact(str(text).replace(home, "~") if len(home) > 1 else str(text))


def _timeline(run: RunView) -> Iterator[str]:
    yield f"{run.started_at}  run {run.run_id}  {run.status}"
    for unit in run.units:
        name = f"{unit.unit_type} {unit.unit_id}"
        yield f"{unit.started_at}    {name}: {unit.status} {unit.summary}".rstrip()
        for fix in unit.fixes:
            yield f"{'':30}{fix.detour_id} ({fix.outcome}): {fix.summary} {fix.detail}".rstrip()
    if run.status not in ("PASSED", "REPAIRED"):
        yield from (f"{'':30}| {line}" for line in run.last_cause[:5])


def _block(lines: list[str]) -> Message | str:
    """Fenced, with a longer fence than any inside, so that nothing in it is read as Markdown."""
    if not lines:
        return say("forensics.none")
    body = "\n".join(lines)
    fence = "`" * max(3, 1 + max(map(len, re.findall(r"`+", body)), default=0))
    return f"{fence}text\n{body}\n{fence}"
