from detour.agents.events import Agent, Edit, Event, Ran, folder_in, number_after


class Claude(Agent):
    name, title = "claude", "Claude Code"
    events = {
        "PostToolUse": "Bash|Edit|MultiEdit|Write",
        "PostToolUseFailure": "Bash|Edit|MultiEdit",
        "SessionStart": "",
    }
    server_options = {"type": "stdio"}
    off_switch = ("disableAllHooks",), True

    def files(self, project: str | None) -> tuple[str, str]:
        if project:
            return f"{project}/.claude/settings.json", f"{project}/.mcp.json"
        folder, home = (folder_in("CLAUDE_CONFIG_DIR", usual) for usual in ("~/.claude", "~"))
        return f"{folder}/settings.json", f"{home}/.claude.json"

    def read(self, event: Event) -> Event | None:
        failed = event.name == "PostToolUseFailure"
        if event.field("is_interrupt") or event.field("tool_response", "interrupted"):
            return None
        if event.tool in ("Edit", "MultiEdit") or (event.tool == "Write" and not failed):
            return Edit(event, [event.text("tool_input", "file_path")], failed)
        if event.tool != "Bash" or event.field("tool_input", "run_in_background"):
            return None
        if not failed:
            return Ran(event, event.streams(), 0)
        first, _, rest = event.text("error").partition("\n")
        code = number_after("Exit code ", first)
        return Ran(event, event.text("error") if code is None else rest, code, failed=True)


AGENT = Claude()
