"""A line that was written for bash and GNU's tools, and met zsh or BSD's, as on macOS."""

import re
from collections.abc import Iterator
from itertools import pairwise

from detour.diagnose.transcript import Clue, Transcript, found

_ZSH = r"(?:zsh|\(eval\))(?::\d+)?: "
_NO_MATCH = rf"{_ZSH}(?:no matches found|bad pattern): (?P<name>.+)"
# An option, an address, `package[extra]` or a folder such as `[id]`: none is meant as a pattern.
_NO_PATTERN = r"-|.*://|[^*]*\?\w+=|[^*?]*\[[^*?]*$"
_TAKE_PATTERNS = ("-name", "-iname", "-path", "-g", "--glob", "--include", "--exclude", "-k")
_EQUALS = rf"{_ZSH}(?P<name>=+\S*) not found$"
_RESERVED = rf"{_ZSH}read-only variable: (?P<name>status)$"
# Any script that uses `getopts` says "illegal option" too.
_UTILITY = (
    r"(?P<code>base64|cat|chmod|cp|cut|date|df|du|find|grep|head|install|ln|ls|mktemp|mv|ps"
    r"|readlink|realpath|rm|sed|sort|stat|tail|touch|uniq|wc|xargs): "
)
# GNU's tools quote the option in other ways: `-- 'P'` and `'--long'`.
_BSD = (
    (" option -- ", rf"{_UTILITY}(?:illegal|invalid) option -- (?P<letter>[\w-])$"),
    ("unrecognized option `", rf"{_UTILITY}unrecognized option `(?P<name>--[\w-]+)"),
    (": illegal ", rf"{_UTILITY}illegal (?:line count -- -|byte count -- -|time format)"),
    ("unknown primary", rf"{_UTILITY}(?P<name>-\w+): unknown primary or operator"),
    ("-i may not", rf"{_UTILITY}-I or (?P<name>-i) may not be used with stdin"),
    ('sed: 1: "', rf'{_UTILITY}1: ".*": (?:command . expects|extra characters after) \\'),
)
_BAD_SCRIPT = rf'{_UTILITY}1: "'


def read(out: Transcript) -> Iterator[Clue]:
    for cue in ("no matches found: ", "bad pattern: "):
        for at, match in out.matches(cue, _NO_MATCH):
            if _is_for_the_program(out, match["name"]):
                yield Clue(at, found("zsh-syntax", "shell", match))
    for at, match in out.matches(" not found", _EQUALS):  # zsh has taken the first sign
        yield Clue(at, found("zsh-syntax", "shell", match, name=f"={match['name']}"))
    for at, match in out.matches("read-only variable: ", _RESERVED):
        yield Clue(at, found("zsh-syntax", "shell", match))
    said = {at: match for cue, pattern in _BSD for at, match in out.matches(cue, pattern)}
    for at, match in said.items():
        letter = match.groupdict().get("letter")
        option = {"name": f"-{letter}"} if letter else {}
        yield Clue(at, found("gnu-only-option", "shell", match, **option))
    if _edits_in_place_as_gnu(out):
        for at, match in out.matches('sed: 1: "', _BAD_SCRIPT):
            if at not in said:
                yield Clue(at, found("gnu-only-option", "shell", match, name="-i"))


def _is_for_the_program(out: Transcript, word: str) -> bool:
    """Otherwise it is a pattern for the shell, and there simply is no such file."""
    pairs = (pair for command in out.commands for pair in pairwise(command.words))
    is_a_value = any(each == word and before in _TAKE_PATTERNS for before, each in pairs)
    return is_a_value or bool(re.match(_NO_PATTERN, word))


def _edits_in_place_as_gnu(out: Transcript) -> bool:
    """BSD's `-i` takes the script for a backup's suffix, and the file's name for the script."""
    seds = (command.words for command in out.commands if "sed" in command.words)
    return any(word == "-i" and following for each in seds for word, following in pairwise(each))
