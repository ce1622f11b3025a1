"""Which of a project's files import a module, and which modules are the project's own."""

import ast
import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from detour.ecosystems.python.dependencies.groups import Purpose
from detour.ecosystems.python.imports.statements import is_type_checking
from detour.ecosystems.python.source import MAX_SOURCE, Function, Source, SourceError
from detour.git.worktree import Worktree
from detour.host.project_files import read_text

MAX_LOADED = 2000  # files followed from one failure
_FOLDERS: dict[Purpose, set[str]] = {
    "test": {"test", "tests", "testing", "unittests", "e2e"},
    "docs": {"doc", "docs"},
    "dev": {"benchmark", "benchmarks", "ci", "demo", "example", "examples", "scripts", "tools"},
}
_DEVELOPMENT_FILES = frozenset({"setup.py", "noxfile.py", "fabfile.py", "hatch_build.py"})


# When an import runs: whenever the file loads, on some paths, where it may fail, or never.
When = Literal["always", "sometimes", "guarded", "typing"]


class Use(NamedTuple):
    module: str  # `from a import b` is "a.b"; a relative import starts with its dots
    when: When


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

    @cached_property
    def _package_starts(self) -> set[Path]:
        return {path / "__init__.py" for paths in self._top_level.values() for path in paths}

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

    def meant_inside_a_package(self, module: str, importer: Path | None) -> list[Path]:
        """Submodules that `import validators` was surely meant for, though it cannot reach them."""
        top = module.partition(".")[0]
        uses = self.uses(importer) if importer else []
        names = {use.module.split(".")[1] for use in uses if use.module.startswith(f"{top}.")}
        return [
            path
            for path in self.files
            if path.stem == top and path != importer
            if not any(_is_part(use.module, top) for use in self.uses(path))  # a wrapper around it
            if (importer and importer.parent == path.parent) or names & _defined_in(path)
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
                self._uses[path] = list(_uses(Source.read(path).tree.body, "always"))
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
                    yield from ((path, use) for use in uses if _is_part(use.module, module))

    def purpose_for(self, module: str) -> Purpose | None:
        """What the project needs `module` for; None if none of its files imports it."""
        found = [(self.purpose_of(path), path, use) for path, use in self.importers(module)]
        # A package that starts by coping without it treats it as optional throughout.
        starts = [p for _, p, use in found if use.when == "guarded" and p in self._package_starts]
        loaded = self.loaded_from(starts)
        optional = bool(starts) and not any(_is_part(each, module) for each in loaded)
        purposes = {
            "dev"
            if purpose == "runtime" and (optional or use.when in ("guarded", "typing"))
            else purpose
            for purpose, _, use in found
        }
        in_order: tuple[Purpose, ...] = ("runtime", "test", "dev", "docs")
        return next((purpose for purpose in in_order if purpose in purposes), None)

    def is_essential(self, module: str) -> bool:
        """Whether the project's package cannot even be imported without `module`."""
        inside = (path for path in self._package_starts if path.is_relative_to(self.project))
        starts = [path for path in inside if path.is_file() and self.purpose_of(path) == "runtime"]
        return any(_is_part(each, module) for each in self.loaded_from(starts))

    def loaded_from(self, starts: Iterable[Path]) -> dict[str, Path]:
        """The outside modules that loading these files is sure to import, each with an importer."""
        waiting, seen = list(starts), set[Path]()
        outside: dict[str, Path] = {}
        while waiting and len(seen) < MAX_LOADED:
            if (path := waiting.pop()) in seen:
                continue
            seen.add(path)
            for module in (use.module for use in self.uses(path) if use.when == "always"):
                if base := self._base(module, path):
                    waiting += _files_of(base, module)
                else:
                    outside.setdefault(module, path)
        return outside

    def _base(self, module: str, importer: Path) -> Path | None:
        """The project's folder that an import starts from."""
        if level := len(module) - len(module.lstrip(".")):
            return importer.parents[min(level, len(importer.parents)) - 1]
        own = self.own(module, importer) or self.own_folders(module)
        nearest = max(own, key=lambda path: len(os.path.commonpath([path, importer])), default=None)
        return nearest.parent if nearest else None


def _defined_in(path: Path) -> set[str]:
    return set(re.findall(r"(?m)^(?:def|class) (\w+)", read_text(path)))


def _is_part(name: str, module: str) -> bool:
    return f"{name}.".startswith(f"{module}.")


def _files_of(base: Path, module: str) -> Iterator[Path]:
    """The files that importing `module` from the folder `base` loads."""
    for part in module.lstrip(".").split("."):
        base /= part
        candidates = (base / "__init__.py", base.with_name(f"{part}.py"))
        yield from filter(os.path.isfile, candidates)


def _uses(body: Iterable[ast.AST], when: When) -> Iterator[Use]:
    for node in body:
        if isinstance(node, ast.Import):
            yield from (Use(alias.name, when) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = "." * node.level + (f"{node.module}." if node.module else "")
            yield from (Use(origin + alias.name, when) for alias in node.names)
        elif isinstance(node, ast.stmt | ast.excepthandler | ast.match_case):
            yield from _uses(ast.iter_child_nodes(node), _inside(node, when))
            when = "sometimes" if when == "always" and _may_skip(node) else when


def _inside(node: ast.AST, when: When) -> When:
    if is_type_checking(node):
        return "typing"
    return "guarded" if _copes(node) else "sometimes" if when == "always" else when


def _copes(node: ast.AST) -> bool:
    """Whether an import inside this statement may fail without harm."""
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
    if isinstance(node, Function | ast.ClassDef):
        return False
    calls = (ast.unparse(each.func) for each in ast.walk(node) if isinstance(each, ast.Call))
    return any(name.endswith(("skip", "SkipTest")) for name in calls)
