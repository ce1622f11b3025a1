"""Changes to a Node project's files, worked out aside and kept in the project's format."""

import re
from collections import Counter
from pathlib import Path

from detour.core.model import Finding
from detour.ecosystems.node import in_place, linters, ordering, unused
from detour.ecosystems.node.linters import ESLINT, OXFMT, PRETTIER
from detour.ecosystems.node.statements import without
from detour.ecosystems.node.toolbox import Toolbox, is_configured
from detour.fix.files import WriteFile
from detour.fix.linters import Files, Linter, LinterError, Problem, Profile
from detour.fix.mending import Mender, Reported
from detour.fix.own_runs import OwnRuns
from detour.fix.proposal import Situation
from detour.host.files import read_if_present
from detour.host.project_files import folders_up
from detour.text import Message, say

_MAX_REASONS = 3
_KEEP_DIRECTIVES = "--fix-type=problem,suggestion,layout"
# As `/^a/.test(s)` becomes `s.startsWith("a")`, which throws for what is no string.
_LOOSE_RULES = re.compile(r"prefer-string-starts-ends-with|no-unnecessary-await|no-useless-spread")
_FENCED = re.compile(rb"(?ms)^[ \t>]*(```|~~~)[^\n]*\n(.*?)^[ \t>]*\1")


class NodeMender(Mender):
    needs_utf8 = True  # the tools would replace any other byte for good

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        self.toolbox = Toolbox(situation)
        self.doubts: dict[Path, list[str]] = {}  # the rules whose fixes need consent

    def find(self, profile: Profile, path: Path) -> Linter | None:
        return self.toolbox.linter(profile, path)

    def has_settings(self, linter: Linter, path: Path) -> bool:
        return any(is_configured(linter.profile, up) for up in {linter.cwd, self.situation.root})

    def uses(self, profile: Profile, path: Path) -> bool:
        return self.toolbox.is_the_projects(profile, path)

    def text(self, path: Path) -> str | None:
        """As it is so far. None, with a note, for a file that cannot be edited."""
        return self.after[path].decode() if self._load(path) else None

    def take(self, linter: Linter, path: Path, data: bytes) -> bool:
        if linter.profile.program.startswith("markdownlint") and _code(data) != _code(
            self.after[path]
        ):
            self.notes.append(say("node.kept_code", file=self.situation.relative(path)))
            return False
        return self.accept(path, data)

    def accept(self, path: Path, data: bytes) -> bool:
        earlier = self.after[path]
        if data == earlier or path.suffix not in ordering.SUFFIXES:
            return self.take_unless(path, data, ())
        if not self.take_unless(path, data, ordering.risks(path, earlier, data)):
            return False
        for module in unused.no_longer_loaded(path, earlier, data):
            doubt = say("lint.doubt", statement=module, file=self.situation.relative(path))
            self.removals.setdefault(path, []).append(doubt)
        return True

    def fix(self, linter: Linter, reported: Reported, given: Files, own: OwnRuns) -> None:
        for path, findings in reported.items():
            self.remove_unused(path, findings)
        if linter.profile is ESLINT:
            self._fix_with_eslint(linter, self.files(given), own)
        else:
            self._fix_in_scratch(linter, self.files(given))
        for path in self.changed(given):
            left = self.left.get((path, self.after[path]), [])
            cured = Counter(each.code for each in reported[path]) - _codes(left)
            self.doubts.setdefault(path, []).extend(filter(_LOOSE_RULES.search, cured))
        self.tidy(self.changed(given))

    def remove_unused(self, path: Path, findings: list[Finding]) -> list[str]:
        """The findings' lines are those of the file as it was read. Returns the names removed."""
        file = self.situation.relative(path)
        names, notes = unused.removable(path, file, self.before[path].decode(), findings)
        self.notes += notes
        self.accept(path, without(self.after[path].decode(), names).encode())
        return names

    def tidy(self, paths: list[Path]) -> None:
        """A formatter that cannot run costs only the layout."""
        try:
            self.keep_formatted(paths, OXFMT, in_place.BIOME_FORMAT, PRETTIER)
        except LinterError as error:
            self.notes.append(error.message)

    def writes(self) -> tuple[WriteFile, ...]:
        """The changes that no linter made, formatted."""
        self.tidy(paths := self.changed(self.before))
        return tuple(WriteFile(path, self.before[path], self.after[path]) for path in paths)

    @property
    def reasons(self) -> tuple[Message, ...]:
        return tuple(dict.fromkeys(self.notes))[:_MAX_REASONS]

    def _is_as_left(self, path: Path) -> bool:
        """Node is slow to start, so a formatter is not asked whether it likes its own result."""
        if all(linter.profile.filter for linter, claimed in self.claims if path in claimed):
            return read_if_present(path) == self.after[path]
        return super()._is_as_left(path)

    def _fix_in_scratch(self, linter: Linter, files: Files) -> None:
        folders = folders_up(next(iter(files)), self.situation.root)
        doubtful = in_place.doubtful_rules(linter, folders)
        found = linter.problems_of(files) if doubtful else {}
        for path, data, left in in_place.fixed(linter, files):
            if self.take(linter, path, data):
                self.left[path, data] = left
                cured = _codes(found.get(path, [])) - _codes(left)
                self.doubts[path] = list(filter(doubtful.search, cured)) if doubtful else []

    def _fix_with_eslint(self, eslint: Linter, given: Files, own: OwnRuns) -> None:
        self._take_eslints(eslint, given)
        again = {}
        for path, (run, problems) in own.harm(given, self.files(given)).items():
            if b"eslint-" in given[path]:
                self.note_harm(path, run, problems)
                self.after[path] = again[path] = given[path]
        self._take_eslints(eslint.adding(_KEEP_DIRECTIVES), again)

    def _take_eslints(self, eslint: Linter, files: Files) -> None:
        for path, report in linters.eslint_reports_on(eslint, files, fix=True).items():
            data = files[path] if report.fixed is None else report.fixed
            if self.take(eslint, path, data):
                self.left[path, data] = report.problems


def _codes(problems: list[Problem]) -> Counter[str]:
    return Counter(each.code for each in problems)


def _code(markdown: bytes) -> list[list[bytes]]:
    """The fenced code, in which a tab or a `$` may matter. A list may indent it anew."""
    blocks = (block.splitlines() for _, block in _FENCED.findall(markdown))
    return [[line.strip(b" >") for line in block] for block in blocks]
