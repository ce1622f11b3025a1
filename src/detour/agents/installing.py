"""Plan the changes that set an agent up, or remove Detour from it. Nothing is written unseen."""

import contextlib
import importlib.util
import os
import shutil
import sys
import sysconfig
from pathlib import Path

from detour import shell
from detour.agents import entries, repair
from detour.agents.agent import Agent
from detour.agents.clients import NAMES, agent_named
from detour.agents.events import field
from detour.agents.main import STOP_LOOPS
from detour.agents.settings import Settings
from detour.core.errors import DetourError, UsageError
from detour.shell.setup import installed_shells, remove_functions, start_up_file
from detour.shell.user_files import Plan, SettingsError, changed
from detour.store.config_file import user_config_path
from detour.store.state import find_root, user_folder
from detour.text import Message, say

NO_FILE_TOOLS = "--no-file-tools"


def plan_install(
    agent: Agent, project: str | None, *, stop_loops: bool = False, repairs: bool = False
) -> Plan:
    if stop_loops and not agent.stop_events:
        raise UsageError(say("agents.cannot_stop", agent=agent.title))
    hooks, servers = _open(agent, project)
    routes = repair.Routes(hooks, servers, project)
    flags = [STOP_LOOPS] * stop_loops + routes.set_up(repairs)
    entries.add_hooks(hooks, entries.hook_command(_program(entries.HOOK), agent.name, *flags))
    notes = [*_add_server(servers, project), *[say("agents.project_paths")] * bool(project)]
    if files := changed(hooks, servers, *routes.files):
        notes.append(say(agent.start_note, agent=agent.title))
        if repairs and agent.needs_launcher:
            notes.append(say("agents.new_terminal", agent=agent.name))
    return Plan(files, tuple(notes), repairs)


def plan_uninstall(agent: Agent, project: str | None) -> Plan:
    hooks, servers = _open(agent, project)
    routes = repair.Routes(hooks, servers, project)
    routes.set_up(False)
    entries.remove_hooks(hooks)
    entries.remove_server(servers)
    return Plan(changed(hooks, servers, *routes.files))


def remove_unused_functions() -> None:
    """Unless a shell or an agent of the user's still loads them."""
    with contextlib.suppress(DetourError, OSError):
        routes = (repair.Routes(*_open(agent_named(name), None), None) for name in NAMES)
        if not installed_shells() and not any(each.are_set_up for each in routes):
            remove_functions()


def _add_server(servers: Settings, project: str | None) -> list[Message]:
    if refusal := why_no_server(servers.agent):
        entries.remove_server(servers)
        return [refusal]
    if not has_mcp_extra():
        return [say("agents.no_server")]
    rules = file_rules(servers.agent, project or find_root(os.getcwd()))
    if not entries.add_server(servers, _program(entries.PROGRAM), [NO_FILE_TOOLS] * bool(rules)):
        return [say("agents.server_taken", file=servers.path)]
    return [say("agents.no_file_tools", file=rules)] if rules else []


def why_no_server(agent: Agent) -> Message | None:
    keys, path = agent.serverless_mode, agent.files(None)[1]
    if keys and field(Settings(path, agent).data, *keys):
        return say("agents.serverless", agent=agent.title, key=".".join(keys), file=path)
    return None


def file_rules(agent: Agent, project: str) -> str | None:
    """A settings file that limits the agent's use of files here, as the MCP server would not."""
    for path in (*agent.rule_files(None), *agent.rule_files(project)):
        with contextlib.suppress(SettingsError):
            if agent.restricts_files(Settings(path, agent).data):
                return path
    return None


def settings_files(project: str) -> tuple[list[str], list[str]]:
    """Every agent's settings and Detour's own: names in a project, and absolute paths."""
    agents = [agent_named(name) for name in NAMES]
    own = (user_config_path().parent, shell.functions_file("bash").parent, user_folder())
    others = [f"~/.{name}" for name in ("profile", "bash_profile", "bash_login", "zprofile")]
    paths = [*map(str, own), *repair.start_up_files(), *map(os.path.expanduser, others)]
    paths.append(str(start_up_file("fish").parents[1]))
    for agent in agents:
        paths.append(os.path.dirname(agent.files(None)[0]))
        for scope in (None, project):
            paths += [*agent.files(scope), *agent.rule_files(scope)]
    return [name for agent in agents for name in agent.own_files], paths


def has_mcp_extra() -> bool:
    return importlib.util.find_spec("mcp") is not None


def _open(agent: Agent, project: str | None) -> tuple[Settings, Settings]:
    for path in (paths := agent.files(project)):
        if project and not Path(os.path.realpath(path)).is_relative_to(project):
            raise DetourError(say("agents.linked_outside", file=path), "BAD_PATH")
    opened = {path: Settings(path, agent) for path in paths}
    return opened[paths[0]], opened[paths[1]]


def _program(name: str) -> str:
    """An absolute path, since an agent's PATH may differ. A link is kept: it outlives upgrades."""
    folders = (os.path.dirname(sys.argv[0]), sysconfig.get_path("scripts"), *os.get_exec_path())
    if found := shutil.which(name, path=os.pathsep.join(filter(None, folders))):
        return os.path.abspath(found)
    raise DetourError(say("agents.no_program", program=name), "NO_PROGRAM")
