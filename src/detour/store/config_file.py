"""Find `detour.toml`, and remember which ones the user trusts, by path and content."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from detour.core.config import Config
from detour.core.encoding import decode_document
from detour.core.errors import ConfigError
from detour.host.files import read_if_present, write_atomically
from detour.store.state import user_folder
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
    if assume_trust or _is_trusted(path, digest):
        return ConfigFile(path, config._replace(trusted=True), digest)
    config, skipped = untrusted(config)
    return ConfigFile(path, config, digest, skipped)


def set_trust(path: Path, digest: str | None) -> None:
    """Trust this content at this path, or with None, nothing there."""
    record = _trust_record(path)
    if digest is None:
        record.unlink(missing_ok=True)
        return
    os.makedirs(user_folder(), 0o700, exist_ok=True)
    record.parent.mkdir(0o700, exist_ok=True)
    write_atomically(record, digest.encode(), 0o600)


def _is_trusted(path: Path, digest: str) -> bool:
    try:
        return read_if_present(_trust_record(path)) == digest.encode()
    except OSError:
        return False


def _trust_record(path: Path) -> Path:
    return Path(user_folder(), "trust", hashlib.sha256(os.fsencode(path)).hexdigest())


def _read(path: Path) -> bytes:
    try:
        if path.is_file() and path.stat().st_size <= MAX_BYTES:
            return path.read_bytes()
    except OSError as error:
        raise ConfigError(say("config.unreadable", file=path, error=error.strerror)) from error
    raise ConfigError(say("config.too_large", file=path, limit=MAX_BYTES // 2**20))
