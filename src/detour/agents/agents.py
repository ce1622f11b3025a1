"""Where each coding agent keeps its settings, and which of its events Detour listens to."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

HOOK_SECONDS = 10
TOOL_SECONDS = 3600  # a flow may hold a whole test suite


class Agent(NamedTuple):
    title: str
    events: Mapping[str, str]  # each with its matcher; empty for every occasion
    timeout: int  # in the agent's own unit
    servers_key: str
    server_options: Mapping[str, object]


AGENTS = {
    "claude": Agent(
        "Claude Code",
        {
            "PostToolUse": "Bash|Edit|MultiEdit|Write",
            "PostToolUseFailure": "Bash|Edit|MultiEdit",
            "SessionStart": "",
        },
        HOOK_SECONDS,
        "mcpServers",
        {"type": "stdio"},
    ),
    "codex": Agent(
        "Codex CLI",
        {"PostToolUse": "Bash|apply_patch", "SessionStart": ""},
        HOOK_SECONDS,
        "mcp_servers",
        {
            "startup_timeout_sec": 30,
            "tool_timeout_sec": TOOL_SECONDS,
            # Codex passes a server only the variables that are named.
            "env_vars": [
                *("DETOUR_STATE_DIR", "DETOUR_LANG", "XDG_STATE_HOME"),
                *("VIRTUAL_ENV", "SSH_AUTH_SOCK"),
            ],
        },
    ),
    "gemini": Agent(
        "Gemini CLI",
        {"AfterTool": "run_shell_command|replace|write_file", "SessionStart": ""},
        HOOK_SECONDS * 1000,
        "mcpServers",
        {"timeout": TOOL_SECONDS * 1000},
    ),
}


class Places(NamedTuple):
    hooks: Path
    servers: Path  # of MCP


def places(agent: str, project: Path | None) -> Places:
    """A project's settings files, or with None, the user's."""
    if agent == "claude":
        if project:
            return Places(project / ".claude/settings.json", project / ".mcp.json")
        moved = _moved("CLAUDE_CONFIG_DIR")
        folder = moved or Path.home() / ".claude"
        return Places(folder / "settings.json", (moved or Path.home()) / ".claude.json")
    if agent == "codex":
        folder = project / ".codex" if project else _moved("CODEX_HOME") or Path.home() / ".codex"
        return Places(folder / "hooks.json", folder / "config.toml")
    file = (project or _moved("GEMINI_CLI_HOME") or Path.home()) / ".gemini/settings.json"
    return Places(file, file)


def _moved(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(os.path.abspath(os.path.expanduser(value))) if value else None
