"""What a command line runs, read without running it."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from detour.core.model import Argv

MAX_LINE = 20_000  # characters read of one command line
_MAX_NESTING = 4
_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh"})
_KEYWORDS = frozenset({"!", "{", "}", "if", "then", "else", "elif", "while", "until", "do"})
_PREFIXES = frozenset(
    {"env", "time", "nice", "nohup", "sudo", "command", "exec", "timeout", "stdbuf", "npx", "uvx"}
    | {"bunx", "xargs"}
)
_RUNNERS = frozenset(
    {(tool, "run") for tool in ("uv", "poetry", "pdm", "pipenv", "pipx", "conda", "rye", "pixi")}
    | {(tool, verb) for tool in ("npm", "pnpm", "yarn", "mise") for verb in ("exec", "dlx")}
)
_WRAPPER_OPTIONS_WITH_VALUE = frozenset(
    {"--with", "--python", "-p", "--project", "--directory", "--extra", "--group", "--package"}
    | {"--from", "-n", "--name", "-u", "-s", "-k", "--env-file"}
)
_GIT_OPTIONS_WITH_VALUE = frozenset(
    {"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}
)
_TOKEN = r"""(?xs)
    (?P<heredoc> <<-?[ \t]*(?P<quote>['"]?)(?P<tag>\w+)(?P=quote) )
  | (?P<redirect> (?:\d?|&)(?:>>|<<<|[<>])&?[ \t]*(?:'[^']*'|"[^"]*"|[^\s;&|()<>])* )
  | (?P<operator> &&|\|\||\|&|[;&|\n] )
  | (?P<skip> [ \t\r()]+|\\\n|\#[^\n]* )
  | (?P<word> (?:'[^']*+'|"(?:\\.|[^"\\])*+"|\\.|[^\s;&|()<>])++ )
"""


class Command(NamedTuple):
    """One simple command of a line, without its redirections."""

    words: Argv
    then: str = ""  # the operator after it: "&&", "||", "|", ";", "&", or "" at the end

    @property
    def argv(self) -> Argv:
        """The words from the real program on: past `VAR=x`, `timeout 5`, `uv run`, `python -m`."""
        words = self.words
        while skip := _wrapper_length(words):
            words = words[skip:]
        return words

    @property
    def program(self) -> str:
        return os.path.basename(argv[0]) if (argv := self.argv) else ""

    @property
    def git_arguments(self) -> Argv:
        """Git's subcommand and what follows it; empty for any other program."""
        if self.program != "git":
            return ()
        words = self.argv[1:]
        while words and words[0].startswith("-"):
            words = words[2 if words[0] in _GIT_OPTIONS_WITH_VALUE else 1 :]
        return words

    @property
    def git_verb(self) -> str:
        """Git's subcommand; empty for any other program."""
        return "".join(self.git_arguments[:1])


def _wrapper_length(words: Argv) -> int:
    if not words:
        return 0
    first = os.path.basename(words[0])
    if words[0] in _KEYWORDS or ("=" in words[0] and words[0].partition("=")[0].isidentifier()):
        return 1
    if first.startswith("python") and "-m" in words[1:-1]:
        at = words.index("-m")
        return at + 1 if all(word.startswith("-") for word in words[1:at]) else 0
    at = 1 if first in _PREFIXES else 2 if (first, *words[1:2]) in _RUNNERS else 0
    while at and at < len(words) and words[at].startswith(("-", *"0123456789")):
        at += 2 if words[at] in _WRAPPER_OPTIONS_WITH_VALUE else 1
    return at if at < len(words) else 0


def shell_line(argv: Sequence[str]) -> str | None:
    """The line of an argv such as `sh -c LINE` or `bash -lc LINE`."""
    if len(argv) < 3 or os.path.basename(argv[0]) not in _SHELLS:
        return None
    flags = (at for at, word in enumerate(argv[:-1]) if word[:1] == "-" and word.endswith("c"))
    at = next(flags, None)
    return None if at is None else argv[at + 1]


def command_line(argv: Sequence[str]) -> str:
    if len(argv) == 3 and tuple(argv[:2]) == ("sh", "-c"):
        return argv[2]
    return shlex.join(argv)


def commands(line: str, depth: int = 0, limit: int | None = MAX_LINE) -> list[Command]:
    """The simple commands of a line in order, also those inside `sh -c`."""
    found: list[Command] = []
    for command in _split(line[:limit]):
        inner = shell_line(command.argv) if depth < _MAX_NESTING else None
        if inner and (nested := commands(inner, depth + 1, limit)):
            found += [*nested[:-1], nested[-1]._replace(then=command.then)]
        else:
            found.append(command)
    return [*found[:-1], found[-1]._replace(then="")] if found else []


def _split(line: str) -> Iterator[Command]:
    token = re.compile(_TOKEN)
    words: list[str] = []
    at, tag = 0, ""
    while match := token.search(line, at):
        at, text = match.end(), match[0]
        if match["word"]:
            words.append(_unquote(text))
        elif match["heredoc"]:
            tag = match["tag"]
        elif match["operator"]:
            if text == "\n" and tag:
                end = re.compile(rf"^\t*{tag}$", re.MULTILINE).search(line, at)
                at, tag = end.end() if end else len(line), ""
            if words:
                yield Command(tuple(words), {"\n": ";", "|&": "|"}.get(text, text))
            words = []
    if words:
        yield Command(tuple(words))


def _unquote(word: str) -> str:
    if not any(mark in word for mark in "'\"\\"):
        return word
    try:
        return "".join(shlex.split(word))
    except ValueError:
        return word


def directory_of(line: str) -> str:
    """Where a line works, relative to where it starts, as far as `cd` and `git -C` tell.

    A line that works in several places gives "".
    """
    here, places = "", set()
    for command in commands(line):
        argv = command.argv
        if command.program in ("cd", "pushd") and len(argv) > 1:
            here = os.path.join(here, argv[-1])
        elif command.program == "git":
            options = argv[: len(argv) - len(command.git_arguments)]
            moves = [options[at + 1] for at, word in enumerate(options[:-1]) if word == "-C"]
            places.add(os.path.join(here, *moves))
        else:
            places.add(here)
    return places.pop() if len(places) == 1 else ""


def contains_force_push(command: str | Sequence[str] | Sequence[Sequence[str]]) -> bool:
    """Whether a `git push` that may overwrite history is in a shell line, an argument list (also
    git's own, from `push` on), or a list of either."""
    if isinstance(command, str):
        return _line_forces(command)
    words = [word for word in command if isinstance(word, str)]
    holds_commands = len(words) < len(command) or " " in "".join(words[:1])
    if holds_commands and any(map(contains_force_push, command)):
        return True
    return _line_forces(shlex.join(words))


def _line_forces(line: str) -> bool:
    # A command may hide in a substitution or an `eval`, where quotes would keep it one word.
    hides = "$(" in line or "`" in line or "eval " in line
    bare = re.sub(r"""\$\(|`|(?<!\S)eval\s""", ";", re.sub("[\"']", "", line)) if hides else ""
    for each in (*commands(line, limit=None), *commands(bare, limit=None)):
        words = each.words
        if "push" in words and (words[0] == "push" or "git" in map(os.path.basename, words)):
            at = words.index("push")
            if any(map(_forces, words[at + 1 :])) or any(map(_configures_force, words[:at])):
                return True
    return False


def _forces(word: str) -> bool:
    if word.startswith("--"):
        option = word.partition("=")[0]  # git takes any unambiguous start of a long option
        return option.startswith("--for") or (len(option) > 2 and "--mirror".startswith(option))
    if word.startswith("-"):
        return "f" in word.partition("o")[0]  # what follows -o is a push option's text
    return word.startswith("+") and len(word) > 1


def _configures_force(word: str) -> bool:
    return re.fullmatch(r"(?i)remote\..+\.(?:push=\+.*|mirror(?:=true)?)", word) is not None
