"""Detour's own entries in an agent's settings: find, add and remove them, and touch no other."""

import os
import shlex
from collections.abc import Iterator

from detour.agents.settings import Settings, Table
from detour.text import say

HOOK, PROGRAM, SERVER = "detour-hook", "detour", "detour"
_NEVER_FAIL = ("||", "true")  # a missing script exits 2 or 127, either of which blocks an agent


def hook_command(program: str, *arguments: str) -> str:
    return " ".join([shlex.join([program, *arguments]), *_NEVER_FAIL])


def hook_words(handler: object) -> list[str]:
    """The words of a handler that runs Detour's hook and nothing else; otherwise none."""
    command = handler.get("command") if isinstance(handler, dict) else None
    try:
        words = shlex.split(command) if isinstance(command, str) and HOOK in command else []
    except ValueError:
        return []
    own = words[:-2] if tuple(words[-2:]) == _NEVER_FAIL else words
    is_plain = all(word.replace("-", "").isalnum() for word in own[1:])
    return words if own and os.path.basename(own[0]) == HOOK and is_plain else []


def own_hooks(settings: Settings) -> Iterator[tuple[str, Table, Table]]:
    """Each of Detour's handlers, with its event and its group."""
    for event, groups in settings.table("hooks").items():
        for group in groups if isinstance(groups, list) else ():
            handlers = group.get("hooks") if isinstance(group, dict) else None
            for handler in handlers if isinstance(handlers, list) else ():
                if hook_words(handler):
                    yield event, group, handler


def add_hooks(settings: Settings, command: str) -> None:
    """An entry that is already there keeps its place, and a timeout that the user changed."""
    present = {}
    for event, group, handler in list(own_hooks(settings)):
        if event not in present and settings.agent.events.get(event) == group.get("matcher", ""):
            present[event] = handler
            handler["command"] = command
        else:
            _remove_hook(settings, event, group, handler)
    for event, matcher in settings.agent.events.items():
        if event not in present:
            groups = settings.data.setdefault("hooks", {}).setdefault(event, [])
            if not isinstance(groups, list):
                settings.refuse(say("agents.wrong_shape", key=f"hooks.{event}"))
            handler = {"type": "command", "command": command, "timeout": settings.agent.timeout}
            groups.append({**({"matcher": matcher} if matcher else {}), "hooks": [handler]})


def remove_hooks(settings: Settings) -> None:
    for found in list(own_hooks(settings)):
        _remove_hook(settings, *found)


def _remove_hook(settings: Settings, event: str, group: Table, handler: Table) -> None:
    """What it leaves empty goes too."""
    events = settings.data["hooks"]
    group["hooks"].remove(handler)
    if not group["hooks"]:
        events[event].remove(group)
    if not events[event]:
        del events[event]
    if not events:
        del settings.data["hooks"]


def servers_in(settings: Settings) -> Table:
    return settings.table(settings.agent.servers_key)


def own_server(settings: Settings) -> Table | None:
    """The entry named `detour`, unless it is absent or starts something else."""
    entry = servers_in(settings).get(SERVER)
    if not isinstance(entry, dict) or not isinstance(arguments := entry.get("args"), list):
        return None
    is_ours = os.path.basename(str(entry.get("command"))) == PROGRAM and arguments[:1] == ["mcp"]
    return entry if is_ours else None


def add_server(settings: Settings, program: str) -> bool:
    """Flags that the user added are kept. False if the name belongs to another entry."""
    fresh = {"command": program, "args": ["mcp"], **settings.agent.server_options}
    settings.data[settings.agent.servers_key] = servers = servers_in(settings)
    servers.setdefault(SERVER, fresh)
    if entry := own_server(settings):
        entry["command"] = program
    return bool(entry)


def remove_server(settings: Settings) -> None:
    if own_server(settings):
        del servers_in(settings)[SERVER]
        if not servers_in(settings):
            del settings.data[settings.agent.servers_key]
