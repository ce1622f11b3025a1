"""Setuptools writes `NAME.egg-info` among the sources whenever it builds a project."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.model import Argv
from detour.fix.action import Action, commands_of, preview_of
from detour.store.checkpoint import Checkpoint


class Building(NamedTuple):
    """An action that builds `project`, and whose reversal also takes that folder away."""

    action: Action
    project: Path

    @property
    def commands(self) -> tuple[Argv, ...]:
        return commands_of(self.action)

    def preview(self, root: Path) -> str:
        return preview_of(self.action, root)

    def apply(self, checkpoint: Checkpoint) -> None:
        before = _folders(self.project)
        entry = checkpoint.record("egg_info", {"project": str(self.project), "before": before})
        self.action.apply(checkpoint)
        checkpoint.update(entry, {"after": _folders(self.project)})


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    now = _folders(Path(data["project"]))
    for folder in set(now).intersection(data.get("after", now)).difference(data["before"]):
        shutil.rmtree(folder)


def _folders(project: Path) -> list[str]:
    found = (*project.glob("*.egg-info"), *project.glob("*/*.egg-info"))
    return sorted(str(folder) for folder in found if folder.is_dir())
