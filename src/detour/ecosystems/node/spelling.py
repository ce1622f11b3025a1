"""Imports that the compiler understands, and only wants spelt otherwise. Each has one answer."""

import re
from collections.abc import Iterable

from detour.core.model import Finding
from detour.diagnose.tools.tsc import NEEDS_ENDING, NEEDS_TYPE, quoted_name

_LINE_END = re.compile("\r\n|[\r\n\u2028\u2029]")
_ENDING = r"\.[cm]?[jt]sx?"


def respelt(text: str, findings: Iterable[Finding]) -> tuple[str, list[Finding]]:
    """The text with each of these faults put right, and the findings that this cures."""
    starts = [int(text.startswith("\ufeff")), *(end.end() for end in _LINE_END.finditer(text))]
    additions: dict[tuple[int, str], list[Finding]] = {}
    for finding in (each for each in findings if 0 < each.line <= len(starts) and each.column):
        start, width = starts[finding.line - 1], finding.column - 1
        units = text[start : start + width].encode("utf-16-le")[: 2 * width]
        if addition := _addition(text, start + len(units.decode("utf-16-le", "ignore")), finding):
            additions.setdefault(addition, []).append(finding)
    for at, words in sorted(additions, reverse=True):
        text = text[:at] + words + text[at:]
    return text, [finding for cured in additions.values() for finding in cured]


def _addition(text: str, at: int, finding: Finding) -> tuple[int, str] | None:
    if finding.code in NEEDS_TYPE:
        # On the name and not on its statement, which then loads the module just as it did.
        is_listed = re.search(r"\b(?:import|export)\b[^;{}'\"]*\{[^{}]*\Z", text[:at][-8_000:])
        name = re.escape(quoted_name(finding.message) if finding.code == NEEDS_TYPE[0] else "")
        is_there = re.compile(rf"(?!type\s)(?=[\w$]){name}").match(text, at)
        return (at, "type ") if is_listed and is_there else None
    path = re.compile(r"""(['"])(\.[^'"\n]*)\1""").match(text, at)
    if finding.code != NEEDS_ENDING or not path:
        return None
    ending = re.search(rf"""['"]{re.escape(path[2])}({_ENDING})['"]""", finding.message)
    return (path.end(2), ending[1]) if ending else None
