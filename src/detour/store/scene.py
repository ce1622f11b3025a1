"""Where a command failed: what a notice must remember for a later fix to act in the same place."""

import os
import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from detour.core.redaction import redact
from detour.core.shell import commands, directory_of
from detour.store.shapes import os_text
from detour.store.state import short_hash

# They choose programs and where those look for code. No other variable is ever stored.
VARIABLES = (
    *("PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "UV_PROJECT_ENVIRONMENT"),
    *("PYTHONPATH", "PYTHONHOME", "MYPYPATH", "PYENV_VERSION", "NODE_PATH"),
)


class Checkout(NamedTuple):
    """What git had checked out in a folder that the command worked in."""

    folder: str
    branch: str | None = None
    commit: str | None = None
    operation: str | None = None
    incoming: str | None = None
    conflicts: tuple[str, ...] = ()  # a hash of each unmerged index entry

    @classmethod
    def of(cls, folder: str) -> "Checkout":
        from pathlib import Path

        from detour.git.calls import current_branch, git
        from detour.git.stop import Stop

        unmerged = git(folder, "ls-files", "-z", "--unmerged", "--full-name", ":/")
        if not unmerged.ok:
            return cls(folder)
        conflicts = tuple(map(short_hash, unmerged.text.split("\0")[:-1]))
        return cls(folder, current_branch(folder), *Stop.of(Path(folder)), conflicts)

    @classmethod
    def head_of(cls, folder: str) -> "Checkout":
        from detour.git.calls import current_branch, resolve

        return cls(folder, current_branch(folder), resolve(folder, "HEAD"))

    def has_moved_on(self) -> bool:
        """From the conflict that it stood at. False where git cannot say."""
        now = Checkout.of(self.folder) if os.path.isdir(self.folder) else Checkout(self.folder)
        is_waiting = now[:-1] == self[:-1] and bool(now.operation or now.conflicts)
        return now.commit is not None and not is_waiting


class Scene(NamedTuple):
    checkouts: tuple[Checkout, ...] = ()
    variables: Mapping[str, str] | None = None  # None: not known
    interpreter: str | None = None

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"checkouts": [each._asdict() for each in self.checkouts]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Scene":
        checkouts = tuple(
            Checkout(**{key: each[key] for key in Checkout._fields if key in each})
            for each in data["checkouts"]
        )
        return cls(checkouts, data.get("variables"), data.get("interpreter"))


SHAPE = {
    "checkouts!": [
        {"folder!": os_text, "conflicts": [str]}
        | dict.fromkeys(("branch", "commit", "operation", "incoming"), (os_text, None))
    ],
    "variables": (dict.fromkeys(VARIABLES, os_text), None),
    "interpreter": (os_text, None),
}


def capture(
    cwd: str,
    line: str,
    env: Mapping[str, str],
    interpreter: str | None = None,
    *,
    acts_on: str = "conflict",
) -> Scene:
    """Git is asked only for what a fix that `acts_on` that will compare: the hook must be quick."""
    look = Checkout.of if acts_on == "conflict" else Checkout.head_of
    checkouts = tuple(map(Checkout if acts_on == "repository" else look, workplaces(cwd, line)))
    variables = {name: env[name] for name in VARIABLES if name in env}
    if any(redact(text) != text for text in (*variables.values(), interpreter or "")):
        return Scene(checkouts)
    return Scene(checkouts, variables, interpreter)


def workplaces(cwd: str, line: str) -> list[str]:
    """Where the line as a whole works, then where each of its git commands does."""
    lines, moves = [line], []
    for each in commands(line):
        if each.program in ("cd", "pushd"):
            moves.append(shlex.join(each.words))
        elif each.program == "git":
            lines.append(";".join([*moves, shlex.join(each.words)]))
    folders = (os.path.join(cwd, os.path.expanduser(directory_of(each))) for each in lines)
    return list(dict.fromkeys(os.path.realpath(f) if os.path.isdir(f) else cwd for f in folders))


def active_environment(env: Mapping[str, str]) -> str | None:
    return env.get("VIRTUAL_ENV") or env.get("CONDA_PREFIX") or None
