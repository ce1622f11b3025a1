"""What a command starts: read from the project's scripts, targets and hooks, and never run."""

import fnmatch
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from detour.core.model import Argv
from detour.core.shell import commands
from detour.git.worktree import Worktree
from detour.host.project_files import read_text, scripts_in

MANAGERS = ("npm", "pnpm", "yarn", "bun")
_SEQUENCERS = ("run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently", "cross-env")
_EVERY_PACKAGE = ("turbo", "nx", "lerna")
TASK_RUNNERS = ("make", "gmake", "just", *MANAGERS, *_SEQUENCERS, *_EVERY_PACKAGE)
_OTHER_PACKAGES = re.compile(
    r"-[rwCF]|-ws|--(?:recursive|filter|prefix|dir|cwd)|(?:--)?workspaces?"
)
# The files in which each manager of hooks lists its commands, and the key before a command.
_HOOK_LISTS = {
    "lefthook": (("lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook.yaml"), "run"),
    **dict.fromkeys(("pre-commit", "prek"), ((".pre-commit-config.yaml",), "entry")),
}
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


def recipes_in(folder: Path) -> dict[str, str]:
    """As `targets_in`, for a justfile."""
    text = next(filter(None, (read_text(folder / n) for n in ("justfile", "Justfile"))), "")
    text = text.replace("\r\n", "\n").replace("\\\n", " ")
    recipes = {}
    for name, needs, body in re.findall(r"(?m)^@?([\w-]+)[^:\n]*:(?!=)(.*)((?:\n[ \t].*)*)", text):
        lines = [f"just {needs}" * bool(needs.strip()), *body.splitlines()]
        recipes[name] = "".join(f"cd {_START}\n" + line.lstrip("\t @-") + "\n" for line in lines)
    return recipes


def calls_of(line: str, folder: Path) -> list[Call]:
    """The commands of a line, then those of each script or target that they start."""
    return _walk(line, folder)[0]


def text_of(line: str, folder: Path) -> str:
    """The line, then each script or recipe that it starts, with its variables and wrappers."""
    return "\n".join(script for script, _ in _walk(line, folder)[1])


def _walk(line: str, folder: Path) -> tuple[list[Call], list[tuple[str, Path]]]:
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
                here = start if argv[-1] == _START else Path(os.path.normpath(here / argv[-1]))
            calls.append(call := Call(argv, here))
            tasks += (t for t in _started(call) if t not in tasks and len(tasks) < _MAX_TASKS)
    return calls, tasks


def _started(call: Call) -> Iterator[tuple[str, Path]]:
    program, words = call.program, call.argv[1:]
    if program in ("make", "gmake"):
        yield from _recipes(call)
    elif program == "just":
        recipes = recipes_in(folder := _nearest(call.folder, "justfile", "Justfile"))
        goals = words or list(recipes)[:1]
        yield from ((recipes[goal], folder) for goal in goals if goal in recipes)
    elif program in ("git", "lint-staged", *_HOOK_LISTS):
        yield from _hooks(call)
    elif program in (*MANAGERS, *_SEQUENCERS, *_EVERY_PACKAGE) or "--run" in words:
        yield from _scripts(call)
    else:
        is_shell = program in ("sh", "bash", "zsh", "source", ".")
        for name in words if is_shell else call.argv[:1] * ("/" in call.argv[0]):
            text = read_text(call.folder / name)
            if text and (is_shell or re.match(r"#!.*sh\b", text)):
                yield text, call.folder


def _nearest(folder: Path, *names: str) -> Path:
    """The folder that holds one of these files, looking no higher than the repository."""
    for each in (folder, *folder.parents):
        if any(os.path.exists(each / name) for name in (*names, ".git")):
            return each
    return folder


def _hooks(call: Call) -> Iterator[tuple[str, Path]]:
    top = _nearest(call.folder)
    if call.program == "git":
        for hook in (f"pre-{verb}" for verb in ("commit", "push") if verb in call.argv):
            yield from ((read_text(top / each / hook), top) for each in (".husky", ".git/hooks"))
            yield from ((manager, top) for manager in _HOOK_LISTS)
    elif call.program == "lint-staged":  # whatever the format of its settings, commands are quoted
        files = [*call.folder.glob(".lintstagedrc*"), *call.folder.glob("lint-staged.config.*")]
        listed = re.findall(
            r'"lint-staged":\s*\{(?:"[^"]*"|[^"}])*', read_text(call.folder / "package.json")
        )
        for text in (*listed, *map(read_text, files)):
            yield from ((line, call.folder) for _, line in re.findall(r"(['\"`])(.*?)\1", text))
    else:
        names, key = _HOOK_LISTS[call.program]
        text = "\n".join(read_text(top / name) for name in names)
        for line in re.findall(rf"(?m)^[ \t-]*{key}: +(\S.*)", text):
            yield re.sub(r"^(['\"])(.*)\1\s*$", r"\2", line), top


def _recipes(call: Call) -> Iterator[tuple[str, Path]]:
    given = re.sub(r" (-[Cf]) ?| (--directory|--file)[ =]", r" \1\2=", " ".join(call.argv)).split()
    options = dict(word.partition("=")[::2] for word in given if word.startswith("-"))
    moved = options.get("-C", options.get("--directory", ""))
    folder = Path(os.path.normpath(call.folder / moved))
    targets = targets_in(folder, options.get("-f", options.get("--file", "")))
    goals = [word for word in given[1:] if not word.startswith("-") and "=" not in word]
    for goal in goals or [name for name in targets if not name.startswith(".")][:1]:
        if goal in targets:
            yield targets[goal], folder


def _scripts(call: Call) -> Iterator[tuple[str, Path]]:
    """Any word may name a script, or be a command itself, as in `yarn black .`."""
    words, folders = call.argv[1:], [_nearest(call.folder, "package.json")]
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
                yield " ".join([line, *passed_on * (call.program in MANAGERS)]), folder
    yield from ((word, call.folder) for word in words if " " in word)
    if not has_script:
        yield " ".join(words[words[:1] == ("run",) :]), call.folder
