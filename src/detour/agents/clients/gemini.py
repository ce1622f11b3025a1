from detour.agents.events import TOOL_SECONDS, Agent, Edit, Event, Ran, folder_in, number_after

_TRAILERS = (
    *("Error: (none)", "Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: "),
    "</untrusted_context>",
)


class Gemini(Agent):
    name, title = "gemini", "Gemini CLI"
    events = {"AfterTool": "run_shell_command|replace|write_file", "SessionStart": ""}
    server_options = {"timeout": TOOL_SECONDS * 1000}
    off_switch = ("hooksConfig", "enabled"), False
    folder_key = "dir_path"
    timeout, start_note, allows_comments = 10_000, "agents.trust_folder", True

    def files(self, project: str | None) -> tuple[str, str]:
        file = f"{project or folder_in('GEMINI_CLI_HOME', '~')}/.gemini/settings.json"
        return file, file

    def read(self, event: Event) -> Event | None:
        failed = bool(event.field("tool_response", "error"))
        if event.tool == "replace" or (event.tool == "write_file" and not failed):
            return Edit(event, [event.text("tool_input", "file_path")], failed)
        if event.tool != "run_shell_command" or event.field("tool_input", "is_background"):
            return None
        said = event.text("tool_response", "llmContent").removeprefix("<untrusted_context>").strip()
        if said.startswith(("Command was cancelled", "Command was automatically cancelled")):
            return None
        # Gemini's own lines come last; one like them further up is the command's.
        lines, codes = said.rsplit("\n", len(_TRAILERS)), []
        while lines and lines[-1].startswith(_TRAILERS):
            codes.append(number_after("Exit Code: ", lines.pop()))
        unstated = 0 if said.startswith("Output: ") else None  # None: a summary replaced the text
        code = next((code for code in codes if code is not None), unstated)
        output = "\n".join(lines).removeprefix("Output: ")
        return Ran(event, "" if output == "(empty)" else output, code)


AGENT = Gemini()
