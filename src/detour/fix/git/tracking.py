"""Give a branch an upstream."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.git.calls import git_text
from detour.git.remote import RemoteBranch, has_source, setting
from detour.store.checkpoint import Checkpoint
from detour.text import say


class SetUpstream(NamedTuple):
    """Unlike `git branch --set-upstream-to`, this works before the remote has the branch."""

    root: Path
    branch: str
    upstream: RemoteBranch

    @property
    def _settings(self) -> dict[str, str]:
        section = f"branch.{self.branch}"
        return {f"{section}.remote": self.upstream.remote, f"{section}.merge": self.upstream.ref}

    @property
    def commands(self) -> tuple[Argv, ...]:
        return tuple(("git", "config", key, value) for key, value in self._settings.items())

    def apply(self, checkpoint: Checkpoint) -> None:
        if has_source(self.root, self.branch):
            raise DetourError(say("git.upstream_changed", branch=self.branch))
        changes = [(key, setting(self.root, key), new) for key, new in self._settings.items()]
        data = {"root": str(self.root), "branch": self.branch, "changes": changes}
        checkpoint.record("tracking", data)
        for argv in self.commands:
            git_text(self.root, *argv[1:])


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    root, changes = Path(data["root"]), data["changes"]
    if any(setting(root, key) not in (old, new) for key, old, new in changes):
        raise DetourError(say("git.upstream_changed", branch=data["branch"]))
    for key, old, _ in changes:
        if setting(root, key) != old:
            git_text(root, "config", *((key, old) if old else ("--unset", key)))
