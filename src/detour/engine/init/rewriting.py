"""Whether a project's script changes files, read from its text and from all that it starts."""

import fnmatch
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from detour.core.model import Argv
from detour.core.shell import commands
from detour.core.tools import is_check, tool
from detour.git.worktree import Worktree
from detour.host.project_files import read_text, scripts_in

_WRITING_OPTION = re.compile(
    r"--(?:write|fix(?:-only|-suggestions|-dangerously)?|apply(?:-unsafe)?|in-place|auto-?correct"
    r"(?:-all)?|update-?[sS]napshots?|snapshot-update)(?:=(?!false).*)?"
)
_WRITING_LETTERS = {
    **dict.fromkeys(("prettier", "gofmt", "gofumpt", "goimports", "shfmt", "codespell"), "w"),
    **dict.fromkeys(("sed", "perl", "clang-format", "yapf", "autopep8", "autoflake"), "i"),
    **dict.fromkeys(("jest", "vitest"), "u"),
    "rubocop": "aA",
}
# These write unless they are told to check, as does any `TOOL fmt`, `TOOL format` or `TOOL fix`.
_FORMATTERS = ("black", "isort", "rustfmt", "oxfmt", "stylua", "pyupgrade", "sort-package-json")
_VERBS = ("fmt", "format", "fix")
_FIXING_VERBS = (("vue-cli-service", "lint"), ("lint-staged",))
_CHECKING_OPTIONS = ("--check", "-check", "--check-only", "--diff", "--dry-run", "--no-fix")
_ONLY_TALK = ("echo", "printf", "cd", "test", "[")

_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_SEQUENCERS = ("run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently", "cross-env")
_EVERY_PACKAGE = ("turbo", "nx", "lerna")
_OTHER_PACKAGES = re.compile(
    r"-[rwCF]|-ws|--(?:recursive|filter|prefix|dir|cwd)|(?:--)?workspaces?"
)
_MAX_TASKS = 500
_START = "-"  # each line of a recipe starts afresh in the makefile's folder


class Call(NamedTuple):
    argv: Argv
    folder: Path

    @property
    def program(self) -> str:
        return Path(self.argv[0]).name


def targets_in(folder: Path, file: str = "") -> dict[str, str]:
    """Each make target as a shell script: a `make` of its prerequisites, then its recipe."""
    files = [file] if file else ["GNUmakefile", "makefile", "Makefile"]
    text = next(filter(None, (read_text(folder / name) for name in files)), "")
    for names in re.findall(r"(?m)^-?include (.*)", text):
        text += "".join(f"\n{read_text(folder / name)}" for name in names.split())
    text = text.replace("\r\n", "\n").replace("\\\n", " ")
    variables = {"MAKE": "make"}
    variables |= dict.fromkeys(re.findall(r"\$[({](\w+)[)}] +-m ", text), "python")  # unless set
    for name, how, value in re.findall(r"(?m)^(?:export +)?(\w+) *([:?+]*)= *(.*)", text):
        variables[name] = f"{variables.get(name, '')} {value}" if how == "+" else value
    for _ in range(3):  # one variable may hold another
        text = re.sub(r"\$[({](\w+)[)}]", lambda m: variables.get(m[1], "")[:1000], text[: 2**20])
    targets: dict[str, str] = {}
    current: list[str] = []
    for line in text.splitlines():
        if rule := re.match(r"([^\s#=:][^=:]*)::?(?![:=])([^;#]*);?(.*)", line):
            current, line = rule[1].split(), f"make {rule[2]}\n" * bool(rule[2].strip()) + rule[3]
        elif not line.startswith("\t"):
            continue
        for name in current:
            targets[name] = targets.get(name, "") + f"cd {_START}\n" + line.lstrip("\t @-+") + "\n"
    return targets


def calls_of(line: str, folder: Path) -> list[Call]:
    """The commands of a line, then those of each script or target that they start."""
    calls: list[Call] = []
    tasks = [(line, folder)]
    for script, start in tasks:
        here = start
        for command in commands(script):
            if not (argv := command.argv) or "\0" in "".join(argv):
                continue
            if "-m" in argv[:-1] and argv[0].startswith("$"):  # a Python named at run time
                argv = argv[argv.index("-m") + 1 :]
            if argv[0] == "cd":
                here = start if argv[-1] == _START else here / argv[-1]
            calls.append(call := Call(argv, here))
            tasks += (t for t in _started(call) if t not in tasks and len(tasks) < _MAX_TASKS)
    return calls


def _started(call: Call) -> Iterator[tuple[str, Path]]:
    program, words = call.program, call.argv[1:]
    if program in ("make", "gmake"):
        yield from _recipes(call)
    elif program in (*_MANAGERS, *_SEQUENCERS, *_EVERY_PACKAGE) or "--run" in words:
        yield from _scripts(call)
    else:
        is_shell = program in ("sh", "bash", "zsh", "source", ".")
        for name in words if is_shell else call.argv[:1] * ("/" in call.argv[0]):
            text = read_text(call.folder / name)
            if text and (is_shell or re.match(r"#!.*sh\b", text)):
                yield text, call.folder


def _recipes(call: Call) -> Iterator[tuple[str, Path]]:
    given = re.sub(r" (-[Cf]) ?| (--directory|--file)[ =]", r" \1\2=", " ".join(call.argv)).split()
    options = dict(word.partition("=")[::2] for word in given if word.startswith("-"))
    folder = call.folder / options.get("-C", options.get("--directory", ""))
    targets = targets_in(folder, options.get("-f", options.get("--file", "")))
    goals = [word for word in given[1:] if not word.startswith("-") and "=" not in word]
    for goal in goals or [name for name in targets if not name.startswith(".")][:1]:
        if goal in targets:
            yield targets[goal], folder


def _scripts(call: Call) -> Iterator[tuple[str, Path]]:
    """Any word may name a script, or be a command itself, as in `yarn black .`."""
    words, folders = call.argv[1:], [call.folder]
    is_wide = any(_OTHER_PACKAGES.fullmatch(word.partition("=")[0]) for word in words)
    if is_wide or call.program in _EVERY_PACKAGE:
        names = Worktree(call.folder).names
        folders += ((call.folder / n).parent for n in names if n.endswith("/package.json"))
    patterns = [re.sub(r"^(?:npm|pnpm|yarn|bun):|^--targets?=|^/\^?|\$?/$", "", w) for w in words]
    has_script = False
    for folder in folders:
        for name, line in scripts_in(folder).items():
            stem = re.sub(r"^(?:pre|post)", "", name)
            if any(fnmatch.fnmatchcase(each, p) for p in patterns for each in (name, stem)):
                has_script = True
                passed_on = [word for word in words if word.startswith("-") and word != "--"]
                yield " ".join([line, *passed_on * (call.program in _MANAGERS)]), folder
    yield from ((word, call.folder) for word in words if " " in word)
    if not has_script:
        yield " ".join(words[words[:1] == ("run",) :]), call.folder


def writes(call: Call) -> bool:
    program, words = call.program, call.argv[1:]
    if program in _ONLY_TALK:
        return False
    if any(_is_writing_option(program, word) for word in words):
        return True
    if any(word in _CHECKING_OPTIONS for word in words) or (program == "isort" and "-c" in words):
        return False
    verb = next((word for word in words if not word.startswith(("-", "+"))), "")
    if program == "ruff" and verb != "format":
        return _ruff_fixes_unasked(call.folder)
    # These run a task of that name, which is read in its turn; biome's only checks.
    is_verb = program not in ("make", "gmake", "biome", *_MANAGERS, *_SEQUENCERS, *_EVERY_PACKAGE)
    return program in _FORMATTERS or (is_verb and verb in _VERBS) or call.argv[:2] in _FIXING_VERBS


def _is_writing_option(program: str, word: str) -> bool:
    letters = _WRITING_LETTERS.get(program)
    is_short = letters and re.match(rf"-[a-zA-Z]{{0,2}}[{letters}][a-z]?(?![a-z])", word)
    return bool(is_short or _WRITING_OPTION.fullmatch(word))


def _ruff_fixes_unasked(folder: Path) -> bool:
    texts = (read_text(folder / name) for name in ("pyproject.toml", "ruff.toml", ".ruff.toml"))
    return any(re.search(r"(?m)^\s*(?:ruff\.)?fix(?:-only)?\s*=\s*true", text) for text in texts)


def as_check(call: Call) -> Argv | None:
    """A known tool's call, changed so that it only checks, and fails on what it would fix."""
    program = call.program
    argv = tuple(word for word in call.argv if not _is_writing_option(program, word))
    if program == "ruff" and "format" not in argv:
        return (*argv, *["--no-fix", "--no-fix-only"] * _ruff_fixes_unasked(call.folder))
    if program in ("prettier", "black", "isort", "ruff") or argv[:2] == ("cargo", "fmt"):
        checks = {"--check", "--check-only", "--list-different", "-l" * (program == "prettier")}
        return (*argv, "--check") if checks.isdisjoint(argv) else argv
    is_known = is_check(program) and tool(program).ecosystem in ("python", "node")
    return argv if is_known and not tool(program).is_module else None
