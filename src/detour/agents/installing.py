"""Plan the changes that set an agent up, or remove Detour from it. Nothing is written unseen."""

import importlib.util
import os
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

from detour.agents import entries
from detour.agents.events import Agent
from detour.agents.main import STOP_LOOPS
from detour.agents.settings import Settings
from detour.core.errors import DetourError, UsageError
from detour.text import Message, say


class Plan(NamedTuple):
    files: tuple[Settings, ...]  # those that change
    notes: tuple[Message, ...] = ()

    @property
    def diff(self) -> str:
        return "".join(file.diff for file in self.files)

    def carry_out(self) -> None:
        for file in self.files:
            file.require_unchanged()
        for file in self.files:
            file.save()


def plan_install(agent: Agent, project: str | None, *, stop_loops: bool = False) -> Plan:
    notes = []
    if stop_loops and not agent.can_stop:
        raise UsageError(say("agents.cannot_stop", agent=agent.title))
    hooks, servers = _open(agent, project)
    flags = [STOP_LOOPS] if stop_loops else []
    entries.add_hooks(hooks, entries.hook_command(_program(entries.HOOK), agent.name, *flags))
    if not has_mcp_extra():
        notes.append(say("agents.no_server", agent=agent.name))
    elif not entries.add_server(servers, _program(entries.PROGRAM)):
        notes.append(say("agents.server_taken", file=servers.path))
    if project:
        notes.append(say("agents.project_paths"))
    files = _changed(hooks, servers)
    return Plan(
        files, (*notes, say(agent.start_note, agent=agent.title)) if files else tuple(notes)
    )


def plan_uninstall(agent: Agent, project: str | None) -> Plan:
    hooks, servers = _open(agent, project)
    entries.remove_hooks(hooks)
    entries.remove_server(servers)
    return Plan(_changed(hooks, servers))


def has_mcp_extra() -> bool:
    return importlib.util.find_spec("mcp") is not None


def _open(agent: Agent, project: str | None) -> tuple[Settings, Settings]:
    for path in (paths := agent.files(project)):
        if project and not Path(os.path.realpath(path)).is_relative_to(project):
            raise DetourError(say("agents.linked_outside", file=path), "BAD_PATH")
    opened = {path: Settings(path, agent) for path in paths}
    return opened[paths[0]], opened[paths[1]]


def _changed(*files: Settings) -> tuple[Settings, ...]:
    return tuple(file for file in dict.fromkeys(files) if file.after != file.before)


def _program(name: str) -> str:
    """An absolute path, since an agent's PATH may differ. A link is kept: it outlives upgrades."""
    folders = (os.path.dirname(sys.argv[0]), sysconfig.get_path("scripts"), *os.get_exec_path())
    if found := shutil.which(name, path=os.pathsep.join(filter(None, folders))):
        return os.path.abspath(found)
    raise DetourError(say("agents.no_program", program=name), "NO_PROGRAM")
