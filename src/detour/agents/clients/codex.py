import json
import os

from detour.agents.agent import SERVER_VARIABLES, TOOL_SECONDS, Agent, folder_in
from detour.agents.events import Edit, Event, Ran, ends_of_file, field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from detour.agents.settings import Settings, Table
    from detour.text import Message

_UPDATE = "*** Update File: "
_HEADERS = (_UPDATE, "*** Add File: ", "*** Delete File: ")
_TRANSCRIPT_READS = (2**16, 2**22)  # bytes; a command's row holds its output, so it can be long


class Codex(Agent):
    name, title = "codex", "Codex CLI"
    own_files = (".codex", ".agents")
    # A patch that fails has no event after it, so it is known by the one before.
    events = {"PostToolUse": "Bash|apply_patch", "PreToolUse": "apply_patch", "SessionStart": ""}
    escalation = "agents.escalate"
    off_switch = ("features", "hooks"), False
    merges_scopes, start_note = False, "agents.trust_hook"
    servers_key = "mcp_servers"
    server_options = {
        "startup_timeout_sec": 30,
        "tool_timeout_sec": TOOL_SECONDS,
        "env_vars": list(SERVER_VARIABLES),
    }
    bash_env_setting, skips_bash_env = ("shell_environment_policy", "set"), ("bash", "zsh")

    def files(self, project: str | None) -> tuple[str, str]:
        folder = f"{project}/.codex" if project else folder_in("CODEX_HOME", "~/.codex")
        return f"{folder}/hooks.json", f"{folder}/config.toml"

    def rule_files(self, project: str | None) -> list[str]:
        return [self.files(project)[1]]

    def restricts_files(self, settings: dict[str, object]) -> bool:
        return settings.get("sandbox_mode") == "read-only" or "default_permissions" in settings

    def read(self, event: Event) -> Event | None:
        is_done = event.name == "PostToolUse"
        if event.tool == "apply_patch":
            lines = event.text("tool_input", "command").splitlines()
            headers = [line for line in lines if line.startswith(_HEADERS if is_done else _UPDATE)]
            names = [line.split(": ", 1)[1].strip() for line in headers]
            return Edit(event, names, False if is_done else None)
        if event.tool != "Bash" or not is_done:
            return None
        code, session_folder = _from_transcript(event)
        ran = Ran(event, event.streams(), code)
        if isinstance(session_folder, str) and os.path.isdir(session_folder):
            ran.cwd = (
                session_folder  # the payload's is the command's own, which the next one leaves
            )
        return ran

    def problems(self, hooks: "Settings") -> "Iterator[tuple[str, Message]]":
        from detour.agents.entries import own_hooks
        from detour.agents.settings import Settings
        from detour.text import say

        trust = field(Settings(self.files(None)[1], self).data, "hooks", "state")
        for event, group, handler in own_hooks(hooks):
            key, digest = trust_entry(hooks, event, group, handler)
            if field(trust, key, "trusted_hash") != digest or field(trust, key, "enabled") is False:
                yield "hook-untrusted", say("agents.trust_hook", agent=self.title)
                return


def trust_entry(hooks: "Settings", event: str, group: "Table", handler: "Table") -> tuple[str, str]:
    """The key and the hash under which Codex records that the user trusts a hook."""
    import hashlib

    label = "".join(f"_{c.lower()}" if c.isupper() else c for c in event).lstrip("_")
    place = hooks.data["hooks"][event].index(group), group["hooks"].index(handler)
    identity = group | {"event_name": label, "hooks": [{"async": False, "timeout": 600} | handler]}
    spelled = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = hashlib.sha256(spelled.encode(errors="replace")).hexdigest()
    return f"{hooks.path}:{label}:{place[0]}:{place[1]}", f"sha256:{digest}"


def _from_transcript(event: Event) -> tuple[object, object]:
    """The command's exit code, unless the sandbox denied it, and the session's folder."""
    call, code, folder = event.text("tool_use_id"), None, None
    for size in _TRANSCRIPT_READS:
        rows = ends_of_file(event.text("transcript_path"), size).split("\n")
        folder = folder or field(_row(rows[0]), "payload", "cwd")
        items = (field(_row(row), "payload", "item") for row in reversed(rows) if call in row)
        if call and (item := next((each for each in items if field(each, "id") == call), None)):
            code = field(item, "exit_code")
            break
    return code, folder


def _row(line: str) -> object:
    try:
        return json.loads(line)
    except ValueError:
        return None


AGENT = Codex()
