"""The virtual environments that a project keeps."""

import os
from collections.abc import Mapping
from pathlib import Path

from detour.git.tracked import came_with_clone
from detour.host.programs import run_tool
from detour.host.project_files import folders_up

VENV_NAMES = (".venv", "venv", "env", ".env", ".virtualenv")
_POETRY_TIMEOUT = 60.0


def project_venv(project: Path, root: Path) -> Path | None:
    """The one that Detour may start by its own choice."""
    venv = kept_venv(project, root)
    return None if venv is None or came_with_clone(venv) else venv


def kept_venv(project: Path, root: Path) -> Path | None:
    """The virtual environment that the project, or a workspace around it, keeps; if just one."""
    for folder in folders_up(project, root):
        if venvs := [folder / name for name in VENV_NAMES if is_venv(folder / name)]:
            return venvs[0] if len(venvs) == 1 or venvs[0].name == ".venv" else None
    return None


def poetry_venv(project: Path, env: Mapping[str, str]) -> Path | None:
    """The environment that Poetry keeps for a project, wherever that is."""
    if not (project / "poetry.lock").is_file() and not (project / "pyproject.toml").is_file():
        return None
    done = run_tool(["poetry", "env", "info", "--path"], project, env=env, timeout=_POETRY_TIMEOUT)
    return Path(done.text) if done.ok and done.text and is_venv(Path(done.text)) else None


def broken_venv(project: Path) -> Path | None:
    """One whose Python is gone, as after an upgrade of the system's."""
    folders = (project / name for name in VENV_NAMES)
    return next((f for f in folders if os.path.isfile(f / "pyvenv.cfg") and not is_venv(f)), None)


def is_venv(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg") and is_executable(folder / "bin/python")


def is_executable(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)
