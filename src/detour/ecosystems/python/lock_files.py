"""The commands that regenerate Python's lock files without upgrading or running scripts."""

from pathlib import Path

from detour.core.model import Argv
from detour.core.pins import table_pins
from detour.git.lockfile_tools import LockTool
from detour.host.programs import run_tool


def lock_tool(name: str, text: str) -> LockTool | None:
    uv = LockTool(("uv", "lock", "--no-build"), "pyproject.toml", pins=table_pins)
    poetry = uv._replace(argv=("poetry", "lock", "--no-interaction"), options=poetry_options)
    return {"uv.lock": uv, "poetry.lock": poetry}.get(name)


def poetry_options(folder: Path, scratch: str) -> Argv:
    return ("--no-update",) * ("version 1." in run_tool(("poetry", "--version"), folder).text)
