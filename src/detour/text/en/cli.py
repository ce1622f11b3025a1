from detour.text import Catalog

MESSAGES: Catalog = {
    "bug": (
        "Detour met a bug of its own ({error}). Please report it with the traceback in {path}; "
        "`detour status` shows anything unfinished."
    ),
    "cwd_gone": "The current directory has been deleted. `cd` to one that exists.",
    "go_ahead": "Go ahead?",
    "language": "There is no language `{language}`. Choose one of {known}.",
    "misspelt_command": "There is no command `{name}`. Did you mean `detour {nearest}`?",
    "more_lines": (
        "... and {count} more line.",
        "... and {count} more lines; --dry-run shows them all.",
    ),
    "needs_run": "To run a program, use `detour run -- {words}`.",
    "no_command": "Give a command. `detour --help` lists them.",
    "platform": "Detour runs on Linux and macOS. On Windows, use WSL.",
    "stopped": "Stopped by a signal.",
    "system_error": "{path}: {error}. Fix that and try again.",
    "unknown_command": (
        "There is no command `{name}`. To run a program, use `detour run -- {words}`; `detour "
        "--help` lists the commands."
    ),
    "usage": "{problem}. See `{command} --help`.",
    "wants_seconds": "`{value}` is not a time limit. Give a positive number of seconds.",
}
