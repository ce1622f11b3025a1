"""Advice: the command or an import points beside what the project has."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from detour.core.shell import Command, commands
from detour.core.tools import kind_by_name, tool
from detour.ecosystems.node.habits import SUFFIXES, target
from detour.ecosystems.node.project import NodeProject
from detour.fix.proposal import Situation
from detour.fix.suspicion import printed
from detour.fix.tasks import MANAGERS
from detour.host.project_files import scripts_in
from detour.text import Message, say

_NO_FILE = r"""(?:find module|resolve(?: import)?:?|load url) ['"]?(\.\.?/[^'"\s]+)"""
_NO_SCRIPT = r'(?:Script not found|Missing script:|find a script named|Command) "?([\w:.-]+)'
_SAYS_NO_SCRIPT = r"Script not found|Missing script:|find a script named|Command \S+ not found"
_SUMMARY = r"(?m)^(?:Ran \d+ tests? |Tests: | +Test Files | +\d+ passing|\S tests \d+$)"
_MOST_SCRIPTS = 12


def hints(situation: Situation) -> Iterator[Message | None]:
    yield _moved_file(situation)
    if project := NodeProject.nearest(situation.cwd, situation.worktree):
        yield _other_script(situation, project)
        yield _bare_runner(situation, project)


def _moved_file(situation: Situation) -> Message | None:
    """A relative import finds nothing, and just one file of the package has that name."""
    for finding in situation.findings:
        wanted = re.search(_NO_FILE, finding.message)
        if not wanted or not (importer := situation.locate(finding.path)):
            continue
        if not (project := NodeProject.nearest(importer, situation.worktree)):
            continue
        module, place = wanted[1], target(importer, wanted[1])
        paths = (situation.root / n for n in situation.worktree.names if n.endswith(SUFFIXES))
        own = (path for path in paths if project.folder in path.parents and path != importer)
        named = ((path, target(path, f"./{path.name}")) for path in own if path.exists())
        fits = [(path, at) for path, at in named if Path(at).name == Path(place).name]
        if len(fits) == 1 and fits[0][1] != place:
            ending = module.rpartition(Path(place).name)[2] * (fits[0][0].stem == Path(place).name)
            right = os.path.relpath(fits[0][1], importer.parent) + ending
            right = right if right.startswith("../") else f"./{right}"
            file, importing = situation.relative(fits[0][0]), situation.relative(importer)
            return say("node.moved_file", file=file, importer=importing, right=right, wrong=module)
    return None


def _other_script(situation: Situation, project: NodeProject) -> Message | None:
    output, scripts = printed(situation), scripts_in(project.folder)
    lines = filter(re.compile(_SAYS_NO_SCRIPT).search, output.splitlines())
    asked = re.search(_NO_SCRIPT, next(lines, ""))
    if not asked or asked[1] in scripts or "Did you mean" in output or not scripts:
        return None
    # With an option, the manager may have looked in another package.
    managers = (each for each in commands(situation.failure.command) if each.program in MANAGERS)
    asking = [each.argv for each in managers if asked[1] in each.argv]
    if not asking or any(word.startswith("-") for word in asking[0][: asking[0].index(asked[1])]):
        return None
    kind = kind_by_name(asked[1])
    alike = [name for name, line in scripts.items() if kind and _kinds(line) == {kind}]
    if len(alike) == 1:
        command = f"{asking[0][0]} run {shlex.quote(alike[0])}"
        return say("node.script_for", command=command, line=scripts[alike[0]][:100])
    names = [*list(scripts)[:_MOST_SCRIPTS], *["..."] * (len(scripts) > _MOST_SCRIPTS)]
    file = situation.relative(project.folder / "package.json")
    return say("node.scripts", file=file, names=names)


def _kinds(line: str) -> set[str]:
    return {kind_by_name(each.program) for each in commands(line)}


def _bare_runner(situation: Situation, project: NodeProject) -> Message | None:
    """The tests stopped short, and were started without the variables that their script sets."""
    runners = {_runner(each) for each in commands(situation.failure.command)} - {""}
    if not runners or re.search(_SUMMARY, printed(situation)):
        return None
    for script in commands(scripts_in(project.folder).get("test", "")):
        settings = [w for w in script.words[: -len(script.argv) or None] if "=" in w]
        given = (*situation.env, *re.findall(r"(\w+)=", situation.failure.command))
        lacking = [each for each in settings if each.partition("=")[0] not in given]
        if lacking and _runner(script) in runners:
            command = f"{project.managers[0]} run test"
            return say("node.bare_runner", settings=lacking, command=command)
    return None


def _runner(command: Command) -> str:
    if command.argv[:2] in (("bun", "test"), ("node", "--test")):
        return command.program
    return command.program * (tool(command.program).role == "tests")
