"""A fix for a narrowed run must not make the project's own run of a tool worse."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from detour.fix.linters import Files, Linter, LinterError, Problem, Problems, invocation, words
from detour.host.project_files import read_text, scripts_in

MAX_WRITTEN = 3  # different calls of one tool taken from the project's scripts
_SCRIPTS = ("Makefile", "justfile", "tox.ini", "lint.sh", "scripts/lint*", ".github/workflows/*")
_BEFORE_A_COMMAND = r"^[\s@-]*(?:run:|commands *=)?"


class _Run(NamedTuple):
    linter: Linter
    targets: tuple[Path, ...] = ()  # none: every file
    cares: Callable[[bytes, bytes], bool] = bytes.__ne__  # about a change from these to those


class OwnRuns:
    """The other ways in which the project runs a tool: bare, or as its scripts spell it."""

    def __init__(self, linter: Linter, root: Path, has_settings: bool) -> None:
        written = _written(linter, root)
        runs = [_Run(linter.with_options(())), *written]
        if linter.profile.filter:  # styles exclude each other, so only one can be the project's
            is_own = any(_is_like(linter, run.linter) for run in written)
            runs = [] if is_own else written or runs * has_settings
        self._runs = [run for run in runs if not _is_like(linter, run.linter)]
        self._known: dict[tuple[int, Path, bytes], list[Problem]] = {}

    def add(self, other: Linter, cares: Callable[[bytes, bytes], bool]) -> None:
        self._runs.append(_Run(other, (), cares))

    def harm(self, before: Files, after: Files) -> dict[Path, tuple[Linter, list[Problem]]]:
        """For each file that an own run likes less after a fix: that run, and what is new."""
        found = {}
        for at, (linter, targets, cares) in enumerate(self._runs):
            paths = [
                path
                for path, data in after.items()
                if cares(before[path], data)
                and (not targets or any(map(path.is_relative_to, targets)))
            ]
            with contextlib.suppress(LinterError):  # as with no settings: no run of the project's
                old = self._problems(at, {path: before[path] for path in paths})
                for path, new in self._problems(at, {path: after[path] for path in paths}).items():
                    if added := _added(old[path], new):
                        found[path] = linter, added
        return found

    def _problems(self, at: int, files: Files) -> Problems:
        fresh = {path: data for path, data in files.items() if (at, path, data) not in self._known}
        for path, problems in self._runs[at].linter.problems_of(fresh).items():
            self._known[at, path, files[path]] = problems
        return {path: self._known[at, path, data] for path, data in files.items()}


def _added(old: list[Problem], new: list[Problem]) -> list[Problem]:
    more = Counter(words(each.message) for each in new) - Counter(words(e.message) for e in old)
    return [each for each in new if words(each.message) in more]


def _is_like(first: Linter, second: Linter) -> bool:
    return not (set(first.options) ^ set(second.options)) - {"--quiet"}


def _written(linter: Linter, root: Path) -> list[_Run]:
    runs: dict[tuple[object, ...], _Run] = {}
    for folder in dict.fromkeys((linter.cwd, root)):
        texts = [read_text(path) for pattern in _SCRIPTS for path in sorted(folder.glob(pattern))]
        lines = "\n".join([*scripts_in(folder).values(), *texts]).splitlines()
        for line in (each for each in lines if linter.profile.program in each):
            if call := invocation(linter.profile, re.sub(_BEFORE_A_COMMAND, "", line)):
                named = [Path(os.path.normpath(folder / word)) for word in call.targets]
                targets = tuple(named) if all(map(os.path.exists, named)) else ()
                run = _Run(linter.with_options(call.options)._replace(cwd=folder), targets)
                runs.setdefault((call.options, targets), run)
    return list(runs.values())[:MAX_WRITTEN]
