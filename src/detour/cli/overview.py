"""`detour` without a command that it knows."""

import difflib

import detour
from detour.cli.main import COMMANDS, GROUPS, choose_language
from detour.cli.parser import Parser
from detour.cli.reply import Reply
from detour.core.errors import UsageError
from detour.core.model import command_line
from detour.text import in_each_language, render, say


def overview(name: str | None, arguments: list[str]) -> Reply:
    if name is None and "--version" in arguments:
        return Reply({"version": detour.__version__}, f"detour {detour.__version__}")
    if name not in (None, "help"):
        if near := difflib.get_close_matches(name or "", COMMANDS, 1):
            raise UsageError(say("cli.misspelt_command", name=name, nearest=near[0]))
        words = command_line(arguments[arguments.index(name or "") :])
        raise UsageError(say("cli.unknown_command", name=name, words=words))
    if name is None and "--" in arguments[:-1]:
        words = command_line(arguments[arguments.index("--") + 1 :])
        raise UsageError(say("cli.needs_run", words=words))
    parser = Parser("detour", add_help=False)
    parser.add_argument("--lang")
    if language := parser.parse_known_args(arguments)[0].lang:
        choose_language(language)
    asked = name == "help" or "-h" in arguments or "--help" in arguments
    if "--json" in arguments and not asked:
        raise UsageError(say("cli.no_command"))
    summaries = {command: render(say(f"help.{command}"), "en") for command in COMMANDS}
    return Reply({"commands": summaries}, in_each_language(_listing), 0 if asked else 2)


def _listing() -> str:
    groups = [
        "\n".join([say(f"help.{purpose}"), *(f"  {n:<11} {say(f'help.{n}')}" for n in names)])
        for purpose, names in GROUPS.items()
    ]
    return "\n\n".join([say("help.opening"), *groups, say("help.closing")])
