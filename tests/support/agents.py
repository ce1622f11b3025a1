"""Coding agents' payloads, in the shapes that the real clients of `clients.py` send."""

import json
import os
import subprocess
from pathlib import Path

from detour.agents.clients import NAMES
from support import DETOUR

HOOK = f"{DETOUR}-hook"
AGENTS = NAMES
NAME_ERROR = {"app.py": "print(os.getcwd())\n"}


def event(name, tool, given, **more):
    return {"hook_event_name": name, "tool_name": tool, "tool_input": given, **more}


def command_payload(agent, command, output, code):
    given, lines = {"command": command}, f"Output: {output.strip() or '(empty)'}"
    if agent == "codex":
        return event("PostToolUse", "Bash", given, tool_response=output)
    if agent == "gemini":
        status = f"\nExit Code: {code}" if code else ""
        text = f"<untrusted_context>\n{lines}{status}\nProcess Group PGID: 41\n</untrusted_context>"
        return event("AfterTool", "run_shell_command", given, tool_response={"llmContent": text})
    if agent == "qwen":
        text = f"Command: {command}\nDirectory: (root)\n{lines}\nError: (none)\nExit Code: {code}\nSignal: (none)\nProcess Group PGID: (none)"
        if code:
            return event("PostToolUseFailure", "run_shell_command", given, error=text)
        return event("PostToolUse", "run_shell_command", given, tool_response={"llmContent": text})
    if agent == "opencode":
        return event("PostToolUse", "bash", given, tool_response={"output": output, "exit": code})
    if agent == "copilot":
        text = f"{output}\n<shellId: 3 completed with exit code {code}>"
        return event("PostToolUse", "Bash", given, tool_result={"text_result_for_llm": text})
    if code:
        return event("PostToolUseFailure", "Bash", given, error=f"Exit code {code}\n{output}")
    response = {"stdout": output, "stderr": "", "interrupted": False}
    return event("PostToolUse", "Bash", given, tool_response=response)


def edit_payload(agent, path, failed):
    name, given = "PostToolUseFailure" if failed else "PostToolUse", {"file_path": path}
    if agent == "codex":  # a patch that fails has only the event before it
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch"
        return event("PreToolUse" if failed else name, "apply_patch", {"command": patch})
    if agent == "gemini":
        response = {"llmContent": "..."} | ({"error": {"message": "0 found"}} if failed else {})
        return event("AfterTool", "replace", given, tool_response=response)
    if agent == "claude" and failed:
        said = "<tool_use_error>String to replace not found in file.</tool_use_error>"
        call = {"tool_name": "Edit", "tool_input": given, "tool_response": said}
        return {"hook_event_name": "PostToolBatch", "tool_calls": [call]}
    tool, key = {
        "qwen": ("edit", "file_path"),
        "opencode": ("edit", "filePath"),
        "copilot": ("Edit", "path"),
    }.get(agent, ("Edit", "file_path"))
    return event(name, tool, {key: path}, tool_response={})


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
        if "hookSpecificOutput" not in self.reply:
            return self.reply.get("reason") or self.reply.get("additionalContext", "")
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
