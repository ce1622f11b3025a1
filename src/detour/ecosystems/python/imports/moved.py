"""`from a import x` where `a` no longer has `x`: follow the name if it went to one place."""

import ast
from collections.abc import Iterator

from detour.core.slips import is_one_slip
from detour.ecosystems.python.imports import well_known
from detour.ecosystems.python.imports.evidence import definers
from detour.ecosystems.python.imports.history import earlier_versions
from detour.ecosystems.python.imports.loading import breaks_loading
from detour.ecosystems.python.imports.modules import INIT, Modules, is_test
from detour.ecosystems.python.imports.placement import add_imports, remove_import
from detour.ecosystems.python.imports.statements import (
    Import,
    ImportNode,
    imports_in,
    is_type_checking,
)
from detour.ecosystems.python.imports.successors import in_place_of
from detour.ecosystems.python.imports.symbols import defined_names, lookup
from detour.ecosystems.python.source import Source, Splice
from detour.text import Message, say

Moves = dict[str, list[tuple[Import, Import]]]  # per file: the broken import and the right one


def origin_of(modules: Modules, file: str, origin: str, name: str) -> str | None:
    """The project's file that an error's module name means, seen from the file that failed."""
    if found := modules.find(file, origin):
        return found
    relative = (seen.item for seen in modules.scan(file).imports if seen.item.level)
    targets = {modules.find(file, item.module) for item in relative if item.name == name}
    return targets.pop() if len(targets) == 1 else None


def follow(modules: Modules, file: str, origin: str, name: str) -> Moves | Message:
    """Mend this import in every file that has it."""
    words = {"name": name, "origin": origin}
    home = origin_of(modules, file, origin, name)
    if not home:
        if not (module := well_known.MOVED.get((origin, name))):
            return say("imports.not_in_package", **words)
        broken = _importers(modules, file, name, origin)
        moves = {other: [(old, old._replace(module=module))] for other, old in broken}
        return moves or say("imports.not_in_package", **words)
    if lookup(modules, home, name):
        return say("imports.circular", **words)
    source = modules.source(home)
    defined = dict.fromkeys(defined_names(source.tree) if source else ())
    near = [other for other in defined if is_one_slip(name, other) or name.lower() == other.lower()]
    places = [other for other in definers(modules, file, name) if other != home]
    versions = earlier_versions(modules.root, home) if source and (near or not places) else []
    if source and (renamed := in_place_of(name, home, source.tree, versions, near)):
        return renamed
    if near:
        return say("imports.renamed", **words, meant=[f"`{other}`" for other in near])
    if len(places) > 1:
        return say("imports.moved_twice", **words, files=places[:4])
    if places and (export := _missing_export(modules, file, home, places[0])):
        statement = f"from {export} import {name}"
        return say("imports.not_exported", name=name, file=places[0], home=home, line=statement)
    redirected = _redirect(modules, file, name, home, places[0]) if places else None
    return redirected or say("imports.gone", **words)


def _missing_export(modules: Modules, file: str, home: str, place: str) -> str | None:
    """The module that a package should take the name from, if its users are meant to ask it.

    To send them to that module instead would make a test pass while the package stays broken.
    """
    package = home.removesuffix(INIT)
    is_outside = is_test(file) or not file.startswith(package)
    if package == home or not is_outside or not place.startswith(package):
        return None
    parts = place.removeprefix(package).removesuffix(f"/{INIT}").removesuffix(".py").split("/")
    sources = (modules.find(home, seen.item.module) for seen in modules.scan(home).imports)
    exports_others = any(each and each != home and each.startswith(package) for each in sources)
    is_private = any(part.startswith("_") for part in parts)
    return "." + ".".join(parts) if is_private or exports_others else None


def _redirect(modules: Modules, file: str, name: str, home: str, place: str) -> Moves | Message:
    moves: Moves = {}
    for other, old in _importers(modules, file, name, home):
        if not (module := modules.spell(other, place)) or other == place:
            continue
        new = old._replace(module=module)
        if breaks_loading(modules, other, new):
            return say("imports.moved_cycle", name=name, file=other, statement=str(new))
        moves.setdefault(other, []).append((old, new))
    return moves


def _importers(modules: Modules, near: str, name: str, home: str) -> Iterator[tuple[str, Import]]:
    """An import under `try` or `if` is left out: the code there expects it to fail."""
    for file in modules.containing(name, near):
        for item, _, when in modules.scan(file).imports:
            meant = (modules.find(file, item.module) or item.module) if item.name == name else ""
            if meant == home and when != "maybe":
                yield file, item


def move(source: Source, old: Import, new: Import, own: frozenset[str]) -> Source:
    """Rewrite one import. Inside a function it stays where it is."""
    nodes = (node for node in ast.walk(source.tree) if isinstance(node, ImportNode))
    if not (node := next((each for each in nodes if old in imports_in(each)), None)):
        return source
    blocks = (
        each.body
        for each in source.tree.body
        if isinstance(each, ast.If) and is_type_checking(each)
    )
    typing_only = any(node in body for body in blocks)
    start, end = source.span(node)
    rest = source.line(node.end_lineno or 0)[node.end_col_offset :]
    if len(node.names) == 1 and (node not in source.tree.body or rest.strip() or node.col_offset):
        return source.splice([Splice(start, end, str(new))])
    if node in source.tree.body or typing_only:
        added = add_imports(source, [new], own, typing_only=typing_only)
        return remove_import(added, old)
    alone = not source.line(node.lineno)[: node.col_offset].strip()
    joint = f"\n{source.indent(node.lineno)}" if alone else "; "
    return remove_import(source.splice([Splice(start, start, f"{new}{joint}")]), old)
