"""The repairs to one repository as a patch, and that patch as a commit."""

import os
import stat
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from detour.core.errors import DetourError
from detour.fleet.transfer import complaint
from detour.system.checkpoint import Checkpoint
from detour.system.git import failure, git, git_text
from detour.system.history import stored_runs
from detour.system.saved_files import FileState
from detour.system.state import find_root
from detour.text import say

_NAMELESS = ("-c", "user.name=Detour", "-c", "user.email=detour@localhost")


def repairs_of(session: str, root: str) -> list[Checkpoint]:
    """Oldest first, with those made before a kill or an approval that are still in effect."""
    runs = [r for r in stored_runs(root, "fixed") if r.last("run-start").get("session") == session]
    runs.sort(key=lambda run: run.fixed_at)
    return [c for run in runs for c in Checkpoint.of_run(run.folder, Path(root)) if c.is_in_effect]


def whole_patch(repairs: Iterable[Checkpoint]) -> str:
    """Git writes it, since a preview lacks binary, large and empty files, links and modes."""
    before: dict[str, bytes] = {}
    after: dict[str, bytes] = {}
    for repair in repairs:
        for kind, data in repair.entries.values():
            if kind == "file" and data.get("after", data["before"]) != data["before"]:
                name = data["path"]
                before.setdefault(name, _file(name, data["before"], repair))
                after[name] = _file(name, data["after"], repair)
    if before == after:
        return ""
    with tempfile.TemporaryDirectory(prefix="detour-patch-") as folder:
        store, script = Path(folder), _commit("before", before) + _commit("after", after)
        git_text(store, "init", "--bare", "--template=")
        git_text(store, "--git-dir=.", "fast-import", stdin=script)
        done = git(store, "--git-dir=.", "diff-tree", "--binary", "-p", "before", "after")
    if not done.ok:
        raise failure("diff-tree", done)
    return done.stdout.decode(errors="surrogateescape")


def _commit(branch: str, files: Mapping[str, bytes]) -> bytes:
    """This and `_file` are in the language of `git fast-import`."""
    heading = f"commit refs/heads/{branch}\ncommitter <> 0 +0000\ndata 0\n"
    return b"".join((heading.encode(), *files.values()))


def _file(name: str, state: FileState, repair: Checkpoint) -> bytes:
    if state is None or ".git" in name.split("/"):
        return b""
    data = repair.files.load(state) or b""
    mode = "120000" if "link" in state else "755" if (state["mode"] or 0) & stat.S_IXUSR else "644"
    quoted = "".join(f"\\{byte:03o}" for byte in os.fsencode(name))
    return f'M {mode} inline "{quoted}"\ndata {len(data)}\n'.encode() + data + b"\n"


def commit_patch(cwd: Path, base: str, patch: str, message: str, when: int, scratch: Path) -> str:
    """A commit that no ref, index or file of the repository shows.

    Its date is the fleet's start, so a worker that redoes a lost one's job makes the same commit.
    """
    root, date = Path(find_root(cwd)), f"@{when} +0000"
    env = {
        "GIT_INDEX_FILE": f"{scratch}/index",
        "GIT_AUTHOR_DATE": date,
        "GIT_COMMITTER_DATE": date,
    }

    def run(*args: str, stdin: bytes = b"") -> bytes:
        if not (done := git(root, *args, stdin=stdin, env=env)).ok:
            raise DetourError(say("fleet.no_commit", output=complaint(done.output)))
        return done.stdout

    run("read-tree", base)
    run("apply", "--cached", "--whitespace=nowarn", stdin=patch.encode(errors="surrogateescape"))
    added = run("diff-index", "-z", "--cached", "--name-only", "--diff-filter=A", base, "--")
    ignored = git(root, "check-ignore", "-z", "--no-index", "--stdin", stdin=added).stdout
    run("update-index", "--force-remove", "-z", "--stdin", stdin=ignored)
    tree = run("write-tree").decode().strip()
    identity = () if git(root, "var", "GIT_COMMITTER_IDENT").ok else _NAMELESS
    return run(*identity, "commit-tree", "-p", base, "-m", message, tree).decode().strip()
