"""Lock files, and the commands that regenerate them without upgrading or running scripts."""

import os
import shlex
import tempfile
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.host.programs import run_tool
from detour.merge.hunks import has_markers
from detour.text import say


class LockTool(NamedTuple):
    argv: Argv
    manifest: str
    reads_markers: bool = False


_NPM = LockTool(
    ("npm", "install", "--package-lock-only", "--ignore-scripts", "--no-audit", "--no-fund"),
    "package.json",
    reads_markers=True,
)
_PNPM = _NPM._replace(
    argv=("pnpm", "install", "--lockfile-only", "--ignore-scripts", "--no-frozen-lockfile")
)
_YARN = _NPM._replace(argv=("yarn", "install", "--mode=update-lockfile"))
_YARN_1 = _NPM._replace(argv=("yarn", "install", "--ignore-scripts", "--non-interactive"))
_POETRY = LockTool(("poetry", "lock", "--no-interaction"), "pyproject.toml")
_TOOLS = {
    "uv.lock": LockTool(("uv", "lock", "--no-build"), "pyproject.toml"),
    "poetry.lock": _POETRY,
    "Cargo.lock": LockTool(("cargo", "update", "--workspace"), "Cargo.toml"),
    "package-lock.json": _NPM,
    "npm-shrinkwrap.json": _NPM,
    "pnpm-lock.yaml": _PNPM,
    "yarn.lock": _YARN,
}
# Under CI, Yarn would otherwise refuse to change its lock file.
_ENV = {"YARN_ENABLE_IMMUTABLE_INSTALLS": "false", "YARN_ENABLE_SCRIPTS": "false"}


def is_lock_file(path: Path) -> bool:
    return path.name in _TOOLS


def tool_for(path: Path, text: str) -> LockTool:
    tool = _TOOLS[path.name]
    return _YARN_1 if tool is _YARN and "\n__metadata:" not in text else tool


def regenerate(path: Path, tool: LockTool) -> None:
    with tempfile.TemporaryDirectory(prefix="detour-lock-") as scratch:
        argv = tool.argv
        if tool == _YARN_1:  # it cannot lock without installing, so it installs elsewhere
            argv += ("--modules-folder", scratch)
        elif tool == _POETRY and _is_poetry_1(path.parent):
            argv += ("--no-update",)
        done = run_tool(argv, path.parent, env={**os.environ, **_ENV})
    if not done.ok or not path.is_file() or has_markers(path.read_text("utf-8", "replace")):
        command, output = shlex.join(tool.argv), done.output.strip()[-500:]
        message = say("merge.lock_failed", name=path.name, command=command, output=output)
        raise DetourError(message, "FIX_FAILED")


def _is_poetry_1(folder: Path) -> bool:
    return "version 1." in run_tool(("poetry", "--version"), folder).text
