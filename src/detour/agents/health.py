"""Every installation that applies to a directory, and what is wrong with each."""

import contextlib
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from detour.agents import entries
from detour.agents.agents import AGENTS, places
from detour.agents.installing import has_mcp_extra
from detour.agents.settings import Settings, SettingsError
from detour.agents.streaks import last_fired
from detour.store.state import find_root, known_worktrees
from detour.text import Message, say

Problem = tuple[str, Message]


class Installation(NamedTuple):
    agent: str
    settings: Path
    last_fired: str | None  # the last failure that the hook saw; it records nothing else
    problems: tuple[Problem, ...]

    def as_json(self) -> dict[str, object]:
        problems = [{"code": code, "message": str(text)} for code, text in self.problems]
        return self._asdict() | {"settings": str(self.settings), "problems": problems}


def installations(cwd: str | os.PathLike[str]) -> list[Installation]:
    root, found = Path(find_root(cwd)), []
    for name in AGENTS:
        is_home = places(name, root).hooks == places(name, None).hooks
        scopes = (None,) if is_home else (None, root)
        own = [each for project in scopes if (each := _installation(name, project))]
        if name == "codex" and len(own) > 1:  # the others run equal commands once
            twice = ("hook-installed-twice", say("agents.twice", agent=name))
            own[-1] = own[-1]._replace(problems=(*own[-1].problems, twice))
        found += own
    return found


def _installation(name: str, project: Path | None) -> Installation | None:
    path = places(name, project).hooks
    try:
        hooks = Settings(path)
        if not any(entries.own_hooks(hooks)):
            return None
        again = f"detour install {name}{' --project' if project else ''}"
        problems = [*_of_hooks(name, hooks, again), *_of_server(name, project, again)]
    except SettingsError as error:
        if not _mentions_hook(path):
            return None
        problems = [("agent-settings-unreadable", error.message)]
    roots = [str(project)] if project else known_worktrees()
    fired = max((last_fired(root, name) for root in roots), default=0)
    when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(fired)) if fired else None
    return Installation(name, path, when, tuple(problems))


def _mentions_hook(path: Path) -> bool:
    with contextlib.suppress(OSError):
        return path.is_file() and entries.HOOK.encode() in path.read_bytes()
    return False


def _of_hooks(name: str, hooks: Settings, again: str) -> Iterator[Problem]:
    own = list(entries.own_hooks(hooks))
    commands = [entries.hook_words(handler) for _, _, handler in own]
    for program in dict.fromkeys(words[0] for words in commands):
        if not _can_start(program):
            yield "hook-program-missing", say("agents.gone", program=program, command=again)
    matchers = {event: group.get("matcher", "") for event, group, _ in own}
    is_current = all(words[1:2] == [name] and words[-1] == "true" for words in commands)
    if matchers != AGENTS[name].events or len(own) > len(matchers) or not is_current:
        yield "hook-outdated", say("agents.outdated", file=hooks.path, command=again)
    switches = hooks.data.get("hooksConfig")
    if hooks.data.get("disableAllHooks") or (
        isinstance(switches, dict) and switches.get("enabled") is False
    ):
        yield "hooks-disabled", say("agents.disabled", file=hooks.path)


def _of_server(name: str, project: Path | None, again: str) -> Iterator[Problem]:
    servers = Settings(places(name, project).servers)
    if name == "codex" and servers.table("features").get("hooks") is False:
        yield "hooks-disabled", say("agents.disabled", file=servers.path)
    if entry := entries.own_server(servers, AGENTS[name]):
        if not _can_start(program := str(entry["command"])):
            yield "mcp-program-missing", say("agents.gone", program=program, command=again)
    elif has_mcp_extra() and entries.SERVER not in servers.table(AGENTS[name].servers_key):
        yield "mcp-not-registered", say("agents.unregistered", file=servers.path, command=again)


def _can_start(program: str) -> bool:
    """It is never run to find out: a project's settings may name any program."""
    if not (path := shutil.which(os.path.expandvars(os.path.expanduser(program)))):
        return False
    with contextlib.suppress(OSError), open(path, "rb") as file:
        first = file.readline(4096)
        if first.startswith(b"#!/"):  # its Python goes when an environment is moved or upgraded
            return os.path.exists(first[2:].split()[0])
    return True
