"""What a fix can do. An action is data that knows how to show and how to apply itself.

`apply` changes files only through its checkpoint. Before any other change it calls
`checkpoint.record(KIND, data)`, where KIND names a module of this package that has

    def reverse(data: Mapping[str, Any]) -> None

`reverse` may be called after a kill at any point of `apply`, and more than once. If the world has
moved on it raises `DetourError` and changes nothing. KIND and data are a stored format.
A module whose changes are known only afterwards also has `settle(data, checkpoint)`, which is
called once: when the action is done, or when it is found to have been cut short.
"""

from pathlib import Path
from typing import Protocol

from detour.core.model import Argv
from detour.system.checkpoint import Checkpoint


class Action(Protocol):
    @property
    def commands(self) -> tuple[Argv, ...]:
        """What it runs, for the consent question and the guard against force-pushes."""

    def preview(self, root: Path) -> str:
        """A diff or `$ command` lines, for a dry run and the consent question."""

    def apply(self, checkpoint: Checkpoint) -> None:
        """Make the change, or raise `DetourError`, after which the whole fix is rolled back."""
