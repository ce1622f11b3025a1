from detour.text import Catalog

MESSAGES: Catalog = {
    "opening": (
        "usage: detour COMMAND [OPTIONS]\n\n"
        "When a command fails in a known way, Detour applies the fix, checks it and carries on.\n\n"
        "  detour run -- pytest    try it on one command\n"
        "  detour install shell    have commands repaired as you type them"
    ),
    "closing": "`detour COMMAND --help` explains a command. Every command takes --json and --lang.",
    "to_set_up": "Switch it on or off:",
    "install": "set Detour up for your shell or a coding agent",
    "uninstall": "remove Detour from your shell or a coding agent",
    "shell": "print the shell functions, to try them without installing",
    "completion": "print tab completions for bash, zsh or fish",
    "to_repair": "Repair a failure:",
    "run": "run a command, or the steps of detour.toml, and repair known failures",
    "fix": "apply the fix for a failure that has already happened",
    "explain": "say what went wrong in a command's output, and change nothing",
    "to_review": "See what happened, or take it back:",
    "status": "list open failures, and runs that are under way or were interrupted",
    "log": "show recent runs, with the diff of each fix",
    "output": "print or search the last command's output",
    "undo": "take back the last run's fixes",
    "ui": "show all of this on a local web page",
    "to_automate": "Automate a project's checks:",
    "init": "write a detour.toml with this project's checks as its steps",
    "resume": "continue from the step that failed or was interrupted",
    "catalog": "list the known fixes, or draft one of your own",
    "trust": "allow the custom fixes and commands in this project's detour.toml",
    "fleet": "run the same steps in many repositories",
    "to_build": "Build it into an agent or a service:",
    "mcp": "serve Detour's tools to a coding agent over MCP",
    "patch": "apply a model's edit exactly, or not at all",
    "sync": "keep a git clone level with its remote, without hanging on a fetch",
    "to_troubleshoot": "Check on Detour itself:",
    "doctor": "check the set-up, and clean up after a crash",
    "forensics": "print a report of recent runs, to attach to a bug report",
}
