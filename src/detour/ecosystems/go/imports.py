"""Add the import that the compiler accepts, and drop one that it calls unused."""

import re
from collections.abc import Iterable
from pathlib import Path

from detour.ecosystems.go.effects import may_matter
from detour.ecosystems.go.packages import Packages
from detour.ecosystems.go.source import (
    Import,
    declares_variable,
    head_of,
    with_import,
    without_import,
)
from detour.ecosystems.go.toolchain import Go, Outcome, module_of
from detour.fix.drafts import Draft
from detour.fix.linters import LinterError
from detour.host.files import read_if_present
from detour.text import say

_UNDEFINED = r"undefined: ([a-z]\w*)$"
_UNUSED = r'"(.+)" imported (?:as (\w+) )?(?:and|but) not used'
_FORBIDDEN = ("import cycle", "internal package", "is a program", "build constraints exclude")
_MAX_CANDIDATES = 8


class BlockedError(LinterError):
    """A candidate cannot be tried, as it does not compile itself."""

    files: tuple[Path, ...] = ()  # of those that it needs, the ones that lack a name


class Imports:
    """Works on a draft, in which a package sees the fixes of those that it imports."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._modules: dict[Path | None, tuple[Go, Packages]] = {}
        self._outcomes: dict[tuple[object, ...], Outcome] = {}
        self._tried: set[tuple[Path, str | Import]] = set()

    def go(self, path: Path) -> Go:
        return self._module(path)[0]

    def _module(self, path: Path) -> tuple[Go, Packages]:
        if (key := module_of(self.draft.situation, path)) not in self._modules:
            go = Go(self.draft.situation, path)
            self._modules[key] = go, Packages(go)
        return self._modules[key]

    def compile(self, path: Path, data: bytes | None = None) -> Outcome:
        draft = self.draft
        files = {each: draft.after[each] for each in (*draft.changed, path)}
        files |= {path: data} if data is not None else {}
        if (key := (path, *sorted(files.items()))) not in self._outcomes:
            self._outcomes[key] = self.go(path).compile(path, files)
        return self._outcomes[key]

    def add(self, path: Path, names: Iterable[str] = ()) -> list[str]:
        """Returns the names that are now defined. `go vet` shows one, so Go is asked for more."""
        added: list[str] = []
        while wanted := self._untried(path, names) or self._untried(path, self.undefined(path)):
            self._tried.update((path, name) for name in wanted)
            for name, new in self._choose(path, self._free(path, wanted)).items():
                self.draft.after[path] = with_import(self.draft.after[path], new)
                self.draft.imported.setdefault(path, []).append(f"import {new}")
                added.append(name)
        return added

    def start_again(self, path: Path) -> None:
        self.draft.revert(path)
        self._tried = {each for each in self._tried if each[0] != path}

    def has_tried(self, path: Path, name: str) -> bool:
        return (path, name) in self._tried

    def undefined(self, path: Path) -> list[str]:
        found = (re.match(_UNDEFINED, each) for each in self.compile(path).messages(path))
        return [match[1] for match in found if match]

    def _untried(self, path: Path, names: Iterable[str]) -> list[str]:
        """Those that are used as a package is. Any other is a variable or a function."""
        fresh = (name for name in dict.fromkeys(names) if (path, name) not in self._tried)
        return [name for name in fresh if _uses(self.draft.after[path], name)]

    def _free(self, path: Path, names: list[str]) -> list[str]:
        """Those that no file for another build declares: Go would refuse that build."""
        own, free = self.draft.after[path], []
        texts = (read_if_present(each) or b"" for each in path.parent.glob("*.go"))
        beside = [each for each in texts if head_of(each).package == head_of(own).package]
        for name in names:
            if any(declares_variable(each, name) for each in beside):
                place = {"file": self.draft.situation.relative(path), "line": min(_uses(own, name))}
                self.draft.notes.append(say("toolchains.other_build", name=name, **place))
            else:
                free.append(name)
        return free

    def _choose(self, path: Path, names: list[str]) -> dict[str, Import]:
        packages, data = self._module(path)[1], self.draft.after[path]
        chosen = {name: found[0] for name in names if len(found := packages.near(name)) == 1}
        for new in chosen.values():  # most names have one candidate, and one run tries them all
            data = with_import(data, new)
        together = self.compile(path, data) if chosen else Outcome()
        chosen = {name: new for name, new in chosen.items() if _fits(together, path, name, new)}
        for name in (name for name in names if name not in chosen):
            found = self._fitting(path, name, packages.near(name))
            found = packages.one_version(found or self._fitting(path, name, packages.far(name)))
            place = {
                "file": self.draft.situation.relative(path),
                "line": min(_uses(self.draft.after[path], name)),
            }
            if len(found) == 1:
                chosen[name] = found[0]
            elif found:
                options = [f"`{each}`" for each in found]
                self.draft.notes.append(say("imports.tie", name=name, options=options, **place))
            else:
                self.draft.notes.append(say("toolchains.no_package", name=name, **place))
        return chosen

    def _fitting(self, path: Path, name: str, candidates: list[Import]) -> list[Import]:
        """Those that have every member used, and of these the ones with the fewest errors."""
        if len(candidates) > _MAX_CANDIDATES:
            return candidates
        errors, clean = {}, set()
        for new in candidates:
            outcome = self.compile(path, data := with_import(self.draft.after[path], new))
            if outcome.obstacle and not any(words in outcome.obstacle for words in _FORBIDDEN):
                file, why = self.draft.situation.relative(path), _brief(outcome.obstacle)
                error = BlockedError(say("toolchains.not_compiled", file=file, output=why))
                names = re.findall(r"(?m)^(.+\.go):\d+:\d+: undefined: ", outcome.obstacle)
                error.files = tuple((path.parent / name).resolve() for name in names)
                raise error
            if _fits(outcome, path, name, new):
                errors[new] = len(outcome.errors)
                lines = {
                    e.line
                    for e in outcome.errors
                    if e.path == path and not re.match(_UNDEFINED, e.message)
                }
                clean.update([new] * lines.isdisjoint(_uses(data, name)))
        best = [new for new in errors if errors[new] == min(errors.values()) and new in clean]
        return best or list(errors)

    def remove(self, path: Path, messages: Iterable[str] = ()) -> None:
        """Drop the unused imports of a file: those in these messages, and any that they hid."""
        while unused := self._unused(path, messages) or self._unused(
            path, self.compile(path).messages(path)
        ):
            self._tried.update((path, old) for old in unused)
            file, given = self.draft.situation.relative(path), self.draft.after[path]
            for old in unused:
                without = without_import(self.draft.after[path], old)
                if may_matter(self.go(path), path, self.draft.after, old, without):
                    self.draft.notes.append(say("toolchains.kept_effect", name=old.path, file=file))
                else:
                    self.draft.after[path] = without
            outcome = self.compile(path)
            lacking = any(each.startswith("undefined: ") for each in outcome.messages(path))
            if outcome.obstacle or lacking:
                self.draft.after[path] = given
                why = _brief(outcome.obstacle)
                self.draft.notes.append(
                    say("toolchains.kept_undefined", name=unused[0].path, file=file)
                    if lacking
                    else say("toolchains.not_compiled", file=file, output=why)
                )

    def _unused(self, path: Path, messages: Iterable[str]) -> list[Import]:
        """Go also says "as" of a package that is not named after its folder."""
        said = [match.groups("") for each in messages if (match := re.match(_UNUSED, each))]
        present = head_of(self.draft.after[path]).imports
        meant = (Import(*each) if each in present else Import(each[0]) for each in said)
        return [
            old for old in dict.fromkeys(meant) if old in present and (path, old) not in self._tried
        ]


def _uses(data: bytes, name: str) -> list[int]:
    """The lines on which a name has an exported member."""
    use = re.compile(rb"(?<!\w)(?<![\w)\]]\.)%s\.\s*[A-Z]" % re.escape(name.encode()))
    return [data.count(b"\n", 0, match.start()) + 1 for match in use.finditer(data)]


def _fits(outcome: Outcome, path: Path, name: str, new: Import) -> bool:
    """A wrong argument is the code's own fault, which the missing name had hidden."""
    misfit = (
        rf"undefined: {name}\b|{name}\.\w+ undefined|name \w+ not exported by package {name}\b|"
        rf'use of package {name} without|{name} (?:re|already )declared|"{re.escape(new.path)}" imp'
    )
    return not outcome.obstacle and not any(re.match(misfit, m) for m in outcome.messages(path))


def _brief(output: str) -> str:
    return " ".join(output.split())[:200]
