from detour.agents.agent import TOOL_SECONDS, Agent, folder_in
from detour.agents.events import Edit, Event, Ran, field, number_after

_TOO_LARGE = "Output too large to read at once ("


class Copilot(Agent):
    name, title = "copilot", "Copilot CLI"
    own_files = (".copilot", ".github/copilot", ".github/hooks", ".github/mcp.json", ".mcp.json")
    events = {"PostToolUse": "", "PostToolUseFailure": "", "SessionStart": ""}
    allows_comments = True
    server_options = {"type": "local", "timeout": TOOL_SECONDS * 1000}
    bash_env_switch, needs_launcher = "bashEnv", True

    def files(self, project: str | None) -> tuple[str, str]:
        if project:
            return f"{project}/.github/copilot/settings.json", f"{project}/.github/mcp.json"
        folder = folder_in("COPILOT_HOME", "~/.copilot")
        return f"{folder}/settings.json", f"{folder}/mcp-config.json"

    def restricts_files(self, settings: dict[str, object]) -> bool:
        return field(settings, "sandbox", "enabled") is True

    def read(self, event: Event) -> Event | None:
        failed = event.name == "PostToolUseFailure"
        if event.tool == "Edit" or (event.tool == "Write" and not failed):
            return Edit(event, [event.text("tool_input", "path")], failed)
        output, _, last = event.text("tool_result", "text_result_for_llm").rpartition("<shellId: ")
        code = number_after("completed with exit code ", last.partition(" ")[2].rstrip(">\n"))
        if event.tool != "Bash" or code is None:  # it is still running
            return None
        first = output.partition("\n")[0]
        saved = first.partition("Saved to: ")[2] if first.startswith(_TOO_LARGE) else ""
        return Ran(event, output, code, saved=saved if "-copilot-tool-output-" in saved else "")

    def reply(self, event: Event, context: str) -> dict[str, object]:
        return {"additionalContext": context}


AGENT = Copilot()
