"""Detour's own entries in an agent's settings: find, add and remove them, and touch no other."""

import os
import shlex
from collections.abc import Iterator

from detour.agents.events import field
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


def server_words(settings: Settings) -> list[str]:
    """The command of the entry named `detour`; none if it is absent or starts something else."""
    command, arguments = (field(servers_in(settings), SERVER, key) for key in ("command", "args"))
    words = [command, *arguments] if isinstance(arguments, list) else command
    if not isinstance(words, list) or words[1:2] != ["mcp"]:
        return []
    return [str(word) for word in words] if os.path.basename(str(words[0])) == PROGRAM else []


def add_server(settings: Settings, program: str, flags: list[str]) -> bool:
    """What the user added is kept. False if the name belongs to another entry."""
    agent, words = settings.agent, server_words(settings)
    if not words and SERVER in servers_in(settings):
        return False
    arguments = [*(words[1:] or ["mcp"]), *(flag for flag in flags if flag not in words)]
    entry = settings.data.setdefault(agent.servers_key, {}).setdefault(SERVER, {})
    if agent.has_one_command_list:
        entry["command"] = [program, *arguments]
    else:
        entry |= {"command": program, "args": arguments}
    for key, usual in agent.server_options.items():
        present = entry.setdefault(key, usual)
        if isinstance(usual, list) and isinstance(present, list):
            entry[key] = [*present, *(each for each in usual if each not in present)]
        elif isinstance(usual, dict) and isinstance(present, dict):
            entry[key] = present | {name: usual[name] for name in usual if name not in present}
    return True


def remove_server(settings: Settings) -> None:
    if server_words(settings):
        del servers_in(settings)[SERVER]
        if not servers_in(settings):
            del settings.data[settings.agent.servers_key]
