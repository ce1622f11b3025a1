"""Put back HEAD and the index after a foreign program has committed or staged something."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from detour.core.errors import DetourError
from detour.git.calls import current_branch, git, git_dir, git_text, is_pushed, resolve
from detour.git.index import held_index
from detour.host.files import read_if_present
from detour.store.checkpoint import Checkpoint
from detour.text import say


def capture(root: Path, checkpoint: Checkpoint) -> dict[str, Any] | None:
    """None outside a repository."""
    if not git(root, "rev-parse", "--git-dir").ok:
        return None
    index = checkpoint.files.keep(read_if_present(git_dir(root) / "index"), None)
    return {"state": _state(root), "index": index}


def record_change(checkpoint: Checkpoint, captured: Mapping[str, Any]) -> None:
    after, folder = _state(checkpoint.root), git_dir(checkpoint.root)
    witnesses = (path for path in (folder / "index", folder / "logs/HEAD") if path.exists())
    if after != captured["state"] and all(map(checkpoint.may_claim, witnesses)):
        data = {**captured, "root": str(checkpoint.root), "after": after}
        checkpoint.record("head_and_index", data)


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    """Whoever made these changes, what they held is kept and named."""
    root, before, after = Path(data["root"]), data["state"], data["after"]
    with held_index(root) as index:
        now = _state(root)
        if any(now[key] not in (before[key], after[key]) for key in now):
            raise DetourError(say("custom.repository_moved"))
        if now["branch"] != before["branch"] or (now["head"] and not before["head"]):
            branch = before["branch"] or before["head"]
            raise DetourError(say("custom.branch_switched", branch=branch))
        if now["head"] != before["head"]:
            if is_pushed(root, now["head"]):
                raise DetourError(say("custom.pushed", commit=now["head"][:12]))
            git_text(root, "update-ref", "-m", "detour: undo", "HEAD", before["head"], now["head"])
            checkpoint.remarks.append(say("custom.commit_dropped", commit=now["head"][:12]))
        if now["entries"] != before["entries"]:
            replaced = index.entries()
            index.load(checkpoint.files.load(data["index"]))
            for name, entry in replaced.items() - index.entries().items():
                blob = git(root, "cat-file", "blob", entry.split()[1]).stdout
                checkpoint.keep_reverted(name, blob, staged=True)
            index.publish()


def _state(root: Path) -> dict[str, Any]:
    entries = hashlib.sha256(git(root, "ls-files", "--stage", "-z").stdout).hexdigest()
    return {"head": resolve(root, "HEAD"), "branch": current_branch(root), "entries": entries}
