"""Whether a fix stays, judged from the findings before and after it.

It stays when its findings are gone and it caused no new failure, so that a good import stays beside
a real bug. Unseen is not new: a finding counts against a fix only on a line that the fix added, or
where the earlier run is known to have looked and finished.
"""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from detour.core.kinds import KINDS
from detour.core.model import Finding, Reach
from detour.core.tools import reporter, tool

MAX_PHASES = 10  # fixes that follow one another within one attempt
_INSIDE_A_TEST = ("::", "/", "[", ".", " > ")

# A wrong import shows as a wrong type where its name is used, and never as one of these.
_HIDDEN_BY_A_NAME = ("missing-import", "missing-dependency", "lint-errors")
# Python names such an exception with its module. The line got far enough to call the library.
_FROM_A_LIBRARY = re.compile(r"(?:[a-z_]\w*\.)+[A-Z]\w*: ")


class FixedLines(NamedTuple):
    """Lines of a file, numbered as they are after the fix."""

    added: frozenset[int] = frozenset()  # code that was nowhere in the file before
    changed: frozenset[int] = frozenset()  # rewritten or moved
    aimed_at: frozenset[int] = frozenset()  # where a claimed finding was


class Report(NamedTuple):
    """One run of a step. In all the reports that are compared, one file has one `path`."""

    findings: Sequence[Finding] = ()
    reach: Mapping[str, Reach] = {}


class Verdict(NamedTuple):
    remaining: tuple[Finding, ...] = ()  # claimed by the fix, and still there
    caused: tuple[Finding, ...] = ()
    unseen: tuple[Finding, ...] = ()  # new, where the earlier run may not have looked

    @property
    def keeps(self) -> bool:
        return not self.remaining and not self.caused


def judge(
    before: Report, claimed: Sequence[Finding], after: Report, lines: Mapping[str, FixedLines]
) -> Verdict:
    promised = Counter(map(_identity, claimed))
    tolerated = Counter(map(_identity, before.findings)) - promised
    earlier = _Earlier(before, after.reach)
    remaining, caused, unseen = [], [], []
    for finding in after.findings:
        if tolerated[identity := _identity(finding)] > 0:
            tolerated[identity] -= 1
        elif identity in promised:
            remaining.append(finding)
        elif earlier.blames_line(finding, lines.get(finding.path, FixedLines())):
            caused.append(finding)
        elif earlier.had_failed(finding):
            continue  # the same test gets further
        elif earlier.had_passed(finding):
            caused.append(finding)
        else:
            unseen.append(finding)
    return Verdict(tuple(remaining), tuple(caused), tuple(unseen))


def reveals_more(
    before: Sequence[Finding], claimed: Sequence[Finding], after: Sequence[Finding]
) -> bool:
    """Whether a compiler, past the faults that a fix cured, now shows others of their kind."""
    kinds = {finding.kind for finding in claimed if tool(finding.tool).has_phases}
    known = set(map(_identity, before))
    return any(finding.kind in kinds and _identity(finding) not in known for finding in after)


def _identity(finding: Finding) -> tuple[str, ...]:
    """Without line numbers, which an edit moves."""
    subject = finding.name or re.sub(r"\d+", "", finding.message[:300])
    return finding.kind, finding.path, finding.code, subject


class _Earlier:
    """What the run before the fix is known to have covered."""

    def __init__(self, report: Report, later: Mapping[str, Reach]) -> None:
        self._reach, self._later = report.reach, later
        self._failed = {each.test for each in report.findings if each.test}
        self._inside = tuple(test + mark for test in self._failed for mark in _INSIDE_A_TEST)
        # A checker that only lacked names or modules could not see past them.
        checking = {each.tool for each in report.findings if KINDS[each.kind].from_checkers}
        self._blinded = {each.tool for each in report.findings} - checking
        # Nor could a compiler, whatever else it found: nothing is known of such a name's type.
        self._lacked_names = {
            each.tool
            for each in report.findings
            if tool(each.tool).has_phases and not KINDS[each.kind].from_checkers
        }
        self._blinded |= self._lacked_names

    def blames_line(self, finding: Finding, lines: FixedLines) -> bool:
        """Whether the finding is on a line of the fix's, and cannot have been there unseen."""
        if finding.line in lines.added:
            return True
        if not (reach := self._reach.get(reporter(finding))):
            return False
        if finding.tool in self._lacked_names and finding.kind in _HIDDEN_BY_A_NAME:
            return False
        if finding.kind == "missing-import" or finding.message.startswith("NameError"):
            # Python stops at a line's first undefined name, so the next was only hidden.
            return finding.line in lines.changed and reach.is_whole
        if finding.line in lines.aimed_at and not KINDS[finding.kind].from_checkers:
            return not (finding.test and _FROM_A_LIBRARY.match(finding.message))
        return finding.line in lines.changed | lines.aimed_at and reach.is_whole

    def had_failed(self, finding: Finding) -> bool:
        """Whether its test had, or the file or folder that holds the test."""
        return finding.test in self._failed or finding.test.startswith(self._inside)

    def had_passed(self, finding: Finding) -> bool:
        """Whether its tool finished, having got at least as far as it does now."""
        if not finding.test and (not finding.path or finding.tool in self._blinded):
            return False
        reach, later = (each.get(reporter(finding), Reach()) for each in (self._reach, self._later))
        return reach.is_whole and later.extent <= reach.extent


def fixed_lines(before: bytes, after: bytes, aimed_at: Iterable[int]) -> FixedLines:
    old, new = before.splitlines(), after.splitlines()
    words = re.compile(rb"\w+").findall
    more = (Counter(words(after)) - Counter(words(before))).keys()
    targets, added, changed, aimed = set(aimed_at), set[int](), set[int](), set[int]()
    matcher = difflib.SequenceMatcher(None, old, new)
    for change, old_start, old_end, start, end in matcher.get_opcodes():
        numbers = range(start + 1, end + 1)
        inside = [n for n in targets if old_start < n <= old_end]
        if change == "equal":
            aimed.update(n + start - old_start for n in inside)
            continue
        changed.update(numbers)
        aimed.update(numbers if inside else ())
        if change == "insert":
            fresh = (n for n in numbers if not more.isdisjoint(words(new[n - 1])))
            added.update(n for n in fresh if new[n - 1] not in old)
    return FixedLines(frozenset(added), frozenset(changed - added), frozenset(aimed))
