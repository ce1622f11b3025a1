"""Make mypy look for a package again.

Its cache replays "cannot find" for a package that has since been installed without type marks.
"""

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.model import Argv
from detour.ecosystems.python.actions.packages import site_folders
from detour.host.project_files import read_text
from detour.store.checkpoint import Checkpoint

# What says that an entry is fresh, in each of mypy's formats.
_RECORDS = ("3.*/cache*.db*", "3.*/**/*.meta.json", "3.*/**/*.meta.ff")
_SETTINGS = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
_CACHE_DIR = re.compile(r"""^cache_dir ?= ?["']?([^"'\s]+)""", re.MULTILINE)


def cache_folder(argv: Argv, cwd: Path, env: Mapping[str, str]) -> Path:
    words = [part for word in argv for part in word.split("=", 1)]
    given = words[words.index("--cache-dir") + 1] if "--cache-dir" in words[:-1] else None
    settings = (_CACHE_DIR.search(read_text(cwd / name)) for name in _SETTINGS)
    configured = next((found[1] for found in settings if found), ".mypy_cache")
    folder = cwd / (given or env.get("MYPY_CACHE_DIR") or configured)
    is_cache = (folder / "CACHEDIR.TAG").is_file() and any(folder.glob("3.*"))
    return folder if is_cache else cwd / ".mypy_cache"


class RefreshMypyCache(NamedTuple):
    folder: Path
    prefix: Path  # of the environment
    packages: tuple[str, ...]  # top-level names that were just installed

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
