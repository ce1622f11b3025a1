"""The project's own names for its folders: `paths` in tsconfig.json, `imports` in package.json."""

import re
from collections.abc import Iterator
from pathlib import Path

from detour.host.project_files import read_text

_FILES = ("package.json", "tsconfig*.json", "jsconfig.json")
# The files may hold comments, so they are searched and not parsed.
_TABLE = r'"(?:paths|imports)"\s*:\s*\{((?:[^{}]|\{[^{}]*\}|(?!))*+)'
_ROW = r'"([^"]+)"\s*:\s*(?:\[\s*|\{\s*"[^"]*"\s*:\s*)?"([^"]+)"'
_BASE = r'"baseUrl"\s*:\s*"([^"]*)"'


class Aliases:
    def __init__(self, importer: Path) -> None:
        self._rows: list[tuple[str, str]] = []
        for folder in importer.parents:
            for text in (read_text(file) for name in _FILES for file in sorted(folder.glob(name))):
                bases = [folder / each for each in re.findall(_BASE, text)[:1]]
                rows = re.findall(_ROW, "".join(re.findall(_TABLE, text)))
                self._rows += [(name, f"{(*bases, folder)[0]}/{place}") for name, place in rows]
                self._rows += [("*", f"{base}/*") for base in bases]
            if (folder / ".git").exists():
                break

    def places(self, module: str) -> Iterator[str]:
        """Where it may be, less its suffix."""
        for name, place in self._rows:
            start, star, end = name.partition("*")
            if module == name or (star and module.startswith(start) and module.endswith(end)):
                yield place.replace("*", module.removeprefix(start).removesuffix(end))
