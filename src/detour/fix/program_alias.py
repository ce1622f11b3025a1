"""Give a program a second name, in a private folder that one step has on its PATH."""

import contextlib
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.host.files import write_atomically
from detour.store.checkpoint import Checkpoint


class AliasProgram(NamedTuple):
    alias: Path
    program: Path

    def preview(self, root: Path) -> str:
        return f"$ alias {self.alias.name}={shlex.quote(str(self.program))}\n"

    def apply(self, checkpoint: Checkpoint) -> None:
        checkpoint.record("program_alias", {"alias": str(self.alias)})
        self.alias.parent.mkdir(0o700, parents=True, exist_ok=True)
        # A link would not do: Python finds its environment by the path that it was started with.
        script = f'#!/bin/sh\nexec {shlex.quote(str(self.program))} "$@"\n'
        write_atomically(self.alias, script.encode(errors="surrogateescape"), 0o700)


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    alias = Path(data["alias"])
    alias.unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        alias.parent.rmdir()
