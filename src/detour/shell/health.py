"""Whether the functions are really in effect, found by starting the shell."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from detour.core.model import command_line
from detour.host import marks
from detour.host.programs import run_tool
from detour.shell.functions import stamp
from detour.shell.setup import installed_shells, start_up_file
from detour.text import Message, say

PROBE = "__detour_probe"
_PATIENCE = 20.0
# A shell that these show to be inside another's command loads nothing.
_NESTING = ("DETOUR_SHELL", "MAKELEVEL")


def in_effect(argv: Sequence[str], env: Mapping[str, str]) -> Message | None:
    """Why not, if they are not.

    `argv` starts the shell and ends with its `-c`, or with a line to run first, such as
    `["bash", "-c", ". FILE"]`. `env` is the whole environment.
    """
    *start, last = argv
    whole = [*argv, PROBE] if last.startswith("-") else [*start, f"{last}\n{PROBE}"]
    env = {name: value for name, value in env.items() if name not in _NESTING}
    done = run_tool(["env", "-u", marks.VARIABLE, *whole], Path.cwd(), env=env, timeout=_PATIENCE)
    shell = command_line(argv)
    if done.timed_out:
        return say("shell.hangs", shell=shell, seconds=f"{_PATIENCE:g}")
    if not (found := re.search(r"(?m)^detour-probe (\w+) (.*) (\w+)$", done.output)):
        return say("shell.not_loaded", shell=shell)
    if found[3] != "0":
        return say("shell.broken", shell=shell)
    if found[2] != "0":
        return say("shell.switched_off", shell=shell)
    is_current = found[1] in (stamp("bash"), stamp("fish"))
    return None if is_current else say("shell.outdated", shell=shell)


def installations() -> list[tuple[str, Path, Message | None]]:
    """Each shell that `install shell` has set up, its start-up file, and what is wrong."""
    flags = "-ilc" if sys.platform == "darwin" else "-ic"  # as its terminals start a shell
    return [
        (shell, start_up_file(shell), in_effect([_program(shell), flags], os.environ))
        for shell in installed_shells()
    ]


def _program(shell: str) -> str:
    own = os.environ.get("SHELL", "")
    return own if os.path.basename(own) == shell else shell
