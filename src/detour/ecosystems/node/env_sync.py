"""env-sync: `node_modules` holds other versions than the lock."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from detour.core.pins import Pins, with_needs
from detour.core.ranges import admits, numbers
from detour.core.tools import ECOSYSTEMS
from detour.ecosystems.node.imports import loaded_from
from detour.ecosystems.node.installer import installing
from detour.ecosystems.node.packages import identity
from detour.ecosystems.node.pins import pins_in, ranges_of
from detour.ecosystems.node.project import MAX_LOCK_BYTES, NodeProject, package_of, read_package
from detour.ecosystems.node.replacing import ReplaceNodePackages, is_linked
from detour.fix.proposal import Fix, Proposal, Situation
from detour.fix.relaunch import shown
from detour.fix.suspicion import (
    checkers_used,
    failing_files,
    has_crashed,
    is_plug_in,
    mentions,
    once,
    only_asserts,
    printed,
    tools_used,
)
from detour.fix.syncing import Drift, mention_of, propose_sync
from detour.host.project_files import read_text
from detour.text import Message, say

_SUFFIXES = ECOSYSTEMS["node"].suffixes
_ASKED_FOR = r"""(?:\bfrom|\bimport\(?|\brequire\()\s*['"]([^'"\n]+)['"]"""
_PROGRAMS = {"typescript": "tsc"}


def propose(situation: Situation) -> Proposal:
    if not (project := project_of(situation)):
        return None
    drifts = _drifts(situation)

    def complete(fix: Fix) -> Fix:
        install = installing(project, situation.env, adds=False, scripts=False)
        suspects = {each.name for each in drifts if each.evidence and not each.obstacle}
        return fix._replace(actions=(ReplaceNodePackages(project, install, suspects),))

    return propose_sync(situation, drifts, shown(situation, project.top / "node_modules"), complete)


def mention(situation: Situation) -> Message | None:
    return mention_of(_drifts(situation))


@once
def project_of(situation: Situation) -> NodeProject | None:
    file = next(iter(failing_files(situation, _SUFFIXES)), situation.cwd)
    return NodeProject.nearest(file, situation.worktree)


@once
def _drifts(situation: Situation) -> list[Drift]:
    project = project_of(situation)
    if not project or not project.lock or not (project.top / "node_modules").is_dir():
        return []
    text, source = read_text(project.lock, MAX_LOCK_BYTES), situation.relative(project.lock)
    pins = pins_in(project.lock.name, text)
    found: dict[str, Drift] = {}
    for name, path, installed, pinned in _differences(project, text, pins):
        obstacle = say("drift.not_from_an_index") if is_linked(path) else None
        found.setdefault(name, Drift(name, installed, pinned, source, obstacle=obstacle))
    for name, installed, wanted in _beyond_the_lock(project, pins):
        obstacle = say("drift.lock_behind", lock=source, tool=project.managers[0])
        found[name] = Drift(name, installed, wanted, "package.json", obstacle=obstacle)
    loaded = with_needs(pins, _imported(situation)) if found else set()
    loaded |= {name for name in found if is_plug_in(situation, name)}
    loaded |= {name for name in found if _PROGRAMS.get(name, name) in checkers_used(situation)}
    return [
        drift._replace(evidence="named")
        if _is_named(situation, name)
        else drift._replace(evidence="loaded" if name in loaded else "")
        for name, drift in sorted(found.items())
    ]


def _version_at(path: Path, name: str) -> str:
    """Empty if nothing is there, or an alias has put another package in its place."""
    found, _, version = identity(str(path)).rpartition("@")
    return version if found == name else ""


def _differences(
    project: NodeProject, lock: str, pins: Pins
) -> Iterator[tuple[str, Path, str, str]]:
    """The name, where it is, and its installed and locked versions."""
    modules = project.top / "node_modules"
    if project.managers == ["npm"] and pins:  # its lock says what belongs in each place
        for place, entry in json.loads(lock)["packages"].items():
            name, path = place.partition("node_modules/")[2], project.top / place
            name, pinned = name.rpartition("node_modules/")[2], str(entry.get("version", ""))
            if name and pinned and (installed := _version_at(path, name)) not in ("", pinned):
                yield name, path, installed, pinned
    for name, path, wanted in _declared(project):
        fitting = [pin.version for pin in pins.get(name, ()) if admits(wanted, pin.version)]
        if fitting and (installed := _version_at(path, name)) not in ("", *fitting):
            yield name, path, installed, max(fitting, key=numbers)
    in_store = pins_in("pnpm-lock.yaml", read_text(modules / ".pnpm/lock.yaml", MAX_LOCK_BYTES))
    for name, locked in pins.items():
        versions = {pin.version for pin in locked}
        present = {pin.version for pin in in_store.get(name, ())}
        if absent := (present or {_version_at(modules / name, name)}) - {"", *versions}:
            yield name, modules / name, min(absent), max(versions, key=numbers)


def _declared(project: NodeProject) -> Iterator[tuple[str, Path, str]]:
    """Each dependency of the project, where Node finds it, and its range."""
    for folder in dict.fromkeys((project.folder, project.top)):
        for name, wanted in ranges_of(read_package(folder)):
            places = (
                up / "node_modules" / name for up in NodeProject(folder, project.worktree).upwards
            )
            if package_of(name) == name and (path := next(filter(Path.is_dir, places), None)):
                yield name, path, wanted


def _beyond_the_lock(project: NodeProject, pins: Pins) -> Iterator[tuple[str, str, str]]:
    """Where package.json asks for a version that is neither installed nor locked."""
    top = read_package(project.top)
    overriding = json.dumps([top.get(each) for each in ("overrides", "resolutions", "pnpm")])
    for name, path, wanted in _declared(project):
        versions = [_version_at(path, name), *(pin.version for pin in pins.get(name, ()))]
        if (
            name in pins
            and name not in overriding
            and all(admits(wanted, v) is False for v in versions)
        ):
            yield name, versions[0], wanted


def _is_named(situation: Situation, name: str) -> bool:
    if only_asserts(situation):
        return False
    findings, output, program = situation.findings, printed(situation), _PROGRAMS.get(name, name)
    if program in tools_used(situation):
        return has_crashed(situation)
    said = "\n".join(each.message for each in findings)
    quoted = re.search(rf"""(?:node_modules/|['"]){re.escape(name)}['"/]""", output)
    return bool(quoted) or (len(name) > 2 and mentions(said, name))


def _imported(situation: Situation) -> set[str]:
    files = failing_files(situation, _SUFFIXES)
    anywhere = (each for file in files for each in re.findall(_ASKED_FOR, read_text(file)))
    return {*loaded_from(files, situation.root), *filter(None, map(package_of, anywhere))}
