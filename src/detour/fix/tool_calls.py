"""How the failed step called a tool: on its own line, in a script, or as a runner echoed it."""

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from detour.core.model import Argv
from detour.core.shell import commands
from detour.fix.linters import Invocation, Profile, invocation
from detour.fix.proposal import Situation
from detour.fix.suspicion import once, printed, start_of
from detour.fix.tasks import Call, calls_of

_MAX_ECHOES = 5
_SUBSTITUTED = r"\$\((?:shell )?([^()]*)|`([^`]*)`"
# What chooses the code to compile or the lints to deny, and cannot name a program.
_ECHOED_SETTING = r"(?:GOOS|GOARCH|CGO_ENABLED)=\w+|RUSTFLAGS=(?: *-[DWA] ?[\w:-]+)+"


class ToolCall(NamedTuple):
    launcher: Argv  # the words that start the tool; none if only the output shows the call
    words: Argv
    folder: Path
    env: Mapping[str, str]

    def read(self, profile: Profile) -> Invocation:
        line = shlex.join((profile.program, *self.words))
        return invocation(profile, line) or Invocation()


def bare_call(situation: Situation) -> ToolCall:
    return ToolCall((), (), situation.cwd, situation.env)


def calls_to(situation: Situation, program: str) -> list[ToolCall]:
    return list(written_calls(situation, program)) or list(_echoed(situation, program))


@once
def started_by(situation: Situation) -> list[Call]:
    """Every command that the step starts, through its scripts, targets and hooks."""
    return calls_of(situation.failure.command, start_of(situation))


def written_calls(situation: Situation, program: str) -> Iterator[ToolCall]:
    """Without those that only the output shows, for a tool whose options can name code to run."""
    line = situation.failure.command
    echoed = [each.env for each in _echoed(situation, program)]
    env = {**(echoed[0] if echoed else situation.env), **_assigned(line)}
    for call in started_by(situation):
        inner = (a or b for a, b in re.findall(_SUBSTITUTED, " ".join(call.argv)))
        for argv in (call.argv, *(each.argv for text in inner for each in commands(text))):
            if at := _launcher_length(argv, program):
                folder = call.folder.resolve() if call.folder.is_dir() else situation.cwd
                yield ToolCall(_found(argv[:at], folder, env), argv[at:], folder, env)


def _launcher_length(argv: Argv, program: str) -> int:
    """Go also runs a project's tools as `go tool NAME` and `go run PATH/NAME@VERSION`."""
    names = [os.path.basename(word).partition("@")[0] for word in argv]
    if names[:2] in (["go", "tool"], ["go", "run"]) and program in names[2:]:
        return names.index(program, 2) + 1
    return int(names[:1] == [program])


def _found(launcher: Argv, folder: Path, env: Mapping[str, str]) -> Argv:
    """With its program's whole path. Nothing if that is not there, as with an unread variable."""
    name = str(folder / launcher[0]) if "/" in launcher[0] else launcher[0]
    path = shutil.which(name, path=env.get("PATH"))
    return (path, *launcher[1:]) if path and "$" not in "".join(launcher) else ()


def _assigned(line: str) -> dict[str, str]:
    """What the user's own line sets in front of its programs."""
    words = [w for each in commands(line) for w in each.wrapper]
    return _settings(words, r"\w+=[^$`~]*")


def _settings(words: Iterable[str], pattern: str) -> dict[str, str]:
    return dict(word.partition("=")[::2] for word in words if re.fullmatch(pattern, word))


def _echoed(situation: Situation, program: str) -> Iterator[ToolCall]:
    """Output is only evidence: it may choose among known options, and never the program."""
    lines = [line for line in printed(situation).splitlines() if f"{program} " in line]
    starts = re.compile(rf"(?:^|\$ |\$\(|&& |; )((?:\w+=\S.*? )?(?:\S*/)?{program} [^()]*)")
    texts = [match[1] for line in lines[:100] if (match := starts.search(line[:1_000]))]
    for command in (each for text in texts[:_MAX_ECHOES] for each in commands(text)):
        if command.program == program:
            env = {**situation.env, **_settings(command.words, _ECHOED_SETTING)}
            yield ToolCall((), command.argv[1:], situation.cwd, env)
