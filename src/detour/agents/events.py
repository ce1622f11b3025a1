"""The events that an agent's payloads are read as. Fields that are absent or odd count as empty.

These are plain classes because importing `typing` would double a quiet hook's own time.
"""

import os

from detour.diagnose.screen import both_ends

TYPE_CHECKING = False
if TYPE_CHECKING:
    from detour.agents.agent import Agent

MAX_OUTPUT = 1_000_000  # characters read of a command's output: its start and its end


class Event:
    def __init__(self, agent: "Agent", payload: object) -> None:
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
    """A shell command has ended. An exit code of None is not known.

    `shown` is what the model gets. Where the agent cut that short, `saved` is its file of it all.
    """

    def __init__(
        self, event: Event, shown: str, code: object, *, saved: str = "", failed: bool = False
    ) -> None:
        super().__init__(event.agent, event.payload)
        self.command = self.text("tool_input", "command")
        if isinstance(words := self.field("tool_input", "command"), list):
            from detour.core.model import command_line

            self.command = command_line([str(word) for word in words])
        folder = self.text("tool_input", self.agent.folder_key)
        self.directory = os.path.realpath(os.path.join(self.cwd, folder))
        self.shown = both_ends(shown, MAX_OUTPUT)
        self.output = both_ends(ends_of_file(saved, MAX_OUTPUT), MAX_OUTPUT) or self.shown
        self.exit_code = code if type(code) is int else None
        self.has_failed = failed or bool(self.exit_code)


class Edit(Event):
    """The agent's own tool has changed these files, or has failed to. None: it is about to try."""

    def __init__(self, event: Event, names: list[str], failed: bool | None) -> None:
        super().__init__(event.agent, event.payload)
        paths = (os.path.realpath(os.path.join(self.cwd, name)) for name in names if name)
        self.paths, self.failed = list(dict.fromkeys(paths)), failed


def read_event(agent: "Agent", payload: object) -> Event | None:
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


def ends_of_file(path: str, size: int) -> str:
    """The first and the last `size` bytes, or nothing of a file that cannot be read."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, "rb") as file:
        start = file.read(size)
        file.seek(max(len(start), os.path.getsize(path) - size))
        return (start + file.read(size)).decode(errors="replace")
