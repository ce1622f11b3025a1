"""A program written against a release keeps working: surface.txt may gain lines, never lose one."""

import argparse
import ast
import inspect
import json
import re
from pathlib import Path
from typing import get_args

import detour
from detour.cli.main import COMMANDS, parser_for
from detour.core.kinds import KINDS
from detour.core.model import Confidence, Safety
from detour.engine.results import NextAction, Outcome, Status
from detour.engine.sync.clone import SyncStatus
from support.remotes import Team

PINNED = Path(__file__).with_name("surface.txt")
# Of these, only the members that docs/reference/own-detours.md names are public.
PARTLY_PUBLIC = {
    "Situation": {"root", "cwd", "env", "failure", "locate"},
    "Fix": {"summary", "actions", "check"},
    "RunCommand": {"argv", "cwd", "changes"},
    "WriteFile": {"path", "before", "after"},
}


VALUES = {"status": Status, "action": NextAction, "outcome": Outcome, "sync status": SyncStatus}
VALUES |= {"safety": Safety, "confidence": Confidence}
SERVERS = {"mcp", "ui"}
KEYED_BY_DATA = ("signature", "detour_attempts", "forensics.detours", "events[]", "timeline[]")


def parameters(name, function):
    yield name
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name == "self":
            continue
        where = "keyword" if each.kind is each.KEYWORD_ONLY else place
        default = "" if each.default is each.empty else f" = {each.default!r}"
        yield f"{name} takes {each.name} ({where}){default}"


def members(name, owner):
    yield name
    if issubclass(owner, Exception):
        yield f"{name} has the code {owner.error_type}"
        bases = (base.__name__ for base in owner.__mro__[1:])
        yield from (f"{name} is caught as {base}" for base in bases if base in detour.__all__)
        return
    is_built_by_users = name in ("Detour", "Decline", *PARTLY_PUBLIC) and name != "Situation"
    if name in ("Clone", "PatchSession"):
        yield from parameters(name, owner)
    for member in {*vars(owner), *getattr(owner, "__annotations__", ())}:
        if member.startswith("_") or member not in PARTLY_PUBLIC.get(name, {member}):
            continue
        if inspect.isfunction(value := getattr(owner, member, None)):
            yield from parameters(f"{name}.{member}", value)
        elif is_built_by_users and member in owner._fields:
            yield f"{name}.{member} ({owner._fields.index(member)})"
        else:
            yield f"{name}.{member}"


def flags(parser):
    yield parser.prog
    for action in parser._actions:
        yield from (f"{parser.prog} {option}" for option in action.option_strings)
        if isinstance(action, argparse._SubParsersAction):
            for inner in action.choices.values():
                yield from flags(inner)


def json_fields(name, value):
    if isinstance(value, list):
        for item in value:
            yield from json_fields(f"{name}[]", item)
    elif isinstance(value, dict) and not name.endswith(KEYED_BY_DATA):
        for key, item in value.items():
            yield f"json {name}.{key}"
            yield from json_fields(f"{name}.{key}", item)


def error_codes():
    """Each code that the source gives to an error, as its class's or as an argument."""
    for path in Path(detour.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Assign) and "error_type" in ast.unparse(node.targets[0]):
                given = [node.value]
            elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(
                ("Error", "_refusal")
            ):
                given = node.args
            else:
                continue
            words = (each.value for each in given if isinstance(each, ast.Constant))
            yield from (word for word in words if re.fullmatch("[A-Z_]{4,}", str(word)))


def replies(project):
    """Each command that can answer in JSON, on a project where it has something to say."""
    team = Team(project.root.parent)
    yield "sync", team.ours.json("sync")
    project.commit({"test_a.py": "def test_a():\n    assert os.sep\n    assert 0\n", "a": "1\n"})
    project.detour(
        "run", "--", "sh", "-c", "[ -e again ] || kill -9 $PPID; echo error: odd; exit 3"
    )
    for line in (
        *("run -- pytest", "explain", "status", "doctor", "catalog", "patch test_a.py --read"),
        *("log", "log --patch", "output", "forensics", "undo", "fix", "sync", "init", "trust"),
        *("install claude --yes", "uninstall claude --yes", "completion bash", "shell bash"),
    ):
        yield line.split()[0], project.json(*line.split())
    yield "resume", project.write({"again": ""}).json("resume")
    yield "catalog", project.json("catalog", "--recurring")
    yield "status", project.json("status", "--dismiss", "all")
    yield "patch", project.json("patch", "a", input="@@ -1 +1 @@\n-1\n+2\n")
    project.write({"detour.toml": '[[steps]]\nrun = "false"\n', "list": f"{team.ours.root}\n"})
    yield "fleet", json.loads(project.detour("fleet", "run", "--json", "list").stdout)


def surface(project):
    for name in detour.__all__:
        value = getattr(detour, name)
        yield from (members if inspect.isclass(value) else parameters)(name, value)
    for command in COMMANDS:
        yield from flags(parser_for(command))
    yield from (f"kind {name} goes to {kind.detour}" for name, kind in KINDS.items() if kind.detour)
    yield from (f"kind {name}" for name in KINDS)
    for name, values in VALUES.items():
        yield from (f"{name} {value}" for value in get_args(values))
    yield from (f"error code {code}" for code in error_codes())
    answered = [*replies(project)]
    assert {command for command, _ in answered} == set(COMMANDS) - SERVERS
    for command, reply in answered:
        yield from json_fields(command, reply)


def test_the_surface_only_grows_and_only_on_purpose(project):
    found, pinned = set(surface(project)), set(PINNED.read_text().splitlines())
    assert sorted(pinned - found) == [], "this would break a program written against a release"
    assert not found - pinned, "add to surface.txt, if meant:\n" + "\n".join(sorted(found - pinned))
