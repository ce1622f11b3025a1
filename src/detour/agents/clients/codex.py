from detour.agents.events import TOOL_SECONDS, Agent, Edit, Event, Ran, folder_in

_PATCH_HEADERS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ")
_PATCH_FAILED = ("apply_patch verification failed", "Failed to find ", "Invalid patch")


class Codex(Agent):
    name, title = "codex", "Codex CLI"
    events = {"PostToolUse": "Bash|apply_patch", "SessionStart": ""}
    server_options = {
        "startup_timeout_sec": 30,
        "tool_timeout_sec": TOOL_SECONDS,
        # Codex passes a server only the variables that are named.
        "env_vars": [
            *("DETOUR_STATE_DIR", "DETOUR_LANG", "XDG_STATE_HOME", "VIRTUAL_ENV", "SSH_AUTH_SOCK")
        ],
    }
    off_switch = ("features", "hooks"), False
    servers_key, start_note = "mcp_servers", "agents.trust_hook"
    can_stop = merges_scopes = False

    def files(self, project: str | None) -> tuple[str, str]:
        folder = f"{project}/.codex" if project else folder_in("CODEX_HOME", "~/.codex")
        return f"{folder}/hooks.json", f"{folder}/config.toml"

    def read(self, event: Event) -> Event | None:
        output, code = event.streams(), event.field("tool_response", "exit_code")
        if event.tool == "Bash":
            return Ran(event, output, code if type(code) is int else None)
        if event.tool != "apply_patch":
            return None
        lines = event.text("tool_input", "command").splitlines()
        names = [
            line.split(": ", 1)[1].strip() for line in lines if line.startswith(_PATCH_HEADERS)
        ]
        if failed := output.startswith(_PATCH_FAILED):
            names = [name for name in names if len(names) == 1 or name in output[:2000]]
        return Edit(event, list(dict.fromkeys(names)), failed)


AGENT = Codex()
