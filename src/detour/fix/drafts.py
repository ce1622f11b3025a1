"""Source files as a compiler's or a linter's own offers would leave them.

Nothing is written here: a draft ends as a `Fix` of guarded writes.
"""

import contextlib
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from detour.core.model import Finding
from detour.fix.derived import Derived
from detour.fix.files import WriteFile
from detour.fix.linters import LinterError
from detour.fix.mending import MAX_BYTES, MAX_FILES, Reported
from detour.fix.proposal import Decline, Fix, Proposal, Situation
from detour.host.files import read_if_present
from detour.text import Message, say

Check = Callable[[], Message | None]

_MAX_SHOWN = 3


class Splice(NamedTuple):
    start: int
    end: int
    text: bytes


def overlap(splices: Iterable[Splice]) -> bool:
    """Also two insertions at one place, whose order nobody has chosen."""
    return any(a.end > b.start or a[:2] == b[:2] for a, b in pairwise(sorted(splices)))


def drops_a_comment(data: bytes, splices: Sequence[Splice]) -> bool:
    old = b" ".join(data[each.start : each.end] for each in splices)
    new = b" ".join(each.text for each in splices)
    return any(old.count(mark) > new.count(mark) for mark in (b"//", b"/*"))


def spliced(data: bytes, splices: Iterable[Splice]) -> bytes:
    """The new text gets the line ends of the file."""
    ending = b"\r\n" if data.partition(b"\n")[0].endswith(b"\r") else b"\n"
    parts, at = [], 0
    for start, end, text in sorted(splices):
        parts += [data[at:start], re.sub(rb"\r?\n", ending, text)]
        at = end
    return b"".join((*parts, data[at:]))


def shared(first: Sequence[object], second: Sequence[object]) -> int:
    """How many parts two paths have in common, from their start."""
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


class Draft:
    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.before: dict[Path, bytes] = {}
        self.after: dict[Path, bytes] = {}
        self.cured: Reported = {}
        self.imported: dict[Path, list[str]] = {}  # the statements added
        self.notes: list[Message] = []  # on what is left
        self._derived = Derived(situation)

    def load(self, path: Path) -> bool:
        """Whether this is a file that people edit. If so, it is read once."""
        if path in self.before:
            return True
        file = self.situation.relative(path)
        if not path.is_file() or len(self.before) >= MAX_FILES:
            return False
        if path.stat().st_size > MAX_BYTES:
            self.notes.append(say("imports.too_large", file=file, limit=MAX_BYTES // 2**20))
            return False
        data = path.read_bytes()
        if self._derived.holds(path, data):
            self.notes.append(say("toolchains.derived", file=file))
            return False
        self.before[path] = self.after[path] = data
        return True

    def place(self, findings: Iterable[Finding], folders: Sequence[Path] = ()) -> Reported:
        """The findings of each loaded file. `folders` are where the tool is known to have run."""
        reported: Reported = {}
        for finding in findings:
            path = self.situation.worktree.locate(finding.path, folders or [self.situation.cwd])
            if path and self.load(path):
                reported.setdefault(path, []).append(finding)
            elif finding.path and not path:
                self.notes.append(say("lint.unplaced", path=finding.path))
        return reported

    def claim(self, path: Path, findings: Iterable[Finding]) -> None:
        self.cured.setdefault(path, []).extend(findings)

    def revert(self, path: Path) -> None:
        self.after[path] = self.before[path]
        self.cured.pop(path, None)
        self.imported.pop(path, None)

    def keep_formatted(self, formatted: Callable[[Path, bytes], bytes]) -> None:
        """Format the changed files that were formatted before, so that only the fix moves."""
        for path in self.changed:
            with contextlib.suppress(LinterError):  # the project may have no formatter
                if formatted(path, self.before[path]) == self.before[path]:
                    self.after[path] = formatted(path, self.after[path])

    @property
    def changed(self) -> list[Path]:
        return [path for path, data in self.after.items() if data != self.before[path]]

    def as_import_fix(self, check: Check) -> Proposal:
        if not (paths := self._unsaved()):
            return Decline(self.notes[0]) if self.notes else None
        statements = [f"`{each}`" for each in self.imported[paths[0]]]
        summary = say("imports.add", statements=statements, file=self.situation.relative(paths[0]))
        if len(paths) > 1:
            summary = say("imports.add_more", first=summary, count=len(paths) - 1)
        return self._fix(summary, paths, check)

    def as_lint_fix(self, check: Check) -> Proposal:
        if not (paths := self._unsaved()):
            count = len(self.situation.of_kind("lint-errors"))
            return Decline(self.notes[0] if self.notes else say("lint.none_safe", count=count))
        tools = dict.fromkeys(each.tool for path in paths for each in self.cured.get(path, ()))
        file = self.situation.relative(paths[0])
        summary = say("lint.summary", tools=list(tools), count=len(paths), file=file)
        return self._fix(summary, paths, check)

    def _unsaved(self) -> list[Path]:
        """A file that was saved meanwhile would refuse its write, and take the others with it."""
        for path in self.changed:
            if read_if_present(path) != self.before[path]:
                self.notes.insert(0, say("lint.saved", file=self.situation.relative(path)))
                self.revert(path)
        return self.changed if any(map(self.cured.get, self.changed)) else []

    def _fix(self, summary: Message, paths: list[Path], check: Check) -> Fix:
        cured = dict.fromkeys(each for path in paths for each in self.cured.get(path, ()))
        return Fix(
            summary,
            tuple(WriteFile(path, self.before[path], self.after[path]) for path in paths),
            tuple(each for each in cured if each.path),
            check,
            persists=lambda _: check() is not None,
            leaves=tuple({str(note): note for note in self.notes}.values())[:_MAX_SHOWN],
        )
