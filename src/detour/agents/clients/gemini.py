import os

from detour.agents.agent import TOOL_SECONDS, Agent, folder_in, names_a_tool
from detour.agents.events import Edit, Event, Ran, field, number_after
from detour.store.state import names_in

_TRAILERS = (
    *("Error: (none)", "Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: "),
    "</untrusted_context>",
)
_FILE_TOOLS = ("read_file", "write_file", "replace", "*")


class Gemini(Agent):
    name, title = "gemini", "Gemini CLI"
    own_files = (".gemini", ".geminiignore")
    events = {"AfterTool": "run_shell_command|replace|write_file", "SessionStart": ""}
    timeout, folder_key, stop_events = 10_000, "dir_path", ("AfterTool",)
    allows_comments, start_note = True, "agents.trust_folder"
    off_switch = ("hooksConfig", "enabled"), False
    # It withholds variables whose names sound secret, unless they are named here.
    server_options = {
        "timeout": TOOL_SECONDS * 1000,
        "env": {"SSH_AUTH_SOCK": "${SSH_AUTH_SOCK:-}"},
    }
    needs_launcher = True  # it loads one `.env` only, and a project's comes first

    def files(self, project: str | None) -> tuple[str, str]:
        file = f"{project or folder_in('GEMINI_CLI_HOME', '~')}/.gemini/settings.json"
        return file, file

    def dotenv(self) -> str | None:
        home = folder_in("GEMINI_CLI_HOME", "~")
        own = f"{home}/.gemini/.env"
        return own if os.path.exists(own) or not os.path.exists(f"{home}/.env") else None

    def rule_files(self, project: str | None) -> list[str]:
        folder = os.path.dirname(settings := self.files(project)[0])
        policies = sorted(name for name in names_in(f"{folder}/policies") if name.endswith(".toml"))
        return [settings, *(f"{folder}/policies/{name}" for name in policies)]

    def restricts_files(self, settings: dict[str, object]) -> bool:
        rules = settings.get("rule")
        limits = (
            [r for r in rules if field(r, "decision") != "allow"] if type(rules) is list else []
        )
        named = [field(settings, "tools", "exclude"), *(field(rule, "toolName") for rule in limits)]
        return bool(field(settings, "tools", "core") or field(settings, "tools", "sandbox")) or any(
            names_a_tool([each] if isinstance(each, str) else each, _FILE_TOOLS) for each in named
        )

    def read(self, event: Event) -> Event | None:
        failed = bool(event.field("tool_response", "error"))
        if event.tool == "replace" or (event.tool == "write_file" and not failed):
            return Edit(event, [event.text("tool_input", "file_path")], failed)
        if event.tool != "run_shell_command" or event.field("tool_input", "is_background"):
            return None
        said = event.text("tool_response", "llmContent").removeprefix("<untrusted_context>").strip()
        return read_report(event, said)

    def reply(self, event: Event, context: str) -> dict[str, object]:
        """It drops context that is added to a tool's error, but shows a refusal in its place."""
        if error := event.text("tool_response", "error", "message"):
            return {"decision": "deny", "reason": f"{error}\n{context}"}
        return super().reply(event, context)


def read_report(event: Event, said: str, saved: str = "") -> Ran | None:
    """The agent's own lines come last; one like them further up is the command's."""
    if said.startswith(("Command was cancelled", "Command was automatically cancelled")):
        return None
    lines, codes = said.rsplit("\n", len(_TRAILERS)), []
    while lines and lines[-1].startswith(_TRAILERS):
        codes.append(number_after("Exit Code: ", lines.pop()))
    unstated = 0 if said.startswith("Output: ") else None  # None: a summary replaced the text
    code = next((code for code in codes if code is not None), unstated)
    output = "\n".join(lines).removeprefix("Output: ")
    return Ran(event, "" if output == "(empty)" else output, code, saved=saved)


AGENT = Gemini()
