"""Put back HEAD and the index after a foreign program has committed or staged something."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from detour.core.errors import DetourError
from detour.system.checkpoint import Checkpoint
from detour.system.files import read_if_present
from detour.system.git import current_branch, git, git_dir, git_text, is_pushed, resolve
from detour.system.saved_files import SavedFiles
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
        places = {"root": str(checkpoint.root), "folder": str(checkpoint.folder)}
        checkpoint.record("head_and_index", {**captured, **places, "after": after})


def reverse(data: Mapping[str, Any]) -> None:
    root, before, after = Path(data["root"]), data["state"], data["after"]
    now = _state(root)
    if any(now[key] not in (before[key], after[key]) for key in now):
        raise DetourError(say("custom.repository_moved"))
    if now["branch"] != before["branch"] or (now["head"] and not before["head"]):
        raise DetourError(say("custom.branch_switched", branch=before["branch"] or before["head"]))
    if now["head"] != before["head"]:
        if is_pushed(root, now["head"]):
            raise DetourError(say("custom.pushed", commit=now["head"][:12]))
        git_text(root, "update-ref", "-m", "detour: undo", "HEAD", before["head"], now["head"])
    if now["entries"] != before["entries"]:
        _replace_index(git_dir(root), SavedFiles(Path(data["folder"])).load(data["index"]))


def _state(root: Path) -> dict[str, Any]:
    entries = hashlib.sha256(git(root, "ls-files", "--stage", "-z").stdout).hexdigest()
    return {"head": resolve(root, "HEAD"), "branch": current_branch(root), "entries": entries}


def _replace_index(folder: Path, content: bytes | None) -> None:
    """By git's own protocol: create the lock, fill it, rename it."""
    lock = folder / "index.lock"
    with open(lock, "xb") as file:
        file.write(content or b"")
    # Dated in the past, so that git distrusts its cached file times and compares content.
    os.utime(lock, (1, 1))
    lock.replace(folder / "index")
    if content is None:
        (folder / "index").unlink()
