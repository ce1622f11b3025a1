"""The substrings that wake each reader. This module imports nothing, so asking it is free."""

# In reading order: a test runner comes first, and claims the lines that its tests printed.
CUES = {
    "pytest": (
        *("\nE   ", "___ ", "_ test", "FAILED ", "ERROR ", "ERROR: ", "= FAILURES =", "!!! "),
        "unrecognized arguments",
    ),
    "python": ("Error", "Traceback (most", "No module named", "FAIL: "),
    "ruff": (" --> ", ".py:", ".pyi:", ".ipynb:", "ould reformat", "::error ", "[*] ", "Found "),
    "formatters": ("would reformat", "would be reformatted", "Imports are incorrectly", "[warn] "),
    "mypy": (": error: ",),
    "pyright": (" - error: ",),
    "git": (
        *("fatal: ", "error: ", "hint: ", "remote: ", "warning: ", "ERROR: ", "ssh: ", " ! ["),
        *(
            "CONFLICT",
            "Automatic merge",
            "ould not apply",
            "needs merge",
            "Another git",
            "detached",
        ),
        *("remove the file", "Auto packing", "gc.log", "on a branch", "on any branch", "to commit"),
        *("tracking information", "identity unknown", "Please tell me", "ermission denied"),
        *("no such ref", "Host key verif", "Schwerwiegend: ", "Fehler: ", "Hinweis: ", "KONFLIKT"),
        *("Warnung: ", "Git-Prozess", "losgelöst", "Branch", "ommit", "komprimiere", "Identität"),
    ),
}


def worth_reading(output: str, command: str) -> bool:
    """False when `diagnose` would surely find nothing in a command that exited 0 or may have."""
    if "\x1b" in output or "\r" in output or output[:100].lstrip("\ufeff \t\n").startswith("{"):
        return not _only_shows_a_file(command)  # colour can split a cue; JSON may be forensics
    return not _only_shows_a_file(command) and any(
        cue in output for cues in CUES.values() for cue in cues
    )


def _only_shows_a_file(command: str) -> bool:
    plain = not any(mark in command for mark in "|;&\n")
    return plain and command.startswith(("cat ", "head ", "tail ", "grep ", "sed ", "ls "))
