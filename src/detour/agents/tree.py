"""Whether a worktree has changed, told from file times alone.

`git status` would run the repository's filters and file monitor; listing files runs neither.
"""

import os
from typing import NamedTuple

from detour.core.folders import CACHES
from detour.store.state import names_in, short_hash

MAX_FILES = 100_000  # a larger tree is not looked at, and so never counts as unchanged
_LIST = ("-c", "core.fsmonitor=false", "ls-files", "-z", "--stage", "-co", "--exclude-standard")


class Tree(NamedTuple):
    listing: str  # a hash of the files' names and of the index
    newest_file_ns: int
    newest_folder_ns: int
    glance: str

    def is_unchanged(self, since_ns: int, earlier: str) -> bool:
        """After only a glance, it takes the other folders' times to show that a file has gone."""
        has_same_names = self.glance == earlier and self.newest_folder_ns < since_ns
        return (has_same_names or self.listing == earlier) and self.newest_file_ns < since_ns


def glance(*folders: str) -> str:
    """A hash of the names in folders whose times a sandbox changes with each command."""
    names = [sorted(set(names_in(folder)) - CACHES) for folder in folders]
    return f"~{short_hash(ascii(names))}"


def look_at(root: str, cwd: str) -> Tree | None:
    entries = _listed_by_git(root) or _walked(root)
    if len(entries) > MAX_FILES:
        return None
    entries = [entry for entry in entries if CACHES.isdisjoint(_name(entry).split("/"))]
    paths = [f"{root}/{_name(entry)}" for entry in entries]
    times = [_changed_at(path) for path in paths]
    listing = "\0".join(f"{entry}{time > 0}" for entry, time in zip(entries, times, strict=True))
    head = [_changed_at(f"{_git_folder(root)}/{name}") for name in ("HEAD", "logs/HEAD")]
    folders = {path.rpartition("/")[0] for path in paths} - {root, cwd}
    newest_folder = max(map(_changed_at, folders), default=0)
    return Tree(short_hash(listing), max(times + head), newest_folder, glance(root, cwd))


def may_have_conflicts(root: str) -> bool:
    """With reftable, git keeps most of these among its refs."""
    traces = ("MERGE_HEAD", "MERGE_MSG", "AUTO_MERGE", "rebase-merge", "rebase-apply")
    return any(os.path.exists(f"{_git_folder(root)}/{name}") for name in traces)


def _git_folder(root: str) -> str:
    return os.path.join(root, _first_line(f"{root}/.git").removeprefix("gitdir: ") or ".git")


def _first_line(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(4096)).strip()


def _name(entry: str) -> str:
    """A tracked file's entry has its mode, object and stage before a tab."""
    return entry.partition("\t")[2] or entry


def _changed_at(path: str) -> int:
    try:
        return os.lstat(path).st_ctime_ns
    except OSError:
        return 0


def _listed_by_git(root: str) -> list[str]:
    """Git is spawned directly: importing `subprocess` takes longer than the listing does."""
    reading, writing = os.pipe()
    streams = [
        (os.POSIX_SPAWN_DUP2, writing, 1),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    with open(reading, "rb") as output:
        try:
            pid = os.posix_spawnp(
                "git", ["git", "-C", root, *_LIST], os.environ, file_actions=streams
            )
        except OSError:
            return []
        finally:
            os.close(writing)
        listing = output.read()
    os.waitpid(pid, 0)
    return os.fsdecode(listing).split("\0")[:-1]


def _walked(root: str) -> list[str]:
    names: list[str] = []
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(set(folders) - CACHES)
        prefix = folder[len(root) :].lstrip("/")
        names += (os.path.join(prefix, name) for name in sorted(files))
        if len(names) > MAX_FILES:
            break
    return names
