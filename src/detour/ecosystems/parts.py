"""The only way into an ecosystem. Its row is in `core/tools.py`, and its parts are modules.

Every part is optional, is imported when first needed, and sees only its ecosystem's findings.
"""

import importlib.util
from collections.abc import Iterator
from typing import Any, Protocol

from detour.core.kinds import KINDS
from detour.core.model import Finding
from detour.core.shell import commands
from detour.core.tools import ECOSYSTEMS, ecosystem_of, is_repairable, tool
from detour.diagnose.status import only_shows
from detour.fix.proposal import Proposal, Situation
from detour.git.lockfile_tools import LockTool
from detour.host.project_files import folders_up
from detour.store.notices import Notice
from detour.store.scene import Scene
from detour.text import Message

_LAST_WORDS = 10_000  # characters


class Fixer(Protocol):
    """The module of a detour's name, such as `lint_fix`."""

    def propose(self, situation: Situation) -> Proposal: ...


class Programs(Protocol):
    """`programs`: for one that the shell cannot find, which is no ecosystem's finding."""

    def use(self, situation: Situation, finding: Finding) -> Proposal: ...
    def provide(self, situation: Situation, finding: Finding) -> Proposal: ...


class Interpreters(Protocol):
    """`interpreters`: what a notice remembers, and why its fix would now land in another."""

    def failed(self, situation: Situation) -> str | None: ...
    def changed(
        self, situation: Situation, notice: Notice, scene: Scene | None
    ) -> Message | None: ...


def fixers(detour_id: str, situation: Situation) -> Iterator[tuple[Fixer, Situation]]:
    return _with_findings(detour_id.replace("-", "_"), situation)


def interpreters(situation: Situation) -> Iterator[tuple[Interpreters, Situation]]:
    return _with_findings("interpreters", situation)


def involved(name: str, situation: Situation) -> Iterator[tuple[Any, Situation]]:
    """For a part that looks at the checkout: the ecosystems whose tools ran, or else may have."""
    line = [each for each in commands(situation.failure.command) if not only_shows(each)]
    owners = [ecosystem_of(finding) for finding in situation.findings]
    known = {*owners, *(tool(each.program.rstrip("0123456789.")).ecosystem for each in line)}
    is_hooked = any(each.tool == "hook" for each in situation.findings)
    if known.isdisjoint(ECOSYSTEMS) and (is_hooked or any(each.program != "git" for each in line)):
        said = situation.failure.output[-_LAST_WORDS:]
        named = (name for name, row in ECOSYSTEMS.items() if row.suffixes[0] in said)
        known = set(_with_manifests(situation) or named)
    for ecosystem in filter(known.__contains__, ECOSYSTEMS):
        if part := _part(ecosystem, name):
            pairs = zip(situation.findings, owners, strict=True)
            own = tuple(
                finding for finding, owner in pairs if owner == ecosystem or finding.tool == "shell"
            )
            yield part, situation._replace(findings=own)


def programs(situation: Situation) -> list[tuple[Programs, Situation]]:
    shares = _shares(situation).items()
    return [(part, share) for name, share in shares if (part := _part(name, "programs"))]


def lock_tool(name: str, text: str) -> LockTool | None:
    """`lock_files` has a function like this one, which knows a lock file by its name and text."""
    parts = filter(None, (_part(ecosystem, "lock_files") for ecosystem in ECOSYSTEMS))
    return next(filter(None, (part.lock_tool(name, text) for part in parts)), None)


def _part(ecosystem: str, name: str) -> Any:
    names = f"{__package__}.{ecosystem}", f"{__package__}.{ecosystem}.{name}"
    return all(map(importlib.util.find_spec, names)) and importlib.import_module(names[1])


def _with_findings(name: str, situation: Situation) -> Iterator[tuple[Any, Situation]]:
    for ecosystem, share in _shares(situation).items():
        if share.findings and (part := _part(ecosystem, name)):
            yield part, share


def _shares(situation: Situation) -> dict[str, Situation]:
    findings = (
        f for f in situation.findings if KINDS[f.kind].acts_on != "code" or is_repairable(f)
    )
    owners = [(finding, ecosystem_of(finding)) for finding in findings]
    if any(owner is None for _, owner in owners):
        only = _of_the_project(situation)
        owners = [(finding, only if owner is None else owner) for finding, owner in owners]
    return {
        name: situation._replace(findings=tuple(f for f, owner in owners if owner == name))
        for name in ECOSYSTEMS
    }


def _of_the_project(situation: Situation) -> str:
    """By the nearest manifests or, with none, by the files. Empty unless they show just one."""
    if not (found := _with_manifests(situation)):
        files, rows = situation.worktree.names, ECOSYSTEMS.items()
        found = [name for name, row in rows if any(f.endswith(row.suffixes) for f in files)]
    return found[0] if len(found) == 1 and ECOSYSTEMS[found[0]].takes_reports else ""


def _with_manifests(situation: Situation) -> list[str]:
    for folder in folders_up(situation.cwd, situation.root):
        rows = ECOSYSTEMS.items()
        if found := [n for n, row in rows if any((folder / m).is_file() for m in row.manifests)]:
            return found
    return []
