"""Write and stage the resolutions of one stop: all of them, or none."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from detour.core.errors import DetourError, FileChangedError, StoppedShortError
from detour.core.model import Argv, command_line
from detour.git import lockfile_tools
from detour.git.conflicted_files import Resolution
from detour.git.index import Index, held_index, index_copy
from detour.git.stop import Stop, unmerged
from detour.git.uncommitted import MAX_NAMED
from detour.host.programs import run_tool
from detour.host.swapping import FileState, look, same_content
from detour.store.checkpoint import Checkpoint
from detour.text import say

CHECK_TIMEOUT = 3600.0


def apply_resolutions(
    checkpoint: Checkpoint,
    stop: Stop,
    resolutions: Sequence[Resolution],
    check: Argv,
    staged: Mapping[str, str],
) -> dict[str, str]:
    """`staged` is the index as it was when they were planned. Returns the index with them.

    If a lock file's tool or the check fails, the stop is put back as git left it.
    """
    root, first = checkpoint.root, len(checkpoint.entries)
    _require_unmoved(root, stop, resolutions)
    try:
        for each in resolutions:
            checkpoint.write(root / each.name, each.before, each.after)
        for each in resolutions:  # only now is every manifest free of markers
            if each.tool:
                with checkpoint.guard([root / each.name]):
                    lockfile_tools.regenerate(root / each.name, each.tool, each.sides)
        files = {each.name: checkpoint.left_as(each.name) for each in resolutions}
        expected = {**staged, **_stage(checkpoint, stop, resolutions, files)}
        if check:
            run_check(root, check)
    except DetourError:
        checkpoint.remarks += checkpoint.reverse_from(first)
        raise
    # A check can take minutes, and what it passed must be what git goes on with.
    if saved := [
        name for name, state in files.items() if not same_content(look(root / name), state)
    ]:
        raise StoppedShortError(say("merge.saved_meanwhile", files=saved[:MAX_NAMED]))
    with index_copy(root) as index:
        require_as_staged(index, stop, expected)
    return expected


def require_as_staged(index: Index, stop: Stop, expected: Mapping[str, str]) -> None:
    if Stop.of(index.root) != stop:
        raise StoppedShortError(say("merge.moved_on"))
    if names := sorted({name for name, _ in index.entries().items() ^ expected.items()}):
        if not stop.operation:
            raise StoppedShortError(say("merge.saved_meanwhile", files=names[:MAX_NAMED]))
        where = {"files": names[:MAX_NAMED], "operation": stop.operation}
        raise StoppedShortError(say("merge.staged_besides", **where))


def _require_unmoved(root: Path, stop: Stop, resolutions: Sequence[Resolution]) -> None:
    if Stop.of(root) != stop or unmerged(root) != {each.name: each.stages for each in resolutions}:
        raise FileChangedError(say("merge.moved_on"))


def _stage(
    checkpoint: Checkpoint,
    stop: Stop,
    resolutions: Sequence[Resolution],
    files: Mapping[str, FileState],
) -> dict[str, str]:
    with held_index(checkpoint.root) as index:
        _require_unmoved(index.root, stop, resolutions)
        index.add(files)
        entries, record = index.entries(), {}
        for each in resolutions:
            rows = [f"{mode} {old} {number}" for number, (mode, old) in each.stages.items()]
            record[each.name] = {"unmerged": rows, "blobs": [entries[each.name].split()[1]]}
        checkpoint.record("resolution", {"root": str(index.root), "stop": stop, "files": record})
        index.publish()
    return {name: entries[name] for name in files}


def run_check(root: Path, check: Argv) -> None:
    done = run_tool(check, root, timeout=CHECK_TIMEOUT)
    if not done.ok:
        command, output = command_line(check), done.output.strip()[-600:]
        message = say("merge.check_failed", command=command, code=done.code, output=output)
        raise DetourError(message, "CHECK_FAILED")


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    """Make the files unmerged again. The checkpoint brings back their markers."""
    with held_index(Path(data["root"])) as index:
        if Stop.of(index.root) != Stop(*data["stop"]):
            raise DetourError(say("merge.undo_moved"), "MOVED_ON")
        now, rows = index.entries(), []
        for name, file in data["files"].items():
            _, blob, stage = now.get(name, "0 0 0").split()
            if stage != "0":
                continue
            if blob not in file["blobs"]:
                raise FileChangedError(say("system.edited_since", path=name))
            rows += [f"{row}\t{name}" for row in (f"0 {blob} 0", *file["unmerged"])]
        index.git("update-index", "-z", "--index-info", names=rows)
        index.publish()
