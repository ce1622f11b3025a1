"""dep-fix: install a missing package, and declare it if it is well known and undeclared."""

import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from detour.core.errors import DetourError
from detour.core.model import Finding
from detour.core.shell import commands
from detour.ecosystems.node import well_known
from detour.ecosystems.node.imports import loaded_from
from detour.ecosystems.node.installer import with_install
from detour.ecosystems.node.project import NodeProject, package_of, require_readable
from detour.ecosystems.node.references import other_runner
from detour.fix.proposal import Decline, Fix, Proposal, Situation
from detour.fix.suspicion import once
from detour.host.project_files import read_text
from detour.text import Message, say

_SOURCE = re.compile(r"\.[cm]?[jt]sx?$")
_DEVELOPMENT = re.compile(
    r"(?:^|/)(?:tests?|__tests__|e2e|scripts)/|\.(?:test|spec|config|setup)\."
)
_NEEDS_TYPES = "TS7016"


def propose(situation: Situation) -> Proposal:
    missing = situation.of_kind("missing-dependency")
    if absent := tuple(each for each in missing if each.code == "not-installed"):
        return _install_everything(situation, absent)
    if not (findings := [each for each in missing if each.name]):
        return None
    users = {each: _user(situation, each) for each in findings}
    if (project := next(filter(None, users.values()), None)) is None:
        if NodeProject.nearest(situation.cwd, situation.worktree):
            return Decline(say("node.which_member", name=findings[0].name, path=findings[0].path))
        return Decline(say("deps.node_no_manifest", names=[each.name for each in findings]))
    # Another member's packages belong in its own package.json, and wait for the next attempt.
    findings = [each for each, user in users.items() if user and user.folder == project.folder]
    require_readable(project.folder, situation.root)
    names = list(dict.fromkeys(each.name for each in findings))
    are_installed = all(name == package_of(name) and project.has_installed(name) for name in names)
    is_at_run_time = all(each.tool == "node" for each in findings) and project.linker != "pnp"
    lacks_types = any(each.code == _NEEDS_TYPES for each in findings)
    if situation.step.type == "fix" and is_at_run_time and are_installed and not lacks_types:
        return Decline(say("fix.installed_since", names=names))
    wanted: dict[str, list[Finding]] = {}
    problems: list[Message] = []
    for finding in findings:
        try:
            wanted.setdefault(_package_for(situation, project, finding), []).append(finding)
        except DetourError as error:
            problems.append(error.message)
    if not wanted:
        return Decline(problems[0])
    fixed = tuple(finding for each in wanted.values() for finding in each)
    wanted = _hidden(situation, project, fixed) | wanted
    new = [name for name in wanted if not _is_expected(project, name)]
    add = {
        name: "devDependencies"
        if _is_for_development(situation, name, wanted[name])
        else "dependencies"
        for name in new
    }

    def check() -> Message | None:
        absent = [name for name in wanted if not project.has_installed(name)]
        return say("deps.still_missing", names=absent) if absent else None

    manifest = situation.relative(project.folder / "package.json")
    summary = say("deps.install_declared", names=list(wanted), file=manifest)
    if new:
        summary = say("deps.declare_and_install", names=new, files=manifest)
    return with_install(
        Fix(summary, (), fixed, check, notes=tuple(problems)), situation, project, add
    )


def _user(situation: Situation, finding: Finding) -> NodeProject | None:
    """The package that lacks it. In a workspace, a tool may have printed a member's own path."""
    importer, worktree = situation.locate(finding.path), situation.worktree
    project = NodeProject.nearest(importer or situation.cwd, worktree)
    if not project or (importer and finding.name in read_text(importer)):
        return project
    name, members = package_of(finding.name), _members(situation)
    declaring = (each for each in (project, *members) if name in each.declared)
    if lacking := next((each for each in declaring if not each.has_installed(str(name))), None):
        return lacking
    is_anothers = (each.folder / finding.path for each in members if each.folder != project.folder)
    is_relative = finding.path and not os.path.isabs(finding.path)
    return None if is_relative and any(map(os.path.isfile, is_anothers)) else project


@once
def _members(situation: Situation) -> list[NodeProject]:
    here = NodeProject.nearest(situation.cwd, situation.worktree)
    is_top = here and here.folder == here.top
    return (
        [NodeProject(each, situation.worktree) for each in here.members] if here and is_top else []
    )


def _install_everything(situation: Situation, findings: tuple[Finding, ...]) -> Proposal:
    """Yarn itself says that the project, or an archive that its map names, is not installed."""
    if not (project := NodeProject.nearest(situation.cwd, situation.worktree)):
        return None
    summary = say("node.install_all", file=situation.relative(project.folder / "package.json"))
    return with_install(Fix(summary, (), findings), situation, project, {})


def _hidden(
    situation: Situation, project: NodeProject, findings: Sequence[Finding]
) -> dict[str, list[Finding]]:
    """Missing packages that the first failure kept Node from reaching."""
    words = [word for each in commands(situation.failure.command) for word in each.argv[1:]]
    printed = filter(_SOURCE.search, [*(finding.path for finding in findings), *words])
    loaded = loaded_from(filter(None, map(situation.locate, printed)), situation.root)
    hidden = {}
    for name in sorted(loaded.keys() - well_known.BUILT_IN):
        finding = findings[0]._replace(name=name, path=str(loaded[name]), code="")
        with contextlib.suppress(DetourError):
            hidden[_package_for(situation, project, finding)] = [finding]
    return hidden


def _package_for(situation: Situation, project: NodeProject, finding: Finding) -> str:
    built_in = finding.name.startswith("node:") or finding.name in well_known.BUILT_IN
    name = "@types/node" if built_in and finding.code.startswith("TS") else package_of(finding.name)
    if name is None:
        raise DetourError(say("deps.node_not_a_package", name=finding.name))
    if finding.code == _NEEDS_TYPES:
        name = "@types/" + name.removeprefix("@").replace("/", "__")
    if project.has_installed(name) and project.linker == "pnp":
        raise DetourError(say("node.outside_yarn", name=name))
    if project.has_installed(name):
        raise DetourError(say("deps.already_installed", name=name, module=finding.name))
    if name in project.declared:
        return name
    if (importer := situation.locate(finding.path)) and (
        usual := other_runner(project, importer, name)
    ):
        raise DetourError(usual)
    if project.owns(name):
        raise DetourError(say("deps.node_own", name=name))
    known = name in well_known.PACKAGES or situation.config.packages.get(name) == name
    if not known and not project.expects(name):
        raise DetourError(say("deps.node_unknown", name=name))
    return name


def _is_expected(project: NodeProject, name: str) -> bool:
    """Only hoisting shows a project what it does not declare, and is merely locked."""
    return project.expects(name) if project.linker == "hoisted" else name in project.declared


def _is_for_development(situation: Situation, name: str, findings: Sequence[Finding]) -> bool:
    paths: list[Path | None] = [situation.locate(finding.path) for finding in findings]
    in_tests = all(path and _DEVELOPMENT.search(situation.relative(path)) for path in paths)
    return in_tests or name in well_known.FOR_DEVELOPING
