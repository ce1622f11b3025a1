"""What the project's own modules define. They are read, never run."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from detour.ecosystems.python.imports.installed import Answer
from detour.ecosystems.python.imports.modules import INIT, Modules
from detour.ecosystems.python.imports.scopes import Use
from detour.ecosystems.python.imports.statements import Import, ImportNode, imports_in, statements
from detour.ecosystems.python.source import Function, last_name

MAX_HOPS = 8  # re-exports followed
_OF_EVERY_MODULE = frozenset({"__dict__", "__doc__", "__file__", "__name__", "__path__"})


class Symbol(NamedTuple):
    file: str
    name: str = ""  # empty for the module itself
    node: ast.stmt | None = None  # its definition, if it has just one


def resolve(modules: Modules, importer: str, item: Import, hops: int = 0) -> Symbol | Import | None:
    """What an import gives: a symbol of the project, or an import from outside it."""
    if not (file := modules.find(importer, item.module)):
        if item.level or modules.find(importer, item.module.partition(".")[0]):
            # A compiled or generated module, known only through the file that imports it.
            return Symbol(importer, item.bound) if hops else None
        return item._replace(alias="")
    if not item.name:
        return Symbol(file)
    if file == importer and (submodule := modules.submodule(file, item.name)):
        return Symbol(submodule)
    return lookup(modules, file, item.name, hops + 1)


def lookup(modules: Modules, file: str, name: str, hops: int = 0) -> Symbol | Import | None:
    if hops > MAX_HOPS:
        return None
    scan = modules.scan(file)
    source = modules.source(file) if name.encode() in scan.data else None
    nodes = [n for n in statements(source.tree.body) if name in _bound_by(n)] if source else []
    # `version: str` alone gives the name no value.
    nodes = [node for node in nodes if getattr(node, "value", node)] or nodes
    if len(nodes) == 1 and isinstance(nodes[0], ImportNode):
        item = next(each for each in imports_in(nodes[0]) if each.bound == name)
        return resolve(modules, file, item if item.name or item.alias else Import(name), hops)
    if nodes:
        return Symbol(file, name, nodes[0] if len(nodes) == 1 else None)
    if submodule := modules.submodule(file, name):
        return Symbol(submodule)
    for seen in scan.imports:
        starred = modules.find(file, seen.item.module) if seen.item.name == "*" else None
        if starred and (found := lookup(modules, starred, name, hops + 2)):
            return found
    unread = not source and scan.definition(name) is not None  # newer syntax than Detour's Python
    return Symbol(file, name) if unread else None


def is_dynamic(modules: Modules, file: str) -> bool:
    """Whether a module may have names that cannot be read off the project's files."""
    scan = modules.scan(file)
    stars = (seen.item.module for seen in scan.imports if seen.item.name == "*")
    foreign = any(not modules.find(file, module) for module in stars)
    return foreign or b"\ndef __getattr__" in scan.data or b"globals()" in scan.data


def defined_names(tree: ast.Module) -> list[str]:
    return [name for node in statements(tree.body) for name in _bound_by(node)]


def _bound_by(node: ast.stmt) -> Iterator[str]:
    if isinstance(node, Function | ast.ClassDef):
        yield node.name
    elif isinstance(node, ImportNode):
        yield from (item.bound for item in imports_in(node))
    elif isinstance(node, ast.Assign | ast.AnnAssign):
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            parts = target.elts if isinstance(target, ast.Tuple) else [target]
            yield from (part.id for part in parts if isinstance(part, ast.Name))
    elif type(node).__name__ == "TypeAlias":
        yield vars(node)["name"].id


def is_personal(symbol: Symbol) -> bool:
    """Whether each module makes its own, as with a logger, or asks for it, as with a fixture."""
    if isinstance(symbol.node, Function):
        return any("fixture" in ast.unparse(each) for each in symbol.node.decorator_list)
    if not isinstance(symbol.node, ast.Assign | ast.AnnAssign):
        return False
    return symbol.name == "TYPE_CHECKING" or "getLogger(__name__)" in ast.unparse(symbol.node)


def describe(modules: Modules, symbol: Symbol, uses: Sequence[Use]) -> Answer:
    """The answer that `installed.ask` would give, were this symbol installed."""
    identity, node = symbol[:2], symbol.node
    if not symbol.name:
        return _describe_module(modules, symbol.file, uses)
    if not isinstance(node, Function | ast.ClassDef):
        constant = isinstance(getattr(node, "value", None), ast.Constant)
        unfit = constant and any(use.role == "call" and not use.attributes for use in uses)
        assigned_once = unfit and b"global " not in modules.scan(symbol.file).data
        return Answer("unfit") if assigned_once else Answer("found", identity=identity)
    if not all(_plays(node, use) for use in uses if not use.attributes):
        return Answer("unfit")
    used = {use.attributes[0] for use in uses if use.attributes and not use.guarded}
    missing = sorted(name for name in used if not _has(modules, symbol, node, name))
    return Answer("found", identity=identity, kind="callable", missing=missing)


def _describe_module(modules: Modules, file: str, uses: Sequence[Use]) -> Answer:
    if any(use.role not in ("handle", "argument", "value") for use in uses if not use.attributes):
        return Answer("unfit")
    needs, missing = set(), set()
    for attributes, guarded in {(use.attributes, use.guarded) for use in uses}:
        here, path, needed = file, "", ""
        for name in attributes:
            found = lookup(modules, here, name)
            implicit = name in _OF_EVERY_MODULE or is_dynamic(modules, here)
            if found is None and not guarded and not implicit:
                missing.add(name)
            if (
                not isinstance(found, Symbol)
                or found.file != modules.submodule(here, name)
                or found.name
            ):
                break
            path += f".{name}"
            loaded = (modules.loads(here, seen.item) for seen in modules.scan(here).imports)
            if not here.endswith(INIT) or not any(found.file in files for files in loaded):
                needed = path
            here = found.file
        needs.add(needed)
    return Answer("found", "", (file, ""), "module", sorted(needs), sorted(missing))


def _has(
    modules: Modules, symbol: Symbol, node: Function | ast.ClassDef, name: str, hops: int = 0
) -> bool:
    if (
        name.startswith("__")
        or f"{symbol.name}.{name} =".encode() in modules.scan(symbol.file).data
    ):
        return True
    if not isinstance(node, ast.ClassDef):
        return bool(node.decorator_list) and name.islower()  # a wrapper has methods, not classes
    members = {member for each in statements(node.body) for member in _bound_by(each)}
    if (
        node.keywords
        or node.decorator_list
        or name[0] == "_"
        or {name, "__init_subclass__"} & members
    ):
        return True
    for base in map(ast.unparse, node.bases):
        if base.endswith(("Enum", "object")):
            continue
        parent = lookup(modules, symbol.file, base, hops)
        if not isinstance(parent, Symbol) or not isinstance(parent.node, ast.ClassDef):
            return True  # what it inherits cannot be read
        if _has(modules, parent, parent.node, name, hops + 1):
            return True
    return False


def _plays(node: Function | ast.ClassDef, use: Use) -> bool:
    if isinstance(node, ast.ClassDef):
        if use.role == "subscript":
            return bool(node.bases or node.keywords or getattr(node, "type_params", ())) or any(
                "__class_getitem__" in _bound_by(each) for each in node.body
            )
        bases = (base.value if isinstance(base, ast.Subscript) else base for base in node.bases)
        if use.role == "call" and "Protocol" in map(last_name, bases):
            return False
        starts = [n for n in node.body if isinstance(n, Function) and n.name == "__init__"]
        plain = len(starts) == 1 and not node.decorator_list and not node.keywords
        return not plain or _accepts(starts[0], use, bound=1)
    if use.role in ("subscript", "type"):
        return bool(node.decorator_list)
    return _accepts(node, use, bound=0)


def _accepts(function: Function, use: Use, bound: int) -> bool:
    if function.decorator_list:
        return True
    given, count = function.args, (use.arguments or 0) + bound
    positional = [each.arg for each in (*given.posonlyargs, *given.args)]
    required = positional[count : len(positional) - len(given.defaults)]
    defaults = zip(given.kwonlyargs, given.kw_defaults, strict=True)
    required += [each.arg for each, default in defaults if default is None]
    named = {*positional[count:], *(each.arg for each in given.kwonlyargs)}
    return (
        (count <= len(positional) or given.vararg is not None)
        and (named.issuperset(use.keywords) or given.kwarg is not None)
        and (use.arguments is None or set(use.keywords).issuperset(required))
    )
