"""What every ecosystem's `relock` shares: the tool locks aside, and its result is checked."""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError, FileChangedError
from detour.core.model import Argv
from detour.core.pins import Pins, is_unread, moved
from detour.fix.files import RunCommand, WriteFile
from detour.fix.installing import last_words
from detour.fix.proposal import Fix, Situation
from detour.fix.suspicion import start_of
from detour.host.files import read_if_present
from detour.host.programs import run_tool
from detour.host.project_files import folders_up
from detour.host.shadow import shadow
from detour.text import say

MOST_NAMED = 5
_POINTS_AT = r"(?:\bcd|-C|--prefix|--dir|--directory|--project|--cwd|--manifest-path)[ =](\S+)"


class Relocking(NamedTuple):
    lock: Path
    argv: Argv
    env: Mapping[str, str]  # the whole environment
    manifests: Sequence[Path]
    pins: Callable[[str], Pins]
    is_asked: Callable[[str, str], bool]  # whether a manifest rules out this version of this name
    drafts: Mapping[Path, bytes] = {}  # what the tool is given in place of these files


def stale_lock(situation: Situation, *names: str) -> Path:
    """The lock of one of these names that the failing tool worked with."""
    failure, finding = situation.failure, situation.of_kind("stale-lock")[0]
    # A runner echoes the line that it runs, and that may have gone elsewhere.
    words = re.findall(_POINTS_AT, f"{failure.command}\n{failure.output[:2000]}")
    start = start_of(situation)
    pointed = [start / word.strip("'\";") for word in words if "\0" not in word]
    announced = situation.cwd / finding.path.replace("\0", "")
    places = [announced] * ("/" in finding.path) + [*filter(os.path.exists, pointed), situation.cwd]
    for place in map(Path, map(os.path.realpath, places)):
        if not situation.worktree.owns(place):
            raise DetourError(say("drift.lock_elsewhere", lock=names[0], path=place))
        locks = (folder / name for folder in folders_up(place, situation.root) for name in names)
        if lock := next(filter(Path.is_file, locks), None):
            return lock
    found = files_named(situation, situation.root, *names)
    if len(found) != 1:
        raise DetourError(say("drift.which_lock", lock=names[0], count=len(found)))
    return found[0]


def files_named(situation: Situation, folder: Path, *names: str) -> list[Path]:
    listed = (name for name in situation.worktree.names if name.rpartition("/")[2] in names)
    paths = (situation.root / name for name in listed)
    return [path for path in paths if path.is_relative_to(folder) and path.is_file()]


def relock(situation: Situation, job: Relocking) -> Fix:
    return regenerating(situation, job.lock, [job.argv], lambda: locked_aside(situation.root, job))


def locked_aside(root: Path, job: Relocking) -> list[WriteFile]:
    lock = job.lock
    before = {path: path.read_bytes() for path in (*job.manifests, lock)}
    with shadow(root, {**before, **job.drafts}) as top:
        copy = top / lock.relative_to(root)
        run_aside(job.argv, copy.parent, job.env, lock)
        after = read_if_present(copy) or b""
    require_unchanged(before)
    # A tool that followed a link out of the stand-in writes the long way round.
    outside = os.path.relpath(root.parent, top).encode()
    if not after or outside in after or os.fsencode(top) in after:
        raise DetourError(say("drift.not_aside", lock=lock.name, command=shlex.join(job.argv)))
    old, new = (job.pins(data.decode(errors="replace")) for data in (before[lock], after))
    if is_unread(before[lock].decode(errors="replace"), old, new):
        raise DetourError(say("drift.unread", lock=lock.name, command=shlex.join(job.argv)))
    refuse_moves(moved(old, new, job.is_asked), lock, job.argv)
    write = WriteFile(lock, before[lock], in_form_of(before[lock], after))
    return [write] * (write.before != write.after)


def regenerating(
    situation: Situation,
    lock: Path,
    commands: Sequence[Argv],
    writes: Callable[[], list[WriteFile]],
) -> Fix:
    """An outline, since the tool may download. `writes` is called once that is agreed to."""
    name, program = situation.relative(lock), commands[0][0]
    if not shutil.which(program, path=situation.env.get("PATH")):
        raise DetourError(say("drift.tool_missing", lock=name, tool=program))
    outline = Fix(
        say("drift.relock", lock=name, tool=os.path.basename(program)),
        tuple(RunCommand(argv, situation.cwd) for argv in commands),
        situation.of_kind("stale-lock"),
        together=True,
    )

    def prepare() -> Fix:
        if not (actions := writes()):
            raise DetourError(say("drift.in_step", lock=name, command=shlex.join(commands[0])))
        return outline._replace(actions=tuple(actions))

    return outline._replace(prepare=prepare)


def in_form_of(before: bytes | None, after: bytes | None) -> bytes | None:
    """With the line ends that the file had."""
    is_converted = before and after and b"\r\n" in before and b"\r\n" not in after
    return after.replace(b"\n", b"\r\n") if after and is_converted else after


def run_aside(argv: Argv, cwd: Path, env: Mapping[str, str], lock: Path) -> None:
    if not (done := run_tool(argv, cwd, env=env)).ok:
        raise DetourError(say("deps.relock_failed", lock=lock.name, output=last_words(done)))


def require_unchanged(files: Mapping[Path, bytes | None]) -> None:
    for path, data in files.items():
        if read_if_present(path) != data:
            raise FileChangedError(say("system.changed_meanwhile", path=path.name))


def refuse_moves(changes: Sequence[str], lock: Path, argv: Argv) -> None:
    if changes:
        shown = [*changes[:MOST_NAMED], *["..."] * (len(changes) > MOST_NAMED)]
        command = shlex.join(argv)
        raise DetourError(say("drift.would_move", lock=lock.name, changes=shown, command=command))
