"""Let a package manager add to `node_modules`, and take exactly those entries away again."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.fix.installing import run_installer
from detour.host.files import read_if_present, write_atomically
from detour.store.checkpoint import Checkpoint
from detour.text import say

# What each manager remembers about the folder. Restored, they tell it the truth again.
_BOOKKEEPING = (
    *(".package-lock.json", ".yarn-integrity", ".modules.yaml", ".pnpm/lock.yaml"),
    *(".pnpm-workspace-state.json", ".pnpm-workspace-state-v1.json"),
    *(".yarn-state.yml", ".package-map.json"),
)
_HOLDERS = (".bin", ".pnpm", ".bun", ".store", "node_modules")


class InstallNodePackages(NamedTuple):
    argv: Argv
    cwd: Path
    env: Mapping[str, str]
    files: tuple[Path, ...]  # the locks and Yarn's maps: the manager writes no package.json
    folders: tuple[Path, ...]  # each `node_modules`, the outermost first; then Yarn's archives

    @property
    def commands(self) -> tuple[Argv, ...]:
        return (self.argv,)

    def apply(self, checkpoint: Checkpoint) -> None:
        before = inventory(self.folders)
        notes = {
            path: read_if_present(path) for path in map(self.folders[0].joinpath, _BOOKKEEPING)
        }
        record = {
            "bookkeeping": {
                str(p): None if d is None else os.fsdecode(d) for p, d in notes.items()
            },
            "folders": list(map(str, self.folders)),
            "new_folders": [str(folder) for folder in self.folders if not folder.exists()],
            "before": sorted(before),
        }
        with checkpoint.guard(self.files):
            # Last, so that it is reversed first: packages that must stay also stay declared.
            entry = checkpoint.record("node_packages", record)
            try:
                run_installer(self.argv, self.cwd, self.env)
            finally:
                after = inventory(self.folders)
                checkpoint.update(entry, {"added": sorted(after.keys() - before.keys())})
        if moved := sorted(os.path.basename(path) for path, _ in before.items() - after.items()):
            raise DetourError(say("deps.node_moved", tool=self.argv[0], names=moved[:5]))


def inventory(folders: Iterable[Path]) -> dict[str, str]:
    """Every package, link and launcher, by path: a package's `name@version`, else nothing."""
    return dict(entry for folder in folders for entry in _entries(str(folder)))


def _entries(folder: str) -> Iterator[tuple[str, str]]:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        is_folder = entry.is_dir(follow_symlinks=False)
        if is_folder and is_holder(entry.name):
            yield entry.path, ""
            yield from _entries(entry.path)
        elif is_folder and not entry.name.startswith("."):
            yield entry.path, identity(entry.path)
            if os.path.isdir(nested := os.path.join(entry.path, "node_modules")):
                yield nested, ""
                yield from _entries(nested)
        elif not entry.name.startswith(".") and entry.name != "lock.yaml":
            yield entry.path, ""


def is_holder(name: str) -> bool:
    """Whether a folder of this name holds packages or launchers, and is none itself."""
    return name in _HOLDERS or (name.startswith("@") and name.count("@") == 1)


def identity(package: str) -> str:
    try:
        manifest = json.loads(Path(package, "package.json").read_bytes())
        return f"{manifest['name']}@{manifest['version']}"
    except (OSError, ValueError, KeyError, TypeError):
        return ""


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    now = inventory(map(Path, data["folders"])).keys()
    new = now - set(data["before"])
    # With no list of additions, Detour was killed while the manager worked.
    added = new.intersection(data.get("added", new))
    if later := sorted(map(os.path.basename, new - added)):
        raise DetourError(say("deps.node_used_since", names=later[:5]))
    for path in sorted(added):
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        else:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)
    for path, text in data["bookkeeping"].items():
        if text is None:
            Path(path).unlink(missing_ok=True)
        elif Path(path).parent.is_dir():
            write_atomically(Path(path), os.fsencode(text))
    for folder in filter(os.path.isdir, data["new_folders"]):
        shutil.rmtree(folder)  # all that is left there is the caches of the tools just removed
