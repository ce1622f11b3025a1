"""Shells and launchers that cannot find a program, and tools that cannot find their project."""

import re
from collections.abc import Iterator
from itertools import pairwise

from detour.diagnose.transcript import Clue, Transcript, found

_NAME = r"(?P<name>[^\s:'\"]+)"
_QUOTED = r"[\u2018']?(?P<name>[^\s:\u2019'/]+)[\u2019']?"
_LINE = r": (?:line |Zeile )?\d+"
# Who speaks: a shell, Detour in its place, or a script that gives its name and line.
_SHELL = rf"(?:[^\s:]*sh|detour|\(eval\)|[^\s:]+(?={_LINE}: ))(?:{_LINE}|:\d+)?"
_NO_PROGRAM = (
    (
        ": command not found",
        rf"(?:{_SHELL}|sudo|g?make\S*): (?:exec: )?{_NAME}: command not found$",
    ),
    (": Command not found", rf"g?make\S*: {_NAME}: Command not found$"),
    ("command not found: ", rf"(?:[^\s:]+(?::\d+)?: )?command not found: {_NAME}$"),
    (": not found", rf"{_SHELL}: (?:exec: |eval: )?{_NAME}: not found$"),
    (": Kommando nicht gefunden", rf"{_SHELL}: {_NAME}: Kommando nicht gefunden"),
    (": command not found", rf"(?:pyenv: |rbenv: )?{_NAME}: command not found$"),
    ("' not found", rf"Command '{_NAME}' not found[,.]"),
    ("Unknown command", rf"fish: Unknown command:? '?{_NAME}"),
    ("Failed to spawn: ", r"error: Failed to spawn: `?(?P<name>[^`]+)"),
    ("Command not found: ", rf"Command not found: {_NAME}$"),
    ('" not found', rf'(?:\s*\[?ERR_PNPM_\w+\]?\s+|error )Command "{_NAME}" not found'),
    ("` not found", r"Executable `(?P<name>[^`]+)` not found"),
    ("` not found", r"`(?P<name>[\w.-]+)` not found\."),
    ("not found in $PATH", r'(?:docker: |\S+\.go:\d+: ).*exec: "(?P<name>[^"]+)": executable file'),
    (" not found.", rf"nox > Program {_NAME} not found"),
    ("failed to run command", rf"\w+: failed to run command {_QUOTED}: No such"),
    (
        ": No such file",
        rf"(?:[^\s:]*env|g?make\S*|xargs): {_QUOTED}: No such file",
    ),
    (
        ": No such file",
        rf"{_SHELL}: (?P<name>\S*bin/(?!activate)[^\s:/]+): No such file or directory$",
    ),
)
_NO_FILE = (
    rf"{_SHELL}: (?:no such file or directory: |(?=[^:]+: No such file or directory$))"
    r"(?P<name>[^:]+)"
)
_NO_PROJECT = (
    ("no makefile found", "Makefile", r"g?make\S*: \*\*\* No targets specified and no makefile"),
    ("No rule to make", "", r"g?make: \*\*\* No rule to make target [`'](?P<name>[^']+)'\.  Stop"),
    ("package.json", "package.json", r"npm (?:error|ERR!) enoent .*package\.json"),
    ("ERR_PNPM_NO_", "package.json", r".{0,3}ERR_PNPM_NO_(?:IMPORTER_MANIFEST_FOUND|PKG_MANIFEST)"),
    ("package.json", "package.json", r"error Couldn't find a package\.json file"),
    ("Cargo.toml", "Cargo.toml", r"error: could not find `Cargo\.toml`"),
    ("go.mod file not", "go.mod", r"go: go\.mod file not found"),
    ("main module", "go.mod", r"(?:go: cannot find|pattern .* does not contain) main module"),
    ("pyproject.toml", "pyproject.toml", r"error: No `pyproject\.toml` found"),
    ("pyproject.toml", "pyproject.toml", r"Poetry could not find a pyproject\.toml"),
    ("no configuration file", "compose.yaml", r"no configuration file provided: not found"),
    ("can't open file", "", r"[^\s:]*python[\d.]*: can't open file '(?P<name>.+)': \[Errno 2\]"),
    ("directory not found", "", r"ERROR: file or directory not found: (?P<name>[^:]+)"),
)
_NO_FOLDER = (
    r"[^\s:]+:(?: line \d+:| \d+:)? ?cd:(?:\d+:)? (?:(?:no such file or directory: |can't cd to )"
    r"|(?=.+: No such file))(?P<name>[^:]+)"
)
_NOT_SEARCHED = r"(?P<code>rg|grep): (?P<name>[^/:][^:]*): No such file or directory"
_TAKES_ONE = r"-[gtTABCm]|--(?:i?glob|type|include|exclude|exclude-dir|max-count|context)"


def read(out: Transcript) -> Iterator[Clue]:
    seen: set[int] = set()
    for cue, pattern in _NO_PROGRAM:
        for at, match in out.matches(cue, pattern):
            if at not in seen and not _is_something_else(out, at):
                seen.add(at)
                yield Clue(at, found("command-not-found", "shell", match))
    # A shell says the same of a file that it should run and of one that it should redirect from.
    for at, match in out.matches("o such file", _NO_FILE):
        runs = any(match["name"] in command.argv[:1] for command in out.commands)
        if at not in seen and (runs or out.failure.exit_code == 127):
            yield Clue(at, found("command-not-found", "shell", match))
    for cue, name, pattern in _NO_PROJECT:
        for at, match in out.matches(cue, pattern):
            yield Clue(at, found("wrong-directory", "shell", match, name=name or match["name"]))
    for at, match in out.matches("cd:", _NO_FOLDER):
        yield Clue(at, found("wrong-directory", "shell", match, code="cd"))
    yield from _nowhere_to_search(out)


def _nowhere_to_search(out: Transcript) -> Iterator[Clue]:
    """One absent path is a wrong guess. If all of several are, so is the folder."""
    absent = list(out.matches(": No such file", _NOT_SEARCHED))
    names = {match["name"] for _, match in absent}
    if len(names) < 2 or len(absent) < sum(map(bool, out.lines)) or not out.failure.exit_code:
        return
    for each in out.commands:
        pairs = pairwise(each.argv)
        words = [w for before, w in pairs if w[:1] != "-" and not re.fullmatch(_TAKES_ONE, before)]
        if each.program == absent[0][1]["code"] and set(words[1:]) == names:
            yield from (Clue(at, found("wrong-directory", "shell", match)) for at, match in absent)


def _is_something_else(out: Transcript, at: int) -> bool:
    """A missing makefile reads like a missing program, and start-up files complain in passing."""
    line = out.lines[at]
    if line.startswith(("make", "gmake")) and "No rule to make" in out.line(at + 1):
        return True
    return line.partition(":")[0].endswith((".bashrc", ".zshrc", "profile", ".zshenv"))
