"""Create a project's virtual environment from its lock."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import DetourError, FileChangedError
from detour.core.model import Argv
from detour.ecosystems.python.actions.packages import installed_in
from detour.fix.installing import run_installer
from detour.store.checkpoint import Checkpoint
from detour.text import say


class CreateVenv(NamedTuple):
    argv: Argv
    cwd: Path
    folder: Path  # what `argv` creates
    env: Mapping[str, str]

    @property
    def commands(self) -> tuple[Argv, ...]:
        return (self.argv,)

    def apply(self, checkpoint: Checkpoint) -> None:
        if self.folder.exists():
            raise FileChangedError(say("system.changed_meanwhile", path=self.folder))
        entry = checkpoint.record("new_venv", {"folder": str(self.folder)})
        run_installer(self.argv, self.cwd, self.env)
        checkpoint.update(entry, {"installed": installed_in(self.folder)})


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    folder = Path(data["folder"])
    if not folder.is_dir():
        return
    now = installed_in(folder)
    if later := sorted(name for name, _ in now.items() - data.get("installed", now).items()):
        raise DetourError(say("env.venv_used_since", path=folder, names=later))
    shutil.rmtree(folder)
