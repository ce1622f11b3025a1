"""set-up: a package of the workspace is imported, and has not been built."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from detour.ecosystems.node.env_sync import project_of
from detour.ecosystems.node.pins import ranges_of
from detour.ecosystems.node.project import NodeProject, read_package
from detour.fix.foreign import RunForeign
from detour.fix.proposal import Fix, Proposal, Situation
from detour.fix.suspicion import is_no_better, only_asserts, printed
from detour.host.project_files import scripts_in
from detour.text import say

_ENDINGS = ("", ".js", ".json", "/index.js")
_UNRESOLVED = re.compile(r"(?i)not find|resolve|not found|no such file|failed to load")


def propose(situation: Situation) -> Proposal:
    output = "\n".join(filter(_UNRESOLVED.search, printed(situation).splitlines()))
    if not output or only_asserts(situation) or not (project := project_of(situation)):
        return None
    members = {str(read_package(each).get("name")): each for each in project.members[1:]}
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
    if not order:
        return None
    argv, env = (
        (project.managers[0], "run", "build"),
        {**situation.env, "COREPACK_ENABLE_AUTO_PIN": "0"},
    )
    # With its record of the last build still there, tsc would not build again after an undo.
    builds = (RunForeign(argv, members[n], (*unbuilt[n], "*.tsbuildinfo"), env) for n in order)
    persists = partial(is_no_better, situation.failure)
    return Fix(say("drift.build", names=order), tuple(builds), persists=persists)


def _is_linked(project: NodeProject, name: str) -> bool:
    """If not, nothing is installed yet, and `dep-fix` comes first."""
    places = (member / "node_modules" / name for member in project.members)
    return project.has_installed(name) or any(map(os.path.exists, places))


def _unbuilt(member: Path) -> list[str]:
    """The files or folders of a package's entry points, if one is missing and it has a build."""
    if "build" not in scripts_in(member):
        return []
    package = read_package(member)
    fields = [package.get(name) for name in ("main", "module", "types", "typings", "exports")]
    entries = (os.path.normpath(each.partition("*")[0]) for each in _strings(fields))
    absent = (e for e in entries if not any(os.path.exists(f"{member}/{e}{x}") for x in _ENDINGS))
    return sorted({each.partition("/")[0] for each in absent} - {"", ".", "..", "src"})


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
