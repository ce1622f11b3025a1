"""What Detour knows of an agent, and the events that it reads from the agent's payloads.

These are plain classes because importing `typing` would double a quiet hook's own time.
"""

import os

from detour.diagnose.screen import both_ends

MAX_OUTPUT = 1_000_000  # characters read of a command's output: its start and its end
TOOL_SECONDS = 3600  # a flow may hold a whole test suite


class Agent:
    name: str
    title: str
    events: dict[str, str]  # each with its matcher; empty for every occasion
    server_options: dict[str, object]
    off_switch: tuple[tuple[str, ...], bool]  # the setting and the value that turn hooks off
    timeout = 10  # of the hook, in the agent's own unit
    folder_key = "workdir"  # the argument that says where a command runs
    servers_key = "mcpServers"
    start_note = "agents.next_session"
    can_stop = True  # whether a reply can end the turn
    allows_comments = False  # in its JSON
    merges_scopes = True  # an equal hook of the user's and the project's runs once

    def files(self, project: str | None) -> tuple[str, str]:
        """Where its hooks and its MCP servers are set, for a project or for the user."""
        raise NotImplementedError

    def read(self, event: "Event") -> "Event | None":
        raise NotImplementedError

    def reply(self, event: "Event", context: str) -> dict[str, object]:
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}}


class Event:
    """Fields that are absent or odd count as empty."""

    def __init__(self, agent: Agent, payload: object) -> None:
        self.agent, self.payload = agent, payload
        self.name, self.tool, self.cwd = map(self.text, ("hook_event_name", "tool_name", "cwd"))
        self.session = f"{agent.name} {self.text('session_id')} {self.text('agent_id')}"

    def field(self, *keys: str) -> object:
        return field(self.payload, *keys)

    def text(self, *keys: str) -> str:
        return found if isinstance(found := self.field(*keys), str) else ""

    def streams(self) -> str:
        places = ((), ("output",), ("stdout",), ("stderr",))
        return "\n".join(filter(None, (self.text("tool_response", *keys) for keys in places)))

    def reply(self, *lines: object) -> dict[str, object]:
        return self.agent.reply(self, "detour: " + "\n".join(map(str, lines)))


class SessionStart(Event):
    pass


class Ran(Event):
    """A shell command has ended. An exit code of None is not known."""

    def __init__(self, event: Event, output: str, code: int | None, failed: bool = False) -> None:
        super().__init__(event.agent, event.payload)
        self.command = self.text("tool_input", "command")
        if isinstance(words := self.field("tool_input", "command"), list):
            from detour.core.shell import command_line

            self.command = command_line([str(word) for word in words])
        folder = self.text("tool_input", self.agent.folder_key)
        self.directory = os.path.realpath(os.path.join(self.cwd, folder))
        self.output = both_ends(output, MAX_OUTPUT)
        self.exit_code, self.has_failed = code, failed or bool(code)


class Edit(Event):
    """The agent's own tool has changed these files, or has failed to."""

    def __init__(self, event: Event, names: list[str], failed: bool) -> None:
        super().__init__(event.agent, event.payload)
        self.paths = [os.path.realpath(os.path.join(self.cwd, name)) for name in names if name]
        self.failed = failed


def read_event(agent: Agent, payload: object) -> Event | None:
    event = Event(agent, payload)
    if event.name not in agent.events or not os.path.isdir(event.cwd):
        return None
    return SessionStart(agent, payload) if event.name == "SessionStart" else agent.read(event)


def field(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def number_after(label: str, line: str) -> int | None:
    digits = line.removeprefix(label).strip()
    is_number = line.startswith(label) and digits.isdecimal() and len(digits) < 11
    return int(digits) if is_number else None


def folder_in(variable: str, usual: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or usual))
