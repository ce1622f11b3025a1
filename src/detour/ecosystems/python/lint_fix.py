"""lint-fix: the safe fixes of ruff, isort and black, also for what flake8 reports."""

import re
from collections import Counter
from functools import cached_property
from pathlib import Path

from detour.core.model import Finding
from detour.ecosystems.python.imports.history import contents
from detour.ecosystems.python.imports.installed import declared_packages
from detour.ecosystems.python.imports.modules import Modules
from detour.ecosystems.python.imports.reordering import Reordering
from detour.ecosystems.python.linting.fixing import Fixed, fix_with_ruff
from detour.ecosystems.python.linting.tools import (
    BLACK,
    FLAKE8,
    ISORT,
    RUFF,
    RUFF_FORMAT,
    find,
    is_configured,
)
from detour.ecosystems.python.project import nearest_project
from detour.fix.linters import Files, Linter, Profile, invocation
from detour.fix.mending import Mender, Reported
from detour.fix.own_runs import OwnRuns
from detour.fix.proposal import Decline, Proposal, Situation
from detour.text import say, verbatim

_PROFILES = {
    "ruff": RUFF,
    "flake8": FLAKE8,
    "isort": ISORT,
    "ruff-format": RUFF_FORMAT,
    "black": BLACK,
}
# flake8 fixes nothing itself. These of its codes mean the same to ruff, which has a fix for them.
_SHARED_CODES = re.compile(r"E401|E703|E71[34]|F401|F541|F632|F811|F901|W29[123]|W605")
_LAYOUT_CODES = ("E1", "E2", "E3", "E701", "E702", "W191", "W29", "W391")
_RULE = re.compile(r"[A-Z]+\d+")
_KEEP_ORDER = "--unfixable=I001,E402"
_KEEP_NOQA = "--unfixable=RUF1"
_NOQA = re.compile(rb"(?i)#.*(?:noqa|ruff *:).*")


def propose(situation: Situation) -> Proposal:
    proposal = _Mender(situation).propose(_PROFILES)
    findings = situation.of_kind("lint-errors")
    lacks_the_tool = (
        isinstance(proposal, Decline) and verbatim(proposal.reason).key == "lint.missing"
    )
    if lacks_the_tool and all(each.tool == "ruff" and not each.fixable for each in findings):
        return Decline(say("lint.none_safe", count=len(findings)))  # ruff marks what it can fix
    return proposal


class _Mender(Mender):
    @cached_property
    def modules(self) -> Modules:
        return Modules(self.situation.worktree)

    @cached_property
    def reordering(self) -> Reordering:
        return Reordering(self.modules)

    def find(self, profile: Profile, path: Path) -> Linter | None:
        return find(self.situation, profile, path)

    def has_settings(self, linter: Linter, path: Path) -> bool:
        return is_configured(linter.profile.program, path, self.situation.root)

    def uses(self, profile: Profile, path: Path) -> bool:
        return super().uses(profile, path) or is_configured(
            profile.program, path, self.situation.root
        )

    def as_it_ran(self, linter: Linter, findings: list[Finding]) -> Linter:
        """Behind a task runner, the reported rules are all that shows of a `--select`."""
        codes = {each.code for each in findings if each.fixable and each.tool == "ruff"}
        rules = sorted(code for code in codes if _RULE.fullmatch(code))
        if not rules or invocation(RUFF, self.situation.failure.command):
            return linter
        return linter.adding(f"--extend-select={','.join(rules)}")

    def take(self, linter: Linter, path: Path, data: bytes) -> bool:
        moves_nothing = linter.profile in (BLACK, RUFF_FORMAT) or data == self.after[path]
        if moves_nothing or path.suffix not in (".py", ".ipynb"):
            return self.take_unless(path, data, ())
        file = self.situation.relative(path)
        if taken := self.take_unless(
            path, data, self.reordering.risks(file, self.after[path], data)
        ):
            self.reordering.accept(file, data)
        return taken

    def fix(self, linter: Linter, reported: Reported, given: Files, own: OwnRuns) -> None:
        if linter.profile is FLAKE8:
            return self._flake8(reported)
        near = next(iter(given))
        if is_configured("flake8", near, self.situation.root) and (
            flake8 := self.linter(FLAKE8, near)
        ):
            own.add(flake8, _differ_in_noqa)  # the two read the same comments
        return self._ruff(linter, given, own)

    def _ruff(self, ruff: Linter, given: Files, own: OwnRuns) -> None:
        for path in given:
            self._fix_with_ruff(ruff, path)
        for path, (run, problems) in own.harm(given, self.files(given)).items():
            if _differ_in_noqa(given[path], self.after[path]):
                self.note_harm(path, run, problems)
                self.after[path] = given[path]
                self._fix_with_ruff(ruff.adding(_KEEP_NOQA), path)
        # A fix may leave work for a rule that this run lacks, such as an import that is now unused.
        for path, (run, problems) in own.harm(given, self.files(given)).items():
            codes = sorted({each.code for each in problems if _RULE.fullmatch(each.code)})
            if codes and run.profile is RUFF:
                self._fix_with_ruff(run.adding(f"--fixable={','.join(codes)}", _KEEP_NOQA), path)
        self.keep_formatted(self.changed(given), RUFF_FORMAT, BLACK)

    def _fix_with_ruff(self, ruff: Linter, path: Path) -> None:
        def fix(ruff: Linter) -> Fixed:
            return fix_with_ruff(ruff, self.modules, path, self.after[path], undefined)

        undefined = {finding.name for finding in self.situation.of_kind("missing-import")}
        fixed = fix(ruff)
        if not self.take(ruff, path, fixed.data):
            fixed = fix(ruff.adding(_KEEP_ORDER))
            if not self.take(ruff, path, fixed.data):
                return
        self.notes += fixed.kept
        file, doubts = self.situation.relative(path), self.removals.setdefault(path, [])
        doubts += (say("lint.doubt", statement=str(item), file=file) for item in fixed.doubtful)

    def _flake8(self, reported: Reported) -> None:
        """Ruff changes just what was reported; a formatter runs only if the project uses it."""
        given, unsorted, untidy = self.files(reported), [], []
        for path, findings in reported.items():
            codes = {finding.code for finding in findings}
            shared = ",".join(sorted(filter(_SHARED_CODES.fullmatch, codes)))
            if shared and (ruff := self.linter(RUFF, path)):
                self._fix_with_ruff(ruff.adding(f"--select={shared}"), path)
            if any(code.startswith("I00") for code in codes):
                unsorted.append(path)
            if any(code.startswith(_LAYOUT_CODES) for code in codes):
                untidy.append(path)
        for isort, paths in self.by_linter(ISORT, unsorted):
            self.format(isort, paths)
        for black, paths in self.by_linter(BLACK, untidy):
            used = {path for path in paths if self.uses(BLACK, path)}
            others = [path for path in paths if path not in used]
            self.format(black, [*used, *self._keeping_to_black(black, others)])
        if not self.changed(given):
            self.notes.append(say("lint.no_fixer", tool="flake8"))

    def _keeping_to_black(self, black: Linter, paths: list[Path]) -> list[Path]:
        """Black needs no settings: a project may only declare it, and commit what it accepts."""
        root = self.situation.root
        paths = [
            each for each in paths if "black" in declared_packages(nearest_project(each, root))
        ]
        wanted = [("HEAD", self.situation.relative(path)) for path in paths]
        found = zip(paths, contents(root, wanted) if paths else (), strict=True)
        committed = {path: data for path, data in found if data is not None}
        untidy = black.problems_of(committed)
        return [path for path in paths if not untidy.get(path)]


def _differ_in_noqa(before: bytes, after: bytes) -> bool:
    return bool(Counter(_NOQA.findall(before)) - Counter(_NOQA.findall(after)))
