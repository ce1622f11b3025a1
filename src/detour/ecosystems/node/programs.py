"""A program that the shell cannot find, and that a Node project has or declares."""

import os

from detour.core.errors import DetourError
from detour.core.model import Finding
from detour.ecosystems.node import well_known
from detour.ecosystems.node.installer import with_install
from detour.ecosystems.node.project import NodeProject
from detour.fix.proposal import Fix, Repeat, Situation
from detour.fix.relaunch import shown, with_on_path
from detour.text import Message, say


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
    if project.linker == "pnp" and any(map(project.has_installed, filter(None, packages))):
        raise DetourError(say("node.outside_yarn", name=name))
    bins = os.pathsep.join(str(each / "node_modules/.bin") for each in project.upwards)
    file = situation.relative(project.folder / "package.json")

    def check() -> Message | None:
        return None if project.program_folder(name) else say("deps.still_missing", names=name)

    fix = Fix(
        say("deps.install_declared", names=name, file=file),
        (),
        (finding,),
        check if project.linker != "pnp" else None,  # there only Yarn can find a program
        then=Repeat(with_on_path(situation, bins)),
    )
    return with_install(fix, situation, project, {})
