"""Count what Detour did in a worktree over some days. Only what journals record is counted."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from detour.core.earlier_runs import passed_on_rerun
from detour.engine import catalog
from detour.engine.timeline import events_by_unit
from detour.host.output import size_of
from detour.store import suite_runs
from detour.store.events import Event
from detour.store.history import pruned_days, pruned_runs, shared_run, stored_runs

COUNTS = ("watched", "repaired", "rolled_back", "undone", "handed_off")
_OUTCOMES = {"verified": "repaired", "rolled-back": "rolled_back"}
HANDED_OFF = ("FAILED", "NEEDS_CONFIRMATION", "LIMIT_REACHED")


class Mark(NamedTuple):
    time: str
    what: str  # one of `COUNTS`, or "flaky"
    name: str = ""  # the detour, or the flaky test


class Tally(NamedTuple):
    days: list[Counter[str]]
    detours: dict[str, Counter[str]]  # "" has the hand-offs for which there was no detour
    flaky: Counter[str]  # by test
    recurring: list[catalog.Recurring]


class _Counted(NamedTuple):
    marks: list[Mark]
    unknown: list[tuple[str, catalog.Recorded]]  # with the time of each


def tally(root: str, starts: Sequence[str]) -> Tally:
    """`starts` has the beginning of each day, in order, written as a journal writes a time."""
    runs = counted_runs(root)
    marks = chain(*(run.marks for run in runs.values()), _flaky_in_hindsight(root, runs))
    days: list[Counter[str]] = [Counter() for _ in starts]
    detours: dict[str, Counter[str]] = defaultdict(Counter)
    flaky: Counter[str] = Counter()
    for time, what, name in marks:
        if time < starts[0]:
            continue
        if what == "flaky":
            flaky[name] += 1
            continue
        days[bisect_right(starts, time) - 1][what] += 1
        if what != "watched":
            detours[name][what] += 1
    unknown = (each for run in runs.values() for time, each in run.unknown if time >= starts[0])
    return Tally(days, dict(detours), flaky, catalog.grouped(unknown))


def counted_runs(root: str) -> dict[str, _Counted]:
    """By id, pruned or not. Each is read once."""
    runs: dict[str, _Counted] = {}
    for path in pruned_days(root):
        runs |= _of_pruned(path, size_of(path))
    return runs | {run.id: _of_run(run.folder, run.size) for run in stored_runs(root)}


def _flaky_in_hindsight(root: str, runs: Mapping[str, _Counted]) -> Iterator[Mark]:
    """A hand-off knows only earlier runs, but most flaky tests show it by passing in the next.

    Any run between the two, and any detour in either, may have mended the environment instead.
    """
    suites = dict(suite_runs.with_ids(root))
    for first, second in pairwise(sorted(runs)):
        if first not in suites or second not in suites:
            continue
        marks = runs[first].marks
        if not marks or any(m.name and m.what != "flaky" for m in (*marks, *runs[second].marks)):
            continue
        said = {mark.name for mark in marks}
        tests = passed_on_rerun(suites[first], suites[second])
        yield from (Mark(marks[-1].time, "flaky", test) for test in tests if test not in said)


def marks_of(events: list[Event]) -> Iterator[Mark]:
    # A patch, or a file that `init` wrote, is journalled like a fix but has no start.
    tried = {event.detour_id for event in events if event.event == "detour-start"}
    for unit in events_by_unit(events):
        is_command = bool(unit[0].command)
        detours = [event.detour_id for event in unit if _gave_up(event)]
        if is_command:
            yield Mark(unit[0].time, "watched")
        for event in unit:
            if event.event == "unit-end" and is_command and event.status in HANDED_OFF:
                yield Mark(event.time, "handed_off", next(iter(detours), ""))
            elif event.detour_id in tried and event.outcome in _OUTCOMES:
                yield Mark(event.time, _OUTCOMES[event.outcome], event.detour_id)
            yield from (Mark(event.time, "undone", name) for name in event.undone if name in tried)
            yield from (Mark(event.time, "flaky", test) for test in event.flaky)


def _gave_up(event: Event) -> bool:
    return event.event == "detour-skipped" or event.outcome in ("rolled-back", "stopped-short")


@lru_cache(maxsize=2**16)
def _of_run(folder: str, size: int) -> _Counted:
    run = shared_run(folder, size)
    failures = zip(run.all("failure"), catalog.failures_of(run), strict=True)
    unknown = [(e.time, f._replace(output="")) for e, f in failures if catalog.lacks_a_detour(f)]
    return _Counted([*marks_of(run.events)], unknown)


@lru_cache(maxsize=512)
def _of_pruned(path: str, _size: int) -> dict[str, _Counted]:
    return {name: _Counted([*marks_of(events)], []) for name, events in pruned_runs(path).items()}
