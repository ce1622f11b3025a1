"""Advice for code that guesses at the project's own classes and functions: what they do have."""

import ast
import re
from collections.abc import Iterator

from detour.core.model import Finding
from detour.core.slips import near_names
from detour.ecosystems.python.imports.modules import Modules, is_test
from detour.ecosystems.python.imports.symbols import Symbol, defined_names, lookup
from detour.ecosystems.python.source import Function
from detour.fix.proposal import Situation
from detour.fix.relaunch import shown
from detour.fix.suspicion import printed
from detour.text import Message, say

_BAD_CALL = re.compile(
    r"TypeError: (?:(\w+)\.)?(\w+)\(\) (?:got an unexpected keyword|got multiple values"
    r"|takes (?:from \d+ to )?\d+ positional)"
)
_NO_MEMBER = re.compile(r"AttributeError: (?:type object )?'(\w+)'(?: object)? has no \w+ '(\w+)'")
_NO_TEST = r"(?m)^ERROR: not found: (.+\.py)::([\w:]+)$"
_MOST_READ = 5  # different messages
_MOST_TESTS = 3
_MAX_SIGNATURE = 200


def hints(situation: Situation) -> Iterator[Message | None]:
    modules = Modules(situation.worktree)
    if said := re.search(_NO_TEST, printed(situation)):
        yield _near_test(situation, modules, said[1], said[2])
    unhelped = {f.message: f for f in situation.findings if "Did you mean" not in f.message}
    for finding in list(unhelped.values())[:_MOST_READ]:
        call, member = (each.match(finding.message) for each in (_BAD_CALL, _NO_MEMBER))
        if not (said := call or member):
            continue
        caller = situation.locate(finding.path)
        if caller and _is_borrowed(modules, modules.file_of(caller), said[1] or said[2]):
            continue
        if call:
            yield _signature(situation, modules, finding, call[1], call[2])
        else:
            yield near_member(modules, said[1], said[2])


def _near_test(situation: Situation, modules: Modules, typed: str, test: str) -> Message | None:
    """The same name in a class or another file, or else nearly that name in this one."""
    if not (path := situation.locate(typed)):
        return None
    file, name = modules.file_of(path), test.rpartition("::")[2]
    here = _tests_in(modules, file)
    others = (each for each in modules.containing(name, file) if is_test(each) and each != file)
    near = here.get(name) or [one for e in others for one in _tests_in(modules, e).get(name, ())]
    bare = {each.removeprefix("test_"): ids for each, ids in here.items()}
    near = near or [i for each in near_names(name.removeprefix("test_"), bare) for i in bare[each]]
    if f"{file}::{test}" in near or not 0 < len(near) <= _MOST_TESTS:
        return None  # it is there, and a setting keeps pytest from collecting it
    ids = [f"`{shown(situation, situation.root / each)}`" for each in near]
    return say("near.path", paths=ids)


def _tests_in(modules: Modules, file: str) -> dict[str, list[str]]:
    """By their own names, the ids of a file's tests and of their classes."""
    source, found = modules.source(file), dict[str, list[str]]()
    nodes = [(file, node) for node in source.tree.body] if source else []
    for owner, node in nodes:
        if isinstance(node, ast.ClassDef):
            nodes += [(f"{owner}::{node.name}", each) for each in node.body]
        if isinstance(node, Function | ast.ClassDef) and node.name.lower().startswith("test"):
            found.setdefault(node.name, []).append(f"{owner}::{node.name}")
    return found


def _is_borrowed(modules: Modules, file: str, name: str) -> bool:
    """Python's message has only the bare name, which a package that the file uses may have too."""
    imports = (seen.item for seen in modules.scan(file).imports)
    foreign = [item for item in imports if not modules.find(file, item.module)]
    source = modules.source(file)
    owners = re.findall(rf"(\w+)(?:\.\w+)*\.{name}\b", source.text) if source else []
    return any(item.name == name or item.bound in owners for item in foreign)


def _only_class(modules: Modules, name: str) -> tuple[str, ast.ClassDef] | None:
    found = [
        (file, node)
        for file in modules.containing(f"class {name}", "")
        if (source := modules.source(file))
        for node in source.tree.body
        if isinstance(node, ast.ClassDef) and node.name == name
    ]
    return found[0] if len(found) == 1 else None


def _signature(
    situation: Situation, modules: Modules, finding: Finding, owner: str | None, name: str
) -> Message | None:
    nodes: list[ast.stmt | None] = []
    if owner and (found := _only_class(modules, owner)):
        file, nodes = found[0], [*found[1].body]
    elif not owner and (caller := situation.locate(finding.path)):
        symbol = lookup(modules, modules.file_of(caller), name)
        if isinstance(symbol, Symbol):
            file, nodes = symbol.file, [symbol.node]
    functions = [each for each in nodes if isinstance(each, Function) and each.name == name]
    if len(functions) != 1:
        return None
    text = f"{f'{owner}.' if owner else ''}{name}({ast.unparse(functions[0].args)})"
    if len(text) > _MAX_SIGNATURE:
        return None
    return say("near.signature", place=f"{file}:{functions[0].lineno}", signature=text)


def near_member(modules: Modules, owner: str, name: str) -> Message | None:
    if not (found := _only_class(modules, owner)):
        return None
    file, node = found
    members = defined_names(ast.Module(node.body, []))
    members += [
        each.attr
        for each in ast.walk(node)
        if isinstance(each, ast.Attribute) and isinstance(each.ctx, ast.Store)
        if getattr(each.value, "id", "") == "self"
    ]
    if not (near := [f"`{each}`" for each in near_names(name, members)]):
        return None
    return say("near.member", owner=owner, place=f"{file}:{node.lineno}", name=name, names=near)
