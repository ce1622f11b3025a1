"""A project's Python files as modules. A `file` is a path relative to the worktree's root."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice
from keyword import iskeyword
from pathlib import Path

from detour.ecosystems.python.imports.scan import Scan
from detour.ecosystems.python.imports.statements import Import
from detour.ecosystems.python.source import MAX_SOURCE, Source, SourceError
from detour.git.worktree import Worktree

INIT = "__init__.py"
MAX_NEIGHBOURS = 40  # files read to learn a habit
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_TEST_FOLDERS = frozenset({"test", "tests"})


class Modules:
    def __init__(self, worktree: Worktree, names: Collection[str] = ()) -> None:
        """With `names`, as if the worktree held those files."""
        names = names or worktree.names
        self.root = worktree.root
        self.files = [name for name in names if name.endswith(".py")]
        self._files = frozenset(self.files)
        self._projects = {_folder(name) for name in names if name.rpartition("/")[2] in _MANIFESTS}
        self._scans: dict[str, Scan] = {}
        self._sources: dict[str, Source | None] = {}
        self._roots: dict[str, list[str]] = {}
        self._resolved: dict[tuple[str, str], str | None] = {}
        self._nearest: dict[str, list[str]] = {}

    def file_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def scan(self, file: str) -> Scan:
        if file not in self._scans:
            self._scans[file] = Scan(_read(f"{self.root}/{file}"))
        return self._scans[file]

    def source(self, file: str) -> Source | None:
        if file not in self._sources:
            try:
                self._sources[file] = Source.read(self.root / file)
            except SourceError:
                self._sources[file] = None
        return self._sources[file]

    def nearest(self, file: str) -> list[str]:
        """Every file, those that share more folders with this one first."""
        folder = _folder(file)
        if folder not in self._nearest:
            prefixes = [f"{each}/" if each else "" for each in _upwards(folder)]
            ordered = (name for each in prefixes for name in self.files if name.startswith(each))
            self._nearest[folder] = list(dict.fromkeys(ordered))
        return self._nearest[folder]

    def containing(self, text: str, near: str) -> Iterator[str]:
        needle = text.encode()
        return (file for file in self.nearest(near) if needle in self.scan(file).data)

    @cached_property
    def _folders(self) -> frozenset[str]:
        return frozenset(
            each for folder in set(map(_folder, self.files)) for each in _upwards(folder)
        )

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        """For the name of each outermost package, the folders that hold one so named."""
        holders: dict[str, list[str]] = {}
        for file in self.files:
            if file.endswith(f"/{INIT}") and self.top_package(file) == _folder(file):
                holder, _, name = _folder(file).rpartition("/")
                holders.setdefault(name, []).append(holder)
        return holders

    @cached_property
    def _namespaces(self) -> dict[str, list[str]]:
        """For each folder without `__init__.py` at the top of a project, where one so named is."""
        roots = {*self._projects, *(posixpath.join(each, "src") for each in self._projects)}
        holders: dict[str, list[str]] = {}
        for folder in sorted(self._folders):
            holder, _, name = folder.rpartition("/")
            if holder in roots and f"{folder}/{INIT}" not in self._files:
                holders.setdefault(name, []).append(holder)
        return holders

    def own(self, importer: str) -> frozenset[str]:
        """The top-level names that mean the project's own code in this file."""
        roots = set(self._roots_for(importer))
        places = (*(file.removesuffix(".py") for file in self.files), *self._folders)
        names = {place.rpartition("/")[2] for place in places if _folder(place) in roots}
        return frozenset(name for name in {*names, *self._packages} if self.find(importer, name))

    def top_package(self, file: str) -> str:
        """The folder of the outermost package around a file; empty if it is in none."""
        top, folder = "", _folder(file)
        while folder and f"{folder}/{INIT}" in self._files:
            top, folder = folder, _folder(folder)
        return top

    def project(self, file: str) -> str:
        return next((each for each in _upwards(_folder(file)) if each in self._projects), "")

    def _base(self, file: str) -> str:
        return _folder(self.top_package(file) or file)

    def _roots_for(self, importer: str) -> list[str]:
        """The folders that are likely to be on `sys.path` when a file runs."""
        folder = _folder(importer)
        if folder not in self._roots:
            project = self.project(importer)
            roots = [self._base(importer), posixpath.join(project, "src"), project, "src", ""]
            self._roots[folder] = list(dict.fromkeys(roots))
        return self._roots[folder]

    def _at(self, stem: str) -> str | None:
        for file in (posixpath.join(stem, INIT), f"{stem}.py"):
            if file in self._files:
                return file
        return f"{stem}/" if stem in self._folders else None

    def find(self, importer: str, module: str) -> str | None:
        """The project's file that a module name means there. A namespace package ends in "/"."""
        key = (_folder(importer), module)
        if key not in self._resolved:
            self._resolved[key] = self._find(importer, module)
        return self._resolved[key]

    def _find(self, importer: str, module: str) -> str | None:
        level, parts = Import(module).level, list(filter(None, module.split(".")))
        if level:
            folders = _upwards(_folder(importer))[level - 1 : level]
            return self._at(posixpath.join(folders[0], *parts)) if folders else None
        if not parts:
            return None
        holders = self._packages.get(parts[0], [])
        elsewhere = [each for each in holders if len(holders) == 1 and not is_test(f"{each}/")]
        roots = (*self._roots_for(importer), *elsewhere)
        found = self._below(roots, parts)
        if len(parts) > 1 and not is_test(f"{parts[0]}/"):  # projects may share a namespace
            shared = self._below(self._namespaces.get(parts[0], ()), parts)
            found += shared if len(shared) == 1 else ()
        # As in Python, a mere folder yields to a real module: here, to the standard library too.
        folders = [] if Import(module).is_standard else found
        return next((file for file in found if file.endswith(".py")), next(iter(folders), None))

    def _below(self, roots: Iterable[str], parts: list[str]) -> list[str]:
        return list(filter(None, (self._at(posixpath.join(root, *parts)) for root in roots)))

    def submodule(self, package: str, name: str) -> str | None:
        if not package.endswith((INIT, "/")):
            return None
        return self._at(posixpath.join(_folder(package), name))

    def loads(self, importer: str, item: Import) -> list[str]:
        """The project's files that an import runs, outermost package first."""
        if not (file := self.find(importer, item.module)):
            return []
        last = self.submodule(file, item.name) if item.name else None
        return [*self.packages_around(file), *(f for f in (file, last) if f in self._files and f)]

    def packages_around(self, file: str) -> list[str]:
        inits = (f"{folder}/{INIT}" for folder in reversed(_upwards(_folder(file))))
        return [init for init in inits if init in self._files and init != file]

    def parent(self, file: str) -> str:
        """The package that holds a module or a package."""
        folder = _folder(_stem(file))
        return self._at(folder) or f"{folder}/"

    def named(self, name: str) -> list[str]:
        """The modules and packages whose own name this is."""
        endings = (f"/{name}.py", f"/{name}/{INIT}")
        return [file for file in self.files if f"/{file}".endswith(endings)]

    def spell(self, importer: str, file: str) -> str | None:
        """The name by which one file imports another: relative, if that is the habit there."""
        for item, _, when in self.scan(importer).imports:
            if item.name and when == "always" and self.find(importer, item.module) == file:
                return item.module
        package = self.top_package(importer)
        if package and file.startswith(f"{package}/") and self._prefers_relative(importer, file):
            parts = posixpath.relpath(f"/{_stem(file)}", f"/{_folder(importer)}").split("/")
            ups = parts.count("..")
            names = [part for part in parts[ups:] if part != "."]
            if all(map(_is_name, names)):
                return "." * (ups + 1) + ".".join(names)
        return self.absolute(importer, file)

    def absolute(self, importer: str, file: str) -> str | None:
        stem, names = _stem(file), {}
        for root in _upwards(self._base(file)):
            name = stem[len(root) :].strip("/").replace("/", ".")
            if all(map(_is_name, name.split("."))) and self.find(importer, name) == file:
                names[root] = name
        # Without `__init__.py` a folder may be a package or on the path: go by what is written.
        for name in names.values() if len(names) > 1 else ():
            if self.is_imported(name.partition(".")[0], importer):
                return name
        return next(iter(names.values()), None)

    def is_imported(self, top: str, near: str) -> bool:
        pattern = re.compile(rb"\n(?:from|import) %b\b" % re.escape(top.encode()))
        return any(
            pattern.search(self.scan(file).data) for file in self.containing(f" {top}", near)
        )

    def _prefers_relative(self, importer: str, target: str) -> bool:
        """By the file's own imports, else by its neighbours'. Many use dots only for siblings."""
        inside = f"{self.top_package(importer)}/"
        neighbours = (file for file in self.nearest(importer) if file.startswith(inside))
        own = self._votes([importer], inside)
        reach = _is_below(importer, target)
        if balance := own[reach]:
            return balance > 0
        around = self._votes(islice(neighbours, MAX_NEIGHBOURS), inside)
        if balance := around[reach] or own[not reach] or around[not reach]:
            return balance > 0
        # With nothing to go by, a file that can run as a script needs the absolute name.
        return not is_test(importer) and b"__main__" not in self.scan(importer).data

    def _votes(self, files: Iterable[str], inside: str) -> Counter[bool]:
        """Relative imports less absolute ones, of what is below a file's folder and what is not."""
        votes: Counter[bool] = Counter()
        for file in files:
            items = (seen.item for seen in self.scan(file).imports if seen.when != "later")
            targets = ((item.level > 0, self.find(file, item.module) or "") for item in items)
            kinds = {(dots, _is_below(file, to)) for dots, to in targets if to.startswith(inside)}
            for dots, below in kinds:
                votes[below] += 1 if dots else -1
        return votes


def _is_below(importer: str, file: str) -> bool:
    return file.startswith(f"{_folder(importer)}/")


def is_test(file: str) -> bool:
    *folders, name = file.split("/")
    by_name = name.startswith("test_") or name.endswith("_test.py") or name == "conftest.py"
    return by_name or not _TEST_FOLDERS.isdisjoint(folders)


def _read(path: str) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # a named pipe must not block
    except OSError:
        return b""
    try:
        size = os.fstat(descriptor).st_size
        return os.read(descriptor, size) if size <= MAX_SOURCE else b""
    except OSError:
        return b""
    finally:
        os.close(descriptor)


def _folder(file: str) -> str:
    return file.rpartition("/")[0]


def _stem(file: str) -> str:
    return _folder(file) if file.endswith((INIT, "/")) else file.removesuffix(".py")


def _upwards(folder: str) -> list[str]:
    folders = [folder]
    while folders[-1]:
        folders.append(_folder(folders[-1]))
    return folders


def _is_name(word: str) -> bool:
    return word.isidentifier() and not iskeyword(word)
