"""Write and stage the resolutions of one stop: all of them, or none."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from detour.core.errors import DetourError, FileChangedError
from detour.core.model import Argv
from detour.core.shell import command_line
from detour.system import lock_files
from detour.system.checkpoint import Checkpoint
from detour.system.conflicted_files import Resolution
from detour.system.files import read_if_present
from detour.system.git import git_text
from detour.system.stop import Stop, index_entries, unmerged
from detour.system.tools import run_tool
from detour.text import say

CHECK_TIMEOUT = 3600.0
# Git stages a file unconverted if the index already held it with CRLF.
_HASHINGS = ((), ("--no-filters",))


def apply_resolutions(
    checkpoint: Checkpoint, stop: Stop, resolutions: Sequence[Resolution], check: Argv
) -> None:
    """If a lock file's tool or the check fails, the stop is put back as git left it."""
    root, first = checkpoint.root, len(checkpoint.entries)
    stages = {each.name: each.stages for each in resolutions}
    if Stop.of(root) != stop or unmerged(root) != stages:
        raise FileChangedError(say("merge.moved_on"))
    written: list[Resolution] = []
    staged = None
    try:
        for each in resolutions:
            checkpoint.write(root / each.name, each.before, each.after)
            written.append(each)
        for each in resolutions:  # only now is every manifest free of markers
            if each.tool:
                with checkpoint.guard([root / each.name]):
                    lock_files.regenerate(root / each.name, each.tool)
        staged = _stage(checkpoint, stop, resolutions)
        if check:
            with checkpoint.guard(root / each.name for each in resolutions):
                run_check(root, check)
    except DetourError:
        if staged:
            reverse(staged)
        for each in written:
            checkpoint.write(root / each.name, read_if_present(root / each.name), each.before)
        retire(checkpoint, range(first, len(checkpoint.entries)))
        raise


def retire(checkpoint: Checkpoint, entries: Iterable[int]) -> None:
    """Tell the checkpoint that these changes need no reversal of their own any more."""
    for number in entries:
        if not checkpoint.entries[number].data.get("reversed"):
            checkpoint.update(number, {"reversed": True})


def _stage(checkpoint: Checkpoint, stop: Stop, resolutions: Sequence[Resolution]) -> dict[str, Any]:
    root, files = checkpoint.root, {}
    for each in resolutions:
        blobs = [git_text(root, "hash-object", *how, "--", each.name) for how in _HASHINGS]
        rows = [f"{mode} {old} {number}" for number, (mode, old) in each.stages.items()]
        files[each.name] = {"unmerged": rows, "blobs": blobs}
    record = {"root": str(root), "stop": stop, "files": files}
    checkpoint.record("resolution", record)
    names = os.fsencode("".join(f"{name}\0" for name in files))
    git_text(root, "update-index", "-z", "--stdin", stdin=names)
    return record


def run_check(root: Path, check: Argv) -> None:
    done = run_tool(check, root, timeout=CHECK_TIMEOUT)
    if not done.ok:
        command, output = command_line(check), done.output.strip()[-600:]
        message = say("merge.check_failed", command=command, code=done.code, output=output)
        raise DetourError(message, "CHECK_FAILED")


def reverse(data: Mapping[str, Any]) -> None:
    """Make the files unmerged again. The checkpoint brings back their markers."""
    root, files = Path(data["root"]), data["files"]
    if Stop.of(root) != Stop(*data["stop"]):
        raise DetourError(say("merge.undo_moved"), "MOVED_ON")
    now = index_entries(root, "--stage", "--", *files)
    rows = []
    for name, file in files.items():
        stages = now.get(name, {})
        if stages and 0 not in stages:
            continue
        if not stages or stages[0].blob not in file["blobs"]:
            raise FileChangedError(say("system.edited_since", path=name))
        removal = f"0 {'0' * len(stages[0].blob)} 0"
        rows += [f"{row}\t{name}\0" for row in (removal, *file["unmerged"])]
    git_text(root, "update-index", "-z", "--index-info", stdin=os.fsencode("".join(rows)))
