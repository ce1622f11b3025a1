"""A program that the shell cannot find, and that a Node project has or declares."""

import os

from detour.core.model import Finding
from detour.ecosystems.node import well_known
from detour.ecosystems.node.dep_fix import allows_scripts
from detour.ecosystems.node.installer import install
from detour.ecosystems.node.project import NodeProject
from detour.fix.proposal import Fix, Repeat, Situation
from detour.fix.relaunch import shown, with_on_path
from detour.text import say


def use(situation: Situation, finding: Finding) -> Fix | None:
    name, project = finding.name, NodeProject.nearest(situation.cwd, situation.worktree)
    if not project or not (folder := project.program_folder(name)):
        return None
    return Fix(
        say("env.use_program", name=name, path=shown(situation, folder)),
        findings=(finding,),
        safety="auto",
        then=Repeat(with_on_path(situation, folder)),
        notes=(say("env.npx", name=name),),
    )


def provide(situation: Situation, finding: Finding) -> Fix | None:
    name, project = finding.name, NodeProject.nearest(situation.cwd, situation.worktree)
    packages = {name, f"{name}-cli", well_known.PROGRAMS.get(name)}
    if not project or "/" in name or not packages & project.declared:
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
