"""Run a fleet: begin or resume its ledger, hand what is left to a driver, and report."""

import hashlib
import json
import os
from collections import deque
from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.config import DEFAULT_FLOW
from detour.core.encoding import decode_document
from detour.core.errors import DetourError
from detour.engine.flows import steps_of
from detour.engine.project_config import require_config, warned
from detour.fleet.lanes import Tally, work_through
from detour.fleet.launch import launch
from detour.fleet.ledger import Ledger, fleet_folder, last_run, new_run
from detour.fleet.listing import read_list
from detour.fleet.model import WORKER_SILENCE, Outcome, Recipe, Target
from detour.fleet.report import Report
from detour.fleet.stopping import until_signalled
from detour.store.config_file import load_config
from detour.text import Message, current_language, say


class Request(NamedTuple):
    file: str
    jobs: int
    tell: Callable[[Message], None]
    progress: Callable[[int, int, str, Outcome], None]  # ended, total, repository, its outcome
    max_failure_rate: float | None = None
    approve: Sequence[str] = ()
    fresh: bool = False
    place: str = ""  # tells one driver's runs from another's
    worker_silence: float = WORKER_SILENCE


class Fleet(NamedTuple):
    """What a driver works with."""

    request: Request
    recipe: Recipe
    targets: Sequence[Target]
    ledger: Ledger

    @property
    def pending(self) -> list[Target]:
        return self.ledger.pending(self.targets)

    def record(self, repo: str, outcome: Outcome) -> None:
        """Only the first outcome of a repository counts."""
        if repo not in self.ledger.outcomes:
            self.ledger.record(repo, outcome)
            total = len(self.targets)
            self.request.progress(min(len(self.ledger.outcomes), total), total, repo, outcome)


Driver = Callable[[Fleet], Coroutine[Any, Any, None]]


async def on_this_machine(fleet: Fleet) -> None:
    async def run_one(target: Target) -> str:
        outcome = await launch(fleet.recipe, target)
        fleet.record(target.repo, outcome)
        return outcome.status

    tally = Tally(fleet.request.max_failure_rate)
    await work_through(deque(fleet.pending), fleet.request.jobs, tally, run_one)


def read_recipe(flow: str | None, tell: Callable[[Message], None]) -> tuple[Path, Recipe]:
    """From the detour.toml of the current folder, checked before any repository is touched."""
    path, flow = require_config(os.getcwd()), flow or DEFAULT_FLOW
    file = warned(load_config(path), tell)
    steps_of(file, flow, {})
    content = path.read_bytes()
    trusted = file.config.trusted and hashlib.sha256(content).hexdigest() == file.digest
    return path, Recipe(decode_document(content), trusted, flow)


def run_fleet(request: Request, config: Path, recipe: Recipe, driver: Driver) -> Report:
    targets = read_list(request.file)
    with fleet_folder(request.file, config, recipe.flow) as folder:
        ledger = _open_ledger(folder, request, recipe, targets)
        recipe = recipe._replace(
            run_id=ledger.folder.name, started=ledger.started, language=current_language()
        )
        fleet = Fleet(request, recipe, targets, ledger)
        try:
            until_signalled(driver(fleet))
        except KeyboardInterrupt:
            request.tell(say("fleet.interrupted", left=len(fleet.pending), total=len(targets)))
            raise
        report = _report(ledger, targets)
        report.save()
        if not report.not_run:
            ledger.write("complete")
        return report


def _open_ledger(folder: Path, request: Request, recipe: Recipe, targets: list[Target]) -> Ledger:
    settings = _digest(recipe, request.place)
    last = None if request.fresh else last_run(folder)
    if request.approve:
        if last is None or last.settings != settings:
            raise DetourError(say("fleet.nothing_to_approve"), "NO_SUCH_APPROVAL")
        _approve(last, request.approve, targets)
        return last
    if last is None or last.is_complete:
        return new_run(folder, settings)
    is_same, done = last.settings == settings, len(targets) - len(last.pending(targets))
    if done:
        resuming = say("fleet.resuming", done=done, total=len(targets))
        request.tell(resuming if is_same else say("fleet.starting_over"))
    return last if is_same else new_run(folder, settings)


def _digest(recipe: Recipe, place: str) -> str:
    """Options that are off are left out, so that a release that adds one resumes earlier runs."""
    deciding = recipe._replace(timeout=None, git_silence=0)._asdict() | {"place": place}
    given = {name: value for name, value in deciding.items() if value}
    return hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()


def _approve(ledger: Ledger, names: Sequence[str], targets: list[Target]) -> None:
    """Put the repositories of these rows back in the queue, each with its own consent."""
    waiting = {group.approval: group for group in _report(ledger, targets).groups}
    # An approval stays valid only to resume its run; after that it would just repeat an old table.
    resumed = set() if ledger.is_complete else ledger.approvals
    fresh = [name for name in dict.fromkeys(names) if name not in resumed]
    if unknown := [name for name in fresh if name not in waiting]:
        raise DetourError(say("fleet.no_such_approval", name=unknown[0]), "NO_SUCH_APPROVAL")
    for name in fresh:
        ledger.write("approval", id=name, repos=list(waiting[name].members))


def _report(ledger: Ledger, targets: list[Target]) -> Report:
    ended = {t.repo: ledger.outcomes[t.repo] for t in targets if t.repo in ledger.outcomes}
    return Report(ledger.folder, ended, [t.repo for t in targets if t.repo not in ended])
