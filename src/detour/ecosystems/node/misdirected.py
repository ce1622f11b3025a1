"""Advice: the command points beside what the project has."""

import re
import shlex
from collections.abc import Iterator

from detour.core.shell import Command, commands
from detour.core.tools import kind_by_name, tool
from detour.ecosystems.node.project import LOCKS, NodeProject, read_package
from detour.fix.proposal import Situation
from detour.fix.relaunch import shown
from detour.fix.suspicion import printed
from detour.fix.tasks import MANAGERS
from detour.host.project_files import scripts_in
from detour.text import Message, say

_NO_SCRIPT = r'(?:Script not found|Missing script:|find a script named|Command) "?([\w:.-]+)'
_SAYS_NO_SCRIPT = r"Script not found|Missing script:|find a script named|Command \S+ not found"
_SUMMARY = r"(?m)^(?:Ran \d+ tests? |Tests: | +Test Files | +\d+ passing|\S tests \d+$)"
_NO_MEMBER = r"No (?:projects|packages|workspace packages) matched the filter|No workspaces found"
_INSTALLS = ("install", "i", "ci", "add")
_MOST_NAMED = 12


def hints(situation: Situation) -> Iterator[Message | None]:
    if project := NodeProject.nearest(situation.cwd, situation.worktree):
        yield _other_script(situation, project)
        yield _other_member(situation, project)
        yield _other_manager(situation, project)
        yield _bare_runner(situation, project)


def _other_script(situation: Situation, project: NodeProject) -> Message | None:
    output, scripts = printed(situation), scripts_in(project.folder)
    lines = filter(re.compile(_SAYS_NO_SCRIPT).search, output.splitlines())
    asked = re.search(_NO_SCRIPT, next(lines, ""))
    if not asked or asked[1] in scripts:
        return None
    # With an option, the manager may have looked in another package.
    managers = (each for each in commands(situation.failure.command) if each.program in MANAGERS)
    asking = [each.argv for each in managers if asked[1] in each.argv]
    if not asking or any(word.startswith("-") for word in asking[0][: asking[0].index(asked[1])]):
        return None
    if owners := [each for each in project.members if asked[1] in scripts_in(each)]:
        place, name = shlex.quote(shown(situation, owners[0])), shlex.quote(asked[1])
        files = _some([situation.relative(each / "package.json") for each in owners])
        command = f"(cd {place} && {asking[0][0]} run {name})"
        return say("node.members_script", name=asked[1], files=files, command=command)
    if "Did you mean" in output or not scripts:
        return None
    kind = kind_by_name(asked[1])
    alike = [name for name, line in scripts.items() if kind and _kinds(line) == {kind}]
    if len(alike) == 1:
        command = f"{asking[0][0]} run {shlex.quote(alike[0])}"
        return say("node.script_for", command=command, line=scripts[alike[0]][:100])
    file = situation.relative(project.folder / "package.json")
    return say("node.scripts", file=file, names=_some(list(scripts)))


def _some(names: list[str]) -> list[str]:
    return [*names[:_MOST_NAMED], *["..."] * (len(names) > _MOST_NAMED)]


def _other_member(situation: Situation, project: NodeProject) -> Message | None:
    if not re.search(_NO_MEMBER, printed(situation)):
        return None
    names = [str(name) for each in project.members[1:] if (name := read_package(each).get("name"))]
    typed = re.split(r"[\s='\"]+", situation.failure.command)
    return say("node.members", names=_some(names)) if names and {*names}.isdisjoint(typed) else None


def _other_manager(situation: Situation, project: NodeProject) -> Message | None:
    """To a missing lock, npm answers that `npm install` would make one: a second one."""
    for each in (each for each in commands(situation.failure.command) if each.program in MANAGERS):
        is_global = not {"-g", "--global", "--prefix", "-C", "--dir", "--cwd"}.isdisjoint(each.argv)
        has_its_lock = each.program in (LOCKS[lock.name] for lock in project.locks)
        if (
            "".join(each.argv[1:2]) in _INSTALLS
            and project.lock
            and not (is_global or has_its_lock)
        ):
            manager, lock = LOCKS[project.lock.name], situation.relative(project.lock)
            return say("node.other_manager", manager=manager, lock=lock, typed=each.program)
    return None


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
