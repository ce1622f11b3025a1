"""Advice: a snapshot is stale, Python is older than the pin, or the environment was moved."""

import os
import re
import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from detour.core.shell import commands
from detour.diagnose.narrowing import narrow_command
from detour.ecosystems.python import django_hints, misnamed
from detour.ecosystems.python.dependencies.manifest import Manifest
from detour.ecosystems.python.dependencies.pinned import setting_of
from detour.ecosystems.python.environment import Environment
from detour.ecosystems.python.project import nearest_project
from detour.fix.proposal import Situation
from detour.fix.relaunch import shown
from detour.fix.suspicion import printed
from detour.fix.toolchain import VERSION, of_version_managers, older_than_pin, version_of
from detour.host.project_files import read_text
from detour.text import Message, say

_PINS = {
    ".python-version": rf"\A(?:#.*\n)*(?:cpython[-@])?{VERSION}",
    **of_version_managers("python"),
    "pyproject.toml": rf"""^(?:requires-)?python *= *["'](?:[>=~]=|[\^~])? *{VERSION}""",
}
_MADE_AT = r"""(?m)^\s*(?:export )?VIRTUAL_ENV=(['"]?)(/[^$`\n]+?)\1$"""


def hints(situation: Situation) -> Iterator[Message | None]:
    if re.search(r"(?m)^\d+ snapshots? failed\.", printed(situation)):  # syrupy
        yield say("drift.snapshot", command=f"{_failing_tests(situation)} --snapshot-update")
    yield from misnamed.hints(situation)
    yield from django_hints.hints(situation)
    if not (setting := setting_of(situation)) or setting.environment.kind in ("tox", "isolated"):
        return
    python = str(setting.environment.python)
    if not _is_uvs_choice(situation, setting.environment):
        running = partial(version_of, situation, python, "-V")
        yield older_than_pin(situation, "Python", _PINS, running)
    if situation.of_kind("missing-dependency"):
        yield moved(situation, setting.environment.prefix)


def _is_uvs_choice(situation: Situation, environment: Environment) -> bool:
    """The packages belong in an environment for which uv picks the Python, whatever is on PATH."""
    if not situation.of_kind("missing-dependency") or environment.kind not in ("system", "foreign"):
        return False
    lock = Manifest(nearest_project(situation.cwd, situation.root), situation.root).lock
    return lock is not None and lock.tool == "uv"


def _failing_tests(situation: Situation) -> str:
    line = situation.failure.command
    own = next((each.words for each in commands(line) if each.program == "pytest"), ("pytest",))
    about_one = [
        each for each in situation.findings if re.search(r"snapshot|\[\+ received\]", each.message)
    ]
    return narrow_command(shlex.join(own), about_one or situation.findings) or shlex.join(own)


def moved(situation: Situation, venv: Path) -> Message | None:
    """Its activation script says where it was made."""
    made = re.search(_MADE_AT, read_text(venv / "bin/activate"))
    if not made or os.path.realpath(made[2]) == os.path.realpath(venv):
        return None
    manifest, path = Manifest(venv.parent, situation.root), shown(situation, venv)
    place, lock = shlex.quote(path), manifest.lock
    by_uv = "\nuv =" in read_text(venv / "pyvenv.cfg")
    steps = [f"uv venv --clear {place}" if by_uv else f"python3 -m venv --clear {place}"]
    files = [
        shown(situation, each.path) for each in manifest.working_groups if each.syntax == "lines"
    ]
    wanted = shlex.join(word for file in files for word in ("-r", file))
    pip = f"uv pip install --python {place}" if by_uv else f"{place}/bin/python -m pip install"
    if lock:
        steps.append("uv sync" if lock.tool == "uv" else f"{lock.tool} install")
    elif wanted or manifest.is_package:
        steps.append(f"{pip} {wanted or '-e ' + shlex.quote(shown(situation, venv.parent))}")
    return say("drift.moved", path=path, old=made[2], command=" && ".join(steps))
