"""lint-fix: the safe fixes of eslint and prettier."""

from pathlib import Path

from detour.ecosystems.node import linters, ordering
from detour.ecosystems.node.linters import ESLINT, PRETTIER
from detour.fix.linters import Files, Linter, Profile
from detour.fix.mending import Mender, Reported
from detour.fix.own_runs import OwnRuns
from detour.fix.proposal import Proposal, Situation

_KEEP_DIRECTIVES = "--fix-type=problem,suggestion,layout"


def propose(situation: Situation) -> Proposal:
    return _Mender(situation).propose({"eslint": ESLINT, "prettier": PRETTIER})


class _Mender(Mender):
    needs_utf8 = True  # both tools would replace any other byte for good

    def find(self, profile: Profile, path: Path) -> Linter | None:
        return linters.find(self.situation, profile, path)

    def has_settings(self, linter: Linter, path: Path) -> bool:
        folders = {linter.cwd, self.situation.root}
        return any(linters.is_configured(linter.profile, each) for each in folders)

    def take(self, linter: Linter, path: Path, data: bytes) -> bool:
        may_move = data != self.after[path] and path.suffix in ordering.SUFFIXES
        return self.take_unless(
            path, data, ordering.risks(path, self.after[path], data) if may_move else ()
        )

    def fix(self, linter: Linter, reported: Reported, given: Files, own: OwnRuns) -> None:
        self._fix_with_eslint(linter, given)
        again = {}
        for path, (run, problems) in own.harm(given, self.files(given)).items():
            if b"eslint-" in given[path]:
                self.note_harm(path, run, problems)
                self.after[path] = again[path] = given[path]
        self._fix_with_eslint(linter.adding(_KEEP_DIRECTIVES), again)
        self.keep_formatted(self.changed(given), PRETTIER)

    def _fix_with_eslint(self, eslint: Linter, files: Files) -> None:
        for path, report in linters.eslint_reports_on(eslint, files, fix=True).items():
            if report.fixed is not None and self.take(eslint, path, report.fixed):
                self.left[path, report.fixed] = report.problems
