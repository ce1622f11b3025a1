"""What `detour.toml` and the user's own `config.toml` can say."""

from collections.abc import Mapping
from typing import NamedTuple

from detour.core.kinds import KINDS
from detour.core.model import Argv, Safety, Step

DEFAULT_FLOW = "default"
_LOCK_REMOVAL = "lock-removal"


class CustomDetour(NamedTuple):
    id: str
    fix: Argv
    directory: str  # that of the file, where its commands run
    match: str = ""
    regex: str = ""
    verify: Argv = ()  # empty: repeat the step
    changes: tuple[str, ...] | None = None  # globs; None: the fix may change anything
    safety: Safety = "confirm"
    description: str = ""


class Config(NamedTuple):
    """Everything but `flows` runs a command or widens consent, and is empty until trusted."""

    flows: Mapping[str, tuple[Step, ...]] = {}
    trusted: bool = False  # all of it, so that its flows may run with nobody to start them
    detours: tuple[CustomDetour, ...] = ()
    fallback_agent: Argv = ()
    notify: Argv = ()
    fixture_templates: Mapping[str, str] = {}  # [fixtures.NAME] template = "source code"
    packages: Mapping[str, str] = {}  # [packages] import name = "distribution"
    merge_check: Argv = ()  # [merge] check
    install_scripts: bool = False  # [node] install_scripts


class UserConfig(NamedTuple):
    """It holds in every repository, and is the only source of standing consent."""

    yes: bool = False
    allow: frozenset[str] = frozenset()
    watch: tuple[str, ...] = ()
    unwatch: tuple[str, ...] = ()
    detours: tuple[CustomDetour, ...] = ()


def removes_lock(name: str) -> bool:
    """Whether a detour or a kind is one that no standing consent covers."""
    return _LOCK_REMOVAL in (name, name in KINDS and KINDS[name].detour)
