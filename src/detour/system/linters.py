"""Run a project's linter or formatter on bytes, with the options that the failed command had."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.core.shell import commands
from detour.system.tools import Completed, run_tool
from detour.text import say

TIMEOUT = 120.0


class LinterError(DetourError):
    error_type = "LINTER_FAILED"


class Profile(NamedTuple):
    """A tool's command line. Each list is words separated by spaces."""

    command: str  # the program and any subcommand
    valued: str = ""  # options to pass on, which take a value
    flags: str = ""  # options to pass on, which take none
    skipped: str = ""  # options that take a value and must not be passed on
    filter: str = ""  # to format stdin as the file `{path}`
    check: str = ""  # to fail if files are not formatted
    write: str = ""  # to format files in place

    @property
    def program(self) -> str:
        return self.command.partition(" ")[0]


class Invocation(NamedTuple):
    options: Argv = ()
    targets: Argv = ()


def invocation(profile: Profile, line: str) -> Invocation | None:
    """How a command line calls a tool, if it visibly does.

    Only options known to choose rules or style are kept: others write files or suppress findings.
    """
    _, *subcommand = profile.command.split()
    for command in commands(line):
        words = list(command.argv[1:])
        if command.program in ("yarn", "pnpm") and words[:1] == [profile.program]:
            del words[0]
        elif command.program != profile.program:
            continue
        if all(word in words for word in subcommand):
            return _read(profile, [word for word in words if word not in subcommand])
    return None


def _read(profile: Profile, words: Sequence[str]) -> Invocation:
    options: list[str] = []
    targets: list[str] = []
    rest = iter(words)
    for word in rest:
        name, joined, value = word.partition("=")
        if re.fullmatch(r"-[a-z]\w+", word) and word[:2] in profile.valued.split():
            name, joined, value = word[:2], "=", word[2:]
        if name in (*profile.valued.split(), *profile.skipped.split()):
            value = value if joined else next(rest, "")
            # A shell would have expanded a variable, to something that cannot be known here.
            if name in profile.valued.split() and "$" not in value:
                options += [f"{name}={value}"] if name.startswith("--") else [name, value]
        elif word in profile.flags.split():
            options.append(word)
        elif not word.startswith("-"):
            targets.append(word)
    return Invocation(tuple(options), tuple(targets))


class Problem(NamedTuple):
    code: str
    message: str


class Linter(NamedTuple):
    profile: Profile
    argv: Argv  # the program, its subcommand and the options passed on
    cwd: Path
    env: Mapping[str, str]

    def run(self, *args: str, stdin: bytes = b"", statuses: Sequence[int] = (0,)) -> Completed:
        env = {name: value for name, value in self.env.items() if name != "RUFF_OUTPUT_FILE"}
        done = run_tool([*self.argv, *args], self.cwd, env=env, stdin=stdin, timeout=TIMEOUT)
        if done.code not in statuses:
            raise self.failure(done)
        return done

    def failure(self, done: Completed) -> LinterError:
        words = " ".join((done.stderr or done.stdout).decode(errors="replace")[:2_000].split())
        tool = self.profile.command
        return LinterError(say("lint.failed", tool=tool, code=done.code, output=words[:300]))

    def format(self, path: Path, data: bytes) -> bytes:
        args = (word.replace("{path}", str(path)) for word in self.profile.filter.split())
        result = self.run(*args, stdin=data).stdout
        return result or data  # for a file that it ignores, a tool may print nothing

    def accepts(self, paths: Iterable[Path]) -> bool:
        return self.run(*self.profile.check.split(), *map(str, paths), statuses=(0, 1)).ok

    def in_place(self, paths: Iterable[Path]) -> Argv:
        names = (os.path.join(".", os.path.relpath(path, self.cwd)) for path in paths)
        return (*self.argv, *self.profile.write.split(), *names)


def start(profile: Profile, program: Argv, line: str, cwd: Path, env: Mapping[str, str]) -> Linter:
    options = (invocation(profile, line) or Invocation()).options
    return Linter(profile, (*program, *profile.command.split()[1:], *options), cwd, env)
