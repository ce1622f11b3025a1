"""Drop remote-tracking refs whose branches are gone, and whose names block new ones."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.model import Argv
from detour.git.calls import git_text
from detour.store.checkpoint import Checkpoint


def collide(one: str, other: str) -> bool:
    """Refs are stored like files, so `a` and `a/b` cannot both exist."""
    return one.startswith(f"{other}/") or other.startswith(f"{one}/")


def tracking_refs(root: Path) -> dict[str, str]:
    """Each remote-tracking ref with its commit, leaving out the symbolic `origin/HEAD`."""
    listing = git_text(
        root, "for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/remotes"
    )
    rows = (line.split(" ") for line in listing.split("\n") if line)
    return {ref: commit for ref, commit, target in rows if not target}


class PruneRefs(NamedTuple):
    root: Path
    refs: Mapping[str, str]

    @property
    def commands(self) -> tuple[Argv, ...]:
        return tuple(("git", "update-ref", "-d", ref, commit) for ref, commit in self.refs.items())

    def apply(self, checkpoint: Checkpoint) -> None:
        checkpoint.record("prune", {"root": str(self.root), "refs": dict(self.refs)})
        for argv in self.commands:
            git_text(self.root, *argv[1:])


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    root, present = Path(data["root"]), tracking_refs(Path(data["root"]))
    pruned = {ref: commit for ref, commit in data["refs"].items() if ref not in present}
    for ref, commit in present.items():
        # What took their place came from the remote, and can be fetched again.
        if any(collide(ref, each) for each in pruned):
            git_text(root, "update-ref", "-d", ref, commit)
    for ref, commit in pruned.items():
        git_text(root, "update-ref", ref, commit, "")
