"""lint-fix: the safe fixes of the project's own linters and formatters, on the reported files."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from detour.catalog.lint_reports import (
    Reported,
    files_with_problems,
    gone,
    has_accepted,
    problems_in,
)
from detour.catalog.proposal import Decline, Fix, Proposal, Situation
from detour.core.model import Finding
from detour.node import linters as node
from detour.python.imports.history import contents
from detour.python.imports.installed import declared_packages
from detour.python.imports.modules import Modules
from detour.python.linting import tools as python
from detour.python.linting.fixing import fix_with_ruff
from detour.python.project import nearest_project
from detour.system.actions import Action
from detour.system.actions.files import RunCommand, WriteFile
from detour.system.files import read_if_present
from detour.system.linters import Linter, LinterError, Problem, Profile, invocation
from detour.text import Message, say

MAX_FILES = 2_000
MAX_BYTES = 5 * 2**20
# A slow formatter is started once per file to show a diff; for more files, once for all, in place.
MAX_PIPED = 8
_MAX_SHOWN = 3
# In the order in which they run: formatters tidy up after linters.
_PROFILES = {
    "ruff": python.RUFF,
    "flake8": python.FLAKE8,
    "eslint": node.ESLINT,
    "isort": python.ISORT,
    "ruff-format": python.RUFF_FORMAT,
    "black": python.BLACK,
    "prettier": node.PRETTIER,
}
_NODE = (node.ESLINT, node.PRETTIER)
# flake8 fixes nothing itself. These of its codes mean the same to ruff, which has a fix for them.
_SHARED_CODES = re.compile(r"E401|E703|E71[34]|F401|F541|F632|F811|F901|W29[123]|W605")
_LAYOUT_CODES = ("E1", "E2", "E3", "E701", "E702", "W191", "W29", "W391")


def propose(situation: Situation) -> Proposal:
    if not (findings := situation.of_kind("lint-errors")):
        return None
    plan = _Plan(situation)
    by_tool: dict[str, list[Finding]] = {}
    for finding in findings:
        by_tool.setdefault(_tool_of(situation, finding), []).append(finding)
    if strangers := sorted(by_tool.keys() - _PROFILES.keys()):
        plan.notes.append(say("lint.no_fixer", tool=strangers[0]))
    for name, profile in _PROFILES.items():
        try:
            if name in by_tool:
                plan.mend(profile, by_tool[name])
        except LinterError as error:
            plan.notes.append(error.message)
    return plan.proposal(findings)


def _tool_of(situation: Situation, finding: Finding) -> str:
    if finding.tool != "forensics":
        return finding.tool
    in_node = finding.path.endswith((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".vue"))
    no_python = not any(name.endswith(".py") for name in situation.worktree.names)
    return "eslint" if in_node or no_python else "ruff"


class _Plan:
    """Each file's bytes as the tools so far would leave them."""

    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.before: dict[Path, bytes] = {}
        self.after: dict[Path, bytes] = {}
        self.in_place: list[RunCommand] = []
        self.claims: list[tuple[Linter, Reported]] = []
        self.notes: list[Message] = []
        self.doubts: list[Message] = []
        self._by_eslint: dict[Path, bytes] = {}
        self._linters: dict[tuple[Profile, Path], Linter | None] = {}

    @cached_property
    def modules(self) -> Modules:
        return Modules(self.situation.worktree)

    def linter(self, profile: Profile, path: Path) -> Linter | None:
        if (key := (profile, path.parent)) not in self._linters:
            step = self.situation
            self._linters[key] = (
                node.find(profile, path, step.root, step.cwd, step.failure.command, step.env)
                if profile in _NODE
                else python.find(step, profile, path)
            )
        return self._linters[key]

    def required(self, profile: Profile, path: Path) -> Linter:
        if linter := self.linter(profile, path):
            return linter
        raise LinterError(say("lint.missing", tool=profile.program))

    def mend(self, profile: Profile, findings: list[Finding]) -> None:
        groups: dict[tuple[object, ...], tuple[Linter, Reported]] = {}
        for path, found in self._reported(profile, findings).items():
            linter = self.required(profile, path)
            if self._load(profile, path):
                groups.setdefault((linter.argv, linter.cwd), (linter, {}))[1][path] = found
        for linter, reported in groups.values():
            if profile is python.RUFF:
                linter = _selecting(self.situation, linter, findings)
            fixed = (
                self._format(linter, reported) if profile.filter else self._lint(linter, reported)
            )
            if claimed := {path: found for path, found in fixed.items() if found}:
                self.claims.append((linter, claimed))

    def _lint(self, linter: Linter, reported: Reported) -> Reported:
        fixers = {python.RUFF: self._ruff, python.FLAKE8: self._flake8, node.ESLINT: self._eslint}
        left = fixers[linter.profile](linter, reported)
        return {path: gone(reported[path], problems) for path, problems in left.items()}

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
            linter = self.required(profile, self.situation.cwd / "_")
            for path in filter(
                self.situation.worktree.owns, files_with_problems(self.situation, linter)
            ):
                reported.setdefault(path, unplaced)
        return dict(list(reported.items())[:MAX_FILES])

    def _load(self, profile: Profile, path: Path) -> bool:
        if path not in self.before:
            try:
                with path.open("rb") as file:
                    data = file.read(MAX_BYTES + 1)
            except OSError:
                return False
            if len(data) > MAX_BYTES or (profile in _NODE and not node.is_text(data)):
                file_name, limit = self.situation.relative(path), MAX_BYTES // 2**20
                self.notes.append(say("lint.unfit", file=file_name, limit=limit))
                return False
            self.before[path] = self.after[path] = data
        return True

    def _ruff(self, ruff: Linter, reported: Reported) -> dict[Path, list[Problem]]:
        left = {}
        for path in reported:
            if self._fix_with_ruff(ruff, path):
                self._keep_formatted(path, python.RUFF_FORMAT, python.BLACK)
                left[path] = problems_in(ruff, path, self.after[path])
        return left

    def _fix_with_ruff(self, ruff: Linter, path: Path) -> bool:
        undefined = {finding.name for finding in self.situation.of_kind("missing-import")}
        data, file = self.after[path], self.situation.relative(path)
        fixed = fix_with_ruff(ruff, self.modules, path, data, undefined)
        self.notes += fixed.kept
        self.doubts += (say("lint.doubt", statement=str(i), file=file) for i in fixed.doubtful)
        self.after[path] = fixed.data
        return fixed.data != data

    def _flake8(self, flake8: Linter, reported: Reported) -> dict[Path, list[Problem]]:
        """Ruff changes just what was reported; a formatter runs only if the project uses it."""
        left = {}
        for path, findings in reported.items():
            codes = {finding.code for finding in findings}
            shared = ",".join(sorted(filter(_SHARED_CODES.fullmatch, codes)))
            if shared and (ruff := self.linter(python.RUFF, path)):
                self._fix_with_ruff(ruff._replace(argv=(*ruff.argv, f"--select={shared}")), path)
            if any(code.startswith("I00") for code in codes):
                self._apply(self.linter(python.ISORT, path), path)
            untidy = any(code.startswith(_LAYOUT_CODES) for code in codes)
            if untidy and (self._uses(python.BLACK, path) or self._keeps_to_black(path)):
                self._apply(self.linter(python.BLACK, path), path)
            if self.after[path] != self.before[path]:
                left[path] = problems_in(flake8, path, self.after[path])
        if not left:
            self.notes.append(say("lint.no_fixer", tool="flake8"))
        return left

    def _eslint(self, eslint: Linter, reported: Reported) -> dict[Path, list[Problem]]:
        left = {}
        for path, report in node.eslint_reports(eslint, [*map(str, reported)], fix=True).items():
            if path in reported and report.fixed is not None:
                self.after[path] = self._by_eslint[path] = report.fixed
                left[path] = report.problems
                if len(reported) <= MAX_PIPED:
                    self._keep_formatted(path, node.PRETTIER)
        return left

    def _uses(self, profile: Profile, path: Path) -> bool:
        root, called = self.situation.root, invocation(profile, self.situation.failure.command)
        if called or profile in _NODE:
            return called is not None
        return python.is_configured(profile.program, path, root)

    def _keeps_to_black(self, path: Path) -> bool:
        """Black needs no settings: a project may only declare it, and commit what it accepts."""
        root = self.situation.root
        declared = "black" in declared_packages(nearest_project(path, root))
        if not declared or not (black := self.linter(python.BLACK, path)):
            return False
        (committed,) = contents(root, [("HEAD", self.situation.relative(path))])
        return committed is None or black.format(path, committed) == committed

    def _keep_formatted(self, path: Path, *profiles: Profile) -> None:
        """Format a fixed file if it was formatted before, or if the step goes on to check that."""
        for profile in profiles:
            if self._uses(profile, path) and (formatter := self.linter(profile, path)):
                asked = invocation(profile, self.situation.failure.command)
                if asked or formatter.format(path, self.before[path]) == self.before[path]:
                    self._apply(formatter, path)
                    return

    def _apply(self, formatter: Linter | None, path: Path) -> None:
        if formatter and formatter.profile is python.ISORT:
            self.after[path] = python.isort_bytes(formatter, path, self.after[path])
        elif formatter:
            self.after[path] = formatter.format(path, self.after[path])

    def _format(self, formatter: Linter, reported: Reported) -> Reported:
        slow = formatter.profile is not python.RUFF_FORMAT
        if slow and (len(reported) > MAX_PIPED or self.in_place):
            argv = formatter.in_place(reported)
            self.in_place.append(RunCommand(argv, formatter.cwd, tuple(reported), formatter.env))
            return reported
        for path in reported:
            self._apply(formatter, path)
        return {
            path: found for path, found in reported.items() if self.after[path] != self.before[path]
        }

    def proposal(self, findings: Sequence[Finding]) -> Proposal:
        paths = list(dict.fromkeys(path for _, claimed in self.claims for path in claimed))
        notes = tuple(dict.fromkeys(self.notes))[:_MAX_SHOWN]
        if not paths:
            return Decline(notes[0] if notes else say("lint.none_safe", count=len(findings)))
        writes = (WriteFile(path, self.before[path], self.after[path]) for path in paths)
        actions: tuple[Action, ...] = (*(w for w in writes if w.before != w.after), *self.in_place)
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
        if self.doubts:
            summary = say("lint.summary_doubt", summary=summary, imports=self.doubts[:10])
        return Fix(
            summary,
            actions,
            fixed,
            lambda: None if self._is_as_eslint_left_it(paths) else self._check(),
            persists=lambda _: self._check() is not None,
            safety="confirm" if self.doubts else None,
            leaves=notes,
        )

    def _is_as_eslint_left_it(self, paths: list[Path]) -> bool:
        """Eslint takes seconds, and has already said what is left in the bytes that it wrote."""
        only = all(linter.profile is node.ESLINT for linter, _ in self.claims)
        return only and all(read_if_present(path) == self._by_eslint[path] for path in paths)

    def _check(self) -> Message | None:
        for linter, claimed in self.claims:
            if not has_accepted(linter, claimed):
                return say("lint.still_failing", tool=linter.profile.command)
        return None


def _selecting(situation: Situation, ruff: Linter, findings: list[Finding]) -> Linter:
    """Behind a task runner, the reported rules are all that shows of a `--select`."""
    codes = {each.code for each in findings if each.fixable and each.tool == "ruff"}
    rules = sorted(code for code in codes if re.fullmatch(r"[A-Z]+\d+", code))
    if not rules or invocation(python.RUFF, situation.failure.command):
        return ruff
    return ruff._replace(argv=(*ruff.argv, f"--extend-select={','.join(rules)}"))
