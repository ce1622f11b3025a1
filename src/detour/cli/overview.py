"""`detour` without a command that it knows."""

import difflib
from collections.abc import Mapping

import detour
from detour.cli.reply import Reply
from detour.core.errors import UsageError
from detour.core.model import command_line
from detour.text import say

_USAGE = """\
usage: detour COMMAND [OPTIONS]

Runs a command, recognises a known failure, applies the known fix, verifies it and carries on.

  detour run --yes -- pytest

commands:
{commands}

`detour COMMAND --help` lists a command's options. Every command takes --json and --lang."""


def overview(name: str | None, arguments: list[str], commands: Mapping[str, str]) -> Reply:
    if name is None and "--version" in arguments:
        return Reply({"version": detour.__version__}, f"detour {detour.__version__}")
    if name not in (None, "help"):
        if near := difflib.get_close_matches(name or "", commands, 1):
            raise UsageError(say("cli.misspelt_command", name=name, nearest=near[0]))
        words = command_line(arguments[arguments.index(name or "") :])
        raise UsageError(say("cli.unknown_command", name=name, words=words))
    if name is None and "--" in arguments[:-1]:
        words = command_line(arguments[arguments.index("--") + 1 :])
        raise UsageError(say("cli.needs_run", words=words))
    listing = "\n".join(f"  {command:<11} {summary}" for command, summary in commands.items())
    asked = name == "help" or "-h" in arguments or "--help" in arguments
    if "--json" in arguments and not asked:
        raise UsageError(say("cli.no_command"))
    return Reply({"commands": dict(commands)}, _USAGE.format(commands=listing), 0 if asked else 2)
