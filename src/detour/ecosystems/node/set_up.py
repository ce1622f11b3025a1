"""set-up: a package of the workspace is imported, and its build is absent or lacks a name."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from detour.ecosystems.node.env_sync import project_of
from detour.ecosystems.node.habits import SUFFIXES
from detour.ecosystems.node.pins import ranges_of
from detour.ecosystems.node.project import NodeProject, package_of, read_package
from detour.ecosystems.node.statements import statements, uses
from detour.fix.foreign import RunForeign
from detour.fix.proposal import Fix, Proposal, Situation
from detour.fix.suspicion import failing_files, is_no_better, only_asserts, printed
from detour.host.project_files import read_text, scripts_in
from detour.text import Message, say

Members = dict[str, Path]  # by name

_MAX_BUNDLE = 64 * 2**20
_ENDINGS = ("", ".js", ".json", "/index.js")
_UNRESOLVED = re.compile(r"(?i)not find|resolve|not found|no such file|failed to load")


def propose(situation: Situation) -> Proposal:
    if only_asserts(situation) or not (project := project_of(situation)):
        return None
    members = {str(read_package(each).get("name")): each for each in project.members[1:]}
    return _for_unbuilt(situation, project, members) or _for_outdated(situation, project, members)


def _for_unbuilt(situation: Situation, project: NodeProject, members: Members) -> Fix | None:
    if not (output := "\n".join(filter(_UNRESOLVED.search, printed(situation).splitlines()))):
        return None
    unbuilt = {name: outputs for name in members if (outputs := _unbuilt(members[name]))}
    order: list[str] = []

    def visit(name: str, above: tuple[str, ...] = ()) -> None:
        for needed, _ in ranges_of(read_package(members[name]), "peerDependencies"):
            if needed in unbuilt and needed not in (*order, *above, name):
                visit(needed, (*above, name))
        order.append(name)

    for name, outputs in unbuilt.items():
        signs = [f"'{name}'", f'"{name}"', f"'{name}/", f'"{name}/', f"node_modules/{name}/"]
        signs += (str(members[name] / each) for each in outputs)
        if (
            any(sign in output for sign in signs)
            and name not in order
            and _is_linked(project, name)
        ):
            visit(name)
    outputs_of = {members[name]: unbuilt[name] for name in order}
    return _building(situation, project, say("drift.build", names=order), outputs_of)


def _for_outdated(situation: Situation, project: NodeProject, members: Members) -> Fix | None:
    """The failure is about a name that a member's source has, and that its build has not."""
    said = "\n".join(each.message for each in situation.findings) or printed(situation)
    for file in failing_files(situation, SUFFIXES) if members else ():
        for statement in statements(read_text(file)):
            member = members.get(package := package_of(statement.module) or "")
            if not member or member in file.parents or "build" not in scripts_in(member):
                continue
            imported = (name for name in statement.names if name not in statement.whole)
            for name in (each for each in imported if uses(each).search(said)):
                if outputs := _lacking(situation, member, name):
                    summary = say("node.rebuild", package=package, name=name)
                    return _building(situation, project, summary, {member: outputs})
    return None


def _lacking(situation: Situation, member: Path, name: str) -> list[str]:
    """The folders that a member builds, if none has the name and its source exports it."""
    sources = _sources(situation, member)
    kept = {path.relative_to(member).parts[0] for path in sources}
    outputs = [each for each in _tops(_entries(member)) if each not in kept]
    built = [path for each in outputs for path in (member / each).rglob("*.*[jt]s")]
    # A stub passes on the source itself, and a real build would end that.
    has = re.compile(rf"{re.escape(name)}|export \* from ['\"][^'\"]*/src/|\bjiti\b").search
    if not built or any(has(read_text(path, _MAX_BUNDLE)) for path in built):
        return []
    if _newest(sources) < _newest(built):
        return []  # the build has seen this source, and the name is just not a public one
    exported = re.compile(rf"(?m)^export\b(?:[^\n=(]*|\s*\{{[^}}]*)\b{re.escape(name)}\b").search
    return outputs * any(exported(read_text(path)) for path in sources if path.suffix in SUFFIXES)


def _sources(situation: Situation, member: Path) -> list[Path]:
    paths = (situation.root / each for each in situation.worktree.names)
    return [path for path in paths if member in path.parents]


def _saved_too(situation: Situation, member: Path) -> Iterator[str]:
    """A build may also write an API report or an index, over someone's uncommitted edits."""
    files = filter(Path.is_file, _sources(situation, member))
    return (glob.escape(str(path.relative_to(member))) for path in files)


def _newest(paths: Iterable[Path]) -> float:
    return max((path.stat().st_mtime for path in paths if path.exists()), default=0)


def _building(
    situation: Situation, project: NodeProject, summary: Message, outputs: dict[Path, list[str]]
) -> Fix | None:
    argv = (project.managers[0], "run", "build")
    env = {**situation.env, "COREPACK_ENABLE_AUTO_PIN": "0"}
    # With its record of the last build still there, tsc would not build again after an undo.
    builds = [
        RunForeign(argv, at, (*made, "*.tsbuildinfo", *_saved_too(situation, at)), env)
        for at, made in outputs.items()
    ]
    persists = partial(is_no_better, situation.failure)
    return Fix(summary, tuple(builds), persists=persists) if builds else None


def _is_linked(project: NodeProject, name: str) -> bool:
    """If not, nothing is installed yet, and `dep-fix` comes first."""
    places = (member / "node_modules" / name for member in project.members)
    return project.has_installed(name) or any(map(os.path.exists, places))


def _unbuilt(member: Path) -> list[str]:
    """The files or folders of a package's entry points, if one is missing and it has a build."""
    if "build" not in scripts_in(member):
        return []
    entries = _entries(member)
    return _tops(
        e for e in entries if not any(os.path.exists(f"{member}/{e}{x}") for x in _ENDINGS)
    )


def _entries(member: Path) -> list[str]:
    package = read_package(member)
    fields = [package.get(name) for name in ("main", "module", "types", "typings", "exports")]
    return [os.path.normpath(each.partition("*")[0]) for each in _strings(fields)]


def _tops(entries: Iterable[str]) -> list[str]:
    return sorted({each.partition("/")[0] for each in entries} - {"", ".", "..", "src"})


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
