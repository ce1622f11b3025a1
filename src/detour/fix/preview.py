"""How an action that stands for commands shows itself."""

import shlex
from collections.abc import Iterable

from detour.core.model import Argv


def as_typed(commands: Iterable[Argv]) -> str:
    return "".join(f"$ {shlex.join(argv)}\n" for argv in commands)
