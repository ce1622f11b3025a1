"""Each agent's payload as one of three events. Fields that are absent or odd count as empty.

The events are plain classes because importing `typing` would double a quiet hook's own time.
"""

import os

from detour.diagnose.screen import both_ends

MAX_OUTPUT = 1_000_000  # characters read of a command's output: its start and its end
_START = "SessionStart"
_FAILED = "PostToolUseFailure"
_AFTER = ("PostToolUse", _FAILED, "AfterTool")
_PATCH_HEADERS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ")
_PATCH_FAILED = ("apply_patch verification failed", "Failed to find ", "Invalid patch")
_GEMINI_TRAILERS = (
    *("Error: (none)", "Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: "),
    "</untrusted_context>",
)


class Event:
    def __init__(self, agent: str, payload: object) -> None:
        self.agent = agent
        self.name = _text(payload, "hook_event_name")
        self.cwd = _text(payload, "cwd")
        self.session = f"{agent} {_text(payload, 'session_id')} {_text(payload, 'agent_id')}"

    def reply(self, *lines: object) -> dict[str, object]:
        context = "detour: " + "\n".join(map(str, lines))
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": context}}


class SessionStart(Event):
    pass


class Ran(Event):
    """A shell command has ended. An exit code of None is not known."""

    def __init__(self, agent: str, payload: object, output: str, exit_code: int | None) -> None:
        super().__init__(agent, payload)
        given = _field(payload, "tool_input")
        self.command = _command(_field(given, "command"))
        folder = _text(given, "dir_path") or _text(given, "directory") or _text(given, "workdir")
        self.directory = os.path.realpath(os.path.join(self.cwd, folder))
        self.output = both_ends(output, MAX_OUTPUT)
        self.exit_code = exit_code
        self.has_failed = bool(exit_code) or self.name == _FAILED


class Edit(Event):
    """The agent's own tool has changed these files, or has failed to."""

    def __init__(self, agent: str, payload: object, names: list[str], failed: bool) -> None:
        super().__init__(agent, payload)
        self.paths = [os.path.realpath(os.path.join(self.cwd, name)) for name in names if name]
        self.failed = failed


def read_event(agent: str, payload: object) -> Ran | Edit | SessionStart | None:
    name, cwd = _text(payload, "hook_event_name"), _text(payload, "cwd")
    if not os.path.isdir(cwd):
        return None
    if name == _START:
        return SessionStart(agent, payload)
    return READERS[agent](payload) if name in _AFTER else None


def _claude(payload: object) -> Ran | Edit | None:
    tool, response = _text(payload, "tool_name"), _field(payload, "tool_response")
    failed = _text(payload, "hook_event_name") == _FAILED
    if _field(payload, "is_interrupt") or _field(response, "interrupted"):
        return None
    if tool in ("Edit", "MultiEdit", "Write"):
        if failed and tool == "Write":
            return None
        return Edit("claude", payload, [_text(payload, "tool_input", "file_path")], failed)
    if tool != "Bash" or _field(payload, "tool_input", "run_in_background"):
        return None
    if not failed:
        return Ran("claude", payload, _streams(response), 0)
    error = _text(payload, "error")
    first, _, rest = error.partition("\n")
    code = _number_after("Exit code ", first)
    return Ran("claude", payload, error if code is None else rest, code)


def _codex(payload: object) -> Ran | Edit | None:
    tool, response = _text(payload, "tool_name"), _field(payload, "tool_response")
    output = _streams(response)
    if tool == "Bash":
        code = _field(response, "exit_code")
        return Ran("codex", payload, output, code if type(code) is int else None)
    if tool != "apply_patch":
        return None
    lines = _text(payload, "tool_input", "command").splitlines()
    names = [line.partition(": ")[2].strip() for line in lines if line.startswith(_PATCH_HEADERS)]
    if failed := output.startswith(_PATCH_FAILED):
        problem = output[:2000]
        names = [name for name in names if len(names) == 1 or name in problem]
    return Edit("codex", payload, list(dict.fromkeys(names)), failed)


def _gemini(payload: object) -> Ran | Edit | None:
    tool, response = _text(payload, "tool_name"), _field(payload, "tool_response")
    if tool in ("replace", "write_file"):
        failed = bool(_field(response, "error"))
        if failed and tool == "write_file":
            return None
        return Edit("gemini", payload, [_text(payload, "tool_input", "file_path")], failed)
    if tool != "run_shell_command" or _field(payload, "tool_input", "is_background"):
        return None
    content = _text(response, "llmContent").removeprefix("<untrusted_context>").strip()
    if content.startswith(("Command was cancelled", "Command was automatically cancelled")):
        return None
    # Gemini's own lines come last; one like them further up is the command's.
    lines, codes = content.rsplit("\n", len(_GEMINI_TRAILERS)), []
    while lines and lines[-1].startswith(_GEMINI_TRAILERS):
        codes.append(_number_after("Exit Code: ", lines.pop()))
    unstated = 0 if content.startswith("Output: ") else None  # None: a summary replaced the text
    code = next((code for code in codes if code is not None), unstated)
    output = "\n".join(lines).removeprefix("Output: ")
    return Ran("gemini", payload, "" if output == "(empty)" else output, code)


READERS = {"claude": _claude, "codex": _codex, "gemini": _gemini}


def _field(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: object, *keys: str) -> str:
    found = _field(value, *keys)
    return found if isinstance(found, str) else ""


def _streams(response: object) -> str:
    parts = (_text(response), *(_text(response, key) for key in ("output", "stdout", "stderr")))
    return "\n".join(filter(None, parts))


def _command(given: object) -> str:
    if not isinstance(given, list):
        return _text(given)
    from detour.core.shell import command_line

    return command_line([str(word) for word in given])


def _number_after(label: str, line: str) -> int | None:
    digits = line.removeprefix(label).strip()
    is_number = line.startswith(label) and digits.isdecimal() and len(digits) < 11
    return int(digits) if is_number else None
