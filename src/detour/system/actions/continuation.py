"""Continue a git operation whose conflicts are resolved, and take that back."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from detour.core.errors import DetourError
from detour.system.actions.resolution import retire
from detour.system.checkpoint import Checkpoint
from detour.system.files import read_if_present, write_atomically
from detour.system.git import current_branch, git, git_dir, git_text, is_pushed, resolve
from detour.system.rebasing import UNDO_NOTE
from detour.system.saved_files import SavedFiles
from detour.system.stop import Stop
from detour.system.tools import Completed
from detour.text import say

TIMEOUT = 3600.0  # hooks run
# What git keeps of an operation in progress.
_FOLDERS = ("rebase-merge", "rebase-apply", "sequencer")
_HEADS = ("MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_FILES = (*_HEADS, "MERGE_MSG", "MERGE_MODE", "MERGE_RR", "AUTO_MERGE")


class Continuation:
    """One record covers every stop: its reversal returns to the first."""

    def __init__(self, checkpoint: Checkpoint, stop: Stop) -> None:
        self.checkpoint, self.root = checkpoint, checkpoint.root
        self.label = f"detour {os.urandom(4).hex()}"  # marks our entries in the reflog
        folder = git_dir(self.root)
        self.branches = _branches_to_move(self.root, folder)
        self.start = resolve(self.root, _start_of(folder))
        data = {
            "root": str(self.root),
            "saved_in": str(checkpoint.folder),
            "label": self.label,
            "stop": stop,
            "branch": current_branch(self.root),
            "tips": self._tips(),
            "tree": git_text(self.root, "write-tree"),
            "state": {name: checkpoint.files.save(folder / name) for name in _state_files(folder)},
        }
        self.entry = checkpoint.record("continuation", data)

    def proceed(self, stop: Stop, by_rule: Iterable[str], env: Mapping[str, str]) -> Completed:
        """Go on to the next stop, or to the end."""
        tree = git_text(self.root, "write-tree")
        self.checkpoint.update(self.entry, {"reached": None, "last_tree": tree})
        retire(self.checkpoint, range(self.entry + 1, len(self.checkpoint.entries)))
        _hide_from_rerere(git_dir(self.root), set(by_rule))
        # Where a rebase drops a commit that has become empty, these two want to be told.
        empty = tree == resolve(self.root, "HEAD^{tree}")
        verb = "--skip" if empty and stop.operation in ("cherry-pick", "revert") else "--continue"
        env = {**env, "GIT_REFLOG_ACTION": self.label}
        done = git(self.root, str(stop.operation), verb, env=env, timeout=TIMEOUT)
        reached = {"stop": Stop.of(self.root), "tips": self._tips()}
        self.checkpoint.update(self.entry, {"reached": reached})
        return done

    def undo_to_the_start(self) -> None:
        """For a finished operation that holds nobody's handwork: undo need not stop half-way."""
        retire(self.checkpoint, range(self.entry))
        self.checkpoint.update(self.entry, {"start": self.start})

    def _tips(self) -> dict[str, str | None]:
        return {ref: resolve(self.root, ref) for ref in self.branches}


def _read(folder: Path, name: str) -> str:
    return os.fsdecode(read_if_present(folder / name) or b"")


def _start_of(folder: Path) -> str:
    """Where HEAD was before the operation began."""
    names = ("rebase-merge/orig-head", "rebase-apply/orig-head", "sequencer/head")
    return next(filter(None, (_read(folder, name).strip() for name in names)), "HEAD")


def _branches_to_move(root: Path, folder: Path) -> list[str]:
    """Those that a rebase moves when it ends."""
    names = ("rebase-merge/head-name", "rebase-apply/head-name", "rebase-merge/update-refs")
    lines = (line for name in names for line in _read(folder, name).splitlines())
    return [line for line in lines if line.startswith("refs/") and resolve(root, line)]


def _state_files(folder: Path) -> list[str]:
    paths = [folder / name for name in _FILES]
    paths += [path for name in _FOLDERS for path in (folder / name).rglob("*")]
    # Once the operation ends, its autostash is back among the files.
    kept = (path for path in paths if path.is_file() and path.name != "autostash")
    return [path.relative_to(folder).as_posix() for path in kept]


def _hide_from_rerere(folder: Path, names: set[str]) -> None:
    """Rerere would learn a rule's result as the user's own, and repeat it even after an undo."""
    if listed := _read(folder, "MERGE_RR"):
        kept = (row for row in listed.split("\0")[:-1] if row.partition("\t")[2] not in names)
        write_atomically(folder / "MERGE_RR", os.fsencode("".join(f"{row}\0" for row in kept)))


def reverse(data: Mapping[str, Any]) -> None:
    root, first = Path(data["root"]), Stop(*data["stop"])
    now = Stop.of(root)
    if now == first and not data.get("start"):
        return
    _require_unmoved(root, now, data)
    _require_unpushed(root, str(first.head))
    if now.operation:
        _leave_later_stop(root, data)
    git(root, "update-index", "-q", "--refresh")
    # Like a checkout, this carries uncommitted work along, or else changes nothing.
    moved = git(root, "read-tree", "-m", "-u", "HEAD", data.get("start") or data["tree"])
    if not moved.ok:
        raise DetourError(say("merge.undo_overwrites", output=moved.output.strip()[-300:]))
    update = ("update-ref", "-m", UNDO_NOTE)
    if data.get("start"):
        git_text(root, *update, "HEAD", data["start"])
    else:
        git_text(
            root, *update, *([] if data["branch"] else ["--no-deref"]), "HEAD", str(first.head)
        )
        _restore_state(git_dir(root), data)
    for ref, tip in data["tips"].items():
        git_text(root, *update, ref, tip)


def _require_unmoved(root: Path, now: Stop, data: Mapping[str, Any]) -> None:
    branch = current_branch(root)
    on_its_branch = branch == data["branch"] or f"refs/heads/{branch}" in data["tips"]
    if reached := data.get("reached"):
        tips = {ref: resolve(root, ref) for ref in data["tips"]}
        unmoved = now == Stop(*reached["stop"]) and tips == reached["tips"]
    else:  # Detour was killed while git was at work
        last_move = git(
            root, "log", "-g", "-1", "--no-show-signature", "--format=%gs", "HEAD", "--"
        )
        unmoved = data["label"] in last_move.text
    if not (unmoved and on_its_branch):
        raise DetourError(say("merge.undo_moved"), "MOVED_ON")


def _require_unpushed(root: Path, earlier: str) -> None:
    made = git_text(root, "rev-list", "--first-parent", f"{earlier}..HEAD", "--").split()
    if made and is_pushed(root, made[-1]):
        raise DetourError(say("merge.undo_pushed"), "ALREADY_PUSHED")


def _leave_later_stop(root: Path, data: Mapping[str, Any]) -> None:
    """Clear what git left at a later stop, provided that nobody has worked on it."""
    known = ("AUTO_MERGE", data["last_tree"], "HEAD")
    if not any(git(root, "diff", "--quiet", "--no-ext-diff", tree, "--").ok for tree in known):
        raise DetourError(say("merge.undo_worked_on"), "MOVED_ON")
    git(root, "update-index", "-q", "--unmerged", "--refresh")
    git_text(root, "reset", "--quiet", "--merge")


def _restore_state(folder: Path, data: Mapping[str, Any]) -> None:
    autostashes = {name: read_if_present(folder / name / "autostash") for name in _FOLDERS}
    for name in _FOLDERS:
        shutil.rmtree(folder / name, ignore_errors=True)
    for name in _FILES:
        (folder / name).unlink(missing_ok=True)
    saved = SavedFiles(Path(data["saved_in"]))
    for name, state in data["state"].items():
        saved.put(folder / name, state)
    for name, waiting in autostashes.items():
        if waiting:
            write_atomically(folder / name / "autostash", waiting)
