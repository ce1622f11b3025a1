"""Load and trust a project's `detour.toml`, and lay the user's own config beside it."""

from collections.abc import Callable
from pathlib import Path

from detour.core.config import Config, UserConfig, removes_lock
from detour.core.errors import ConfigError
from detour.store.config_file import (
    NAME,
    ConfigFile,
    find_config,
    grant_trust,
    load_config,
    load_user_config,
    revoke_trust,
    user_config_path,
)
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
    """For a run that a person starts, whose steps need no trust."""
    if found.skipped:
        tell(say("config.untrusted", file=found.path, sections=found.skipped))
    return found._replace(config=found.config._replace(trusted=not found.skipped))


def user_config(tell: Callable[[Message], None]) -> UserConfig:
    """A mistake in it is told, and then it gives no consent at all."""
    try:
        config = load_user_config()
    except ConfigError as error:
        tell(say("config.user_ignored", problem=error.message))
        return UserConfig()
    if locks := sorted(filter(removes_lock, config.allow)):
        tell(say("config.never_locks", file=user_config_path(), names=locks))
    return config._replace(allow=config.allow - set(locks))


def with_users(config: Config, user: UserConfig, root: str) -> Config:
    """The user's detours work from the root, after the project's, which can replace one by name."""
    taken = {each.id for each in config.detours}
    own = (each._replace(directory=root) for each in user.detours if each.id not in taken)
    scripts = config.install_scripts or "install-scripts" in user.allow
    return config._replace(detours=(*config.detours, *own), install_scripts=scripts)


def require_config(cwd: str) -> Path:
    path = find_config(str(Path(cwd).resolve()), find_root(cwd))
    if path is None:
        raise ConfigError(say("config.absent", name=NAME), "NO_CONFIG")
    return path


def trust(cwd: str, *, revoke: bool = False) -> ConfigFile:
    """Trust the file as it is now, or stop trusting it. Returns what it holds."""
    path = require_config(cwd)
    if revoke:
        revoke_trust(path)
        return ConfigFile(path)
    found = load_config(path, assume_trust=True)
    grant_trust(found, path)
    return found
