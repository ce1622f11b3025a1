"""What a reader is given, and what it gives back."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from detour.core.model import Failure, Finding
from detour.core.shell import Command, commands
from detour.diagnose.plain import plain_lines

# A path at the start of a line; not a diff's line or a source excerpt that quotes one.
PATH = r"""(?![\s+>#-])(?:[^:"'`|=]|(?<=\w)'(?=\w))+?"""
_END_COMMANDS = 50
_PASSES_ON = ("CalledProcessError", "Command failed", "GitCommandError", "exit status", "git ")
_MAKE_MOVES = r"g?make(?:\[\d+\])?: (Entering|Leaving) directory [`'](.+)'$"


class Clue(NamedTuple):
    """A finding, and its weight in the choice of the diagnosis's kind."""

    at: int  # the line that shows it
    finding: Finding
    headline: str = ""  # the kind that it argues for, if not the finding's own
    notice: bool = False  # the tool also says this when it succeeds

    @property
    def kind(self) -> str:
        return self.headline or self.finding.kind

    def of_kind(self, kind: str) -> "Clue":
        return self._replace(finding=self.finding._replace(kind=kind))


class Transcript:
    """The plain lines of one command's output."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure
        self.lines, self._folders = plain_lines(failure.output)
        self.text = "\n".join(self.lines)
        self.cut_short = False
        self.broken: list[str] = []  # as in `Diagnosis`
        self._claimed = bytearray(len(self.lines))

    @cached_property
    def commands(self) -> list[Command]:
        """Readers consult these for each line, so of a very long script only the ends count."""
        found = commands(self.failure.command)
        del found[_END_COMMANDS:-_END_COMMANDS]
        return found

    def ran(self, *programs: str) -> bool:
        return any(command.program in programs for command in self.commands)

    def line(self, at: int) -> str:
        return self.lines[at] if 0 <= at < len(self.lines) else ""

    def claim(self, start: int, end: int) -> None:
        """Keep later readers out of these lines."""
        self._claimed[start:end] = b"\1" * len(self._claimed[start:end])

    def holding(self, cue: str) -> Iterator[int]:
        """The unclaimed lines that hold `cue`, at the speed of a substring search."""
        at = start = 0
        while (found := self.text.find(cue, start)) >= 0:
            at += self.text.count("\n", start, found)
            if not self._claimed[at] and self.lines[at][0] != "+":  # a diff's or `set -x`'s line
                yield at
            if (start := self.text.find("\n", found) + 1) == 0:
                return
            at += 1

    def matches(self, cue: str, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
        """The lines that hold `cue` and start with `pattern`, which is compiled only if needed."""
        compiled = None
        for at in self.holding(cue):
            compiled = compiled or re.compile(pattern)
            if match := compiled.match(self.lines[at]):
                yield at, match

    def first(self, cue: str, pattern: str = "") -> re.Match[str] | None:
        return next((match for _, match in self.matches(cue, pattern)), None)

    def locate(self, at: int, path: str) -> str:
        """`path`, joined to the folder that a runner had announced by line `at`."""
        folder = self._folders.get(at) or self._make_folders[at]
        return os.path.join(folder, path) if path and not path.startswith("<") else path

    @cached_property
    def _make_folders(self) -> list[str]:
        folders: list[str] = []
        stack = [""]
        for at, move in self.matches("ing directory ", _MAKE_MOVES):
            folders += [stack[-1]] * (at - len(folders))
            if move[1] == "Entering":
                stack.append(move[2])
            elif len(stack) > 1:
                stack.pop()
        return folders + [stack[-1]] * (len(self.lines) - len(folders))


def passes_on(message: str) -> bool:
    """Whether a script says here that a program which it started has failed."""
    return any(words in message for words in _PASSES_ON)


def found(kind: str, tool: str, match: re.Match[str], **fields: Any) -> Finding:
    """A finding from the groups that are named after its fields; `fields` override them."""
    groups: dict[str, Any] = {"message": match.string.strip()}
    for name, value in match.groupdict().items():
        if value and name in Finding._fields:
            groups[name] = int(value[:9]) if name in ("line", "column") else value
    return Finding(kind, tool, **(groups | fields))
