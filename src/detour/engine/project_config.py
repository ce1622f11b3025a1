"""Load and trust a project's `detour.toml`."""

from collections.abc import Callable
from pathlib import Path

from detour.core.config import Config
from detour.core.errors import ConfigError
from detour.store.config_file import NAME, ConfigFile, find_config, load_config, set_trust
from detour.store.state import find_root
from detour.text import Message, say


def config_for(cwd: str, root: str, tell: Callable[[Message], None]) -> Config:
    """For a run that can do without one: a mistake in it is told, not raised."""
    try:
        return warned(load_config(find_config(cwd, root)), tell).config
    except ConfigError as error:
        tell(error.message)
        return Config()


def warned(found: ConfigFile, tell: Callable[[Message], None]) -> ConfigFile:
    if found.skipped:
        tell(say("config.untrusted", file=found.path, sections=found.skipped))
    return found


def require_config(cwd: str) -> Path:
    path = find_config(str(Path(cwd).resolve()), find_root(cwd))
    if path is None:
        raise ConfigError(say("config.absent", name=NAME), "NO_CONFIG")
    return path


def trust(cwd: str, *, revoke: bool = False) -> ConfigFile:
    """Trust the file as it is now, or stop trusting it. Returns what it holds."""
    path = require_config(cwd)
    if revoke:
        set_trust(path, None)
        return ConfigFile(path)
    found = load_config(path, assume_trust=True)
    set_trust(path, found.digest)
    return found
