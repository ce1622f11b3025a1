"""A program that the shell cannot find, and that a Python project has or declares."""

import os
import re
import shlex
import shutil
from pathlib import Path

from detour.core.model import Finding
from detour.core.shell import commands
from detour.ecosystems.python.dep_fix import propose_distribution
from detour.ecosystems.python.dependencies.manifest import Manifest
from detour.ecosystems.python.dependencies.requirements import key
from detour.ecosystems.python.django_hints import own_runner
from detour.ecosystems.python.env_fix import activate, create_from_lock
from detour.ecosystems.python.environment import find_environment, is_python
from detour.ecosystems.python.first_venv import create_from_lists
from detour.ecosystems.python.hints import moved
from detour.ecosystems.python.project import nearest_project, table
from detour.ecosystems.python.venvs import VENV_NAMES, poetry_venv, project_venv
from detour.fix.program_alias import AliasProgram
from detour.fix.proposal import Decline, Fix, Proposal, Repeat, Situation
from detour.fix.relaunch import with_on_path
from detour.host.project_files import read_text
from detour.store.state import short_hash, user_folder
from detour.text import say

_OTHER_NAMES = {"python": "python3", "pip": "pip3", "python3": "python"}
_NOT_INSTALLING = r"language: *.?(?:system|script|unsupported)"
_DISTRIBUTIONS = {"py.test": "pytest", "sphinx-build": "sphinx", "django-admin": "django"}


def _manifest(situation: Situation) -> Manifest:
    return Manifest(nearest_project(situation.cwd, situation.root), situation.root)


def provide(situation: Situation, finding: Finding) -> Proposal:
    name, manifest = finding.name, _manifest(situation)
    if "/" in name:
        venv = Path(os.path.normpath(situation.cwd / name)).parent.parent
        if advice := moved(situation, venv):
            return Decline(advice)
        locked = venv.name == ".venv" and create_from_lock(situation, manifest, [finding])
        if locked or venv.name not in VENV_NAMES or venv.parent != manifest.project:
            return locked or None
        return create_from_lists(situation, manifest, [finding], venv.name)
    fix = _by_installing(situation, manifest, finding) or _by_other_name(situation, finding)
    return fix or _djangos_runner(situation, manifest, finding) or _hook(situation, manifest, name)


def _hook(situation: Situation, manifest: Manifest, name: str) -> Proposal:
    """A tool that was typed, and that only pre-commit installs."""
    typed = [each for each in commands(situation.failure.command) if each.program == name]
    config = read_text(situation.root / ".pre-commit-config.yaml")
    hooks = re.findall(
        r"(?ms)^[ \t]*-[ {]+id: *([\w.-]+)(.*?)(?=^[ \t]*-[ {]+(?:id|repo):|\Z)", config
    )
    ids = [hook for hook, rest in hooks if not re.search(_NOT_INSTALLING, rest)]
    own = ["-".join(each.argv[:count]) for each in typed[:1] for count in (2, 1)]
    if not (hook := next((each for each in own if each in ids), None)):
        return None
    before = typed[0].wrapper if "pre-commit" in manifest.known_names else ()
    command = shlex.join((*before, "pre-commit", "run", hook, "--all-files"))
    return Decline(say("near.hook", name=name, command=command))


def _djangos_runner(situation: Situation, manifest: Manifest, finding: Finding) -> Proposal:
    advice = own_runner(situation, manifest.project) if finding.name == "pytest" else None
    return Decline(advice) if advice else None


def use(situation: Situation, finding: Finding) -> Proposal:
    manifest = _manifest(situation)
    venv = project_venv(manifest.project, situation.root)
    if venv is None and manifest.lock and manifest.lock.tool == "poetry":
        venv = poetry_venv(manifest.project, situation.env)
    if venv is None or not shutil.which(venv / "bin" / finding.name):
        return None
    return Decline(why) if (why := moved(situation, venv)) else activate(situation, venv, [finding])


def _by_installing(situation: Situation, manifest: Manifest, finding: Finding) -> Proposal:
    """A Python tool that the project declares or provides, and has not installed."""
    name = _DISTRIBUTIONS.get(finding.name, finding.name)
    own = finding.name in table(manifest.pyproject, "project", "scripts")
    declared = key(name) in manifest.known_names
    if not (own or declared or is_python(name)):
        return None
    environment = find_environment(situation)
    is_active = environment is not None and environment.kind == "venv"
    fresh = None if is_active else create_from_lock(situation, manifest, [finding], [name])
    if fresh or not declared or name == "pip":
        return fresh
    fresh = None if is_active else create_from_lists(situation, manifest, [finding])
    return fresh or propose_distribution(situation, name, [finding])


def _by_other_name(situation: Situation, finding: Finding) -> Fix | None:
    name, other = finding.name, _OTHER_NAMES.get(finding.name)
    program = other and shutil.which(other, path=situation.env.get("PATH"))
    if not other or not program:
        return None
    step = situation.step
    fix = Fix(
        say("env.use_instead", name=name, other=other),
        findings=(finding,),
        safety="auto",
        then=Repeat(step._replace(argv=(other, *step.argv[1:]))),
        notes=(say("env.write_instead", name=name, other=other),),
    )
    if step.argv[:1] == (name,):
        return fix
    # A script or a Makefile names it, so the name itself has to exist for this one run.
    folder = Path(user_folder(), "aliases", short_hash(f"{situation.root}\0{program}"))
    alias = AliasProgram(folder / name, Path(program))
    return fix._replace(actions=(alias,), then=Repeat(with_on_path(situation, folder)))
