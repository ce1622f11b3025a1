"""`detour completion`: scripts made from the parsers, so that they cannot drift."""

import argparse
import shlex

from detour.cli.main import COMMANDS, parser_for
from detour.cli.reply import Reply
from detour.core.kinds import KINDS
from detour.text import LANGUAGES, say

_BASH = """\
_detour() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} words
    case " ${{COMP_WORDS[*]:0:$COMP_CWORD}} " in *" -- "*)
        if [ "${{COMP_WORDS[COMP_CWORD-1]}}" = -- ]; then COMPREPLY=($(compgen -c -- "$word")); fi
        return ;;
    esac
    case ${{COMP_WORDS[COMP_CWORD-1]}} in
{values}
        *) if [ "$COMP_CWORD" = 1 ]; then words="{commands}"; else case ${{COMP_WORDS[1]}} in
{options}
        esac; fi ;;
    esac
    if [ "$COMP_CWORD" != 1 ] && [ "${{word#-}}" = "$word" ]; then
        words=$(for each in $words; do case $each in -*) ;; *) echo "$each" ;; esac; done)
    fi
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _detour detour
"""
_VALUES = {
    "--lang": LANGUAGES,
    "--allow": (*sorted({kind.detour for kind in KINDS.values() if kind.detour}), "repeat"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "shell", choices=("bash", "zsh", "fish"), help="the shell that will load them"
    )


def execute(args: argparse.Namespace) -> Reply:
    words = {name: _words(parser_for(name)) for name in COMMANDS}
    if args.shell == "fish":
        script = _fish(words)
    else:
        script = "autoload -U +X bashcompinit && bashcompinit\n" * (args.shell == "zsh") + _bash(
            words
        )
    return Reply({"script": script}, script)


def _words(parser: argparse.ArgumentParser) -> list[str]:
    """Its long options and its fixed arguments, and those of its own subcommands."""
    words = []
    for action in parser._actions:
        words += [option for option in action.option_strings if option.startswith("--")]
        words += [] if action.option_strings else action.choices or []
        if isinstance(action, argparse._SubParsersAction):
            words += [word for inner in action.choices.values() for word in _words(inner)]
    return list(dict.fromkeys(words))


def _bash(words: dict[str, list[str]]) -> str:
    return _BASH.format(
        commands=" ".join(words),
        values="\n".join(f'        {k}) words="{" ".join(v)}" ;;' for k, v in _VALUES.items()),
        options="\n".join(f'            {k}) words="{" ".join(v)}" ;;' for k, v in words.items()),
    )


def _fish(words: dict[str, list[str]]) -> str:
    lines = []
    for name, own in words.items():
        summary = shlex.quote(say(f"help.{name}").partition("\n")[0])
        lines.append(f"-f -n __fish_use_subcommand -a {name} -d {summary}")
        for word in own:
            given = f"-l {word[2:]}" if word.startswith("--") else f"-a {word}"
            values = f" -xa '{' '.join(_VALUES[word])}'" if word in _VALUES else ""
            lines.append(f"-n '__fish_seen_subcommand_from {name}' {given}{values}")
    return "".join(f"complete -c detour {line}\n" for line in lines)
