"""The packages that a name could stand for. Go says what each is called; the compiler chooses."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from detour.ecosystems.go.source import Head, Import, head_of
from detour.ecosystems.go.toolchain import Go
from detour.fix.linters import LinterError

_NOT_SOURCE = frozenset({"vendor", "testdata"})
_NOT_PUBLIC = frozenset({"cmd", "internal", *_NOT_SOURCE})
_MAJOR_VERSION = r"[/.]v\d+$"
_HEAD = 2**16


class Packages:
    def __init__(self, go: Go) -> None:
        self._go = go
        self._known: dict[str, list[Import]] = {}

    @cached_property
    def _heads(self) -> dict[Path, Head]:
        situation, heads = self._go.situation, {}
        for name in situation.worktree.names:
            if name.endswith(".go") and _NOT_SOURCE.isdisjoint(name.split("/")):
                with contextlib.suppress(OSError), (situation.root / name).open("rb") as file:
                    heads[situation.root / name] = head_of(file.read(_HEAD))
        return heads

    @cached_property
    def _imported(self) -> set[Import]:
        return {each for head in self._heads.values() for each in head.imports}

    @cached_property
    def _required(self) -> list[str]:
        rows = self._go.manifest.get("Require") or ()
        return [row["Path"] for row in rows if not row.get("Indirect")]

    def near(self, name: str) -> list[Import]:
        """Of the standard library and the project, and what it imports or requires in vain."""
        if name not in self._known:
            paths = {each.path for each in self._imported}
            used = [path for path in paths if name in re.sub(r"[-.]", "", path).lower()]
            own = [
                str(path.parent)
                for path, head in self._heads.items()
                if head.package == name and not path.name.endswith("_test.go")
            ]
            idle = [
                m for m in self._required if not any(f"{p}/".startswith(f"{m}/") for p in paths)
            ]
            found = self._named(name, [*self._standard(name), *own, *used])
            found += self._in_modules(name, idle)
            found += sorted(
                e for e in self._imported if e.alias == name and Import(e.path) not in found
            )
            self._known[name] = list(dict.fromkeys(found))
        return self._known[name]

    def far(self, name: str) -> list[Import]:
        """Other packages of the modules that go.mod requires."""
        return [e for e in self._in_modules(name, self._required) if e not in self.near(name)]

    def one_version(self, found: list[Import]) -> list[Import]:
        """Major versions of one package are one candidate, if the project has chosen."""
        if len({re.sub(_MAJOR_VERSION, "", each.path) for each in found}) > 1:
            return found
        return [each for each in found if each in self._imported] or found

    def _standard(self, name: str) -> Iterator[str]:
        """`go list std` takes ten times as long as a look at the folders."""
        source = Path(self._go.settings["GOROOT"], "src")
        tops = [each.name for each in source.iterdir() if each.name not in _NOT_PUBLIC]
        for pattern in (name, *(f"{top}/{middle}{name}" for top in tops for middle in ("", "*/"))):
            for folder in source.glob(pattern):
                paths = (each.relative_to(source) for each in (folder, *folder.glob("v[2-9]")))
                yield from (str(each) for each in paths if _NOT_PUBLIC.isdisjoint(each.parts))

    def _in_modules(self, name: str, modules: Iterable[str]) -> list[Import]:
        with contextlib.suppress(LinterError):  # one of them is not downloaded
            return self._named(name, [f"{module}/..." for module in modules])
        return []

    def _named(self, name: str, patterns: Iterable[str]) -> list[Import]:
        if not (asked := sorted({each for each in patterns if not each.startswith(("-", "."))})):
            return []
        rows = self._go.listed("-find", "-json=ImportPath,Name,Error", *asked)
        usable = (row for row in rows if row.get("Name") == name and "Error" not in row)
        return [Import(row["ImportPath"]) for row in usable]
