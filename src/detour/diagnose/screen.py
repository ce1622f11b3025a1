"""The substrings that wake each reader. This module imports nothing, so asking it is free."""

# In reading order: a test runner comes first, and claims the lines that its tests printed.
CUES = {
    "pytest": (
        *("E   ", "___ ", "_ test", "FAILED", "ERROR", "= FAILURES =", "loading conftest"),
        "unrecognized arguments",
    ),
    "node_tests": ("  ● ", " FAIL "),
    "python": ("Error: ", "Traceback (most", "No module named"),
    "ruff": (" --> ", ".py:", ".pyi:", ".ipynb:", "Would reformat", "Found "),
    "formatters": ("would reformat", "would be reformatted", "Imports are incorrectly", "[warn] "),
    "mypy": (": error:",),
    "pyright": (" - error: ",),
    "tsc": (" error TS",),
    "eslint": (" error  ", " Error: ", "✖ ", "too many warnings"),
    "node": ("Error", "Module not found", "[ERROR] Could not resolve"),
    "go": (".go:", "--- FAIL: ", " issues:", "goroutine "),
    "rust": (".rs:", "Diff in ", "... FAILED", " stdout ----"),
    "linters": (" MD0", " [SC", "^ SC", "- SC", " lint/", " format ━", ".rb:", "[error] ", " DL"),
    "compilers": ("error: ",),
    "git": (
        *("fatal: ", "error: ", "hint: ", "remote: ", "warning: ", "ERROR: ", "ssh: ", "rejected"),
        *("CONFLICT", "Automatic merge", "ould not apply", "needs merge", "Another git"),
        *("detached", "remove the file", "Auto packing", "gc.log", "on a branch", "on any branch"),
        *(
            "to commit",
            "tracking information",
            "identity unknown",
            "ermission denied",
            "error: 403",
        ),
        *("no such ref", "Host key verif", "resulted in conflicts", "You must edit", "unreachable"),
        *("Not committing", "stash them", "git remote prune", "last gc run", "hook refused"),
        *("Schwerwiegend: ", "Fehler: ", "Hinweis: ", "Warnung: ", "KONFLIKT", "Git-Prozess"),
        *("losgelöst", "keinem Branch", "keine Tracking-", "nichts zu", "Commit vorgemerkt"),
        *("Konflikte", "Die Datenbank", "Identität", "Ihre Konfiguration"),
    ),
    "hooks": ("- hook id: ", "husky ", " failed to spawn", "🥊 ", "hook failed"),
    "shell": (
        *("not found", "No such file", "nicht gefunden", "Unknown command", "Failed to spawn"),
        *("make: ***", "no makefile", "package.json", "ERR_PNPM_NO_", "could not find", "cd:"),
        *("main module", "No `pyproject"),
    ),
    "machine": (
        *("space left", "quota exceeded", "only file system", "not permitted", " in use"),
        *("already allocated", "andbox", "gh auth login", "Bad credentials", "Failed to log in"),
        *("logged in", " code E", "xpired", "Reauthentication", "unauthorized: ", "az login"),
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
