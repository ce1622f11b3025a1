"""Have a lock file's own tool regenerate it. Each ecosystem names its tools."""

import os
import shlex
import tempfile
from collections.abc import Callable, Mapping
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
    env: Mapping[str, str] = {}
    options: Callable[[Path, str], Argv] = lambda folder, scratch: ()  # known only as it runs


LockTools = Callable[[str, str], LockTool | None]  # for a file of this name and text


def regenerate(path: Path, tool: LockTool) -> None:
    with tempfile.TemporaryDirectory(prefix="detour-lock-") as scratch:
        argv = (*tool.argv, *tool.options(path.parent, scratch))
        done = run_tool(argv, path.parent, env={**os.environ, **tool.env})
    if not done.ok or not path.is_file() or has_markers(path.read_text("utf-8", "replace")):
        command, output = shlex.join(tool.argv), done.output.strip()[-500:]
        message = say("merge.lock_failed", name=path.name, command=command, output=output)
        raise DetourError(message, "FIX_FAILED")
