"""Where Detour keeps what it knows about a worktree.

An agent's hook imports this after every command, so there is no time for `pathlib` or `typing`.
"""

import contextlib
import os
import zlib

LOCAL_FOLDER = ".detour"
_PROJECT_FILES = ("detour.toml", "pyproject.toml", "setup.py", "package.json")


def _refusal(error_type: str, key: str, **values: object) -> Exception:
    from detour.core.errors import DetourError
    from detour.text import say

    return DetourError(say(key, **values), error_type)


def find_root(start: str | os.PathLike[str]) -> str:
    """The worktree that holds a directory; outside git, the nearest project, or itself."""
    here = os.path.realpath(start)
    if not os.path.isdir(here):
        raise _refusal("NO_DIRECTORY", "system.no_directory", path=os.fspath(start))
    folders = [here]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    projects = (f for f in folders if any(os.path.exists(f"{f}/{name}") for name in _PROJECT_FILES))
    return next(filter(is_worktree, folders), None) or next(projects, here)


def is_worktree(folder: str | os.PathLike[str]) -> bool:
    """Sandboxes leave an empty `.git` behind, which git does not count."""
    own = os.path.join(folder, ".git")
    return os.path.getsize(own) > 0 if os.path.isfile(own) else os.path.lexists(f"{own}/HEAD")


def short_hash(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def notice_id(command: str, cwd: str) -> str:
    """It is here because a passing command asks whether it has a notice."""
    from detour.core.redaction import redact

    return short_hash(f"{cwd}\0{redact(command)}")[:7]


def user_folder() -> str:
    """The root of all state, which may not exist yet."""
    if chosen := os.environ.get("DETOUR_STATE_DIR"):
        return os.path.abspath(chosen)
    base = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(base):
        home = os.path.expanduser("~")
        base = os.path.join(home if os.path.isabs(home) else os.devnull, ".local", "state")
    return os.path.join(base, "detour")


def _usual_folder(root: str) -> str:
    name = f"{os.path.basename(root)[:40]}-{short_hash(root)}{short_hash(root[::-1])}"
    return os.path.join(user_folder(), "worktrees", name)


def state_folder(root: str | os.PathLike[str], *parts: str) -> str:
    """A private, writable folder for this worktree, created if need be."""
    root = os.fspath(root)
    try:
        return _prepare(_usual_folder(root), root, parts)
    except OSError as error:
        problem = error
    local = os.path.join(root, LOCAL_FOLDER)
    if os.path.lexists(local) and not _is_ours(local, root):
        raise _refusal("NO_STATE", "system.foreign_state", path=local)
    try:
        return _prepare(local, root, parts)
    except OSError:
        where = {"path": user_folder(), "error": problem.strerror}
        raise _refusal("NO_STATE", "system.no_state", **where) from problem


def state_folders(root: str | os.PathLike[str]) -> list[str]:
    """The folders that a reader looks in. It creates nothing."""
    root = os.fspath(root)
    usual, local = _usual_folder(root), os.path.join(root, LOCAL_FOLDER)
    return [usual] * os.path.isdir(usual) + [local] * _is_ours(local, root)


def known_worktrees() -> list[str]:
    """Every worktree that has state in the user's folder, whether or not it still exists."""
    folder = os.path.join(user_folder(), "worktrees")
    roots = (_read_label(os.path.join(folder, name))[0] for name in names_in(folder))
    return sorted(filter(None, roots))


def has_foreign_state(root: str) -> bool:
    local = os.path.join(root, LOCAL_FOLDER)
    return os.path.lexists(local) and not _is_ours(local, root)


def names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _prepare(folder: str, root: str, parts: tuple[str, ...]) -> str:
    if not os.path.exists(os.path.join(folder, "worktree")):
        if not folder.startswith(os.path.join(root, LOCAL_FOLDER)):
            os.makedirs(user_folder(), 0o700, exist_ok=True)
        os.makedirs(folder, 0o700, exist_ok=True)
        label = f"{root}\0{os.stat(folder).st_ino}"
        for name, content in ((".gitignore", "*\n"), ("worktree", label)):
            with contextlib.suppress(FileExistsError), open(f"{folder}/{name}", "xb") as file:
                file.write(os.fsencode(content))
    inner = os.path.join(folder, *parts)
    os.makedirs(inner, 0o700, exist_ok=True)
    if not os.access(inner, os.W_OK):
        raise PermissionError(13, os.strerror(13))
    return inner


def _read_label(folder: str) -> tuple[str, str]:
    try:
        with open(os.path.join(folder, "worktree"), "rb") as file:
            root, _, inode = os.fsdecode(file.read(8192)).partition("\0")
    except OSError:
        return "", ""
    return root, inode


def _is_ours(local: str, root: str) -> bool:
    """A `.detour` that came with a clone or an archive cannot know the inode it would get."""
    if os.path.islink(local) or not os.path.isdir(local):
        return False
    found = os.stat(local)
    if found.st_uid != os.geteuid() or _read_label(local) != (root, str(found.st_ino)):
        return False
    from pathlib import Path

    from detour.git.calls import git

    return not git(Path(root), "ls-files", "--", LOCAL_FOLDER).stdout


def sources_elsewhere(root: str, venv: str) -> dict[str, str]:
    """{folder of this worktree: its twin in another}, where `venv` imports from the twin.

    It is here because a passing command asks, and may import nothing more.
    """
    if not (repository := _shared_repository(root)):
        return {}
    found = {}
    for site in (f"{venv}/lib/{name}/site-packages" for name in names_in(f"{venv}/lib")):
        for name in names_in(site):
            if name.endswith(".pth") or (name.startswith("__editable__") and name.endswith(".py")):
                for there in map(
                    os.path.realpath, filter(os.path.isdir, _added_by(f"{site}/{name}"))
                ):
                    other = find_root(there)
                    is_twin = other != root and _shared_repository(other) == repository
                    if is_twin and os.path.isdir(here := root + there.removeprefix(other)):
                        found[here] = there
    return found


def _shared_repository(root: str) -> str | None:
    """The folder in which git lists the worktrees, if this is one of several."""
    if os.path.isdir(listing := f"{root}/.git/worktrees"):
        return os.path.realpath(listing)
    own = _start_of(f"{root}/.git").removeprefix("gitdir: ").rstrip("\n")
    return os.path.realpath(os.path.join(root, own, "..")) if "/worktrees/" in own else None


def _added_by(path: str) -> list[str]:
    """The folders that a `.pth` file, or the finder that setuptools writes, imports from."""
    lines = _start_of(path).splitlines()
    mapped = (part for line in lines if line.startswith("MAPPING") for part in line.split("'"))
    return [each for each in (*lines, *map(os.path.dirname, mapped)) if each.startswith("/")]


def _start_of(path: str) -> str:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return os.fsdecode(file.read(8192))
    return ""
