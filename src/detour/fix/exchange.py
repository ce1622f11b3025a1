"""Trade installed files and folders for others that were made aside, and trade them back.

The old ones are copied into the checkpoint first, and each trade is two renames. So after a kill
every path is old, new or absent, and going back needs no installer and no network.
"""

import contextlib
import glob
import hashlib
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import FileChangedError
from detour.host.swapping import OTHER, look
from detour.store.checkpoint import Checkpoint
from detour.text import say

_KEPT, _STAGING = "replaced", ".detour-staging"


class Trade(NamedTuple):
    path: Path
    expected: str  # its `mark` when it was examined
    source: Path | None  # None: it is removed


def mark(path: Path) -> str:
    """Stands for the content of a file, a link or a whole folder. Empty if nothing is there."""
    if (state := look(path)) is None:
        return ""
    if state is not OTHER:
        return str(state.get("sha256") or f"-> {state['link']}")
    names = sorted(os.listdir(path)) if path.is_dir() else []
    return hashlib.sha256(ascii([(name, mark(path / name)) for name in names]).encode()).hexdigest()


def exchange(checkpoint: Checkpoint, top: Path, trades: Sequence[Trade]) -> None:
    """`top` is the environment's folder. Renames start there, to stay on one file system."""
    marked = ((each, mark(each.source) if each.source else "") for each in trades)
    changes = [(each, new) for each, new in marked if each.expected != new]
    changes.sort(key=lambda change: bool(change[1]))  # a removal may make room
    (kept := checkpoint.folder / _KEPT).mkdir()
    for number, (trade, _) in enumerate(changes):
        if trade.expected:
            _copy(trade.path, kept / str(number))
    parents = {up for trade, _ in changes for up in trade.path.parents}
    record = {
        "top": str(top),
        "rows": [(str(trade.path), trade.expected, new) for trade, new in changes],
        "folders": sorted(str(up) for up in parents if up.is_dir()),
    }
    entry = checkpoint.record("exchange", record)
    staging = _fresh(top / _STAGING)
    for number, (trade, _) in enumerate(changes):
        if trade.source:
            _copy(trade.source, staging / str(number))
    for number, (trade, _) in enumerate(changes):
        _put(trade.path, trade.expected, staging / str(number))
    shutil.rmtree(staging)
    # An empty folder would still be imported, as a namespace package.
    _remove_empty({up for trade, new in changes if not new for up in _below(top, trade.path)})
    checkpoint.update(entry, {"is_whole": True})


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    top, rows = Path(data["top"]), data["rows"]
    if not top.is_dir():
        return
    found = [mark(Path(path)) for path, _, _ in rows]
    if data.get("is_whole"):
        for (path, old, new), now in zip(rows, found, strict=True):
            if now not in (old, new):
                name = os.path.relpath(path, checkpoint.root)
                raise FileChangedError(say("system.edited_since", path=name))
        checkpoint.amend(data, is_whole=False)
    staging = _fresh(top / _STAGING)
    for number, (path, old, new) in reversed(list(enumerate(rows))):
        if found[number] != old and found[number] in (new, ""):
            if old:
                _copy(checkpoint.folder / _KEPT / str(number), staging / str(number))
            _put(Path(path), found[number], staging / str(number))
    shutil.rmtree(staging)
    parents = {up for path, _, _ in rows for up in Path(path).parents}
    _remove_empty(parents - set(map(Path, data["folders"])))


def _put(path: Path, expected: str, staged: Path) -> None:
    """What was there is examined once it is out of everyone's reach."""
    aside = staged.with_suffix(".old")
    with contextlib.suppress(FileNotFoundError):
        path.rename(aside)
    if mark(aside) != expected:
        with contextlib.suppress(FileNotFoundError):
            aside.rename(path)
        raise FileChangedError(say("system.changed_meanwhile", path=path))
    if path.suffix == ".py":  # Python trusts its cache while the size and whole seconds are equal
        for cached in path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*.pyc"):
            cached.unlink()
        _remove_empty({path.with_name("__pycache__")})
    if os.path.lexists(staged):
        path.parent.mkdir(parents=True, exist_ok=True)
        staged.rename(path)


def _copy(source: Path, target: Path) -> None:
    if source.is_dir() and not source.is_symlink():
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def _fresh(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def _below(top: Path, path: Path) -> list[Path]:
    return [up for up in path.parents if top in up.parents]


def _remove_empty(folders: set[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            folder.rmdir()
