"""The substrings that wake each reader. This module imports nothing, so asking it is free."""

GERMAN_GIT = (
    *("Schwerwiegend: ", "Fehler: ", "Hinweis: ", "Warnung: ", "KONFLIKT", "Konflikte"),
    *("Git-Prozess", "losgelöst", "keinem Branch", "keine Tracking-", "nichts zu", "Identität"),
    *("Commit vorgemerkt", "Die Datenbank", "Ihre Konfiguration", "(würde bestehende"),
)
# In reading order: a test runner comes first, and claims the lines that its tests printed.
CUES = {
    "pytest": (
        *("E   ", "___ ", "_ test", "FAILED", "ERROR", "= FAILURES =", "loading conftest"),
        "unrecognized arguments",
    ),
    "node_tests": ("  ● ", " FAIL "),
    "bun": ("(fail) ", "✗ ", "error: Cannot find "),
    "node_runner": ("not ok ", "✖ "),
    "dotnet": (": error ", "  Failed ", "  failed "),
    "python": ("Error: ", "Traceback (most", "No module named"),
    "derived": (
        *("needs to be updated", "changed significantly", "`npm ci` can only", "ERR_PNPM_"),
        *("does not contain pattern", "YN0028", "lockfile had changes", "the lock file "),
        *("diff current/go.", "updates to go.", "missing go.sum entry", "but not required"),
        "inconsistent vendoring",
    ),
    "ruff": (
        *("--> ", ".py:", ".pyi:", ".ipynb:", "Would reformat", "Would fix ", "Found "),
        "Failed to parse ",
    ),
    "formatters": (
        *("would reformat", "would be reformatted", "Imports are incorrectly", "[warn] "),
        "Format issues found",
    ),
    "mypy": (": error:",),
    "pyright": (" - error: ",),
    "ty": ("error[", "ERROR "),
    "tsc": (" error TS",),
    "eslint": (" error  ", " Error: ", "✖ ", "too many warnings"),
    "biome": (" ━━",),
    "oxlint": (",-[", "╭─[", ": error ", ": warning ", "[Error/", "[Warning/", ",title="),
    "reports": ('"noqa_row"', '"ruleId"', '"severity": "error"'),
    "node": (
        *("Error", "[error] Cannot find ", "Module not found", "[ERROR] Could not resolve"),
        *("error: Cannot find ", "error: Could not resolve"),
    ),
    "go": (".go:", "--- FAIL: ", " issues:", "goroutine "),
    "gofmt": (".go.orig ", ".go\n", "gofmt", "gofumpt", "goimports"),
    "rust": (
        *(".rs:", "Diff in ", "... FAILED", " stdout ----", " is not installed"),
        *("no such command: ", " FAIL [", " TIMEOUT [", " ABORT [", " SIGSEGV [", " SIGABRT ["),
    ),
    "linters": (" MD0", " [SC", "^ SC", "- SC", ".rb:", "[error] ", " DL"),
    "compilers": ("error: ",),
    "git": (
        *("fatal: ", "error: ", "hint: ", "remote: ", "warning: ", "ERROR: ", "ssh: ", "rejected"),
        *("CONFLICT", "Automatic merge", "needs merge", "resulted in conflicts", "You must edit"),
        *("Another git", "remove the file", "e to create", "detached", "on a branch", "any branch"),
        *("Auto packing", "gc.log", "last gc run", "unreachable", "to commit", "Not committing"),
        *("tracking information", "without a tracking", "push.default", "no such ref"),
        *("identity unknown", "ermission denied", "error: 403", "Host key verif", "hook refused"),
        *("stash them", "git remote prune", "run me again", "' with conflicts", ": unmerged ("),
        *("but did not specify", "Couldn't sign", "ssh_dispatch", "not responding"),
        *("non-fast-forward", "is behind", "fetch first", "error 403", "denied to", "index.lock"),
        *("another git", "auto packing"),
        *GERMAN_GIT,
    ),
    "hooks": ("- hook id: ", ".Failed", "husky ", "--fail-on-changes", "🥊 ", "✗ ", "hook failed"),
    "shell": (
        *("not found", "o such file", "nicht gefunden", "Unknown command", "Failed to spawn"),
        *("make: ***", "no makefile", "package.json", "ERR_PNPM_NO_", "could not find", "cd:"),
        *("main module", "No `pyproject"),
    ),
    "dialects": (
        *("no matches found", "bad pattern", " not found", "read-only variable: ", ": illegal "),
        *(
            ": invalid option",
            ": unrecognized option",
            "unknown primary",
            "-i may not",
            'sed: 1: "',
        ),
    ),
    "machine": (
        *("space left", "quota exceeded", "only file system", "not permitted", " in use"),
        *("already allocated", "andbox", "gh auth login", "Bad credentials", "Failed to log in"),
        *("logged in", " code E", "xpired", "Reauthentication", "unauthorized: ", "az login"),
        *("xcrun: error: ", "xcode-select: ", "the Xcode"),
    ),
    # Asked only if no other reader found a failure.
    "verdicts": (
        *(" fail", "FAIL", "Test Failed", "Failed! ", "ERROR: ", "error: ", " error"),
        *("No solution found", "npm ERR! ", ": *** ", "build stopped: ", "xited with code"),
        *(" Error(s)", "error Command", "were emitted", "To fix, run: ", "ELIFECYCLE"),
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
GIT_VIEWERS = frozenset({"log", "show", "diff", "grep", "blame", "status", "cat-file", "reflog"})
# A viewer fails only by being absent, or in an absent folder.
_NO_VIEWER = (
    *("command not found", ": not found", "' not found", "nicht gefunden", "Unknown command"),
    *("cd:", *CUES["dialects"]),
)
_GOOD_STARTS = (
    *("✓ ", "✔ ", "PASS ", "PASSED ", "ok ", "--- PASS: ", "=== RUN ", "npm warn ", "npm WARN "),
    *("Compiling ", "Downloading ", "Downloaded ", "Collecting ", "Requirement already "),
    *("test result: ok", "Found 0 errors", "0 errors", "# fail 0", "\u2139 fail 0"),
)
_GOOD_ENDS = (" ... ok", " 0 failures", " 0 failed", " 0 fail", " 0 Error(s)")
_TORN = 16_000  # a longer line loses only its torn word


def worth_reading(output: str, command: str) -> bool:
    """False when `diagnose` would surely find nothing in a command that exited 0 or may have."""
    output = _without_colour(output)
    if "\x1b" in output:  # any other escape can split a cue
        return True
    parts = command.replace("2>&1", "").translate(str.maketrans("|;&", "\n\n\n")).split("\n")
    line = [words for part in parts if (words := part.split())]
    tools = [words for words in line if words[0] not in VIEWERS]
    if line and all(words[0] == "git" and GIT_VIEWERS.intersection(words[1:2]) for words in tools):
        if tools and output.startswith(("fatal: ", "Schwerwiegend: ")):
            return True
        return any(cue in output for cue in _NO_VIEWER)
    if may_be_json(output):
        return True
    if any(words[:2] == ["git", "commit"] for words in tools) and " changed" not in output:
        return True  # a hook may have stopped it, in any words
    cues = [cue for group in CUES.values() for cue in group if cue in output]
    if cues:
        output = "\n".join(line for line in output.splitlines() if not _is_good_news(line))
    return any(cue in output for cue in cues)


def _without_colour(output: str) -> str:
    first, *rest = output.split("\x1b[")
    codeless = (part.lstrip("0123456789;") for part in rest)
    return first + "".join(part[1:] if part[:1] in "mK" else f"\x1b{part}" for part in codeless)


def _is_good_news(line: str) -> bool:
    """A passing test or a warning, whose name or place often holds a cue."""
    if line.lstrip().startswith(_GOOD_STARTS) or line.endswith(_GOOD_ENDS):
        return True
    place, verdict, *_ = *line.split(maxsplit=2), "", ""
    return ".py:" in place and verdict.endswith(("Warning:", "PASSED", "SKIPPED", "XFAIL"))


def both_ends(output: str, limit: int) -> str:
    """The start and the end of long output, less the torn lines, which may hold half a secret."""
    return "\n".join(output[start:stop] for start, stop in two_ends(output, limit))


def two_ends(output: str, limit: int) -> list[tuple[int, int]]:
    """Where each starts and stops, since a copy of one may take 16 MB."""
    if len(output) <= limit:
        return [(0, len(output))]
    end, start = limit // 2, len(output) + -limit // 2
    has_lines = "\n" in output[max(end - _TORN, 0) : end] and "\n" in output[start : start + _TORN]
    gaps = "\n" if has_lines else " \t\r\n"
    end = max(output.rfind(gap, 0, end) for gap in gaps)
    start = min(filter(None, (output.find(gap, start) + 1 for gap in gaps)), default=0)
    return [(0, end)] * (end >= 0) + [(start, len(output))] * (start > 0)


def may_be_json(output: str) -> bool:
    return output[:100].lstrip("\ufeff \t\r\n").startswith(("{", "```", "//"))
