"""Imports that the compiler understands, and only wants spelt otherwise. Each has one answer."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from detour.core.model import Finding
from detour.diagnose.tools.tsc import NEEDS_ENDING, NEEDS_TYPE, quoted_name
from detour.ecosystems.node.habits import Habits
from detour.ecosystems.node.project import NodeProject
from detour.fix.proposal import Situation

_LINE_END = re.compile("\r\n|[\r\n\u2028\u2029]")
_ENDING = r"\.[cm]?[jt]sx?"


def respelt(
    text: str, findings: Iterable[Finding], usual: Callable[[str, str], str]
) -> tuple[str, list[Finding]]:
    """The text with each of these faults put right, and the findings that this cures.

    `usual` takes a module and the ending that the compiler suggests, and gives the project's.
    """
    starts = [int(text.startswith("\ufeff")), *(end.end() for end in _LINE_END.finditer(text))]
    additions: dict[tuple[int, str], list[Finding]] = {}
    for finding in (each for each in findings if 0 < each.line <= len(starts) and each.column):
        start, width = starts[finding.line - 1], finding.column - 1
        units = text[start : start + width].encode("utf-16-le")[: 2 * width]
        at = start + len(units.decode("utf-16-le", "ignore"))
        if addition := _addition(text, at, finding, usual):
            additions.setdefault(addition, []).append(finding)
    for at, words in sorted(additions, reverse=True):
        text = text[:at] + words + text[at:]
    return text, [finding for cured in additions.values() for finding in cured]


class Endings:
    """The compiler suggests `.js`, even where the package's other imports name the source."""

    def __init__(self, situation: Situation) -> None:
        self._situation, self._names_source = situation, dict[Path, bool]()

    def usual(self, importer: Path, module: str, suggested: str) -> str:
        worktree = self._situation.worktree
        project = NodeProject.nearest(importer, worktree)
        folder = project.folder if project else worktree.root
        if folder not in self._names_source:
            self._names_source[folder] = Habits(worktree, folder, importer).writes_ts_endings
        own = (suggested.replace("j", "t"), ".tsx") if self._names_source[folder] else ()
        return next((e for e in own if (importer.parent / f"{module}{e}").is_file()), suggested)


def _addition(
    text: str, at: int, finding: Finding, usual: Callable[[str, str], str]
) -> tuple[int, str] | None:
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
    return (path.end(2), usual(path[2], ending[1])) if ending else None
