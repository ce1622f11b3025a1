"""What a fix can do. An action is data that knows how to show and how to apply itself.

`apply` changes files only through its checkpoint. Before any other change it calls
`checkpoint.record(KIND, data)`, where KIND has a row in `reversals`.
"""

from pathlib import Path
from typing import Protocol

from detour.core.model import Argv
from detour.store.checkpoint import Checkpoint


class Action(Protocol):
    @property
    def commands(self) -> tuple[Argv, ...]:
        """What it runs, for the consent question and the guard against force-pushes."""

    def preview(self, root: Path) -> str:
        """A diff or `$ command` lines, for a dry run and the consent question."""

    def apply(self, checkpoint: Checkpoint) -> None:
        """Make the change, or raise `DetourError`, after which the whole fix is rolled back."""
