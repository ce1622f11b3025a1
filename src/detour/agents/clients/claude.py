from detour.agents.agent import Agent, folder_in, names_a_tool
from detour.agents.events import Edit, Event, Ran, field, number_after

_EDITS = ("Edit", "MultiEdit")
_PREVIEW = 2000  # characters that the model gets of output that was saved to a file


class Claude(Agent):
    name, title = "claude", "Claude Code"
    own_files = (".claude", ".claude.json", ".mcp.json")
    events = {
        "PostToolUse": "Bash|Edit|MultiEdit|Write",
        "PostToolUseFailure": "Bash",
        "PostToolBatch": "",  # the only one that has an edit whose text was not found
        "SessionStart": "",
    }
    stop_events = ("PostToolUse", "PostToolBatch")
    server_options = {"type": "stdio"}
    session_file = "CLAUDE_ENV_FILE"

    def files(self, project: str | None) -> tuple[str, str]:
        if project:
            return f"{project}/.claude/settings.json", f"{project}/.mcp.json"
        folder, home = (folder_in("CLAUDE_CONFIG_DIR", usual) for usual in ("~/.claude", "~"))
        return f"{folder}/settings.json", f"{home}/.claude.json"

    def rule_files(self, project: str | None) -> list[str]:
        shared = self.files(project)[0]
        return [shared, shared.removesuffix("json") + "local.json"]

    def restricts_files(self, settings: dict[str, object]) -> bool:
        rules = (field(settings, "permissions", verdict) for verdict in ("deny", "ask"))
        is_sandboxed = field(settings, "sandbox", "enabled") is True
        return is_sandboxed or any(names_a_tool(each, ("Read", "Write", *_EDITS)) for each in rules)

    def read(self, event: Event) -> Event | None:
        if event.name == "PostToolBatch":
            calls = event.field("tool_calls")
            tried = [Event(self, call) for call in calls] if isinstance(calls, list) else []
            missed = [
                c for c in tried if c.tool in _EDITS and "<tool_use_error>" in c.streams()[:20]
            ]
            return Edit(event, [call.text("tool_input", "file_path") for call in missed], True)
        if event.field("is_interrupt") or event.field("tool_response", "interrupted"):
            return None
        failed = event.name == "PostToolUseFailure"
        # Copilot CLI runs a project's hooks for Claude Code too, with payloads of its own.
        if not failed and event.field("tool_response") is None:
            return None
        if event.tool in (*_EDITS, "Write") and not failed:
            return Edit(event, [event.text("tool_input", "file_path")], False)
        if event.tool != "Bash" or event.field("tool_input", "run_in_background"):
            return None
        if not failed:
            saved = event.text("tool_response", "persistedOutputPath")
            return Ran(event, event.streams()[: _PREVIEW if saved else None], 0, saved=saved)
        first, _, rest = event.text("error").partition("\n")
        code = number_after("Exit code ", first)
        return Ran(event, event.text("error") if code is None else rest, code, failed=True)


AGENT = Claude()
