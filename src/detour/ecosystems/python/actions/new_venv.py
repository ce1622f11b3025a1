"""Create a project's virtual environment from its lock or its requirements."""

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
    install: Argv = ()  # unless `argv` also fills it

    @property
    def commands(self) -> tuple[Argv, ...]:
        return tuple(filter(None, (self.argv, self.install)))

    def apply(self, checkpoint: Checkpoint) -> None:
        if self.folder.exists():
            raise FileChangedError(say("system.changed_meanwhile", path=self.folder))
        entry = checkpoint.record("new_venv", {"folder": str(self.folder)})
        for argv in self.commands:
            run_installer(argv, self.cwd, self.env)
        if self.install:
            (self.folder / ".gitignore").write_text("*\n")  # `venv` writes none before Python 3.13
        checkpoint.update(entry, {"installed": installed_in(self.folder)})


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    folder = Path(data["folder"])
    if not folder.is_dir():
        return
    now = installed_in(folder)
    if later := sorted(name for name, _ in now.items() - data.get("installed", now).items()):
        raise DetourError(say("env.venv_used_since", path=folder, names=later))
    shutil.rmtree(folder)
