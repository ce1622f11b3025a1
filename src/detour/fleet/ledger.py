"""The folder of one fleet run: its patches and logs, and a record that survives a kill."""

import contextlib
import os
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from detour.core.errors import DetourError
from detour.fleet.model import Json, Outcome, Target
from detour.fleet.sources import short_name
from detour.host.file_locks import BusyError, locked
from detour.host.files import write_atomically
from detour.store import jsonl
from detour.store.state import short_hash, user_folder
from detour.text import say

KEPT_RUNS = 10
_FOLDERS = {"patch": "patches", "proposal": "proposals", "log": "logs"}


class Ledger:
    """Its state is whatever replaying its events gives, so a resumed run is like any other."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = ""  # a digest of all that decides an outcome
        self.started = 0
        self.is_complete = False
        self.outcomes: dict[str, Outcome] = {}  # by `Target.repo`
        self.approvals: set[str] = set()
        self.tokens: dict[str, list[str]] = {}
        self.workflow_run: str | None = None  # on Temporal, until its last outcome is in
        for event in jsonl.read(str(folder / "ledger.jsonl")).records:
            with contextlib.suppress(KeyError, TypeError):  # a damaged line only costs a rerun
                self._replay(event)

    def write(self, event: str, **fields: Any) -> None:
        record = {"event": event, **fields}
        jsonl.append(str(self.folder / "ledger.jsonl"), record)
        self._replay(record)

    def _replay(self, event: Json) -> None:
        match event["event"]:
            case "start":
                self.settings, self.started = event["settings"], event["time"]
            case "outcome":
                self.outcomes[event["repo"]] = Outcome.from_json(event["outcome"])
            case "approval":
                self.approvals.add(event["id"])
                self.is_complete = False
                for repo in event["repos"]:
                    self.tokens.setdefault(repo, []).extend(self.outcomes.pop(repo).wanted)
            case "workflow":
                self.workflow_run = event["run"]
            case "complete":
                self.is_complete = True

    def pending(self, targets: Sequence[Target]) -> list[Target]:
        return [
            target._replace(approved=self.tokens.get(target.repo, []))
            for target in targets
            if target.repo not in self.outcomes
        ]

    def record(self, repo: str, outcome: Outcome) -> None:
        """The files come first, so a recorded outcome always has them."""
        places = {**outcome.places, **save_files(self.folder, repo, outcome.files)}
        self.write(
            "outcome", repo=repo, outcome=outcome._replace(files={}, places=places)._asdict()
        )


def save_files(folder: Path, repo: str, files: Mapping[str, str]) -> dict[str, str]:
    """Returns where each went. Those of an earlier outcome go."""
    places = {}
    for kind, plural in _FOLDERS.items():
        path = folder / plural / f"{short_name(repo)}-{short_hash(repo)}.{kind}"
        if kind in files:
            path.parent.mkdir(0o700, exist_ok=True)
            write_atomically(path, files[kind].encode(errors="surrogateescape"), 0o600)
            places[kind] = str(path)
        else:
            path.unlink(missing_ok=True)
    return places


def private_folder(*parts: str) -> Path:
    os.makedirs(user_folder(), 0o700, exist_ok=True)
    folder = Path(user_folder(), "fleets", *parts)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


@contextlib.contextmanager
def fleet_folder(file: str, config: Path, flow: str) -> Iterator[Path]:
    """The runs of one list and flow, held by one process at a time."""
    key = f"{os.path.abspath(file)}\0{config}\0{flow}"
    folder = private_folder(f"{short_name(Path(file).stem)}-{short_hash(key)}")
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(locked(folder / "lock", 0))
        except BusyError:
            raise DetourError(say("fleet.busy", file=file), "BUSY") from None
        yield folder


def last_run(fleet: Path) -> Ledger | None:
    return next(map(Ledger, reversed(_runs(fleet))), None)


def new_run(fleet: Path, settings: str) -> Ledger:
    prune(fleet, KEPT_RUNS - 1)
    folder = fleet / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
    folder.mkdir(0o700)
    ledger = Ledger(folder)
    ledger.write("start", settings=settings, time=int(time.time()))
    return ledger


def prune(fleet: Path, kept: int) -> None:
    for folder in _runs(fleet)[:-kept]:
        shutil.rmtree(folder, ignore_errors=True)


def _runs(fleet: Path) -> list[Path]:
    return sorted(path for path in fleet.iterdir() if path.is_dir())
