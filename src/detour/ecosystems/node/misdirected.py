"""Advice: the command points beside what the project has."""

import re
import shlex
from collections.abc import Iterator

from detour.core.shell import Command, commands
from detour.core.tools import kind_by_name, tool
from detour.ecosystems.node import well_known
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
_NONE_SELECTED = r'None of the selected packages has a "([\w:.-]+)" script'
_FILTER = r"""(?:--filter|-F)[ =]['"]?([^\s'"]+)"""
_INSTALLS = ("install", "i", "ci", "add")
_MOST_NAMED = 12


def hints(situation: Situation) -> Iterator[Message | None]:
    if project := NodeProject.nearest(situation.cwd, situation.worktree):
        yield _other_script(situation, project)
        yield _filtered_script(situation, project)
        yield _other_member(situation, project)
        yield _other_copy(situation, project)
        yield _other_manager(situation, project)
        yield _bare_runner(situation, project)


def _other_script(situation: Situation, project: NodeProject) -> Message | None:
    output, scripts = printed(situation), scripts_in(project.folder)
    if not (name := _absent_script(situation)) or name in scripts:
        return None
    # With an option, the manager may have looked in another package.
    managers = (each for each in commands(situation.failure.command) if each.program in MANAGERS)
    asking = [each.argv for each in managers if name in each.argv]
    if not asking or any(word.startswith("-") for word in asking[0][: asking[0].index(name)]):
        return None
    if elsewhere := _in_members(situation, project, asking[0][0], name):
        return elsewhere
    if "Did you mean" in output or not scripts:
        return None
    kind = kind_by_name(name)
    alike = [each for each, line in scripts.items() if kind and _kinds(line) == {kind}]
    if len(alike) == 1:
        command = f"{asking[0][0]} run {shlex.quote(alike[0])}"
        return say("node.script_for", command=command, line=scripts[alike[0]][:100])
    file = situation.relative(project.folder / "package.json")
    return say("node.scripts", file=file, names=_some(list(scripts)))


def _absent_script(situation: Situation) -> str:
    if not (output := printed(situation).strip()):
        # At the top of a workspace, pnpm falls back on the program `test`, which fails in silence.
        line = [each.argv for each in commands(situation.failure.command)]
        return "test" * (line == [("pnpm", "test")])
    lines = filter(re.compile(_SAYS_NO_SCRIPT).search, output.splitlines())
    return asked[1] if (asked := re.search(_NO_SCRIPT, next(lines, ""))) else ""


def _in_members(
    situation: Situation, project: NodeProject, manager: str, name: str
) -> Message | None:
    if not (owners := [each for each in project.members if name in scripts_in(each)]):
        return None
    files = _some([situation.relative(each / "package.json") for each in owners])
    command = (
        f"(cd {shlex.quote(shown(situation, owners[0]))} && {manager} run {shlex.quote(name)})"
    )
    return say("node.members_script", name=name, files=files, command=command)


def _filtered_script(situation: Situation, project: NodeProject) -> Message | None:
    if not (asked := re.search(_NONE_SELECTED, printed(situation))):
        return None
    if elsewhere := _in_members(situation, project, "pnpm", asked[1]):
        return elsewhere
    typed = set(re.findall(_FILTER, situation.failure.command))
    names = {each: str(read_package(each).get("name")) for each in project.members}
    chosen = [e for e, name in names.items() if typed & {name, name.rpartition("/")[2]}]
    if len(chosen) != 1 or not (scripts := scripts_in(chosen[0])):
        return None
    file = situation.relative(chosen[0] / "package.json")
    return say("node.scripts", file=file, names=_some(list(scripts)))


def _other_copy(situation: Situation, project: NodeProject) -> Message | None:
    """Where nothing is installed, these launchers take the latest version, whatever is locked."""
    if situation.of_kind("missing-dependency", "command-not-found") or project.linker == "pnp":
        return None  # for those, an install is on offer
    for each in commands(situation.failure.command):
        name = each.program
        package = well_known.PROGRAMS.get(name, name)
        is_fetched = each.words[:2] in (("npx", name), ("bunx", name))
        if is_fetched and package in project.declared and not project.program_folder(name):
            command = f"{project.managers[0]} install"
            return say("node.other_copy", package=package, launcher=each.words[0], command=command)
    return None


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
        settings = [w for w in script.wrapper if "=" in w]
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
