"""A program that the shell cannot find, and that a Node project has or declares."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from detour.core.errors import DetourError
from detour.core.model import Finding
from detour.ecosystems.node import well_known
from detour.ecosystems.node.installer import with_install
from detour.ecosystems.node.project import NodeProject, read_package
from detour.fix.proposal import Decline, Fix, Proposal, Repeat, Situation
from detour.fix.relaunch import shown, with_on_path
from detour.fix.suspicion import printed
from detour.fix.tool_calls import written_calls
from detour.host.project_files import read_text
from detour.text import Message, say

_NODE = "Node.js"
_FAILED_MEMBER = r"(?m)^(/[^\0\n]+):\n.{0,3}ERR_PNPM_RECURSIVE_"
_TOOLCHAINS = {
    **dict.fromkeys(("node", "npm", "npx"), _NODE),
    **dict.fromkeys(("bun", "bunx"), "Bun"),
    "pnpm": "pnpm",
    "yarn": "Yarn",
}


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


def provide(situation: Situation, finding: Finding) -> Proposal:
    name, project = finding.name, NodeProject.nearest(situation.cwd, situation.worktree)
    if name in _TOOLCHAINS and not (project and name in project.declared):
        wanted = _pinned(project, _TOOLCHAINS[name]) if project else ""
        toolchain = f"{_TOOLCHAINS[name]} {wanted}".strip()
        return Decline(say("toolchains.absent", name=name, toolchain=toolchain), needs_person=True)
    if not project or "/" in name:
        return None
    bins = os.pathsep.join(str(each / "node_modules/.bin") for each in project.upwards)
    packages = {name, f"{name}-cli", well_known.PROGRAMS.get(name)}
    users = chain([project], _members_lacking(situation, name))
    if not (project := next((each for each in users if packages & each.declared), None)):
        return None
    if project.linker == "pnp" and any(map(project.has_installed, filter(None, packages))):
        raise DetourError(say("node.outside_yarn", name=name))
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


def _members_lacking(situation: Situation, name: str) -> Iterator[NodeProject]:
    """Those that call the program, as under `pnpm --filter`, and that do not have it."""
    announced = map(Path, re.findall(_FAILED_MEMBER, printed(situation)))
    for folder in chain((call.folder for call in written_calls(situation, name)), announced):
        member = NodeProject.nearest(folder.resolve(), situation.worktree)
        if member and not member.program_folder(name):
            yield member


def _pinned(project: NodeProject, toolchain: str) -> str:
    """The version that the project asks for, if it is plainly one."""
    manifest = read_package(project.top)
    if toolchain == _NODE:
        engines = manifest.get("engines")
        pins = [read_text(up / f) for up in project.upwards for f in (".nvmrc", ".node-version")]
        pins.append(str(engines.get("node")) if isinstance(engines, dict) else "")
    else:
        named = str(manifest.get("packageManager"))
        pins = [named.removeprefix(f"{toolchain.lower()}@").partition("+")[0]]
    return next((pin.strip() for pin in pins if re.fullmatch(r"[\d.vx^~<>=| ]{1,40}\s*", pin)), "")
