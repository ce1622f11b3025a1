"""Find `detour.toml` and the user's own config, and remember what the user trusts.

`trust/HASH` holds the digest of the trusted file whose path has that hash. A folder `trust/HASH.d`
stands for one `detour.toml` in all of a repository's worktrees, and holds a record from each in
which it was trusted: that digest, then one of the sections that need trust.
"""

import contextlib
import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from detour.core.config import Config, UserConfig
from detour.core.encoding import decode_document
from detour.core.errors import ConfigError
from detour.host.files import read_if_present, write_atomically
from detour.store.state import find_root, names_in, user_folder
from detour.text import say

NAME = "detour.toml"
MAX_BYTES = 2**20


class ConfigFile(NamedTuple):
    path: Path | None = None
    config: Config = Config()
    digest: str = ""
    skipped: tuple[str, ...] = ()  # sections left out for want of trust


def find_config(cwd: str, root: str) -> Path | None:
    """The nearest one, up to the root of the worktree."""
    folders = (f for f in (Path(cwd), *Path(cwd).parents) if f.is_relative_to(root))
    return next((folder / NAME for folder in folders if (folder / NAME).exists()), None)


def load_config(path: Path | None, *, assume_trust: bool = False) -> ConfigFile:
    if path is None:
        return ConfigFile()
    from detour.core.config_parser import parse_config, untrusted

    data = _read(path)
    digest = hashlib.sha256(data).hexdigest()
    config = parse_config(decode_document(data), str(path))
    if assume_trust:
        return ConfigFile(path, config._replace(trusted=True), digest)
    records = _trust_records(path)
    if [digest] in records:  # in the older form, which an edit of the steps would not survive
        with contextlib.suppress(OSError):
            _share_trust(path, digest, config)
    if any(record[:1] == [digest] for record in records):
        return ConfigFile(path, config._replace(trusted=True), digest)
    if any(record[1:] == [_sections_digest(config)] for record in records):
        return ConfigFile(path, config, digest)
    config, skipped = untrusted(config)
    return ConfigFile(path, config, digest, skipped)


def grant_trust(found: ConfigFile, path: Path) -> None:
    """In place of whatever was trusted at this path."""
    _share_trust(path, found.digest, found.config)
    write_atomically(_record(path), found.digest.encode(), 0o600)


def revoke_trust(path: Path) -> None:
    """In every worktree."""
    shared = _shared_records(path)
    for name in {*names_in(str(shared)), _record(path).name, shared.stem}:
        (shared / name).unlink(missing_ok=True)
        shared.with_name(name).unlink(missing_ok=True)


def _share_trust(path: Path, digest: str, config: Config) -> None:
    record, data = (
        _shared_records(path) / _record(path).name,
        f"{digest} {_sections_digest(config)}",
    )
    if read_if_present(record) != data.encode():
        for folder in (Path(user_folder()), record.parent.parent, record.parent):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        write_atomically(record, data.encode(), 0o600)


def _trust_records(path: Path) -> list[list[str]]:
    shared, records = _shared_records(path), []
    for record in {_record(path), shared.with_suffix(""), *shared.glob("[!.]*")}:
        with contextlib.suppress(OSError):
            records.append(record.read_text("ascii", "replace").split())
    return records


def _sections_digest(config: Config) -> str:
    """Of what they say, so that neither their layout nor the worktree's folder counts."""
    said = config._asdict() | {"flows": None, "trusted": None}
    said["detours"] = [each._replace(directory="") for each in config.detours]
    return hashlib.sha256(ascii({k: v for k, v in said.items() if v}).encode()).hexdigest()


def _record(path: Path) -> Path:
    return Path(user_folder(), "trust", hashlib.sha256(os.fsencode(path)).hexdigest())


def _shared_records(path: Path) -> Path:
    return _record(_in_main_worktree(path)).with_suffix(".d")


def _in_main_worktree(path: Path) -> Path:
    """Any folder can claim to be a worktree, so the repository must name it as one too."""
    root = Path(find_root(path.parent))
    with contextlib.suppress(OSError, ValueError, RuntimeError):
        own = _pointed_at(root / ".git", "gitdir: ")
        if own.parent.name == "worktrees" and _pointed_at(own / "gitdir") == root / ".git":
            common = own.parent.parent
            return (common.parent if common.name == ".git" else common) / path.relative_to(root)
    return path


def _pointed_at(file: Path, prefix: str = "") -> Path:
    if not file.is_file():
        raise FileNotFoundError(file)
    return (
        file.parent / os.fsdecode(file.read_bytes()).removeprefix(prefix).rstrip("\r\n")
    ).resolve()


def base_folder(variable: str, usual: str) -> str:
    """One of the XDG folders. A relative path would let the current repository stand in for it."""
    home = os.path.expanduser("~")
    folders = (os.environ.get(variable, ""), os.path.join(home, usual))
    return next(filter(os.path.isabs, folders), os.path.join(os.devnull, usual))


def user_config_path() -> Path:
    return Path(base_folder("XDG_CONFIG_HOME", ".config"), "detour", "config.toml")


def load_user_config() -> UserConfig:
    if not os.path.exists(path := user_config_path()):
        return UserConfig()
    from detour.core.config_parser import parse_user_config

    return parse_user_config(decode_document(_read(path)), str(path))


def _read(path: Path) -> bytes:
    try:
        if path.is_file() and path.stat().st_size <= MAX_BYTES:
            return path.read_bytes()
    except OSError as error:
        raise ConfigError(say("config.unreadable", file=path, error=error.strerror)) from error
    raise ConfigError(say("config.too_large", file=path, limit=MAX_BYTES // 2**20))
