"""Check out submodules at the commits that the project records, and empty them again."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import DetourError
from detour.core.folders import CACHES
from detour.core.model import Argv
from detour.fix.installing import INSTALL_TIMEOUT, last_words
from detour.git.calls import git, resolve
from detour.store.checkpoint import Checkpoint
from detour.text import say


class Submodule(NamedTuple):
    name: str
    path: str
    url: str
    commit: str


def uninitialised(root: Path) -> list[Submodule]:
    if not (root / ".gitmodules").is_file():
        return []
    listed = git(root, "config", "-z", "--file", ".gitmodules", "--list").text.split("\0")
    settings = {name: value for name, _, value in (each.partition("\n") for each in listed)}
    found = []
    for key, path in settings.items():
        if key.endswith(".path") and (root / path).is_dir() and not any((root / path).iterdir()):
            name = key.removeprefix("submodule.").removesuffix(".path")
            row = git(root, "--literal-pathspecs", "ls-files", "--stage", "--", path).text.split()
            if row[:1] == ["160000"] and (url := settings.get(f"submodule.{name}.url")):
                found.append(Submodule(name, path, url, row[1]))
    return found


class InitSubmodule(NamedTuple):
    submodule: Submodule

    @property
    def commands(self) -> tuple[Argv, ...]:
        options = ("--init", "--recursive", "--checkout")
        return (("git", "submodule", "update", *options, "--", self.submodule.path),)

    def apply(self, checkpoint: Checkpoint) -> None:
        root, (name, path, _, commit) = checkpoint.root, self.submodule
        if self.submodule not in uninitialised(root):
            raise DetourError(say("system.changed_meanwhile", path=path))
        keys = (f"submodule.{name}.{key}" for key in ("url", "active", "update"))
        unset = [key for key in keys if not git(root, "config", "--local", key).ok]
        record = {"path": path, "commit": commit, "unset": unset}
        entry = checkpoint.record("submodule", record)
        if not (done := git(root, *self.commands[0][1:], timeout=INSTALL_TIMEOUT)).ok:
            raise DetourError(
                say("system.git_failed", command="submodule", output=last_words(done))
            )
        checkpoint.update(entry, {"is_whole": True})


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    """Its repository stays in the git directory, as after `git submodule deinit`."""
    root, folder = checkpoint.root, checkpoint.root / data["path"]
    if (folder / ".git").exists():
        status = git(folder, "status", "-z", "--porcelain", "--ignored", "--no-renames")
        rows = (row for row in status.text.split("\0") if row and "D" not in row[:2])
        has_work = any(CACHES.isdisjoint(row[3:].split("/")) for row in rows)
        has_moved = data.get("is_whole") and resolve(folder, "HEAD") != data["commit"]
        if has_work or has_moved or not status.ok or (folder / ".git").is_dir():
            raise DetourError(say("system.edited_since", path=data["path"]))
        shutil.rmtree(folder)
        folder.mkdir()
    for key in data["unset"]:  # and no others: the user may have settings of their own for it
        git(root, "config", "--local", "--unset", key)
