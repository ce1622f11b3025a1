"""Replace distributions with other versions, which are installed aside first."""

import base64
import csv
import hashlib
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.ecosystems.python.actions.packages import InstallPackages, installed_in, site_folders
from detour.ecosystems.python.dependencies.requirements import key
from detour.fix.exchange import Trade, exchange, mark
from detour.host.files import read_if_present
from detour.host.project_files import read_text
from detour.store.checkpoint import Checkpoint
from detour.text import Message, say

_MAX_RECORD_BYTES = 32 * 2**20


class ReplacePackages(NamedTuple):
    install: InstallPackages
    old: Mapping[str, str]  # the versions that give way, by name

    @property
    def commands(self) -> tuple[Argv, ...]:
        return self.install.commands

    def preview(self, root: Path) -> str:
        return self.install.preview(root)

    def apply(self, checkpoint: Checkpoint) -> None:
        prefix = self.install.prefix.resolve()
        with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
            made = self.install.rehearse(Path(scratch))
            new = {_real(prefix / name): Path(scratch, name) for name in made}
            if changed := sorted(
                name for name, _ in self.old.items() - installed_in(prefix).items()
            ):
                raise DetourError(say("deps.installed_meanwhile", names=changed))
            folders = metadata_folders(prefix)
            going = [folders.pop(name) for name in self.old]
            old = {path: mark(path) for each in going for path in _owned(each, prefix)}
            for name, folder in zip(self.old, going, strict=True):  # after a wait, look again
                if why := why_it_stays(folder):
                    raise DetourError(say("drift.stays", change=name, why=why))
            # Parts of a namespace package may each list the same `__init__.py`.
            tops = {name for each in going for name in modules_of(each)}
            sharing = (each for each in folders.values() if tops & modules_of(each))
            shared = {path for each in sharing for path in _owned(each, prefix)}
            old = {path: state for path, state in old.items() if path not in shared}
            for path in sorted(new.keys() - old.keys()):
                if os.path.lexists(path) and mark(path) != mark(new[path]):
                    raise DetourError(say("deps.would_overwrite", path=path))
            paths = (path for path in old | new if path in old or not os.path.lexists(path))
            exchange(checkpoint, prefix, [Trade(p, old.get(p, ""), new.get(p)) for p in paths])


def metadata_folders(prefix: Path) -> dict[str, Path]:
    found = (folder for site in site_folders(prefix) for folder in Path(site).glob("*.dist-info"))
    return {key(folder.stem.rpartition("-")[0]): folder for folder in found}


def modules_of(folder: Path) -> set[str]:
    tops = (name.partition("/")[0] for name in _record(folder) if name.endswith((".py", ".so")))
    return {top.partition(".")[0] for top in tops} - {""}


def why_it_stays(folder: Path) -> Message | None:
    """Unless it is just as an index served it, it may hold somebody's work."""
    record = _record(folder)
    if (folder / "direct_url.json").exists() or not record:
        return say("drift.not_from_an_index")
    for name, digest in record.items():
        if digest.startswith("sha256=") and not name.startswith("..") and not name.endswith(".pyc"):
            found = hashlib.sha256(read_if_present(folder.parent / name) or b"").digest()
            if digest[7:].rstrip("=") not in (
                base64.urlsafe_b64encode(found)[:-1].decode(),
                found.hex(),
            ):
                return say("drift.patched", file=name)
    return None


def _record(folder: Path) -> dict[str, str]:
    rows = csv.reader(read_text(folder / "RECORD", _MAX_RECORD_BYTES).splitlines())
    return {row[0]: row[1] for row in rows if len(row) > 1 and "\0" not in row[0]}


def _owned(folder: Path, prefix: Path) -> set[Path]:
    listed = (_real(folder.parent / name) for name in _record(folder) if "__pycache__" not in name)
    return {p for p in (*listed, *folder.rglob("*")) if p.is_relative_to(prefix) and p.is_file()}


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path.parent), path.name)
