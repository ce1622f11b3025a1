"""The failed step again, in another Python environment."""

import os
from pathlib import Path

from detour.core.model import Step
from detour.core.shell import commands
from detour.ecosystems.python.environment import is_python
from detour.fix.proposal import Situation
from detour.fix.relaunch import with_on_path

_IMPORTING_TOOLS = ("pytest", "mypy")  # they see only the environment that they are installed in


def with_pythonpath(situation: Situation, *folders: Path) -> Step:
    path = os.pathsep.join(filter(None, (*map(str, folders), situation.env.get("PYTHONPATH"))))
    return situation.step._replace(env={**situation.step.env, "PYTHONPATH": path})


def in_venv(situation: Situation, venv: Path) -> Step:
    """As if `venv` had been activated, and named in place of another interpreter."""
    step = with_on_path(situation, venv / "bin", VIRTUAL_ENV=str(venv))
    program = os.path.basename(step.argv[0]) if step.argv else ""
    if is_python(program) and ("/" in step.argv[0] or program not in ("python", "python3")):
        return step._replace(argv=(str(venv / "bin/python"), *step.argv[1:]))
    if program in _IMPORTING_TOOLS:
        return step._replace(argv=(program, *step.argv[1:]))
    return step


def tools_absent_from(situation: Situation, venv: Path) -> list[str]:
    """The step's tools that would still come from elsewhere with `venv` active."""
    used = {command.program for command in commands(situation.failure.command)}
    used |= {finding.tool for finding in situation.findings}
    return [
        name for name in _IMPORTING_TOOLS if name in used and not (venv / "bin" / name).exists()
    ]
