"""relock: the lock of npm, pnpm, Yarn or Bun is behind package.json."""

import re
from pathlib import Path

from detour.core.errors import DetourError
from detour.core.ranges import admits
from detour.ecosystems.node.lock_files import lock_tool
from detour.ecosystems.node.pins import asked_for, ranges_of, yarn_draft
from detour.ecosystems.node.project import (
    LOCKS,
    MAX_LOCK_BYTES,
    NodeProject,
    is_of_newer_yarn,
    read_package,
)
from detour.fix.files import WriteFile
from detour.fix.proposal import Proposal, Situation
from detour.fix.relocking import Relocking, files_named, locked_aside, relock, stale_lock
from detour.host.project_files import read_text
from detour.text import say


def propose(situation: Situation) -> Proposal:
    if not (findings := situation.of_kind("stale-lock")):
        return None
    manager = findings[0].tool
    lock = stale_lock(situation, *(name for name, tool in LOCKS.items() if tool == manager))
    return relock(situation, _job(situation, lock))


def lacks_a_declared(project: NodeProject) -> bool:
    locked = {name for name, _ in project.locked}
    ranges = (pair for member in project.members for pair in ranges_of(read_package(member)))
    from_a_registry = (name for name, wanted in ranges if not re.search("[:/]", wanted))
    is_behind = any(name not in locked and not project.owns(name) for name in from_a_registry)
    return is_behind and project.lock is not None and project.lock.suffix != ".lockb"


def lock_writes(situation: Situation, project: NodeProject) -> list[WriteFile]:
    return locked_aside(situation.root, _job(situation, project.lock)) if project.lock else []


def _job(situation: Situation, lock: Path) -> Relocking:
    manager, text = LOCKS[lock.name], read_text(lock, MAX_LOCK_BYTES)
    if not (tool := lock_tool(lock.name, text)):
        raise DetourError(say("drift.old_format", lock=lock.name, tool=manager))
    project = NodeProject(lock.parent, situation.worktree)
    wanted = asked_for(project)

    def is_asked(name: str, version: str) -> bool:
        return any(n == name and admits(each, version) is False for n, each in wanted)

    drafts = settings_aside(project)
    if manager == "yarn":
        drafts[lock] = yarn_draft(text, wanted, "npm:" * is_of_newer_yarn(text)).encode()
    manifests = files_named(situation, situation.root, "package.json")
    env = {**situation.env, **tool.env, "COREPACK_ENABLE_AUTO_PIN": "0"}
    return Relocking(lock, tool.argv, env, manifests, tool.pins, is_asked, drafts)


def settings_aside(project: NodeProject) -> dict[Path, bytes]:
    """What a stand-in must have of its own, since a manager may write to it."""
    names = ("pnpm-workspace.yaml", ".yarnrc.yml", ".yarnrc")
    paths = filter(Path.is_file, map(project.top.joinpath, names))
    return {project.top / ".yarn/.stand-in": b"", **{path: path.read_bytes() for path in paths}}
