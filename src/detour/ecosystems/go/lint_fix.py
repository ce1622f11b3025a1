"""lint-fix: unused imports, golangci-lint's safe fixes, and then the formatters."""

import re
from collections.abc import Sequence
from pathlib import Path

from detour.core.model import Finding
from detour.ecosystems.go import golangci
from detour.ecosystems.go.formatters import GOLANGCI_FMT, Formatters, formatted, started
from detour.ecosystems.go.imports import Imports
from detour.ecosystems.go.source import head_of
from detour.ecosystems.go.toolchain import module_of
from detour.fix.drafts import Draft, Splice, drops_a_comment, overlap, spliced
from detour.fix.linters import Linter, LinterError, for_each
from detour.fix.mending import Reported
from detour.fix.proposal import Decline, Fix, Proposal, Situation
from detour.fix.tool_calls import ToolCall, bare_call, calls_to
from detour.host.project_files import read_text
from detour.text import say


def propose(situation: Situation) -> Proposal:
    if not (findings := situation.of_kind("lint-errors")):
        return None
    work = _Work(situation)
    linted = [each for each in findings if each.tool == "golangci-lint"]
    steps = (  # the first needs the files as they are saved
        (work.apply_offers, [each for each in linted if each.code not in golangci.FORMATTERS]),
        (work.drop_imports, [each for each in findings if each.tool == "go"]),
        (work.format_for_golangci, [each for each in linted if each.code in golangci.FORMATTERS]),
        (work.format, [each for each in findings if each.tool not in ("go", "golangci-lint")]),
    )
    for step, its in steps:
        given = dict(work.draft.after)
        try:
            if its:
                step(its)
        except LinterError as error:
            work.draft.notes.append(error.message)
            work.draft.after = work.draft.before | given
    work.draft.keep_formatted(work.formatters.gofmt)
    fix = work.draft.as_lint_fix(lambda: None)  # these very bytes were compiled or formatted
    if not isinstance(fix, Fix) and any(_is_from_a_twin(situation, each) for each in linted):
        return Decline(say("toolchains.golangci_cache"))
    return fix


def _is_from_a_twin(situation: Situation, finding: Finding) -> bool:
    """The cache is keyed by content, yet keeps the paths of the checkout that filled it."""
    path = (situation.cwd / finding.path).resolve()
    own = module_of(situation, situation.cwd / "any.go")
    if not own or path.is_relative_to(situation.root) or situation.locate(finding.path):
        return False
    theirs = next(filter(None, (read_text(each / "go.mod") for each in path.parents)), "")
    return theirs == read_text(own / "go.mod")


class _Work:
    def __init__(self, situation: Situation) -> None:
        self.situation, self.draft = situation, Draft(situation)
        self.imports, self.formatters = Imports(self.draft), Formatters(situation)

    def drop_imports(self, findings: Sequence[Finding]) -> None:
        folders = [call.folder for call in calls_to(self.situation, "go")]
        for path, found in self.draft.place(findings, folders).items():
            self.imports.remove(path, [each.message for each in found])
            left = {each.path for each in head_of(self.draft.after[path]).imports}
            self.draft.claim(path, (each for each in found if each.name not in left))

    def _golangci(self) -> ToolCall:
        runs = (each for each in calls_to(self.situation, "golangci-lint") if "run" in each.words)
        return next(runs, bare_call(self.situation))

    def apply_offers(self, findings: Sequence[Finding]) -> None:
        call = self._golangci()
        modules: dict[Path | None, Reported] = {}
        for path, found in self.draft.place(findings, [call.folder]).items():
            modules.setdefault(module_of(self.situation, path), {})[path] = found
        for module, reported in modules.items():
            tool = started(self.situation, golangci.RUN, call)
            if module and not call.folder.is_relative_to(module):
                tool = tool._replace(cwd=module)
            issues = golangci.issues(tool, (path.parent for path in reported))
            cured = {path: self._splice(path, found, issues) for path, found in reported.items()}
            for path in (path for path in self.draft.changed if path in reported):
                if cured[path] and self._compiles(path):
                    self.draft.claim(path, cured[path])
                else:
                    self.draft.revert(path)

    def _splice(
        self, path: Path, found: list[Finding], issues: list[golangci.Issue]
    ) -> list[Finding]:
        """Returns the findings of which no like is left in the file."""
        data, taken, left = self.draft.before[path], set[Splice](), set[str]()
        for issue in (each for each in issues if each.path == path):
            is_safe = golangci.is_safe(issue, data) and not drops_a_comment(data, issue.splices)
            if is_safe and not overlap({*taken, *issue.splices}):
                taken.update(issue.splices)
            else:
                left.add(_gist(issue.message))
        self.draft.after[path] = spliced(data, taken)
        seen = {_gist(each.message) for each in issues if each.path == path}
        return [each for each in found if _gist(each.message) in seen - left]

    def _compiles(self, path: Path) -> bool:
        """A simpler call may need another package, or leave one unused."""
        self.imports.add(path)
        self.imports.remove(path)
        outcome = self.imports.compile(path)
        if problem := outcome.obstacle or "".join(outcome.messages(path)[:1]):
            file = self.situation.relative(path)
            self.draft.notes.append(say("toolchains.would_break", file=file, output=problem[:200]))
        return not problem

    def format_for_golangci(self, findings: Sequence[Finding]) -> None:
        call = self._golangci()
        settings = call.read(golangci.RUN._replace(valued="-c --config", flags="")).options
        tool = started(self.situation, GOLANGCI_FMT, call._replace(words=("fmt", *settings)))
        self._format([tool], self.draft.place(findings, [call.folder]))

    def format(self, findings: Sequence[Finding]) -> None:
        runs = self.formatters.of_the_step({each.tool for each in findings})
        tools = [tool for tool, _ in runs]
        reported = self.draft.place(findings, [call.folder for _, call in runs])
        if silent := [each for each in findings if not each.path]:  # `test -z "$(gofmt -l .)"`
            for tool, call in (run for run in runs if run[0].profile is not GOLANGCI_FMT):
                named = [w for w in call.read(tool.profile).targets if (call.folder / w).exists()]
                listed = tool.run("-l", *named or ["."], statuses=(0, 1)).text.splitlines()
                placed = (silent[0]._replace(path=name) for name in listed)
                reported |= dict.fromkeys(self.draft.place(placed, [call.folder]), silent)
        self._format(tools, reported)

    def _format(self, tools: list[Linter], reported: Reported) -> None:
        def by_all(path: Path, data: bytes) -> bytes:
            for tool in tools:
                data = formatted(tool, path, data)
            return data

        draft = self.draft
        for path, data in for_each({p: draft.after[p] for p in reported}, by_all).items():
            given = draft.after[path]
            if _imported(data) != _imported(given):
                # goimports picks among namesakes in silence, and drops what registers itself.
                self.imports.add(path)
                self.imports.remove(path)
                data = by_all(path, draft.after[path])
            if _imported(data) == _imported(draft.after[path]):
                draft.after[path] = data
                name = tools[-1].profile.program
                draft.claim(path, (each._replace(tool=name) for each in reported[path]))
            else:
                draft.after[path] = given
                draft.notes.append(
                    say("toolchains.would_import", file=self.situation.relative(path))
                )


def _imported(data: bytes) -> set[str]:
    return {each.path for each in head_of(data).imports}


def _gist(message: str) -> str:
    """As `core.verdict` tells findings apart."""
    return re.sub(r"\d+", "", message.partition("\n")[0][:300])
