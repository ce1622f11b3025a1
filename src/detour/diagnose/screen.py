"""The substrings that wake each reader. This module imports nothing, so asking it is free."""

GERMAN_GIT = (
    *("Schwerwiegend: ", "Fehler: ", "Hinweis: ", "Warnung: ", "KONFLIKT", "Konflikte"),
    *("Git-Prozess", "losgelöst", "keinem Branch", "keine Tracking-", "nichts zu", "Identität"),
    *("Commit vorgemerkt", "Die Datenbank", "Ihre Konfiguration"),
)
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
    "ty": ("error[",),
    "tsc": (" error TS",),
    "eslint": (" error  ", " Error: ", "✖ ", "too many warnings"),
    "node": ("Error", "Module not found", "[ERROR] Could not resolve"),
    "go": (".go:", "--- FAIL: ", " issues:", "goroutine "),
    "rust": (".rs:", "Diff in ", "... FAILED", " stdout ----"),
    "linters": (" MD0", " [SC", "^ SC", "- SC", " lint/", " format ━", ".rb:", "[error] ", " DL"),
    "compilers": ("error: ",),
    "git": (
        *("fatal: ", "error: ", "hint: ", "remote: ", "warning: ", "ERROR: ", "ssh: ", "rejected"),
        *("CONFLICT", "Automatic merge", "needs merge", "resulted in conflicts", "You must edit"),
        *("Another git", "remove the file", "e to create", "detached", "on a branch", "any branch"),
        *("Auto packing", "gc.log", "last gc run", "unreachable", "to commit", "Not committing"),
        *("tracking information", "without a tracking", "push.default", "no such ref"),
        *("identity unknown", "ermission denied", "error: 403", "Host key verif", "hook refused"),
        *("stash them", "git remote prune", "run me again"),
        *GERMAN_GIT,
    ),
    "hooks": ("- hook id: ", "husky ", "--fail-on-changes", "🥊 ", "✗ ", "hook failed"),
    "shell": (
        *("not found", "o such file", "nicht gefunden", "Unknown command", "Failed to spawn"),
        *("make: ***", "no makefile", "package.json", "ERR_PNPM_NO_", "could not find", "cd:"),
        *("main module", "No `pyproject"),
    ),
    "machine": (
        *("space left", "quota exceeded", "only file system", "not permitted", " in use"),
        *("already allocated", "andbox", "gh auth login", "Bad credentials", "Failed to log in"),
        *("logged in", " code E", "xpired", "Reauthentication", "unauthorized: ", "az login"),
    ),
}

# Programs that print a file's text or their own arguments, never a verdict.
VIEWERS = frozenset({
    "cat", "bat", "head", "tail", "less", "more", "tac", "nl", "grep", "egrep", "fgrep", "zgrep",
    "zcat", "rg", "ag", "sed", "awk", "cut", "sort", "uniq", "tr", "wc", "tee", "jq", "yq", "diff",
    "cmp", "strings", "echo", "printf", "ls", "find", "fd", "tree", "du", "df", "ps", "stat",
    "column", "journalctl", "dmesg", "cd", "pushd", "popd", "export", "set", "unset", "true", ":",
    "sleep", "pwd", "for", "done", "fi", "test", "[", "[[", "which",
})  # fmt: skip


def worth_reading(output: str, command: str) -> bool:
    """False when `diagnose` would surely find nothing in a command that exited 0 or may have."""
    if "\x1b" in output:  # colour can split a cue
        return True
    parts = command.replace("2>&1", "").translate(str.maketrans("|;&", "\n\n\n")).split("\n")
    programs = {words[0] for part in parts if (words := part.split())}
    if programs and programs <= VIEWERS:
        return any(cue in output for cue in CUES["shell"])
    return may_be_json(output) or any(cue in output for cues in CUES.values() for cue in cues)


def may_be_json(output: str) -> bool:
    return output[:100].lstrip("\ufeff \t\r\n").startswith(("{", "```", "//"))
