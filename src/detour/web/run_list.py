"""A repository's runs, a line each: searched, filtered and a page at a time."""

import shlex
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from detour.engine.crashes import interruption
from detour.engine.tally import HANDED_OFF
from detour.engine.timeline import view_of
from detour.store.history import StoredRun, shared_run, stored_runs
from detour.web.wording import Json, clipped, folder_in, translated, typed_in

_KEPT = ("verified", "stopped-short")
_UNDONE = ("undone", "partly-undone")


class Line(NamedTuple):
    shown: Json
    status: str  # as the run ended, whatever was undone since
    outcomes: frozenset[str]
    text: str  # what a search looks in


FILTERS: dict[str, Callable[[Line], bool]] = {
    "": lambda _: True,
    "failed": lambda line: line.status in (*HANDED_OFF, "interrupted"),
    "repaired": lambda line: not line.outcomes.isdisjoint(_KEPT),
    "undone": lambda line: not line.outcomes.isdisjoint(_UNDONE),
}


class Wanted(NamedTuple):
    limit: int = 5
    words: tuple[str, ...] = ()
    show: str = ""  # a key of `FILTERS`
    before: str = ""  # a run's id
    pinned: tuple[str, ...] = ()  # runs that are open on the page, and so stay whatever arrives

    def fits(self, line: Line) -> bool:
        return FILTERS[self.show](line) and all(word in line.text for word in self.words)


class Listed:
    """A run whose line is made once it is wanted."""

    def __init__(self, run: StoredRun, root: str) -> None:
        self.id, self._run, self._root = run.id, run, root

    @cached_property
    def line(self) -> Line | None:
        return _line(self._run.folder, self._root, self._run.revision)


_listings: dict[str, tuple[str, list[Listed]]] = {}  # by root, with its revision


def listing(root: str, revision: str) -> list[Listed]:
    """Oldest first. While a worktree rests, no search has to look at the disk."""
    known, runs = _listings.get(root, (None, []))
    if known != revision:
        runs = [Listed(run, root) for run in stored_runs(root)]
        _listings[root] = revision, runs
    return runs


@lru_cache(maxsize=256)
def runs_of(root: str, wanted: Wanted, revision: str) -> Json:
    """Newest first. The first page also has any older run that is live or interrupted."""
    every, unfinished = listing(root, revision), stored_runs(root, "open")

    def matches(runs: list[Listed]) -> Iterator[tuple[str, Line]]:
        return ((run.id, run.line) for run in runs if run.line and wanted.fits(run.line))

    older = [run for run in reversed(every) if not wanted.before or run.id < wanted.before]
    page = list(islice(matches(older), wanted.limit + 1))
    shown: dict[str, Line | None] = dict(page[: wanted.limit])
    shown.update(matches([] if wanted.before else [Listed(run, root) for run in unfinished]))
    shown |= {run.id: run.line for run in every if run.id in wanted.pinned}
    newer = every[len(older) :]
    previous = list(islice(matches(newer), wanted.limit + 1))[wanted.limit :]
    crashes = (_crash(run.folder, root, run.revision) for run in unfinished if run.is_interrupted)
    has_more = len(page) > wanted.limit
    return {
        "runs": [line.shown for name in sorted(shown, reverse=True) if (line := shown[name])],
        "has_more": has_more,
        "crashes": [crash for crash in crashes if crash][::-1],
        # The `before` of each neighbouring page; "" is that of the first.
        "older": page[wanted.limit - 1][0] if has_more else None,
        "newer": (previous[0][0] if previous else "") if wanted.before else None,
        "is_running": any(run.is_alive for run in unfinished),
    }


@lru_cache(maxsize=2**16)
def _line(folder: str, root: str, revision: str) -> Line | None:
    run = shared_run(folder, StoredRun(folder).size)
    if not run.events and not run.is_newer:
        return None  # it is only just starting, or is being pruned
    view = view_of(run, root, with_diffs=False)
    fixes = [fix for unit in view.units for fix in unit.fixes]
    outcomes, is_live = frozenset(fix.outcome for fix in fixes), view.status == "running"
    kept = [fix.detour_id for fix in fixes if fix.outcome in _KEPT]
    status = view.status
    if not is_live and not outcomes.isdisjoint(_UNDONE):
        status = "partly-undone" if kept or "partly-undone" in outcomes else "undone"
    place = folder_in(root, run.last("run-start").cwd)
    shown: Json = {
        "id": run.id,
        "revision": revision,
        "command": clipped(view.command),
        "status": status,
        "started_at": view.started_at,
        "ended_at": None if is_live else run.last("run-end").time or None,
        "detours": list(dict.fromkeys(kept)),
        "folder": place,
        "seconds": None if is_live else view.seconds,
    }
    words = [run.id, view.command, place, *view.last_cause, *(fix.detour_id for fix in fixes)]
    words += [unit.command for unit in view.units]
    words += [name for event in run.all("detour-end") for name in event.changed]
    return Line(shown, view.status, outcomes, "\n".join(dict.fromkeys(words)).casefold())


@lru_cache(maxsize=512)
def _crash(folder: str, root: str, _revision: str) -> Json | None:
    run = StoredRun(folder)
    if (report := interruption(run, root)) is None:
        return None
    resume = typed_in(root, shlex.join(("detour", "resume", report.run_id)))
    return {
        "id": report.run_id,
        "unit": clipped(report.unit_id),
        "pid": report.pid,
        "started_at": report.started_at,
        "cause": translated(report.cause),
        "last_output": report.last_output,
        "half_applied": report.half_applied,
        "resume": resume if report.can_resume else None,
    }
