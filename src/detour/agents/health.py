"""Every installation that applies to a directory, and what is wrong with each."""

import os
import shutil
import time
from collections.abc import Iterator
from typing import NamedTuple

from detour.agents import entries
from detour.agents.agent import Agent
from detour.agents.clients import NAMES, agent_named
from detour.agents.events import ends_of_file, field
from detour.agents.installing import NO_FILE_TOOLS, file_rules, has_mcp_extra, why_no_server
from detour.agents.main import REPAIR, STOP_LOOPS
from detour.agents.repair import Routes
from detour.agents.settings import Settings
from detour.agents.streaks import last_fired
from detour.shell.user_files import MAX_BYTES, SettingsError
from detour.store.state import find_root, known_worktrees
from detour.text import Message, say

Problem = tuple[str, Message]


class Installation(NamedTuple):
    agent: str
    settings: str
    last_fired: str | None  # the last failure that the hook saw; it records nothing else
    problems: tuple[Problem, ...]

    def as_json(self) -> dict[str, object]:
        problems = [{"code": code, "message": str(text)} for code, text in self.problems]
        return self._asdict() | {"problems": problems}


def installations(cwd: str | os.PathLike[str]) -> list[Installation]:
    root, found = find_root(cwd), []
    for agent in map(agent_named, NAMES):
        scopes = (None,) if agent.files(root)[0] == agent.files(None)[0] else (None, root)
        own = [each for project in scopes if (each := _installation(agent, project, root))]
        if len(own) > 1 and not agent.merges_scopes:
            twice = ("hook-installed-twice", say("agents.twice", agent=agent.name))
            own[-1] = own[-1]._replace(problems=(*own[-1].problems, twice))
        found += own
    return found


def _installation(agent: Agent, project: str | None, root: str) -> Installation | None:
    path, servers = agent.files(project)
    try:
        hooks = Settings(path, agent)
        if not any(entries.own_hooks(hooks)):
            return None
        problems = list(_problems(hooks, Settings(servers, agent), project, root))
    except SettingsError as error:
        if entries.HOOK not in ends_of_file(path, MAX_BYTES):
            return None
        problems = [("agent-settings-unreadable", error.message)]
    roots = [project] if project else known_worktrees()
    fired = max((last_fired(root, agent.name) for root in roots), default=0)
    when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(fired)) if fired else None
    return Installation(agent.name, path, when, tuple(problems))


def _problems(
    hooks: Settings, servers: Settings, project: str | None, root: str
) -> Iterator[Problem]:
    agent, own = hooks.agent, list(entries.own_hooks(hooks))
    commands = [entries.hook_words(handler) for _, _, handler in own]
    routes = Routes(hooks, servers, project)
    flags = {"--project": project, STOP_LOOPS: STOP_LOOPS in commands[0], REPAIR: routes.are_set_up}
    again = " ".join(["detour install", agent.name, *filter(flags.get, flags)])
    for program in dict.fromkeys(words[0] for words in commands):
        if not _can_start(program):
            yield "hook-program-missing", say("agents.gone", program=program, command=again)
    matchers = {event: group.get("matcher", "") for event, group, _ in own}
    is_current = all(words[1:2] == [agent.name] and words[-1] == "true" for words in commands)
    is_current = is_current and hooks.after == hooks.before  # of a plug-in's code
    if matchers != agent.events or len(own) > len(matchers) or not is_current:
        yield "hook-outdated", say("agents.outdated", file=hooks.path, command=again)
    keys, off = agent.off_switch
    if file := next((each for each in (hooks, servers) if field(each.data, *keys) is off), None):
        yield "hooks-disabled", say("agents.disabled", file=file.path)
    yield from agent.problems(hooks)
    yield from _of_server(servers, root, again)
    if routes.are_set_up and (why := routes.why_not_in_effect()):
        message = say("agents.not_in_effect", agent=agent.title, why=why, command=again)
        yield "repair-not-in-effect", message


def _of_server(servers: Settings, root: str, again: str) -> Iterator[Problem]:
    words = entries.server_words(servers)
    if refusal := why_no_server(servers.agent):
        if words:
            yield "mcp-server-refused", say("agents.server_refused", why=refusal, command=again)
    elif words:
        if not _can_start(words[0]):
            yield "mcp-program-missing", say("agents.gone", program=words[0], command=again)
        if NO_FILE_TOOLS not in words and (rules := file_rules(servers.agent, root)):
            yield "mcp-file-tools-on", say("agents.file_tools_on", file=rules, command=again)
    elif has_mcp_extra() and entries.SERVER not in entries.servers_in(servers):
        yield "mcp-not-registered", say("agents.unregistered", file=servers.path, command=again)


def _can_start(program: str) -> bool:
    """It is never run to find out: a project's settings may name any program."""
    if not (path := shutil.which(os.path.expandvars(os.path.expanduser(program)))):
        return False
    start = ends_of_file(path, 4096)  # its Python goes when an environment is moved or upgraded
    return not start.startswith("#!/") or os.path.exists(start[2:].split()[0])
