"""Coding agents' payloads, composed from their makers' documentation and source."""

import json
import os
import subprocess
from pathlib import Path

from support import DETOUR

HOOK = f"{DETOUR}-hook"
AGENTS = ("claude", "codex", "gemini")
NAME_ERROR = {"app.py": "print(os.getcwd())\n"}


def command_payload(agent, command, output, code):
    given = {"tool_name": "Bash", "tool_input": {"command": command}}
    if agent == "codex":
        return given | {"hook_event_name": "PostToolUse", "tool_response": output}
    if agent == "gemini":
        status = f"\nExit Code: {code}" if code else ""
        text = f"Output: {output.strip() or '(empty)'}{status}\nProcess Group PGID: 41"
        response = {"llmContent": f"<untrusted_context>\n{text}\n</untrusted_context>"}
        event = {"hook_event_name": "AfterTool", "tool_name": "run_shell_command"}
        return given | event | {"tool_response": response}
    if code:
        error = f"Exit code {code}\n{output}"
        return given | {"hook_event_name": "PostToolUseFailure", "error": error}
    response = {"stdout": output, "stderr": "", "interrupted": False}
    return given | {"hook_event_name": "PostToolUse", "tool_response": response}


def edit_payload(agent, path, failed):
    if agent == "codex":
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch"
        said = f"apply_patch verification failed: Failed to find expected lines in {path}"
        given = {"tool_name": "apply_patch", "tool_input": {"command": patch}}
        response = said if failed else f"Success. Updated the following files:\nM {path}"
        return given | {"hook_event_name": "PostToolUse", "tool_response": response}
    given = {"tool_input": {"file_path": path, "old_string": "a", "new_string": "b"}}
    if agent == "gemini":
        response = {"llmContent": "..."} | ({"error": {"message": "0 found"}} if failed else {})
        event = {"hook_event_name": "AfterTool", "tool_name": "replace"}
        return given | event | {"tool_response": response}
    event = "PostToolUseFailure" if failed else "PostToolUse"
    return given | {"hook_event_name": event, "tool_name": "Edit"}


class Agent:
    """Runs real commands, and reports each to the real hook, from outside the project."""

    def __init__(self, name, project, *flags, session="s1", hook=None):
        self.name, self.project, self.session = name, project, session
        self.hook = ["sh", "-c", hook] if hook else [HOOK, name, *flags]

    def send_bytes(self, data):
        done = subprocess.run(self.hook, input=data, capture_output=True, cwd="/", timeout=120)
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout) if done.stdout else {}

    def send(self, payload):
        common = {"session_id": self.session, "cwd": str(self.project.root)}
        self.reply = self.send_bytes(json.dumps(common | payload).encode())
        if not self.reply:
            return ""
        specific = self.reply["hookSpecificOutput"]
        assert set(specific) == {"hookEventName", "additionalContext"}
        assert specific["hookEventName"] == payload["hook_event_name"]
        return specific["additionalContext"]

    def report(self, command, output, code):
        return self.send(command_payload(self.name, command, output, code))

    def run(self, command):
        done = self.project.call("sh", "-c", f"exec 2>&1; {command}")
        return self.report(command, done.stdout, done.returncode)

    def edit(self, path, failed=True):
        return self.send(edit_payload(self.name, path, failed))


def has_state():
    return Path(os.environ["DETOUR_STATE_DIR"]).exists()
