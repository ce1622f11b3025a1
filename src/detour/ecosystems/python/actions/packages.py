"""Add distributions to a virtual environment, and take exactly those files away again.

The installer first runs against a scratch folder. That yields the list of files before any is
written, so a half-finished install can be reversed and no installed file is ever overwritten.
"""

import contextlib
import filecmp
import glob
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.core.redaction import redact
from detour.fix.installing import run_installer
from detour.store.checkpoint import Checkpoint
from detour.text import say


class InstallPackages(NamedTuple):
    argv: Argv  # an installer that will only add
    cwd: Path
    prefix: Path
    env: Mapping[str, str]
    stdin: bytes = b""  # index addresses, which may hold a token
    takes_prefix: bool = True  # else it installs wherever VIRTUAL_ENV points

    @property
    def commands(self) -> tuple[Argv, ...]:
        return (self.argv,)

    def preview(self, root: Path) -> str:
        given = f" <<< {shlex.quote(redact(self.stdin.decode()))}" if self.stdin else ""
        return f"$ {shlex.join(self.argv)}{given}\n"

    def apply(self, checkpoint: Checkpoint) -> None:
        with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
            files = self._new_files(Path(scratch), self.rehearse(Path(scratch)))
            added = installed_in(Path(scratch))
        present = installed_in(self.prefix)
        if again := sorted(added.keys() & present.keys()):
            raise DetourError(say("deps.installed_meanwhile", names=again), "FIX_FAILED")
        parents = {str(parent) for name in files for parent in Path(name).parents}
        record = {
            "prefix": str(self.prefix),
            "added": added,
            "present": sorted(present),
            "files": files,
            "folders": sorted(name for name in parents if not (self.prefix / name).exists()),
        }
        checkpoint.record("python_packages", record)
        self._run(self.argv, self.prefix)

    def rehearse(self, scratch: Path) -> list[str]:
        """Install into `scratch`, and return the files that this made."""
        if not self.takes_prefix:
            self._stand_in(scratch)
        before = _files_under(scratch)
        if self.takes_prefix:
            self._run((*self.argv, "--prefix", str(scratch)), self.prefix)
        else:
            self._run(self.argv, scratch)
        return sorted(_files_under(scratch) - before - {".lock"})

    def _stand_in(self, scratch: Path) -> None:
        """An empty environment that sees the real one's packages."""
        python = str(self.prefix / "bin/python")
        self._run((python, "-I", "-m", "venv", "--without-pip", str(scratch)), self.prefix)
        real = "".join(f"{folder}\n" for folder in site_folders(self.prefix))
        Path(site_folders(scratch)[0], "real.pth").write_bytes(os.fsencode(real))

    def _run(self, argv: Argv, prefix: Path) -> None:
        env = {**self.env, "VIRTUAL_ENV": str(prefix)}
        run_installer(argv, self.cwd, env, self.stdin)

    def _new_files(self, scratch: Path, files: list[str]) -> list[str]:
        taken = {name for name in files if os.path.lexists(self.prefix / name)}
        for name in sorted(taken):
            there = self.prefix / name
            if not there.is_file() or not filecmp.cmp(scratch / name, there, shallow=False):
                raise DetourError(say("deps.would_overwrite", path=there), "FIX_FAILED")
        return [name for name in files if name not in taken]


def site_folders(prefix: Path) -> list[str]:
    return sorted({str(folder.resolve()) for folder in prefix.glob("lib*/*/site-packages")})


def installed_in(prefix: Path) -> dict[str, str]:
    """Versions by normalised name. Folder names tell, even where a kill left no metadata."""
    folders = (name for site in site_folders(prefix) for name in os.listdir(site))
    parts = (name.removesuffix(".dist-info") for name in folders if name.endswith(".dist-info"))
    return {_key(part.rpartition("-")[0]): part.rpartition("-")[2] for part in parts}


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    prefix, added = Path(data["prefix"]), data["added"]
    now = installed_in(prefix)
    if replaced := [name for name, version in added.items() if now.get(name, version) != version]:
        raise DetourError(say("deps.replaced_since", names=replaced))
    later = now.keys() - added.keys() - set(data["present"])
    shared: set[Path] = set()
    for name in sorted(later):
        for newer in distributions(name=name, path=site_folders(prefix)):
            if needed := sorted(_needs(newer) & added.keys()):
                raise DetourError(say("deps.needed_since", name=name, names=needed))
            shared |= {Path(str(file.locate())).resolve() for file in newer.files or ()}
    # The metadata goes last: until then, the installer can still see what is left.
    names = sorted(data["files"], key=lambda name: ".dist-info/" in name)
    _remove_files(path for name in names if (path := prefix / name).resolve() not in shared)
    _remove_folders(prefix / name for name in reversed(data["folders"]))


def _remove_files(paths: Iterable[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)
        if path.suffix == ".py":
            cache = path.with_name("__pycache__")
            for compiled in cache.glob(f"{glob.escape(path.stem)}.*.pyc*"):
                compiled.unlink()
            with contextlib.suppress(OSError):
                cache.rmdir()


def _remove_folders(folders: Iterable[Path]) -> None:
    for folder in folders:
        if folder.suffix == ".dist-info":  # a killed installer leaves its temporary files there
            shutil.rmtree(folder, ignore_errors=True)
        with contextlib.suppress(OSError):  # someone else's file keeps its folder
            folder.rmdir()


def _needs(distribution: Distribution) -> set[str]:
    always = (each for each in distribution.requires or () if "extra" not in each.partition(";")[2])
    return {_key(re.split(r"[^\w.-]", each)[0]) for each in always}


def _key(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _files_under(folder: Path) -> set[str]:
    return {
        os.path.relpath(os.path.join(parent, name), folder)
        for parent, _, names in os.walk(folder)
        for name in names
        if not name.endswith(".pyc") or not parent.endswith("__pycache__")
    }
