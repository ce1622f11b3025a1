"""What a command line runs, read without running it."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from detour.core.model import Argv

if TYPE_CHECKING:
    from detour.core.wrappers import Reading

MAX_LINE = 20_000  # characters read of one command line
_MAX_NESTING = 4
_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh"})
_KEYWORDS = frozenset({"!", "{", "}", "if", "then", "else", "elif", "while", "until", "do"})
# Their arguments are only text, which may well speak of a force-push.
_TEXT_PROGRAMS = frozenset({"echo", "printf", "grep", "rg", "cat", "gh"})
_TEXT_GIT_VERBS = frozenset({"commit", "tag", "merge", "notes", "stash", "log", "grep"})
_GIT_OPTIONS_WITH_VALUE = frozenset(
    {"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}
)
_PUSH = r"(?:alias\.[\w-]+=|(?:.*/)?git-)?push"
_TOKEN = r"""(?xs)
    (?P<heredoc> <<-?[ \t]*(?P<quote>['"]?)(?P<tag>\w+)(?P=quote) )
  | (?P<redirect> (?:\d?|&)(?:>>|<<<|[<>])&?[ \t]*(?:'[^']*'|"[^"]*"|[^\s;&|()<>])* )
  | (?P<operator> &&|\|\||\|&|[;&|\n] )
  | (?P<skip> [ \t\r()]+|\\\n|\#[^\n]* )
  | (?P<word> (?:'[^']*+'|"(?:\\.|[^"\\]|(?!))*+"|\\.|[^\s;&|()<>]|(?!))++ )
"""


class Command(NamedTuple):
    """One simple command of a line, without its redirections."""

    words: Argv
    then: str = ""  # the operator after it: "&&", "||", "|", ";", "&", or "" at the end

    @property
    def argv(self) -> Argv:
        """The words from the real program on: past `VAR=x`, `timeout 5`, `uv run`, `python -m`."""
        return self.words[_unwrap(self.words)[0] :]

    @property
    def wrapper(self) -> Argv:
        """The words before the real program."""
        return self.words[: _unwrap(self.words)[0]]

    @property
    def is_understood(self) -> bool:
        """Whether every option before the real program is known. If not, `argv` is a guess."""
        return _unwrap(self.words)[1]

    @property
    def operands(self) -> Argv | None:
        """A runner's script or target, and what follows; None behind an unknown option or `-c`."""
        own = _read(argv) if (argv := self.argv) else None
        return argv[own.end :] if own and own.certain and not own.lines else None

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


def _read(words: Sequence[str], at: int = 0) -> "Reading":
    from detour.core.wrappers import read  # a command that passes never needs the table

    return read(words, at)


def _unwrap(words: Argv) -> tuple[int, bool]:
    """Where the real program stands, and whether that is certain."""
    at, certain = 0, True
    while at < len(words):
        name, equals, _ = words[at].partition("=")
        if words[at] in _KEYWORDS or (equals and name.isidentifier()):
            at += 1
            continue
        own = _read(words, at)
        if not own.has_program or own.end >= len(words):
            break
        at, certain = own.end, certain and own.certain
    return at, certain


def shell_line(argv: Sequence[str]) -> str | None:
    """The line of an argv such as `sh -c LINE` or `bash -eo pipefail -c -- LINE`."""
    if len(argv) < 3 or os.path.basename(argv[0]) not in _SHELLS:
        return None
    return next(iter(_read(argv).lines), None)


def _inner_line(command: Command) -> str | None:
    """The line that a shell, `env -S` or `npx -c` is given, where that is all that it runs."""
    argv = command.argv
    if not argv or not (own := _read(argv)).lines or not (own.certain and command.is_understood):
        return None
    line, rest = "\n".join(own.lines), argv[own.end :]
    if command.program in _SHELLS:
        return line
    if "(" in line or "\\" in line:  # fish and env read these in their own ways
        return None
    if command.program == "env" and len(own.lines) == 1:
        return f"env {line} {shlex.join(rest)}"
    return None if rest else line


def commands(line: str, depth: int = 0, limit: int | None = MAX_LINE) -> list[Command]:
    """The simple commands of a line in order, also those inside `sh -c`."""
    found: list[Command] = []
    for command in _split(line[:limit]):
        inner = _inner_line(command) if depth < _MAX_NESTING else None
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
    # Not shlex, whose time grows with the square of a word's length.
    return re.sub(r"""(?s)'([^']*+)'|"((?:\\.|[^"\\]|(?!))*+)"|\\(.)""", _unquote_part, word)


def _unquote_part(part: re.Match[str]) -> str:
    single, double, escaped = part.groups("")
    return single + re.sub(r'\\(["\\])|\\\n', r"\1", double) + escaped.strip("\n")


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
        return _line_forces(command) or _line_forces(_with_its_variables(command))
    words = [word for word in command if isinstance(word, str)]
    holds_commands = len(words) < len(command) or " " in "".join(words[:1])
    if holds_commands and any(map(contains_force_push, command)):
        return True
    return contains_force_push(shlex.join(words))


def _with_its_variables(line: str) -> str:
    """The line with what it assigns put in place, as for `how=-f; git push $how`."""
    values = dict(re.findall(r"""\b(\w++)=["']?([\w +:/-]{1,40})""", line))
    return re.sub(r"\$\{?(\w+)\}?", lambda use: values.get(use[1], use[0]), line)


def _line_forces(line: str, depth: int = 0) -> bool:
    """Quotes and here-documents are taken for mere text only where that is known to be so."""
    if "push" not in _unquoted(line):
        return False
    is_opaque = "$(" in line or "`" in line or depth > _MAX_NESTING
    for command in () if depth > _MAX_NESTING else _split(line):
        if _words_force(command.words):
            return True
        inner = _inner_line(command)
        # A line that is followed by arguments can bring them in as "$@".
        if inner is not None and ("$" not in inner or inner == command.words[-1]):
            if _line_forces(inner, depth + 1):
                return True
        elif not command.is_understood or _runs_other_text(command):
            is_opaque = True
        elif not _only_carries_text(command) and _text_forces(" ".join(command.words)):
            return True
    return is_opaque and _text_forces(line)


def _runs_other_text(command: Command) -> bool:
    """Whether what it runs may stand elsewhere in the line: in a pipe, or in a variable."""
    is_shell = command.program in _SHELLS or command.program == "fish"
    if is_shell and (command.operands or ("-",))[0] in ("-", "/dev/stdin"):
        return True
    return command.program in ("eval", "ssh")


def _only_carries_text(command: Command) -> bool:
    return command.program in _TEXT_PROGRAMS or command.git_verb in _TEXT_GIT_VERBS


def _unquoted(text: str) -> str:
    return re.sub(r"""\\\n|["'\\]""", "", text.replace("\\_", " "))  # env -S has \_ for a space


def _text_forces(text: str) -> bool:
    """Look at everything: any stretch between two operators may be a command."""
    stretches = re.split(r"(?<![<>])&(?!>)|[;|\n]", _unquoted(text))
    return any(_words_force(re.findall(r"[^\s()`,\[\]]+", each)) for each in stretches)


def _words_force(words: Sequence[str]) -> bool:
    pushes = (at for at, word in enumerate(words) if re.fullmatch(_PUSH, word))
    if (at := next(pushes, None)) is None:
        return False
    is_git = at == 0 or any(word.endswith(("git", "git.exe", "git-push")) for word in words)
    return is_git and (
        any(map(_forces, words[at + 1 :])) or any(map(_configures_force, words[:at]))
    )


def _forces(word: str) -> bool:
    word = word.removeprefix("$")  # what is left of $'...'
    if word.startswith("--"):
        option = word.partition("=")[0]  # git takes any unambiguous start of a long option
        return option.startswith("--for") or (len(option) > 2 and "--mirror".startswith(option))
    if word.startswith("-"):
        return "f" in word.partition("o")[0]  # what follows -o is a push option's text
    return word.startswith("+") and len(word) > 1


def _configures_force(word: str) -> bool:
    return re.fullmatch(r"(?i)remote\..+\.(?:push=\+.*|mirror(?:=true)?)", word) is not None
