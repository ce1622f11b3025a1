"""What Detour knows of a coding agent. Its module in `clients` says where it differs.

The hook imports this and that module, so both leave out `typing`, which would double its own time.
"""

import os

from detour.agents.events import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from detour.agents.settings import Settings, Table
    from detour.text import Message

TOOL_SECONDS = 3600  # a flow may hold a whole test suite
# What the server's fixes need of the user's environment, for agents that pass only what is named.
SERVER_VARIABLES = (
    *("DETOUR_STATE_DIR", "DETOUR_LANG", "XDG_STATE_HOME", "VIRTUAL_ENV", "SSH_AUTH_SOCK"),
    *("XDG_CONFIG_HOME", "CONDA_PREFIX", "PYTHONPATH", "GIT_SSH_COMMAND", "GIT_SSH"),
    *("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_CONFIG_FILE", "PIP_CERT", "SSL_CERT_FILE"),
    *("UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "GOPROXY"),
    *("NPM_CONFIG_REGISTRY", "npm_config_registry", "NODE_EXTRA_CA_CERTS"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"),
)


class Agent:
    name: str  # also of its program
    title: str
    own_files: tuple[str, ...]  # the files and folders of a project that hold its settings

    # Its hook.
    events: dict[str, str]  # each with its matcher; empty for every occasion
    timeout = 10  # in the agent's own unit
    folder_key = "workdir"  # the argument that says where a command runs
    stop_events: tuple[str, ...] = ()  # those whose reply can end the turn
    escalation = ""  # the sentence on how it asks to leave its sandbox

    # Its settings.
    allows_comments = False  # in JSON
    plugin = ("", "")  # the code around the JSON, where hooks are a `.js` file
    off_switch: tuple[tuple[str, ...], bool] = ("disableAllHooks",), True
    merges_scopes = True  # an equal hook of the user's and the project's runs once
    start_note = "agents.next_session"
    servers_key = "mcpServers"
    server_options: dict[str, object] = {}
    serverless_mode: tuple[str, ...] = ()  # a user's setting under which a server stops its start
    has_one_command_list = False  # a server's program and arguments are one list

    # The ways by which the shell functions reach its commands; see `repair.py`.
    session_file = ""  # a variable that names, for the hook, a file that each command reads first
    bash_env_setting: tuple[str, ...] = ()  # the table of variables that its commands get
    bash_env_switch = ""  # a setting without which it drops BASH_ENV
    skips_bash_env: tuple[str, ...] = ()  # its shells that read their start-up file instead
    needs_launcher = False  # BASH_ENV has to be set where it is started

    def files(self, project: str | None) -> tuple[str, str]:
        """Where its hooks and its MCP servers are set, for a project or for the user."""
        raise NotImplementedError

    def read(self, event: Event) -> Event | None:
        raise NotImplementedError

    def reply(self, event: Event, context: str) -> dict[str, object]:
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}}

    def rule_files(self, project: str | None) -> list[str]:
        return [self.files(project)[0]]

    def restricts_files(self, settings: "Table") -> bool:
        """Whether one of `rule_files` keeps the agent from reading or writing some file."""
        return False

    def dotenv(self) -> str | None:
        """A file of variables that it loads, and that Detour can add one to."""
        return None

    def problems(self, hooks: "Settings") -> "Iterator[tuple[str, Message]]":
        """What only this agent can have wrong, for `detour doctor`."""
        return iter(())


def folder_in(variable: str, usual: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or usual))


def names_a_tool(rules: object, tools: tuple[str, ...]) -> bool:
    """Whether a list of rules, such as `Read(.env)`, has one for any of these tools."""
    return isinstance(rules, list) and any(str(rule).partition("(")[0] in tools for rule in rules)
