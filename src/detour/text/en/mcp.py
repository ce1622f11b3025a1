from detour.text import Catalog

MESSAGES: Catalog = {
    "bad_argument": "`{tool}` cannot use its argument `{argument}`: {problem}.",
    "broke": "The tool failed unexpectedly ({error}). The `status` tool shows what is pending.",
    "commit": "Update {files}",
    "message_and_paths": "Give both `message` and `paths` to commit, or neither to only sync.",
    "needs_extra": (
        "`detour mcp` needs the `mcp` extra. Install Detour again with it. With pipx, run "
        "`pipx install --force '.[mcp,ui]'` in a clone of Detour."
    ),
    "no_commands": (
        "This server runs only the flows and steps of detour.toml. The user can allow command "
        "lines by starting it as `detour mcp --allow-commands`."
    ),
    "no_json": "`detour mcp` speaks the protocol on stdout, so it takes no --json.",
    "no_question": "That question was already answered. Call the tool again from the start.",
    "not_written": "Nothing was written. {reason}",
    "settings_file": (
        "{path} holds a coding agent's or Detour's own settings, so these tools neither read nor "
        "change it. That is for the user."
    ),
    "unknown_argument": "`{tool}` has no argument {unknown}. Its arguments: {known}.",
    "untrusted": (
        "{file} is not trusted as it is now, so nothing ran. Only the user can change that, by "
        "reading it and running `detour trust` in its folder."
    ),
    "worker_died": "The operation was killed before it ended. The `status` tool has its report.",
    "working": "Still working.",
}
