"""The variable that shows which unit started a process.

Descendants inherit it even after `setsid`, so they can be found once Detour itself is dead.
"""

import os
from collections.abc import Mapping
from contextvars import ContextVar

VARIABLE = "DETOUR_UNIT"
current: ContextVar[str] = ContextVar("mark", default="")


def inherited() -> list[str]:
    """The marks of the units that this process runs inside."""
    return os.environ.get(VARIABLE, "").split()


def marked(env: Mapping[str, str]) -> dict[str, str]:
    mark = current.get()
    return {**env, VARIABLE: " ".join([*inherited(), mark])} if mark else dict(env)
