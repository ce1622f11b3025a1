"""What a fix can do. An action is data that knows how to apply itself.

`apply` changes files only through its checkpoint. Before any other change it calls
`checkpoint.record(KIND, data)`, where KIND has a row in `store/reversals.py`.

One that runs programs lists them as `commands`, for the guard against force-pushes. They are also
what a dry run and the consent question show, unless it has a `preview(root)`, such as a diff.
"""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from detour.core.model import Argv
from detour.store.checkpoint import Checkpoint


class Action(Protocol):
    def apply(self, checkpoint: Checkpoint) -> None:
        """Make the change, or raise `DetourError`, after which the whole fix is rolled back."""


def commands_of(action: Action) -> tuple[Argv, ...]:
    return getattr(action, "commands", ())


def preview_of(action: Action, root: Path) -> str:
    preview = getattr(action, "preview", None)
    return str(preview(root)) if preview else as_typed(commands_of(action))


def as_typed(commands: Iterable[Argv]) -> str:
    return "".join(f"$ {shlex.join(argv)}\n" for argv in commands)
