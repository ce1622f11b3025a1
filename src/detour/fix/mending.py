"""The safe fixes of a project's own linters and formatters, on the reported files.

An ecosystem says how its tools are found and how they fix. What is kept, and claimed, is the same.
"""

import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from detour.core.model import Failure, Finding
from detour.core.shell import commands
from detour.core.tools import tool
from detour.diagnose import diagnose
from detour.fix.derived import Derived
from detour.fix.files import WriteFile
from detour.fix.linters import Files, Linter, LinterError, Problem, Profile, invocation, words
from detour.fix.own_runs import OwnRuns
from detour.fix.proposal import Decline, Fix, Proposal, Situation
from detour.host.files import read_if_present
from detour.text import Message, say

MAX_FILES = 2_000
MAX_BYTES = 5 * 2**20
_MAX_SHOWN = 3

Reported = dict[Path, list[Finding]]


class Risk(Protocol):
    """That the order of the imports which a tool would move may matter, or surely does."""

    @property
    def why(self) -> Message: ...
    @property
    def is_sure(self) -> bool: ...


class Mender(ABC):
    """Each file's bytes as the tools so far would leave them."""

    needs_utf8 = False

    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.before: dict[Path, bytes] = {}
        self.after: dict[Path, bytes] = {}
        self.claims: list[tuple[Linter, Reported]] = []
        self.notes: list[Message] = []
        self.removals: dict[Path, list[Message]] = {}  # of imports that may have effects
        self.moves: dict[Path, Message] = {}  # of imports whose order may matter
        self.left: dict[tuple[Path, bytes], list[Problem]] = {}  # as a slow tool has already said
        self._linters: dict[tuple[Profile, Path], Linter | None] = {}
        self._derived = Derived(situation)

    @abstractmethod
    def find(self, profile: Profile, path: Path) -> Linter | None: ...

    @abstractmethod
    def has_settings(self, linter: Linter, path: Path) -> bool: ...

    @abstractmethod
    def fix(self, linter: Linter, reported: Reported, given: Files, own: OwnRuns) -> None:
        """`take` the fixes of a tool that is no formatter."""

    @abstractmethod
    def take(self, linter: Linter, path: Path, data: bytes) -> bool:
        """Call `take_unless` with the risks of a tool's result."""

    def uses(self, profile: Profile, path: Path) -> bool:
        return invocation(profile, self.situation.failure.command) is not None

    def as_it_ran(self, linter: Linter, findings: list[Finding]) -> Linter:
        return linter

    def propose(self, profiles: Mapping[str, Profile]) -> Proposal:
        """`profiles` run in order, formatters last. The first takes findings with no tool."""
        if not (findings := self.situation.of_kind("lint-errors")):
            return None
        if _judges_stdin(self.situation.failure.command):
            return None
        first = next(iter(profiles.values()))
        for profile in profiles.values():
            try:
                if its := [each for each in findings if profiles.get(each.tool, first) is profile]:
                    self._mend(profile, its)
            except LinterError as error:
                self.notes.append(error.message)
        return self._proposal(findings)

    def linter(self, profile: Profile, path: Path) -> Linter | None:
        if (key := (profile, path.parent)) not in self._linters:
            self._linters[key] = self.find(profile, path)
        return self._linters[key]

    def _required(self, profile: Profile, path: Path) -> Linter:
        if linter := self.linter(profile, path):
            return linter
        raise LinterError(say("lint.missing", tool=profile.program))

    def _mend(self, profile: Profile, findings: list[Finding]) -> None:
        groups: dict[tuple[object, ...], tuple[Linter, Reported]] = {}
        for path, found in self._reported(profile, findings).items():
            linter = self._required(profile, path)
            if self._load(path):
                groups.setdefault((linter.argv, linter.cwd), (linter, {}))[1][path] = found
        for linter, reported in groups.values():
            linter = self.as_it_ran(linter, findings)
            given = self.files(reported)
            try:
                claimed = self._mend_with(linter, reported, given)
            except LinterError:
                self.after |= given
                raise
            self.after |= {path: data for path, data in given.items() if path not in claimed}
            if claimed:
                self.claims.append((linter, claimed))

    def files(self, paths: Iterable[Path]) -> dict[Path, bytes]:
        return {path: self.after[path] for path in paths}

    def changed(self, given: Files) -> list[Path]:
        return [path for path, data in given.items() if self.after[path] != data]

    def _mend_with(self, linter: Linter, reported: Reported, given: Files) -> Reported:
        """Returns the findings that the tool's fixes cure, in the files where they do no harm."""
        own = OwnRuns(linter, self.situation.root, self.has_settings(linter, next(iter(given))))
        if linter.profile.filter:
            self.format(linter, given)
        else:
            self.fix(linter, reported, given, own)
        for path, (run, problems) in own.harm(given, self.files(given)).items():
            self.note_harm(path, run, problems)
            self.after[path] = given[path]
        changed = self.changed(given)
        if linter.profile.filter:
            return {path: reported[path] for path in changed}
        known = {p: self.left[key] for p in changed if (key := (p, self.after[p])) in self.left}
        left = known | linter.problems_of(self.files(p for p in changed if p not in known))
        return {path: cured for path in changed if (cured := _gone(reported[path], left[path]))}

    def note_harm(self, path: Path, run: Linter, problems: list[Problem]) -> None:
        command, file = " ".join((run.profile.command, *run.options)), self.situation.relative(path)
        if run.profile.filter:
            self.notes.append(say("lint.own_style", file=file, command=command))
        else:
            problem = " ".join(problems[0]).strip(". ")[:200]
            self.notes.append(say("lint.own_run", file=file, command=command, problem=problem))

    def _reported(self, profile: Profile, findings: list[Finding]) -> Reported:
        reported: Reported = {}
        places = {printed: self.situation.locate(printed) for printed in {f.path for f in findings}}
        for finding in findings:
            if path := places[finding.path]:
                reported.setdefault(path, []).append(finding)
            elif finding.path:
                self.notes.append(say("lint.unplaced", path=finding.path))
        if "" in places:  # only a count was printed, so the tool is asked again
            unplaced = [finding for finding in findings if not finding.path]
            linter = self._required(profile, self.situation.cwd / "_")
            for path in filter(
                self.situation.worktree.owns, _files_with_problems(self.situation, linter)
            ):
                reported.setdefault(path, unplaced)
        return dict(list(reported.items())[:MAX_FILES])

    def _load(self, path: Path) -> bool:
        if path not in self.before:
            try:
                with path.open("rb") as file:
                    data = file.read(MAX_BYTES + 1)
            except OSError:
                return False
            if len(data) > MAX_BYTES or (
                self.needs_utf8 and data.decode(errors="ignore").encode() != data
            ):
                file_name, limit = self.situation.relative(path), MAX_BYTES // 2**20
                self.notes.append(say("lint.unfit", file=file_name, limit=limit))
                return False
            if self._derived.holds(path, data):
                self.notes.append(say("toolchains.derived", file=self.situation.relative(path)))
                return False
            self.before[path] = self.after[path] = data
        return True

    def take_unless(self, path: Path, data: bytes, found: Iterable[Risk]) -> bool:
        """Go on from a tool's result, unless it moves an import whose place matters."""
        file, risks = self.situation.relative(path), list(found)
        if sure := [risk for risk in risks if risk.is_sure]:
            self.notes.append(say("lint.kept_order", file=file, why=sure[0].why))
            return False
        if risks:
            self.moves[path] = say("lint.doubt_order", file=file, why=risks[0].why)
        self.after[path] = data
        return True

    def by_linter(
        self, profile: Profile, paths: Iterable[Path]
    ) -> Iterable[tuple[Linter, list[Path]]]:
        groups: dict[tuple[object, ...], tuple[Linter, list[Path]]] = {}
        for path in paths:
            if linter := self.linter(profile, path):
                groups.setdefault((linter.argv, linter.cwd), (linter, []))[1].append(path)
        return groups.values()

    def keep_formatted(self, paths: list[Path], *profiles: Profile) -> None:
        """Format fixed files that were formatted before, or if the step goes on to check that."""
        for profile in profiles:
            asked = invocation(profile, self.situation.failure.command)
            using = [path for path in paths if self.uses(profile, path)]
            for formatter, group in self.by_linter(profile, using):
                results = formatter.format_all(self.files(group))
                moved = [] if asked else [p for p in group if results[p] != self.after[p]]
                untidy = formatter.problems_of({path: self.before[path] for path in moved})
                tidy = dict.fromkeys(path for path in group if not untidy.get(path))
                for path in tidy:
                    self.take(formatter, path, results[path])
                paths = [path for path in paths if path not in tidy]

    def format(self, formatter: Linter, paths: Iterable[Path]) -> None:
        for path, data in formatter.format_all(self.files(paths)).items():
            self.take(formatter, path, data)

    def _leave_saved_files(self) -> None:
        """A file that was saved meanwhile would refuse its write, and take the others with it."""
        for path in {path for _, claimed in self.claims for path in claimed}:
            if read_if_present(path) != self.before[path]:
                self.notes.insert(0, say("lint.saved", file=self.situation.relative(path)))
                for _, claimed in self.claims:
                    claimed.pop(path, None)
        self.claims = [(linter, claimed) for linter, claimed in self.claims if claimed]

    def _proposal(self, findings: Sequence[Finding]) -> Proposal:
        self._leave_saved_files()
        paths = list(dict.fromkeys(path for _, claimed in self.claims for path in claimed))
        notes = tuple(dict.fromkeys(self.notes))[:_MAX_SHOWN]
        if not paths:
            return Decline(notes[0] if notes else say("lint.none_safe", count=len(findings)))
        writes = (WriteFile(path, self.before[path], self.after[path]) for path in paths)
        claims = (
            each for _, claimed in self.claims for found in claimed.values() for each in found
        )
        fixed = tuple(each for each in claims if each.path)  # a bare count may only get smaller
        summary = say(
            "lint.summary",
            tools=list(dict.fromkeys(linter.profile.command for linter, _ in self.claims)),
            count=len(paths),
            file=self.situation.relative(paths[0]),
        )
        removals = [each for path in paths for each in dict.fromkeys(self.removals.get(path, ()))]
        if removals:
            summary = say("lint.summary_doubt", summary=summary, imports=removals[:10])
        if moves := [self.moves[path] for path in paths if path in self.moves]:
            summary = say("lint.summary_order", summary=summary, moves=moves[:_MAX_SHOWN])
        return Fix(
            summary,
            tuple(write for write in writes if write.before != write.after),
            fixed,
            lambda: None if all(map(self._is_as_left, paths)) else self._check(),
            persists=lambda _: self._check() is not None,
            safety="confirm" if removals or moves else None,
            leaves=notes,
        )

    def _is_as_left(self, path: Path) -> bool:
        return (path, self.after[path]) in self.left and read_if_present(path) == self.after[path]

    def _check(self) -> Message | None:
        for linter, claimed in self.claims:
            if not _has_accepted(linter, claimed):
                return say("lint.still_failing", tool=linter.profile.command)
        return None


def _files_with_problems(situation: Situation, linter: Linter) -> Iterator[Path]:
    profile, call = linter.profile, invocation(linter.profile, situation.failure.command)
    named = [os.path.join(situation.cwd, word) for word in call.targets] if call else []
    targets = [each for each in named if os.path.exists(each)] or [str(situation.cwd)]
    if profile.on_disk:
        yield from (path for path, found in profile.on_disk(linter, targets).items() if found)
    elif profile.filter:
        output = linter.run(*profile.check.split(), *targets, statuses=(0, 1)).output
        printed = (
            finding.path for finding in diagnose(Failure(output, profile.command, 1)).findings
        )
        yield from filter(None, (situation.worktree.locate(each, [linter.cwd]) for each in printed))


def _has_accepted(linter: Linter, claimed: Reported) -> bool:
    """Whether the tool, run on the files as they now are, no longer reports these findings."""
    if linter.profile.filter:
        return linter.accepts(claimed)
    if linter.profile.on_disk:
        left = linter.profile.on_disk(linter, [*map(str, claimed)])
    else:
        left = linter.problems_of({path: read_if_present(path) or b"" for path in claimed})
    coded = {path: [each for each in found if each.code] for path, found in claimed.items()}
    return all(_gone(found, left.get(path, [])) == found for path, found in coded.items())


def _gone(findings: list[Finding], left: list[Problem]) -> list[Finding]:
    """The findings that are no longer among a file's problems. Lines move, so words decide."""
    remaining = Counter(words(problem.message) for problem in left)
    fixed = set()
    for finding in sorted(findings, key=lambda each: each.fixable):
        if remaining[said := words(finding.message)] > 0:
            remaining[said] -= 1
        else:
            fixed.add(finding)
    return [finding for finding in findings if finding in fixed]


def _judges_stdin(line: str) -> bool:
    """Then the findings are in that text, and in no file, whatever name it was given."""
    linters = (each for each in commands(line) if tool(each.program).role == "lint")
    return any(word == "-" or word.startswith("--stdin") for each in linters for word in each.argv)
