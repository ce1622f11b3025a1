"""Advice: a snapshot is stale, or Node is older than the project asks for."""

import os
import re
import shlex
from collections.abc import Iterator

from detour.core.tools import ECOSYSTEMS
from detour.ecosystems.node import misdirected, references
from detour.ecosystems.node.project import NodeProject
from detour.fix.proposal import Situation
from detour.fix.relaunch import shown
from detour.fix.suspicion import failing_files, printed
from detour.fix.toolchain import ALONE, of_version_managers, older_than_pin, version_of
from detour.text import Message, say

_PINS = {
    **dict.fromkeys((".nvmrc", ".node-version"), ALONE),
    **of_version_managers("node", "nodejs"),
    "package.json": r'"(?:engines|volta)"\s*:\s*\{[^}]*"node"\s*:\s*"[>=^~v ]*(\d[^"]*)',
}
_SNAPSHOTS = {
    r"(?m)^Snapshots: +\d+ failed": "jest -u",
    r"(?m)^ +Snapshots +\d+ failed": "vitest run -u",
}
_EXEC = {"npm": "npx", "pnpm": "pnpm exec", "yarn": "yarn", "bun": "bunx"}
_MOST_FILES = 5


def hints(situation: Situation) -> Iterator[Message | None]:
    yield from references.hints(situation)
    yield from misdirected.hints(situation)
    if snapshot := _snapshot(situation):
        yield snapshot
    elif "bun" not in situation.failure.command.split():
        yield older_than_pin(situation, "Node", _PINS, lambda: version_of(situation, "node", "-v"))


def _snapshot(situation: Situation) -> Message | None:
    runners = (argv for sign, argv in _SNAPSHOTS.items() if re.search(sign, printed(situation)))
    if not (runner := next(runners, None)):
        return None
    failed = [each for each in situation.findings if "snapshot" in each.message.lower()]
    tests = tuple(each._replace(path="") for each in failed)
    files = failing_files(situation._replace(findings=tests), ECOSYSTEMS["node"].suffixes)
    if not (project := NodeProject.nearest([*files, situation.cwd][0], situation.worktree)):
        return None
    own = (file for file in dict.fromkeys(files if tests else ()) if project.folder in file.parents)
    names = [os.path.relpath(file, project.folder) for file in own][:_MOST_FILES]
    place = shown(situation, project.folder)
    # vitest takes a word after `-u` for its value.
    *program, flag = runner.split()
    command = f"{_EXEC[project.managers[0]]} {shlex.join([*program, *names, flag])}"
    return say("drift.snapshot", command=f"cd {shlex.quote(place)} && " * (place != ".") + command)
