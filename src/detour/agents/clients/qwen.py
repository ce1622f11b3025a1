from detour.agents.agent import TOOL_SECONDS, Agent, folder_in, names_a_tool
from detour.agents.clients.gemini import read_report
from detour.agents.events import Edit, Event, field

_SAVED = "Tool output was too large and has been truncated.\nThe full output has been saved to: "
_FILE_TOOLS = ("Read", "Edit", "Write", "ReadFile", "WriteFile", "read_file", "edit", "write_file")


class Qwen(Agent):
    name, title = "qwen", "Qwen Code"
    own_files = (".qwen", ".qwenignore")
    events = {
        "PostToolUse": "run_shell_command|edit|write_file",
        "PostToolUseFailure": "run_shell_command|edit",
        "SessionStart": "",
    }
    timeout, folder_key = (
        10_000,
        "directory",
    )  # every version reads so high a number as milliseconds
    allows_comments = True
    server_options = {"timeout": TOOL_SECONDS * 1000}
    serverless_mode = ("tools", "executionSandbox")
    needs_launcher = True  # it takes BASH_ENV only from the environment that it is started in

    def files(self, project: str | None) -> tuple[str, str]:
        folder = f"{project}/.qwen" if project else folder_in("QWEN_HOME", "~/.qwen")
        return f"{folder}/settings.json", f"{folder}/settings.json"

    def restricts_files(self, settings: dict[str, object]) -> bool:
        rules = [field(settings, "permissions", verdict) for verdict in ("deny", "ask")]
        rules.append(field(settings, "tools", "exclude"))
        return any(names_a_tool(each, _FILE_TOOLS) for each in rules)

    def read(self, event: Event) -> Event | None:
        failed = event.name == "PostToolUseFailure"
        if event.field("is_interrupt") or event.field("tool_input", "is_background"):
            return None
        if event.tool == "edit" or (event.tool == "write_file" and not failed):
            return Edit(event, [event.text("tool_input", "file_path")], failed)
        if event.tool != "run_shell_command":
            return None
        said = event.text("error") or event.text("tool_response", "llmContent")
        saved = said[len(_SAVED) :].partition("\n")[0] if said.startswith(_SAVED) else ""
        heading = f"Command: {event.text('tool_input', 'command')}\nDirectory: "
        if said.startswith(heading):
            said = said[len(heading) :].partition("\n")[2]
        return read_report(event, said, saved)


AGENT = Qwen()
