"""Which of a project's files import a module, and which modules are the project's own."""

import ast
import contextlib
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from detour.python.dependencies.groups import Purpose
from detour.python.source import MAX_SOURCE, Source, SourceError
from detour.system.worktree import Worktree

MAX_LOADED = 2000  # files followed from one failure
_FOLDERS: dict[Purpose, set[str]] = {
    "test": {"test", "tests", "testing", "unittests", "e2e"},
    "docs": {"doc", "docs"},
    "dev": {"benchmark", "benchmarks", "ci", "demo", "example", "examples", "scripts", "tools"},
}
_DEVELOPMENT_FILES = frozenset({"setup.py", "noxfile.py", "fabfile.py", "hatch_build.py"})


class Use(NamedTuple):
    module: str  # `from a import b` is "a.b"; a relative import starts with its dots
    eager: bool  # it always runs when the file is loaded
    optional: bool  # the file copes without it


class Usage:
    def __init__(self, worktree: Worktree, project: Path) -> None:
        self.root, self.project = worktree.root, project
        self.files = [self.root / name for name in worktree.names if name.endswith(".py")]
        self._uses: dict[Path, list[Use]] = {}

    @cached_property
    def _top_level(self) -> dict[str, list[Path]]:
        """Modules and packages that are inside no package, by name."""
        packages = {file.parent for file in self.files if file.name == "__init__.py"} - {self.root}
        found: dict[str, list[Path]] = {}
        for path in [*self.files, *packages]:
            if path.name != "__init__.py" and packages.isdisjoint(path.parents):
                found.setdefault(path.name.removesuffix(".py"), []).append(path)
        return found

    def own(self, module: str, importer: Path | None = None) -> list[Path]:
        """The project's files or folders that the first part of `module` can mean."""
        top = module.partition(".")[0]
        return [
            path
            for path in self._top_level.get(top, [])
            if path != importer
            if self.purpose_of(path.parent / "_") == "runtime"
            or (importer and importer.is_relative_to(path.parent))
        ]

    def own_folders(self, module: str) -> list[Path]:
        """The same for folders of code without `__init__.py`, which may be mere namesakes."""
        folders = {base / module.partition(".")[0] for base in (self.project, self.project / "src")}
        return [
            folder
            for folder in sorted(folders)
            if os.path.isdir(folder) and any(folder in file.parents for file in self.files)
        ]

    def purpose_of(self, path: Path) -> Purpose:
        base = self.project if path.is_relative_to(self.project) else self.root
        *folders, name = path.relative_to(base).parts
        is_test = name.startswith("test_") or name.endswith("_test.py")
        if is_test or name in ("conftest.py", "tests.py") or _FOLDERS["test"] & set(folders):
            return "test"
        is_package = (base / folders[0] / "__init__.py").exists() if folders else False
        for purpose, names in _FOLDERS.items():
            if names & set(folders[:1]) and not is_package:
                return purpose
        return "dev" if not folders and name in _DEVELOPMENT_FILES else "runtime"

    def uses(self, path: Path) -> list[Use]:
        if path not in self._uses:
            try:
                self._uses[path] = list(_uses(Source.read(path).tree.body, True, False))
            except (SourceError, RecursionError):
                self._uses[path] = []
        return self._uses[path]

    def importers(self, module: str) -> Iterator[tuple[Path, Use]]:
        """Every import of `module`, or of a part of it, in this project."""
        word = module.partition(".")[0].encode()
        for path in self.files:
            with contextlib.suppress(OSError):
                small = path.is_relative_to(self.project) and path.stat().st_size <= MAX_SOURCE
                if small and word in path.read_bytes():
                    uses = self.uses(path)
                    yield from ((path, u) for u in uses if f"{u.module}.".startswith(f"{module}."))

    def purpose_for(self, module: str) -> Purpose | None:
        """What the project needs `module` for; None if none of its files imports it."""
        purposes = {
            "dev" if use.optional and self.purpose_of(path) == "runtime" else self.purpose_of(path)
            for path, use in self.importers(module)
        }
        in_order: tuple[Purpose, ...] = ("runtime", "test", "dev", "docs")
        return next((purpose for purpose in in_order if purpose in purposes), None)

    def loaded_from(self, starts: Iterable[Path]) -> dict[str, Path]:
        """The outside modules that loading these files is sure to import, each with an importer."""
        waiting, seen = list(starts), set[Path]()
        outside: dict[str, Path] = {}
        while waiting and len(seen) < MAX_LOADED:
            if (path := waiting.pop()) in seen:
                continue
            seen.add(path)
            for use in self.uses(path):
                bases = self._bases(use.module, path) if use.eager else []
                waiting += (file for base in bases for file in _files_of(base, use.module))
                if use.eager and not bases:
                    outside.setdefault(use.module, path)
        return outside

    def _bases(self, module: str, importer: Path) -> list[Path]:
        if level := len(module) - len(module.lstrip(".")):
            return [importer.parents[min(level, len(importer.parents)) - 1]]
        own = self.own(module, importer) or self.own_folders(module)
        nearest = max(own, key=lambda path: len(os.path.commonpath([path, importer])), default=None)
        return [nearest.parent] if nearest else []


def _files_of(base: Path, module: str) -> Iterator[Path]:
    """The files that importing `module` from the folder `base` loads."""
    for part in module.lstrip(".").split("."):
        base /= part
        candidates = (base / "__init__.py", base.with_name(f"{part}.py"))
        yield from filter(os.path.isfile, candidates)


def _uses(body: Iterable[ast.AST], eager: bool, optional: bool) -> Iterator[Use]:
    for node in body:
        if isinstance(node, ast.Import):
            yield from (Use(alias.name, eager, optional) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = "." * node.level + (f"{node.module}." if node.module else "")
            yield from (Use(origin + alias.name, eager, optional) for alias in node.names)
        elif isinstance(node, ast.stmt | ast.excepthandler | ast.match_case):
            yield from _uses(ast.iter_child_nodes(node), False, optional or _copes(node))
            eager = eager and not _may_skip(node)


def _copes(node: ast.AST) -> bool:
    """Whether an import inside this statement may fail, or never runs, without harm."""
    if isinstance(node, ast.If):
        return ast.unparse(node.test).endswith("TYPE_CHECKING")
    if isinstance(node, ast.With):
        return any("suppress(" in ast.unparse(item) for item in node.items)
    handlers = node.handlers if isinstance(node, ast.Try) else []
    words = ("ImportError", "ModuleNotFoundError", "Exception")
    return any(
        (each.type is None or any(word in ast.unparse(each.type) for word in words))
        and not any(
            isinstance(inner, ast.Raise | ast.Import | ast.ImportFrom) for inner in each.body
        )
        for each in handlers
    )


def _may_skip(node: ast.AST) -> bool:
    """Whether pytest may stop loading the file here, as with `importorskip`."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return False
    calls = (ast.unparse(each.func) for each in ast.walk(node) if isinstance(each, ast.Call))
    return any(name.endswith(("skip", "SkipTest")) for name in calls)
