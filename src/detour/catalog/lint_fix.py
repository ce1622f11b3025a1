"""lint-fix: the safe fixes of the project's own linters and formatters, on the reported files."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from detour.catalog.lint_own_runs import OwnRuns, differ_in_noqa
from detour.catalog.lint_reports import (
    Reported,
    files_with_problems,
    formatted,
    gone,
    has_accepted,
    problems_of,
)
from detour.core.model import Finding
from detour.ecosystems.node import linters as node
from detour.ecosystems.node import ordering as node_order
from detour.ecosystems.python.imports.history import contents
from detour.ecosystems.python.imports.installed import declared_packages
from detour.ecosystems.python.imports.modules import Modules
from detour.ecosystems.python.imports.reordering import Reordering, Risk
from detour.ecosystems.python.linting import tools as python
from detour.ecosystems.python.linting.fixing import Fixed, fix_with_ruff
from detour.ecosystems.python.project import nearest_project
from detour.fix.files import WriteFile
from detour.fix.linters import Files, Linter, LinterError, Problem, Profile, invocation
from detour.fix.proposal import Decline, Fix, Proposal, Situation
from detour.host.files import read_if_present
from detour.text import Message, say

MAX_FILES = 2_000
MAX_BYTES = 5 * 2**20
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
_RULE = re.compile(r"[A-Z]+\d+")
_KEEP_ORDER = "--unfixable=I001,E402"
_KEEP_NOQA = "--unfixable=RUF1"
_KEEP_DIRECTIVES = "--fix-type=problem,suggestion,layout"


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
        self.claims: list[tuple[Linter, Reported]] = []
        self.notes: list[Message] = []
        self.removals: dict[Path, list[Message]] = {}  # of imports that may have effects
        self.moves: dict[Path, Message] = {}  # of imports whose order may matter
        self._by_eslint: dict[Path, node.Report] = {}
        self._linters: dict[tuple[Profile, Path], Linter | None] = {}

    @cached_property
    def modules(self) -> Modules:
        return Modules(self.situation.worktree)

    @cached_property
    def reordering(self) -> Reordering:
        return Reordering(self.modules)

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
            given = self._files(reported)
            try:
                claimed = self._mend_with(linter, reported, given)
            except LinterError:
                self.after |= given
                raise
            self.after |= {path: data for path, data in given.items() if path not in claimed}
            if claimed:
                self.claims.append((linter, claimed))

    def _files(self, paths: Iterable[Path]) -> dict[Path, bytes]:
        return {path: self.after[path] for path in paths}

    def _changed(self, given: Files) -> list[Path]:
        return [path for path, data in given.items() if self.after[path] != data]

    def _mend_with(self, linter: Linter, reported: Reported, given: Files) -> Reported:
        """Returns the findings that the tool's fixes cure, in the files where they do no harm."""
        own = OwnRuns(self.situation, linter, next(iter(given)))
        if linter.profile.filter:
            self._format(linter, given)
        elif linter.profile is python.FLAKE8:
            self._flake8(reported)
        elif linter.profile is python.RUFF:
            self._ruff(linter, given, own)
        else:
            self._eslint(linter, given, own)
        for path, (run, problems) in own.harm(given, self._files(given)).items():
            self._note_harm(path, run, problems)
            self.after[path] = given[path]
        changed = self._changed(given)
        if linter.profile.filter:
            return {path: reported[path] for path in changed}
        known = {path: self._by_eslint[path].problems for path in changed if self._is_eslints(path)}
        left = known | problems_of(linter, self._files(p for p in changed if p not in known))
        return {path: cured for path in changed if (cured := gone(reported[path], left[path]))}

    def _note_harm(self, path: Path, run: Linter, problems: list[Problem]) -> None:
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

    def _ruff(self, ruff: Linter, given: Files, own: OwnRuns) -> None:
        for path in given:
            self._fix_with_ruff(ruff, path)
        for path, (run, problems) in own.harm(given, self._files(given)).items():
            if differ_in_noqa(given[path], self.after[path]):
                self._note_harm(path, run, problems)
                self.after[path] = given[path]
                self._fix_with_ruff(ruff.adding(_KEEP_NOQA), path)
        # A fix may leave work for a rule that this run lacks, such as an import that is now unused.
        for path, (run, problems) in own.harm(given, self._files(given)).items():
            codes = sorted({each.code for each in problems if _RULE.fullmatch(each.code)})
            if codes and run.profile is python.RUFF:
                self._fix_with_ruff(run.adding(f"--fixable={','.join(codes)}", _KEEP_NOQA), path)
        self._keep_formatted(self._changed(given), python.RUFF_FORMAT, python.BLACK)

    def _fix_with_ruff(self, ruff: Linter, path: Path) -> None:
        def fix(ruff: Linter) -> Fixed:
            return fix_with_ruff(ruff, self.modules, path, self.after[path], undefined)

        undefined = {finding.name for finding in self.situation.of_kind("missing-import")}
        fixed = fix(ruff)
        if not self._take(path, fixed.data):
            fixed = fix(ruff.adding(_KEEP_ORDER))
            if not self._take(path, fixed.data):
                return
        self.notes += fixed.kept
        file, doubts = self.situation.relative(path), self.removals.setdefault(path, [])
        doubts += (say("lint.doubt", statement=str(item), file=file) for item in fixed.doubtful)

    def _take(self, path: Path, data: bytes) -> bool:
        """Go on from a tool's result, unless it moves an import whose place matters."""
        before, file = self.after[path], self.situation.relative(path)
        if data == before:
            return True
        is_python = path.suffix in (".py", ".ipynb")
        risks: list[Risk | node_order.Risk] = []
        if is_python:
            risks += self.reordering.risks(file, before, data)
        elif path.suffix in node_order.SUFFIXES:
            risks += node_order.risks(path, before, data)
        if sure := [risk for risk in risks if risk.is_sure]:
            self.notes.append(say("lint.kept_order", file=file, why=sure[0].why))
            return False
        if risks:
            self.moves[path] = say("lint.doubt_order", file=file, why=risks[0].why)
        if is_python:
            self.reordering.accept(file, data)
        self.after[path] = data
        return True

    def _flake8(self, reported: Reported) -> None:
        """Ruff changes just what was reported; a formatter runs only if the project uses it."""
        given, unsorted, untidy = self._files(reported), [], []
        for path, findings in reported.items():
            codes = {finding.code for finding in findings}
            shared = ",".join(sorted(filter(_SHARED_CODES.fullmatch, codes)))
            if shared and (ruff := self.linter(python.RUFF, path)):
                self._fix_with_ruff(ruff.adding(f"--select={shared}"), path)
            if any(code.startswith("I00") for code in codes):
                unsorted.append(path)
            if any(code.startswith(_LAYOUT_CODES) for code in codes):
                untidy.append(path)
        for isort, paths in self._by_linter(python.ISORT, unsorted):
            self._format(isort, paths)
        for black, paths in self._by_linter(python.BLACK, untidy):
            used = {path for path in paths if self._uses(python.BLACK, path)}
            others = [path for path in paths if path not in used]
            self._format(black, [*used, *self._keeping_to_black(black, others)])
        if not self._changed(given):
            self.notes.append(say("lint.no_fixer", tool="flake8"))

    def _eslint(self, eslint: Linter, given: Files, own: OwnRuns) -> None:
        self._fix_with_eslint(eslint, given)
        again = {}
        for path, (run, problems) in own.harm(given, self._files(given)).items():
            if b"eslint-" in given[path]:
                self._note_harm(path, run, problems)
                self.after[path] = again[path] = given[path]
        self._fix_with_eslint(eslint.adding(_KEEP_DIRECTIVES), again)
        self._keep_formatted(self._changed(given), node.PRETTIER)

    def _fix_with_eslint(self, eslint: Linter, files: Files) -> None:
        for path, report in node.eslint_reports_on(eslint, files, fix=True).items():
            if report.fixed is not None and self._take(path, report.fixed):
                self._by_eslint[path] = report

    def _is_eslints(self, path: Path) -> bool:
        """Eslint takes seconds, and has already said what is left in the bytes that it made."""
        return path in self._by_eslint and self._by_eslint[path].fixed == self.after[path]

    def _uses(self, profile: Profile, path: Path) -> bool:
        root, called = self.situation.root, invocation(profile, self.situation.failure.command)
        if called or profile in _NODE:
            return called is not None
        return python.is_configured(profile.program, path, root)

    def _by_linter(
        self, profile: Profile, paths: Iterable[Path]
    ) -> Iterable[tuple[Linter, list[Path]]]:
        groups: dict[tuple[object, ...], tuple[Linter, list[Path]]] = {}
        for path in paths:
            if linter := self.linter(profile, path):
                groups.setdefault((linter.argv, linter.cwd), (linter, []))[1].append(path)
        return groups.values()

    def _keeping_to_black(self, black: Linter, paths: list[Path]) -> list[Path]:
        """Black needs no settings: a project may only declare it, and commit what it accepts."""
        root = self.situation.root
        paths = [
            each for each in paths if "black" in declared_packages(nearest_project(each, root))
        ]
        wanted = [("HEAD", self.situation.relative(path)) for path in paths]
        found = zip(paths, contents(root, wanted) if paths else (), strict=True)
        committed = {path: data for path, data in found if data is not None}
        untidy = problems_of(black, committed)
        return [path for path in paths if not untidy.get(path)]

    def _keep_formatted(self, paths: list[Path], *profiles: Profile) -> None:
        """Format fixed files that were formatted before, or if the step goes on to check that."""
        for profile in profiles:
            asked = invocation(profile, self.situation.failure.command)
            using = [path for path in paths if self._uses(profile, path)]
            for formatter, group in self._by_linter(profile, using):
                earlier = {} if asked else {path: self.before[path] for path in group}
                untidy = problems_of(formatter, earlier)
                tidy = dict.fromkeys(path for path in group if not untidy.get(path))
                self._format(formatter, tidy)
                paths = [path for path in paths if path not in tidy]

    def _format(self, formatter: Linter, paths: Iterable[Path]) -> None:
        for path, data in formatted(formatter, self._files(paths)).items():
            if formatter.profile in (python.BLACK, python.RUFF_FORMAT):  # which move nothing
                self.after[path] = data
            else:
                self._take(path, data)

    def _leave_saved_files(self) -> None:
        """A file that was saved meanwhile would refuse its write, and take the others with it."""
        for path in {path for _, claimed in self.claims for path in claimed}:
            if read_if_present(path) != self.before[path]:
                self.notes.insert(0, say("lint.saved", file=self.situation.relative(path)))
                for _, claimed in self.claims:
                    claimed.pop(path, None)
        self.claims = [(linter, claimed) for linter, claimed in self.claims if claimed]

    def proposal(self, findings: Sequence[Finding]) -> Proposal:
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
            lambda: None if self._is_as_eslint_left_it(paths) else self._check(),
            persists=lambda _: self._check() is not None,
            safety="confirm" if removals or moves else None,
            leaves=notes,
        )

    def _is_as_eslint_left_it(self, paths: list[Path]) -> bool:
        only = all(linter.profile is node.ESLINT for linter, _ in self.claims)
        return only and all(
            self._is_eslints(path) and read_if_present(path) == self.after[path] for path in paths
        )

    def _check(self) -> Message | None:
        for linter, claimed in self.claims:
            if not has_accepted(linter, claimed):
                return say("lint.still_failing", tool=linter.profile.command)
        return None


def _selecting(situation: Situation, ruff: Linter, findings: list[Finding]) -> Linter:
    """Behind a task runner, the reported rules are all that shows of a `--select`."""
    codes = {each.code for each in findings if each.fixable and each.tool == "ruff"}
    rules = sorted(code for code in codes if _RULE.fullmatch(code))
    if not rules or invocation(python.RUFF, situation.failure.command):
        return ruff
    return ruff.adding(f"--extend-select={','.join(rules)}")
