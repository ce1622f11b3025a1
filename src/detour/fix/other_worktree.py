"""An editable install points at another worktree: whether a command imported from there."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from detour.core.shell import commands
from detour.core.tools import tool
from detour.fix.tasks import TASK_RUNNERS, calls_of, text_of
from detour.host.project_files import read_text
from detour.text import Message, say

_OWN_ENVIRONMENT = {"uv", "uvx", "tox", "nox", "hatch"}
_SETTINGS = ("pyproject.toml", "pytest.ini", "pytest.toml", "tox.ini", "setup.cfg")
_EXPORTED = r"(?m)^export PYTHONPATH\b"
_ROOTED_BY = ("conftest.py", "tests/__init__.py", "test/__init__.py")


def in_effect(
    sources: Mapping[str, str], line: str, cwd: str, env: Mapping[str, str]
) -> dict[str, str]:
    """Those of `sources_elsewhere` whose local folder is not first on Python's path anyway."""
    if not sources:
        return {}
    text = text_of(line, Path(cwd))
    words = {os.path.basename(word) for each in commands(text) for word in each.words}
    is_apart = words & _OWN_ENVIRONMENT and not words & {"--active", "--no-sync"}
    exported = "make" in words and re.search(_EXPORTED, read_text(Path(cwd, "Makefile")))
    if is_apart or exported or "PYTHONPATH=" in text or _has_its_own(text.removeprefix(line), cwd):
        return {}
    first = {
        os.path.realpath(Path(cwd, p)) for p in env.get("PYTHONPATH", "").split(os.pathsep) if p
    }
    first |= {cwd} if words & {"-m", "-c", "manage.py"} else set()
    may_be_pytest = "pytest" in words or not any(word.startswith("python") for word in words)
    return {
        here: there
        for here, there in sources.items()
        if here not in first and not (may_be_pytest and _pytest_adds(Path(here)))
    }


def _has_its_own(recipes: str, cwd: str) -> bool:
    """Whether they name an environment that lies in this worktree, and not behind a link."""
    named = (Path(cwd, name) for name in re.findall(r"([\w.-]+)/bin/", recipes))
    return any((each / "pyvenv.cfg").is_file() and not each.is_symlink() for each in named)


def _pytest_adds(folder: Path) -> bool:
    settings = (read_text(up / name) for up in (folder, folder.parent) for name in _SETTINGS)
    is_set = any(re.search(r"(?m)^pythonpath *=", text) for text in settings)
    return is_set or any((folder / name).is_file() for name in _ROOTED_BY)


def warning(
    sources: Mapping[str, str], line: str, cwd: str, env: Mapping[str, str]
) -> Message | None:
    """For a command that passed."""
    if not any(_may_test(each.program, each.argv) for each in calls_of(line, Path(cwd))):
        return None
    if not (found := in_effect(sources, line, cwd, env)):
        return None
    path = shlex.quote(os.pathsep.join(os.path.relpath(here, cwd) for here in found))
    return say("drift.other_worktree", other=next(iter(found.values())), path=path)


def _may_test(program: str, argv: tuple[str, ...]) -> bool:
    row, is_named_so = tool(program), any(re.search("test|check", word) for word in argv)
    if row.ecosystem == "python" or program.startswith("python"):
        return row.role == "tests" or (program.startswith("python") and is_named_so)
    is_unread = row.role == "tasks" and not (row.ecosystem or program in TASK_RUNNERS)
    return is_named_so and (program == "coverage" or program.endswith(".py") or is_unread)
