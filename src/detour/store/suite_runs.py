"""Which tests failed on which files, in a worktree's latest runs. To lose this does no harm."""

import contextlib
import os

from detour.core.earlier_runs import SuiteRun
from detour.core.errors import DetourError
from detour.store import jsonl
from detour.store.shapes import fits
from detour.store.state import state_folder, state_folders

MAX_BYTES = 2**19  # of a file, of which the one before is kept too
_NAME = "test-runs.jsonl"
_SHAPE = {f"{name}!": kind for name, kind in SuiteRun.__annotations__.items()}
_SHAPE |= {"failed!": [str], "causes!": [str]}


def add(root: str, run_id: str, run: SuiteRun) -> None:
    with contextlib.suppress(OSError, DetourError):
        path = os.path.join(state_folder(root), _NAME)
        jsonl.append(path, {"run_id": run_id, **run._asdict()})
        if os.path.getsize(path) > MAX_BYTES:
            os.replace(path, f"{path}.old")


def besides(root: str, run_id: str) -> list[SuiteRun]:
    return [run for name, run in with_ids(root) if name != run_id]


def with_ids(root: str) -> list[tuple[str, SuiteRun]]:
    """Oldest first."""
    paths = (f"{state}/{_NAME}{age}" for state in state_folders(root) for age in (".old", ""))
    records = (record for path in paths for record in jsonl.read(path).records)
    return [
        (str(record.get("run_id")), SuiteRun(*(record[name] for name in SuiteRun._fields)))
        for record in records
        if fits(record, _SHAPE)
    ]
