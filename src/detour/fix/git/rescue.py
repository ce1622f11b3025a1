"""Give detached commits a new branch. No file, index entry or hook is involved."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.git.calls import current_branch, git_text, operation_in_progress, resolve
from detour.store.checkpoint import Checkpoint
from detour.text import say

PREFIX = "rescue/detached-head-"


class CreateRescueBranch(NamedTuple):
    root: Path
    branch: str
    commit: str
    switches: bool = True  # HEAD is at the commit, and goes onto the branch

    @property
    def commands(self) -> tuple[Argv, ...]:
        if not self.switches:
            return (("git", "branch", self.branch, self.commit[:12]),)
        return (("git", "switch", "--create", self.branch),)

    def apply(self, checkpoint: Checkpoint) -> None:
        root, ref = self.root, f"refs/heads/{self.branch}"
        busy = current_branch(root) or operation_in_progress(root) in ("rebase", "bisect")
        has_moved = busy or resolve(root, "HEAD") != self.commit
        if (self.switches and has_moved) or resolve(root, ref):
            raise DetourError(say("git.branch_moved", branch="HEAD"))
        checkpoint.record("rescue", {**self._asdict(), "root": str(root)})
        git_text(root, "update-ref", "-m", "detour: rescue", ref, self.commit, "")
        if self.switches:
            note = f"checkout: moving from {self.commit} to {self.branch}"
            git_text(root, "symbolic-ref", "-m", note, "HEAD", ref)


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    root, branch, commit = Path(data["root"]), data["branch"], data["commit"]
    tip = resolve(root, f"refs/heads/{branch}")
    if tip is None:
        return
    if tip == commit and not data.get("switches", True) and current_branch(root) != branch:
        git_text(root, "branch", "--delete", "--force", "--", branch)
        return
    # Once HEAD has gone elsewhere, the branch may be all that holds these commits.
    if {tip, resolve(root, "HEAD")} != {commit} or current_branch(root) not in (branch, None):
        raise DetourError(say("git.rescue_in_use", branch=branch))
    note = f"checkout: moving from {branch} to {commit}"
    git_text(root, "update-ref", "--no-deref", "-m", note, "HEAD", commit)
    git_text(root, "branch", "--delete", "--force", "--", branch)
