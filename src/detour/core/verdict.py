"""Whether a fix helped, judged from the findings before and after it."""

import difflib
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from detour.core.model import Finding


class Comparison(NamedTuple):
    remaining: tuple[Finding, ...]  # claimed by the fix, and still there
    new: tuple[Finding, ...]


def _identity(finding: Finding) -> tuple[str, ...]:
    """Without line numbers, which an edit moves."""
    subject = finding.name or re.sub(r"\d+", "", finding.message[:300])
    return finding.kind, os.path.basename(finding.path), finding.code, subject


def compare(
    before: Sequence[Finding], claimed: Sequence[Finding], after: Sequence[Finding]
) -> Comparison:
    promised = Counter(map(_identity, claimed))
    tolerated = Counter(map(_identity, before)) - promised
    remaining, new = [], []
    for finding in after:
        identity = _identity(finding)
        if tolerated[identity] > 0:
            tolerated[identity] -= 1
        elif identity in promised:
            remaining.append(finding)
        else:
            new.append(finding)
    return Comparison(tuple(remaining), tuple(new))


def fixed_lines(before: bytes, after: bytes, aimed_at: Iterable[int]) -> set[int]:
    """In the new file: the lines that a fix wrote, and where those that it aimed at are now."""
    aimed, lines = set(aimed_at), set[int]()
    matcher = difflib.SequenceMatcher(None, before.splitlines(), after.splitlines())
    for change, old_start, old_end, start, end in matcher.get_opcodes():
        if change == "equal":
            lines.update(n + start - old_start for n in aimed if old_start < n <= old_end)
        else:
            lines.update(range(start + 1, end + 1))
    return lines


def newly_failing_tests(before: Sequence[Finding], new: Sequence[Finding]) -> Mapping[str, Finding]:
    """Tests that had not failed, and were not in a file or a folder that failed to load."""
    failed = {finding.test for finding in before if finding.test}
    inside = tuple(f"{test}{separator}" for test in failed for separator in ("::", "/", "["))
    return {
        finding.test: finding
        for finding in new
        if finding.test and finding.test not in failed and not finding.test.startswith(inside)
    }
