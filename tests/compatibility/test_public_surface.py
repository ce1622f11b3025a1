"""A program written against a release keeps working: surface.txt may gain lines, never lose one."""

import argparse
import inspect
from pathlib import Path

import detour
from detour.cli.main import COMMANDS, parser_for
from detour.core.kinds import KINDS

PINNED = Path(__file__).with_name("surface.txt")
# Of these, only the members that docs/own-detours.md names are public.
PARTLY_PUBLIC = {
    "Situation": {"root", "cwd", "env", "failure", "locate"},
    "Fix": {"summary", "actions", "check"},
    "RunCommand": {"argv", "cwd", "changes"},
    "WriteFile": {"path", "before", "after"},
}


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
    elif isinstance(value, dict) and not name.endswith(("signature", "detour_attempts")):
        for key, item in value.items():
            yield f"json {name}.{key}"
            yield from json_fields(f"{name}.{key}", item)


def surface(project):
    for name in detour.__all__:
        value = getattr(detour, name)
        yield from (members if inspect.isclass(value) else parameters)(name, value)
    for command in COMMANDS:
        yield from flags(parser_for(command))
    yield from (f"kind {name} goes to {kind.detour}" for name, kind in KINDS.items() if kind.detour)
    yield from (f"kind {name}" for name in KINDS)
    project.commit({"test_a.py": "def test_a():\n    assert os.sep\n    assert 0\n"})
    project.detour("run", "--", "sh", "-c", "kill -9 $PPID")
    for words in (
        ("run", "--", "pytest"),
        *(("explain",), ("status",), ("doctor",), ("catalog",), ("patch", "test_a.py", "--read")),
        *(("undo",), ("sync",), ("init",), ("trust",)),
    ):
        yield from json_fields(words[0], project.json(*words))
    yield from (f"json log.{key}" for key in project.json("log"))
    yield from (f"json forensics.{key}" for key in project.json("forensics"))


def test_the_surface_only_grows_and_only_on_purpose(project):
    found, pinned = set(surface(project)), set(PINNED.read_text().splitlines())
    assert sorted(pinned - found) == [], "this would break a program written against a release"
    assert not found - pinned, "add to surface.txt, if meant:\n" + "\n".join(sorted(found - pinned))
