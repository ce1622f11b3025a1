"""Have a lock file's own tool regenerate it. Each ecosystem names its tools."""

import os
import shlex
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.core.pins import Pins
from detour.host.programs import run_tool
from detour.merge.hunks import Hunk, has_markers
from detour.text import say


class LockTool(NamedTuple):
    argv: Argv
    manifest: str
    reads_markers: bool = False
    env: Mapping[str, str] = {}
    options: Callable[[Path, str], Argv] = lambda folder, scratch: ()  # known only as it runs
    pins: Callable[[str], Pins] = lambda text: {}
    draft: Callable[[Sequence[str | Hunk]], str] | None = None  # for a format of its own


LockTools = Callable[[str, str], LockTool | None]  # for a file of this name and text


def regenerate(path: Path, tool: LockTool, sides: Sequence[str]) -> None:
    """`sides` are the lock's two texts, whose versions must survive."""
    with tempfile.TemporaryDirectory(prefix="detour-lock-") as scratch:
        argv = (*tool.argv, *tool.options(path.parent, scratch))
        done = run_tool(argv, path.parent, env={**os.environ, **tool.env})
    if not done.ok or not path.is_file() or has_markers(path.read_text("utf-8", "replace")):
        command, output = shlex.join(tool.argv), done.output.strip()[-500:]
        message = say("merge.lock_failed", name=path.name, command=command, output=output)
        raise DetourError(message, "FIX_FAILED")
    known: dict[str, set[str]] = {}
    for name, pins in (row for side in sides for row in tool.pins(side).items()):
        known.setdefault(name, set()).update(pin.version for pin in pins)
    made = tool.pins(path.read_text("utf-8", "replace"))
    lost = (
        n for n in known.keys() & made.keys() if known[n].isdisjoint(p.version for p in made[n])
    )
    if changes := sorted(f"{name} {max(known[name])} -> {made[name][0].version}" for name in lost):
        command = shlex.join(tool.argv)
        raise DetourError(
            say("drift.would_move", lock=path.name, changes=changes[:5], command=command)
        )
