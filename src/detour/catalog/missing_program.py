"""For `env-fix`: the shell cannot find a program. Only the project's own tools are installed."""

import os
import re
import shutil
from pathlib import Path

from detour.catalog.dep_fix import propose_distribution
from detour.catalog.inactive_python import activate, create_from_lock
from detour.catalog.node_dependencies import allows_scripts
from detour.catalog.relaunch import in_venv, shown, with_on_path
from detour.catalog.wrong_directory import for_directory
from detour.core.model import Finding
from detour.ecosystems.node import well_known
from detour.ecosystems.node.installer import install
from detour.ecosystems.node.project import NodeProject
from detour.ecosystems.python.dependencies.manifest import Manifest
from detour.ecosystems.python.dependencies.requirements import key
from detour.ecosystems.python.environment import find_environment, is_python
from detour.ecosystems.python.project import nearest_project, table
from detour.ecosystems.python.venvs import poetry_venv, project_venv
from detour.fix.program_alias import AliasProgram
from detour.fix.proposal import Decline, Fix, Proposal, Repeat, Situation
from detour.store.state import short_hash, user_folder
from detour.text import say

_PROGRAM = re.compile(r"\w[\w.+-]{0,100}")
_OTHER_NAMES = {"python": "python3", "pip": "pip3", "python3": "python"}
_DISTRIBUTIONS = {"py.test": "pytest", "sphinx-build": "sphinx", "django-admin": "django"}


def for_program(situation: Situation, finding: Finding) -> Proposal:
    name = finding.name
    manifest = Manifest(nearest_project(situation.cwd, situation.root), situation.root)
    if "/" in name:
        in_new_venv = Path(os.path.normpath(situation.cwd / name)).parent.parent.name == ".venv"
        fresh = create_from_lock(situation, manifest, [finding]) if in_new_venv else None
        return for_directory(situation, [finding]) or fresh
    if not _PROGRAM.fullmatch(name):
        return None
    node = NodeProject.nearest(situation.cwd, situation.worktree)
    return (
        _from_venv(situation, manifest, finding)
        or (node and _from_node(situation, node, finding))
        or _by_installing(situation, manifest, finding)
        or _by_other_name(situation, finding)
        or Decline(say("env.system_program", name=name), needs_person=True)
    )


def _from_venv(situation: Situation, manifest: Manifest, finding: Finding) -> Fix | None:
    venv = project_venv(manifest.project, situation.root)
    if venv is None and manifest.lock and manifest.lock.tool == "poetry":
        venv = poetry_venv(manifest.project, situation.env)
    if venv is None or not shutil.which(venv / "bin" / finding.name):
        return None
    return activate(situation, venv, [finding])


def _from_node(situation: Situation, project: NodeProject, finding: Finding) -> Fix | None:
    name = finding.name
    if folder := project.program_folder(name):
        return Fix(
            say("env.use_program", name=name, path=shown(situation, folder)),
            findings=(finding,),
            safety="auto",
            then=Repeat(with_on_path(situation, folder)),
            notes=(say("env.npx", name=name),),
        )
    if not {name, f"{name}-cli", well_known.PROGRAMS.get(name)} & project.declared:
        return None
    scripts = allows_scripts(situation)
    bins = os.pathsep.join(str(each / "node_modules/.bin") for each in project.upwards)
    file = situation.relative(project.folder / "package.json")
    return Fix(
        say("deps.install_declared", names=name, file=file),
        (install(project, situation.env, scripts=scripts),),
        (finding,),
        lambda: None if project.program_folder(name) else say("deps.still_missing", names=name),
        safety="confirm",
        then=Repeat(with_on_path(situation, bins)),
        together=True,
        notes=() if scripts else (say("deps.node_no_scripts"),),
    )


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
    fix = propose_distribution(situation, name, [finding])
    if isinstance(fix, Decline) or fix.then != Repeat() or not environment:
        return fix
    return fix._replace(then=Repeat(in_venv(situation, environment.prefix)))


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
