"""What checkpoints changed, as a patch from which `git apply` makes exactly that."""

import os
import stat
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from detour.git.calls import failure, git, git_text
from detour.host.swapping import FileState
from detour.store.checkpoint import Checkpoint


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
