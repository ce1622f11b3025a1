"""For `env-fix`: a fresh checkout has no environment and no lock, only lists of requirements."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from detour.core.model import Finding
from detour.ecosystems.python.actions.egg_info import Building
from detour.ecosystems.python.actions.new_venv import CreateVenv
from detour.ecosystems.python.dependencies.installer import installer_env
from detour.ecosystems.python.dependencies.manifest import Manifest
from detour.ecosystems.python.environment import find_environment
from detour.ecosystems.python.relaunch import in_venv, tools_absent_from
from detour.ecosystems.python.venvs import VENV_NAMES
from detour.fix.proposal import Fix, Repeat, Situation
from detour.fix.relaunch import shown
from detour.host.project_files import folders_up
from detour.text import say


def create_from_lists(
    situation: Situation, manifest: Manifest, findings: Sequence[Finding], name: str = ".venv"
) -> Fix | None:
    project, base = manifest.project, find_environment(situation)
    places = (up / each for up in folders_up(project, situation.root) for each in VENV_NAMES)
    if manifest.lock or manifest.index_keeper not in ("", "uv") or not base:
        return None
    if os.path.lexists(folder := project / name) or any(
        (p / "pyvenv.cfg").exists() for p in places
    ):
        return None
    files, wanted = _to_install(manifest)
    if not wanted:
        return None
    wanted += [
        each for each in tools_absent_from(situation, folder) if each not in manifest.known_names
    ]
    python = str(folder / "bin/python")
    if shutil.which("uv", path=situation.env.get("PATH")):
        chosen = () if (project / ".python-version").exists() else ("--python", str(base.python))
        create = ("uv", "venv", *chosen, str(folder))
        install: tuple[str, ...] = ("uv", "pip", "install", "--python", python, *wanted)
    elif manifest.index_keeper:
        return None
    else:
        create = (str(base.python), "-I", "-m", "venv", str(folder))
        install = (python, "-I", "-m", "pip", "install", *wanted)
    path = shown(situation, folder)
    return Fix(
        say("env.create_venv", path=path, lock=[situation.relative(each) for each in files]),
        (Building(CreateVenv(create, project, folder, installer_env(base), install), project),),
        tuple(findings),
        safety="confirm",
        then=Repeat(in_venv(situation, folder)),
        notes=(say("env.activate", path=path),),
    )


def _to_install(manifest: Manifest) -> tuple[list[Path], list[str]]:
    """The files that are read, and the installer's arguments."""
    groups = manifest.working_groups
    if files := [each.path for each in groups if each.syntax == "lines"]:
        compiled = (path.with_suffix(".txt") for path in files)
        files = [
            *dict.fromkeys(c if c.is_file() else p for p, c in zip(files, compiled, strict=True))
        ]
        return files, [f"--requirement={os.path.relpath(path, manifest.project)}" for path in files]
    requirements = [each for group in groups for each in group.requirements]
    if any(manifest.not_from_an_index & group.names for group in groups) or not requirements:
        return [], []
    pins = (
        each.path for each in manifest.pinning_files if manifest.group_of(each).is_for_developers
    )
    own = ["--editable=."] * manifest.is_package
    specs = [*dict.fromkeys(map(str, requirements)), *(f"--constraint={path}" for path in pins)]
    return [*dict.fromkeys(each.path for each in groups)], [*own, *specs]
