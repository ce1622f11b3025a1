"""What a package's files import, and how they spell it."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from detour.diagnose.tools.node import is_package
from detour.ecosystems.node import well_known
from detour.ecosystems.node.compiler import Style
from detour.ecosystems.node.statements import Statement, statements
from detour.git.worktree import Worktree
from detour.host.project_files import read_text

MAX_READ = 1_000  # files, the nearest first
SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
_ENDING = re.compile(r"(?:/index)?(?:\.[cm]?[jt]sx?)?$")


def target(importer: Path, module: str) -> str:
    """One name for a module, wherever and however it is imported."""
    if module.startswith("."):
        return _ENDING.sub("", os.path.normpath(importer.parent / module), count=1)
    return module.removeprefix("node:")


def is_built_in(module: str) -> bool:
    return module.startswith("node:") or module.partition("/")[0] in well_known.BUILT_IN


def is_own(module: str) -> bool:
    """A path, or an alias for one."""
    return not is_package(module) and ":" not in module


class Habits:
    def __init__(self, worktree: Worktree, folder: Path, near: Path) -> None:
        paths = (worktree.root / name for name in worktree.names if name.endswith(SUFFIXES))
        inside = [path for path in paths if path.is_relative_to(folder)]
        inside.sort(key=lambda path: -len(os.path.commonpath([path, near])))
        self._files = {path: list(statements(read_text(path))) for path in inside[:MAX_READ]}
        self._all = [each for found in self._files.values() for each in found]
        self._near = self._files.get(near, [])

    def sources(self, name: str | None = None) -> Counter[str]:
        """The modules that files take this name from; with none, that they take anything from."""
        return Counter(
            target(path, each.module)
            for path, found in self._files.items()
            for each in found
            if name is None or name in each.names
        )

    def naming(self, name: str, here: Path) -> Iterator[tuple[Statement, str]]:
        """Each statement that gives this name to a module, as from `here`, and its words."""
        for path, found in self._files.items():
            for each in (e for e in found if name in e.whole and not e.is_type):
                module = each.module
                if is_own(module) and Path(module).suffix not in ("", *SUFFIXES):
                    continue  # each file has its own `styles`, `icon` or `data`
                if module.startswith("."):
                    module = os.path.relpath(path.parent / module, here.parent)
                    module = module if module.split("/")[0] in (".", "..") else f"./{module}"
                yield each._replace(module=module), read_text(path)[slice(*each.names[name])]

    @property
    def writes_node_prefix(self) -> bool:
        built_in = self._nearest(lambda each: is_built_in(each.module))
        return not built_in or _mostly(each.module.startswith("node:") for each in built_in)

    @property
    def writes_ts_endings(self) -> bool:
        """As code must that Node runs with no build: there `./a.js` does not find a.ts."""
        ended = self._nearest(lambda each: bool(re.match(r"\..*\.[cm]?[jt]sx?$", each.module)))
        return _mostly(bool(re.search(r"tsx?$", each.module)) for each in ended)

    @property
    def omits_semicolons(self) -> bool:
        return _mostly(not each.has_semicolon for each in self._nearest(lambda _: True))

    @property
    def style(self) -> Style:
        own = self._nearest(lambda each: is_own(each.module))
        relative = {each.module.startswith(".") for each in own}
        paths = (
            "shortest" if len(relative) > 1 else "non-relative" if False in relative else "relative"
        )
        has_endings = _mostly(bool(re.search(r"\.[cm]?[jt]sx?$", each.module)) for each in own)
        is_single = _mostly(each.quote == "'" for each in self._nearest(lambda _: True))
        return Style(
            "single" if is_single else "double",
            paths,
            "js" if has_endings else "auto",
            any(each.is_type for each in self._all),
        )

    def _nearest(self, counts: Callable[[Statement], bool]) -> list[Statement]:
        """The file's own statements of a kind or, if it has none, the package's."""
        return list(filter(counts, self._near)) or list(filter(counts, self._all))


def _mostly(votes: Iterable[bool]) -> bool:
    counted = Counter(votes)
    return counted[True] > counted[False]
