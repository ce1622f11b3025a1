"""For `lint-fix`: ask a linter what it reports, and compare that with the step's findings."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from detour.core.model import Failure, Finding
from detour.diagnose import diagnose
from detour.ecosystems.node import linters as node
from detour.ecosystems.python.linting import tools as python
from detour.fix.linters import Files, Linter, Problem, for_each, invocation
from detour.fix.proposal import Situation
from detour.host.files import read_if_present

Reported = dict[Path, list[Finding]]


def files_with_problems(situation: Situation, linter: Linter) -> Iterator[Path]:
    profile, call = linter.profile, invocation(linter.profile, situation.failure.command)
    named = [os.path.join(situation.cwd, word) for word in call.targets] if call else []
    targets = [each for each in named if os.path.exists(each)] or [str(situation.cwd)]
    if profile is python.RUFF:
        yield from python.ruff_problems(linter, targets)
    elif profile is node.ESLINT:
        reports = node.eslint_reports(linter, targets, fix=False)
        yield from (path for path, report in reports.items() if report.problems)
    elif profile.filter:
        output = linter.run(*profile.check.split(), *targets, statuses=(0, 1)).output
        printed = (
            finding.path for finding in diagnose(Failure(output, profile.command, 1)).findings
        )
        yield from filter(None, (situation.worktree.locate(each, [linter.cwd]) for each in printed))


def formatted(formatter: Linter, files: Files) -> dict[Path, bytes]:
    piped = python.isort_bytes if formatter.profile is python.ISORT else Linter.format
    return formatter.format_all(files, piped)


def problems_of(linter: Linter, files: Files) -> dict[Path, list[Problem]]:
    """What any of the tools would report if the files held these bytes."""
    if linter.profile.filter:
        untidy, results = Problem("", "unformatted"), formatted(linter, files)
        return {path: [untidy] * (results[path] != data) for path, data in files.items()}
    if linter.profile is node.ESLINT:
        reports = node.eslint_reports_on(linter, files, fix=False)
        return {path: report.problems for path, report in reports.items()}
    return for_each(files, partial(_problems_in, linter))


def _problems_in(linter: Linter, path: Path, data: bytes) -> list[Problem]:
    if linter.profile is python.FLAKE8:
        return python.flake8_problems(linter, path, data)
    found = python.ruff_problems(linter, [f"--stdin-filename={path}", "-"], data)
    return [problem for problems in found.values() for problem in problems]


def has_accepted(linter: Linter, claimed: Reported) -> bool:
    """Whether the tool, run on the files as they now are, no longer reports these findings."""
    if linter.profile.filter:
        return linter.accepts(claimed)
    left = _problems_on_disk(linter, list(claimed))
    coded = {path: [each for each in found if each.code] for path, found in claimed.items()}
    return all(gone(found, left.get(path, [])) == found for path, found in coded.items())


def _problems_on_disk(linter: Linter, paths: list[Path]) -> dict[Path, list[Problem]]:
    if linter.profile is python.FLAKE8:
        return problems_of(linter, {path: read_if_present(path) or b"" for path in paths})
    if linter.profile is python.RUFF:
        return python.ruff_problems(linter, [*map(str, paths)])
    reports = node.eslint_reports(linter, [*map(str, paths)], fix=False)
    return {path: report.problems for path, report in reports.items()}


def gone(findings: list[Finding], left: list[Problem]) -> list[Finding]:
    """The findings that are no longer among a file's problems. Lines move, so words decide."""
    remaining = Counter(words(problem.message) for problem in left)
    fixed = set()
    for finding in sorted(findings, key=lambda each: each.fixable):
        if remaining[said := words(finding.message)] > 0:
            remaining[said] -= 1
        else:
            fixed.add(finding)
    return [finding for finding in findings if finding in fixed]


def words(message: str) -> str:
    return re.sub(r"\d+|\W", "", message.partition("\n")[0])[:80]
