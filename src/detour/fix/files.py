"""Actions on files whose content is known beforehand, and commands that declare their files."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv, command_line
from detour.host.diffs import unified_diff
from detour.host.programs import DEFAULT_TIMEOUT, run_tool
from detour.host.swapping import look
from detour.store.checkpoint import Checkpoint
from detour.text import say


class WriteFile(NamedTuple):
    """Replace a file's bytes, provided that they are still `before`. None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None
    mode: int | None = None  # by default the file keeps its own

    def preview(self, root: Path) -> str:
        name, old = self.path.relative_to(root).as_posix(), look(self.path) or {}
        is_new_mode = self.after is not None and self.mode not in (None, old.get("mode"))
        chmod = f"$ chmod {self.mode:o} {shlex.quote(name)}\n" if is_new_mode else ""
        return unified_diff(name, self.before, self.after) + chmod

    def apply(self, checkpoint: Checkpoint) -> None:
        checkpoint.write(self.path, self.before, self.after, self.mode)


class RunCommand(NamedTuple):
    """Run a program that changes the files in `changes` and nothing else."""

    argv: Argv
    cwd: Path
    changes: tuple[Path, ...] = ()
    env: Mapping[str, str] | None = None  # the whole environment; by default Detour's
    stdin: bytes = b""
    timeout: float | None = DEFAULT_TIMEOUT

    @property
    def commands(self) -> tuple[Argv, ...]:
        return (self.argv,)

    def apply(self, checkpoint: Checkpoint) -> None:
        with checkpoint.guard(self.changes):
            run_or_refuse(self.argv, self.cwd, self.env, self.stdin, self.timeout)


def run_or_refuse(
    argv: Argv, cwd: Path, env: Mapping[str, str] | None, stdin: bytes, timeout: float | None
) -> None:
    done = run_tool(argv, cwd, env=env, stdin=stdin, timeout=timeout)
    if not done.ok:
        command, output = command_line(argv), done.output.strip()[-600:]
        message = say("system.command_failed", command=command, code=done.code, output=output)
        raise DetourError(message, "FIX_FAILED")
