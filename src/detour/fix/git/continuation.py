"""Continue a git operation whose conflicts are resolved, and take that back."""

import contextlib
import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from detour.core.errors import DetourError, StoppedShortError
from detour.fix.git.resolution import require_as_staged
from detour.git.calls import current_branch, git, git_dir, git_paths, git_text, is_pushed, resolve
from detour.git.index import Index, held_index, index_copy
from detour.git.merge_drivers import dropped_by_a_driver
from detour.git.rebasing import UNDO_NOTE
from detour.git.stop import Stop, unmerged
from detour.git.trees import Trees, differences
from detour.git.uncommitted import MAX_NAMED, Change, Mover, shift
from detour.host.files import read_if_present, write_atomically
from detour.host.programs import Completed
from detour.host.saved_files import SavedFiles
from detour.host.swapping import look
from detour.store.checkpoint import Checkpoint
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
        self.onto = (
            _read(folder, "rebase-merge/onto") or _read(folder, "rebase-apply/onto")
        ).strip()
        data: dict[str, object] = {
            "root": str(self.root),
            "label": self.label,
            "stop": stop,
            "branch": current_branch(self.root),
            "tips": self._tips(),
            "steps": [],  # at each stop, HEAD and the tree that git was given to commit
            "state": {name: checkpoint.files.save(folder / name) for name in _state_files(folder)},
        }
        self.entry = checkpoint.record("continuation", data)

    def proceed(
        self, stop: Stop, staged: Mapping[str, str], by_rule: Iterable[str], env: Mapping[str, str]
    ) -> Completed:
        """Go on to the next stop, or to the end, with exactly this index."""
        root, data = self.root, self.checkpoint.entries[self.entry].data
        with index_copy(root) as index:
            require_as_staged(index, stop, staged)
            tree = index.git("write-tree")
            steps = [*data["steps"], (stop.head, tree)]
            progress = {"tree": steps[0][1], "last_tree": tree, "steps": steps}
            self.checkpoint.update(self.entry, {"reached": None, **progress})
            self.checkpoint.retire(range(self.entry + 1, len(self.checkpoint.entries)))
            _hide_from_rerere(git_dir(root), set(by_rule))
            # Where a rebase drops a commit that has become empty, these two want to be told.
            is_empty = tree == resolve(root, "HEAD^{tree}")
            skips = is_empty and stop.operation in ("cherry-pick", "revert")
            env = {**env, "GIT_REFLOG_ACTION": self.label}
            if skips or not _commits_with_hooks(git_dir(root)):
                verb = "--skip" if skips else "--continue"
                return self._reach(git(root, str(stop.operation), verb, env=env, timeout=TIMEOUT))
            # Git reads the index again after a hook, so it gets one that nobody else stages in.
            has_more = (git_dir(root) / "sequencer").exists()
            alone = (
                "commit",
                "--no-edit",
                "--cleanup=strip",
            )  # as continuing a range of picks does
            command = alone if has_more else (str(stop.operation), "--continue")
            done = self._reach(git(root, *command, env={**env, **index.env}, timeout=TIMEOUT))
        if done.ok and (by_hooks := differences(root, tree, "HEAD")):
            with held_index(root) as index:
                Mover(index, self.checkpoint.files).move_entries(Change({}, by_hooks))
        if not done.ok or not (git_dir(root) / "sequencer").exists():
            return done
        # Git would refuse the next pick for this, and a later --continue would then skip it.
        if names := git_paths(root, "diff-index", "--cached", "--name-only", "HEAD", "--"):
            where = {"files": names[:MAX_NAMED], "operation": stop.operation}
            raise StoppedShortError(say("merge.staged_before_next", **where))
        self.checkpoint.update(self.entry, {"reached": None})
        return self._reach(git(root, str(stop.operation), "--continue", env=env, timeout=TIMEOUT))

    def _reach(self, done: Completed) -> Completed:
        reached = {"stop": Stop.of(self.root), "tips": self._tips()}
        self.checkpoint.update(self.entry, {"reached": reached})
        return done

    def dropped_by_a_driver(self, resolved: Collection[str]) -> list[str]:
        """Of a rebase that has ended."""
        if not (self.onto and self.start):
            return []
        return dropped_by_a_driver(self.root, self.start, self.onto, "HEAD", resolved)

    def undo_to_the_start(self) -> None:
        """For a finished operation that holds nobody's handwork: undo need not stop half-way."""
        self.checkpoint.retire(range(self.entry))
        self.checkpoint.update(self.entry, {"start": self.start})

    def _tips(self) -> dict[str, str | None]:
        return {ref: resolve(self.root, ref) for ref in self.branches}


def _read(folder: Path, name: str) -> str:
    return os.fsdecode(read_if_present(folder / name) or b"")


def _commits_with_hooks(folder: Path) -> bool:
    """Whether continuing begins with a plain `git commit`, which changes no file."""
    others = ("rebase-merge", "rebase-apply", "MERGE_AUTOSTASH")
    return not any((folder / name).exists() for name in others)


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


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    root, first, start = Path(data["root"]), Stop(*data["stop"]), data.get("start")
    if "tree" not in data or (Stop.of(root) == first and not start and "undoing" not in data):
        return
    with held_index(root) as index:
        now, head = Stop.of(root), start or first.head
        undoing: Any = data.get("undoing")  # an earlier undo was cut short
        if undoing is None:
            _require_unmoved(root, now, data)
            _require_unpushed(root, str(first.head))
            undoing = {"head": now.head, "tips": _tips(root, data), "tree": _left(root, now, data)}
        elif now.head not in (undoing["head"], head):
            raise DetourError(say("merge.undo_moved"), "MOVED_ON")
        if conflicted := unmerged(root):
            _unstage(index, undoing["tree"], conflicted)
        trees = Trees.of(root, undoing["tree"]), Trees.of(root, start or data["tree"])
        shift(
            index, checkpoint.files, *trees, begin=lambda: checkpoint.amend(data, undoing=undoing)
        )
        update = ("update-ref", "-m", UNDO_NOTE)
        detach = () if start or data["branch"] else ("--no-deref",)
        git_text(root, *update, *detach, "HEAD", str(head), str(now.head))
        if not start:
            _restore_state(git_dir(root), data, checkpoint.files)
        for ref, tip in data["tips"].items():
            if resolve(root, ref) != tip:
                git_text(root, *update, ref, tip, undoing["tips"][ref])


def _tips(root: Path, data: Mapping[str, Any]) -> dict[str, str | None]:
    return {ref: resolve(root, ref) for ref in data["tips"]}


def _unstage(index: Index, tree: str, names: Iterable[str]) -> None:
    options = ("--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
    index.git("--literal-pathspecs", "reset", *options, tree, names=list(names))


def _require_unmoved(root: Path, now: Stop, data: Mapping[str, Any]) -> None:
    branch = current_branch(root)
    on_its_branch = branch == data["branch"] or f"refs/heads/{branch}" in data["tips"]
    if reached := data.get("reached"):
        unmoved = now == Stop(*reached["stop"]) and _tips(root, data) == reached["tips"]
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


def _left(root: Path, now: Stop, data: Mapping[str, Any]) -> str:
    """The tree that the operation left. Whatever differs from it is someone's work, and stays."""
    for head, tree in data.get("steps", ()):
        made = git_text(root, "rev-list", "--first-parent", f"{head}..HEAD", "--").split()[-1:]
        is_its_commit = made and resolve(root, f"{made[0]}^") == head
        if is_its_commit and tree not in (Trees.of(root, c).staged for c in (head, made[0])):
            if made[0] != now.head or now.operation:
                raise DetourError(say("merge.undo_holds_more", commit=made[0][:12]), "MOVED_ON")
            return str(tree)
    for tree in ("AUTO_MERGE", data["last_tree"], "HEAD") if now.operation else ("HEAD",):
        if not now.operation or git(root, "diff", "--quiet", "--no-ext-diff", tree, "--").ok:
            return Trees.of(root, tree).working
    raise DetourError(say("merge.undo_worked_on"), "MOVED_ON")


def _restore_state(folder: Path, data: Mapping[str, Any], saved: SavedFiles) -> None:
    for name in {*_state_files(folder), *data["state"]}:  # an autostash is not among them
        saved.put(folder / name, look(folder / name), data["state"].get(name))
    for name in _FOLDERS:
        with contextlib.suppress(OSError):
            (folder / name).rmdir()
