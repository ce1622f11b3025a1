"""The one way in which Detour changes someone's file: only while it is as Detour expects.

No system call compares and replaces in one step. So the new file trades places with the old one,
which is then examined out of everyone's reach. If it is not what was expected, they trade back.
"""

import contextlib
import errno
import fcntl
import hashlib
import os
import shutil
import signal
import stat
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

# {"sha256": ..., "mode": ...} for a file, {"link": ...} for a symbolic link, None for nothing.
FileState = dict[str, Any] | None
OTHER: FileState = {"other": True}  # a folder, a socket or a device

_WRITER_PATIENCE = 1.0  # seconds for a program that has the file open to finish its save
_EXCHANGE = 2  # the flag on both systems


class Outcome(NamedTuple):
    done: bool
    kept: Path | None = None  # a save that could not stay in the file, since a later one is there


def look(path: Path) -> FileState:
    try:
        found = path.lstat()
        if stat.S_ISLNK(found.st_mode):
            return {"link": os.readlink(path)}
        if not stat.S_ISREG(found.st_mode):
            return OTHER
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return {"sha256": digest, "mode": stat.S_IMODE(found.st_mode)}


def same_content(one: FileState, other: FileState) -> bool:
    keys = ("sha256", "link", "other")
    return all((one or {}).get(key) == (other or {}).get(key) for key in keys)


def swap(path: Path, expected: FileState, new: FileState, content: Path, staging: Path) -> Outcome:
    """Replace, create or delete a file. `content` holds the bytes of `new`, if it has any.

    `staging` is a free name beside the file. After a kill, `recover` clears up.
    """
    aside = _aside(path)
    try:
        if new is not None:
            _prepare(staging, new, content, like=path)
        if not _holds(path, expected, _WRITER_PATIENCE) or os.path.lexists(aside):
            return Outcome(False)
        if expected is None:
            return Outcome(new is None or rename_if_free(staging, path))
        if new is not None:
            staging.rename(aside)
    finally:
        staging.unlink(missing_ok=True)
    try:
        if new is None:
            path.rename(aside)
        else:
            _exchange(aside, path)
    except FileNotFoundError:
        aside.unlink(missing_ok=True)
        return Outcome(False)
    if _holds(aside, expected):
        aside.unlink()
        return Outcome(True)
    return _trade_back(path, new)


def _trade_back(path: Path, ours: FileState) -> Outcome:
    aside = _aside(path)
    if ours is not None and same_content(look(path), ours):
        with contextlib.suppress(FileNotFoundError):
            _exchange(aside, path)
    rename_if_free(aside, path)
    return Outcome(False, recover(path, lambda state: same_content(state, ours)))


def recover(path: Path, is_known: Callable[[FileState], bool]) -> Path | None:
    """Clear away what an unfinished swap left, unless it is someone's save: that gets a name."""
    aside = _aside(path)
    if (state := look(aside)) is None:
        return None
    if is_known(state) and not _is_being_written(aside):
        aside.unlink()
        return None
    return aside.rename(path.with_name(f"{path.name[:60]}.kept-by-detour-{os.urandom(3).hex()}"))


def _aside(path: Path) -> Path:
    return path.with_name(f".detour-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:12]}.old")


def _holds(path: Path, expected: FileState, patience: float = 0) -> bool:
    deadline = time.monotonic() + patience
    while _is_being_written(path):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.01)
    return look(path) == expected


def _is_being_written(path: Path) -> bool:
    """Linux grants no read lease on a file that is open for writing. Elsewhere nobody can tell."""
    with contextlib.suppress(OSError, AttributeError):
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # the default, SIGIO, would kill
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except BlockingIOError:
            # NFS answers so for every file that it has no delegation for.
            return _grants_leases(path.parent)
        finally:
            os.close(descriptor)
    return False


def _grants_leases(folder: Path) -> bool:
    """Network file systems have no nameless files either, which is quick to ask."""
    os.close(os.open(folder, os.O_TMPFILE | os.O_WRONLY))
    return True


def _prepare(staging: Path, new: dict[str, Any], content: Path, like: Path) -> None:
    staging.parent.mkdir(parents=True, exist_ok=True)
    staging.unlink(missing_ok=True)
    if "link" in new:
        staging.symlink_to(new["link"])
        return
    mode = 0o666 if new["mode"] is None else new["mode"] | 0o600  # None: as the umask has it
    descriptor = os.open(staging, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    with open(descriptor, "wb") as file, content.open("rb") as source:
        shutil.copyfileobj(source, file)
    if like.is_file() and not like.is_symlink():
        with contextlib.suppress(FileNotFoundError):
            _inherit(staging, like)
    if new["mode"] is not None:
        staging.chmod(new["mode"])


def _inherit(staging: Path, like: Path) -> None:
    old, new = like.stat(), staging.stat()
    with contextlib.suppress(OSError):  # an owner that only root may set
        os.chown(staging, old.st_uid, old.st_gid)
    with contextlib.suppress(OSError, AttributeError):  # Python reaches them on Linux alone
        for name in os.listxattr(like):
            with contextlib.suppress(OSError):
                os.setxattr(staging, name, os.getxattr(like, name))
    # Python, pytest and mypy trust their caches while the size and whole seconds are equal.
    if old.st_size == new.st_size and int(new.st_mtime) <= int(old.st_mtime):
        os.utime(staging, (new.st_atime, int(old.st_mtime) + 1))


def rename_if_free(source: Path, target: Path) -> bool:
    try:
        if not _rename(source, target, linux=1, macos=4):
            if os.path.lexists(target):
                return False
            source.rename(target)
    except (FileExistsError, FileNotFoundError):
        return False
    return True


def _exchange(one: Path, other: Path) -> None:
    if not _rename(one, other, linux=_EXCHANGE, macos=_EXCHANGE):
        # As on NFS. The old file keeps a second name, and so can still be examined.
        spare = one.with_suffix(".tmp")
        spare.unlink(missing_ok=True)
        try:
            os.link(other, spare, follow_symlinks=False)
        except PermissionError:  # no hard links either, as on FAT
            other.rename(spare)
        one.rename(other)
        spare.rename(one)


def _rename(source: Path, target: Path, *, linux: int, macos: int) -> bool:
    """With a flag. False where the system or the file system does not know it."""
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)
    one, other, here = os.fsencode(source), os.fsencode(target), -100  # AT_FDCWD
    if hasattr(libc, "renameat2"):
        failed = libc.renameat2(here, one, here, other, linux)
    elif hasattr(libc, "renamex_np"):
        failed = libc.renamex_np(one, other, macos)
    else:
        return False
    if failed and (number := ctypes.get_errno()) not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
        raise OSError(number, os.strerror(number), str(target))
    return not failed
