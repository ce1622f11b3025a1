"""The files of a project, and the one place that a printed path can mean."""

import os
import sys
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from detour.core.folders import FOREIGN
from detour.git.calls import git

MAX_FILES = 200_000


class Worktree:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.looks: dict[object, object] = {}  # what others have read from it, by reader

    @cached_property
    def names(self) -> list[str]:
        """Tracked and unignored files relative to the root, without installed packages."""
        listed = git(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        found = listed.text.split("\0")[:-1] if listed.ok else self._walk()
        environments = tuple(
            name.removesuffix("pyvenv.cfg") for name in found if name.endswith("/pyvenv.cfg")
        )
        return [
            name
            for name in dict.fromkeys(found[:MAX_FILES])
            if not name.startswith(environments) and FOREIGN.isdisjoint(name.split("/"))
        ]

    def _walk(self) -> list[str]:
        found: list[str] = []
        for folder, folders, files in os.walk(self.root):
            if "pyvenv.cfg" in files or len(found) > MAX_FILES:
                folders.clear()
                continue
            folders[:] = sorted(n for n in folders if n not in FOREIGN and n[0] != ".")
            prefix = os.path.relpath(folder, self.root)
            found += (os.path.normpath(f"{prefix}/{name}") for name in sorted(files))
        return found

    @cached_property
    def _by_last_part(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for name in self.names:
            index.setdefault(name.rpartition("/")[2], []).append(name)
        return index

    def owns(self, path: Path) -> bool:
        """Whether a resolved path is the project's own, not git's or an installed package's."""
        return path.is_relative_to(self.root) and FOREIGN.isdisjoint(
            map(str.lower, path.relative_to(self.root).parts)  # as macOS would read them
        )

    def locate(self, printed: str, directories: Iterable[Path]) -> Path | None:
        """The one file that a tool's output means; None if it fits no place, or several.

        `directories` are those that the command is known to have worked in.
        """
        if not printed or "\0" in printed:
            return None
        direct = {Path(os.path.realpath(directory / printed)) for directory in directories}
        fits = {path for path in direct if os.path.isfile(path)} or self._by_ending(printed)
        fits = set(map(self._as_listed, fits)) if sys.platform == "darwin" else fits
        return next(iter(fits)) if len(fits) == 1 and all(map(self.owns, fits)) else None

    def _as_listed(self, path: Path) -> Path:
        """On macOS a file answers to its name in any case, and with accents composed or not."""
        wanted = _folded(str(path))
        twins = (self.root / name for name in self._by_folded_part.get(_folded(path.name), ()))
        alike = [each for each in twins if _folded(str(each)) == wanted and each.exists()]
        return path if path in alike else next(filter(path.samefile, alike), path)

    @cached_property
    def _by_folded_part(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for last, names in self._by_last_part.items():
            index.setdefault(_folded(last), []).extend(names)
        return index

    def _by_ending(self, printed: str) -> set[Path]:
        """Match a path from an unannounced directory, or from another machine's checkout."""
        path = "/" + os.path.normpath(printed.replace("\\", "/")).lstrip("/")
        if not FOREIGN.isdisjoint(path.split("/")) or "/lib/python" in path:
            return set()
        namesakes = self._by_last_part.get(path.rpartition("/")[2], [])
        if printed.startswith("/") or printed[1:2] == ":":
            names = sorted((name for name in namesakes if path.endswith(f"/{name}")), key=len)[-1:]
        else:
            names = [name for name in namesakes if f"/{name}".endswith(path)]
        resolved = (Path(os.path.realpath(self.root / name)) for name in names)
        return {found for found in resolved if found.is_file()}


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
