"""Make mypy look for a package again.

Its cache replays "cannot find" for a package that has since been installed without type marks.
"""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.model import Argv
from detour.ecosystems.python.actions.packages import site_folders
from detour.store.checkpoint import Checkpoint

# What says that an entry is fresh, in each of mypy's formats.
_RECORDS = ("3.*/cache*.db*", "3.*/**/*.meta.json", "3.*/**/*.meta.ff")


class RefreshMypyCache(NamedTuple):
    folder: Path
    prefix: Path  # of the environment
    packages: tuple[str, ...]  # top-level names that were just installed

    @property
    def commands(self) -> tuple[Argv, ...]:
        return ()

    def preview(self, root: Path) -> str:
        return ""

    def apply(self, checkpoint: Checkpoint) -> None:
        sites = site_folders(self.prefix)
        typed = (
            any(Path(site, name, "py.typed").exists() for site in sites) for name in self.packages
        )
        if not all(typed):
            data = {"folder": str(self.folder)}
            checkpoint.record("mypy_cache", data)
            reverse(data, checkpoint)


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    """The same again, since the cache would not notice the package's removal either."""
    folder = Path(data["folder"])
    with contextlib.suppress(OSError):  # no cache, or not ours to write
        if b"mypy" in (folder / "CACHEDIR.TAG").read_bytes():
            for path in [path for pattern in _RECORDS for path in folder.glob(pattern)]:
                path.unlink()
