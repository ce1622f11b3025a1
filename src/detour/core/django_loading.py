"""A command that migrates may run again unasked only if it never got as far as that."""

import re
from itertools import dropwhile

from detour.core.repeating import django_verb
from detour.core.shell import commands

_MIGRATES = ("makemigrations", "migrate", "showmigrations")
_FRAME = r'(?m)^  File "(?:.*/django/)?(.*)", line \d+, in (\S+)'
_LOADS = (("__init__.py", "setup"), ("core/management/base.py", "check"))
_BEGAN = r"(?m)^(?:Operations to perform|Migrations for |Pruning |Merging )"


def stopped_while_loading(line: str, output: str) -> bool:
    """Whether Django gave up over the project's code, before it began on the migrations."""
    parts = commands(line)
    if len(parts) != 1 or not parts[0].is_understood or django_verb(parts[0]) not in _MIGRATES:
        return False
    if re.search(_BEGAN, output):
        return False
    frames = re.findall(_FRAME, output)
    if not frames:  # only its silence shows that it had not begun
        is_hushed = any(word.startswith(("-v", "--v")) for word in parts[0].argv)
        return not is_hushed and bool(re.search(r"(?m)^SystemCheckError: ", output))
    for file, function in dropwhile(lambda each: each[1] != "execute_from_command_line", frames):
        if function == "check" or not file.startswith("core/management/"):
            return (file, function) in _LOADS
    return False
