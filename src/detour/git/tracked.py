"""What git tracks: the files that a command rewrote, and folders that came with the clone."""

import hashlib
import os
from pathlib import Path

from detour.git.calls import git, git_paths


def came_with_clone(folder: Path) -> bool:
    """Whether git tracks anything in an environment's folder, whose programs are then a stranger's.

    It is asked from outside the folder, which could be a link or pose as a repository.
    """
    options = ("-c", "core.fsmonitor=", "--no-literal-pathspecs", "ls-files", "--error-unmatch")
    return git(folder.parent, *options, f":(icase,literal){folder.name}").ok


class TrackedFiles:
    """Touching a file, or writing it as it was, is no change.

    Only files that differ from HEAD are read: git vouches for the rest.
    """

    def __init__(self, root: str) -> None:
        self.root = Path(root)
        self._before = {name: self._content(name) for name in self._differing()}

    def rewritten(self) -> list[str]:
        changed = {name for name, was in self._before.items() if self._content(name) != was}
        fresh = {
            name
            for name, status in self._differing().items()
            # Adding a file to the index, or taking one out of it, leaves the file as it was.
            if status != "A " and not (status == "D " and os.path.lexists(self.root / name))
        }
        return sorted(changed | (fresh - self._before.keys()))

    def _differing(self) -> dict[str, str]:
        options = ("--porcelain", "--no-renames", "--untracked-files=no")
        return {row[3:]: row[:2] for row in git_paths(self.root, "status", *options)}

    def _content(self, name: str) -> str | None:
        path = self.root / name
        try:
            if path.is_symlink():
                return os.readlink(path)
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return None
