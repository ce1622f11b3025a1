"""What loading a module does to anything but itself."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from detour.ecosystems.python.imports.modules import Modules
from detour.ecosystems.python.imports.statements import imports_of, is_type_checking, statements
from detour.ecosystems.python.source import Function

_PREPARES = re.compile(
    r"(?:^|\.)(?:(?:path|meta_path|modules|environ)"
    r"(?:$|\.(?:insert|append|extend|remove|update|setdefault|pop)$)"
    r"|(?:putenv|chdir|addsitedir|load_dotenv|read_env|django\.setup|matplotlib\.use)$)"
)
_PATCHES = re.compile(r"(?:^|\.)(?:patch_all|monkey_patch|monkey\.patch_\w+)$")
_ADDS = re.compile(r"\.(?:append|add|insert|extend|update|setdefault)$")


class Effects(NamedTuple):
    patches: bool = False  # it replaces part of another package, even of the standard library
    prepares: bool = False  # it changes where modules are found, or the environment that they read
    acts: bool = False  # it calls or changes something else, to an unknown end
    registers: frozenset[str] = frozenset()  # the project's names that decorate its definitions
    draws_on: frozenset[str] = frozenset()  # those that it calls, indexes or reads a member of


def at_load(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes that run with these: no function's body, nor code for checkers or scripts."""
    waiting = list(nodes)
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Function):
            waiting += [*node.decorator_list, node.args]
        elif isinstance(node, ast.If) and is_dormant(node):
            waiting += node.orelse
        elif not isinstance(node, ast.Lambda):
            waiting += ast.iter_child_nodes(node)


def is_dormant(node: ast.stmt) -> bool:
    return is_type_checking(node) or (
        isinstance(node, ast.If) and "__main__" in ast.dump(node.test)
    )


def dotted(node: ast.AST) -> str:
    """The `a.b.c` of `a.b(1).c[2]`; it starts with a dot if its root is no name."""
    parts = []
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        parts += [node.attr] if isinstance(node, ast.Attribute) else []
        node = node.func if isinstance(node, ast.Call) else node.value
    return ".".join([getattr(node, "id", ""), *reversed(parts)])


def effects_of(modules: Modules, file: str) -> Effects:
    if not (source := modules.source(file)):
        return Effects(acts=True)
    imports = {item.bound: item for item in imports_of(source.tree, nested=True)}
    own = {bound: item for bound, item in imports.items() if modules.find(file, item.module)}
    nodes = list(at_load(source.tree.body))

    def names(found: Iterable[ast.AST]) -> frozenset[str]:
        parts = (dotted(node).split(".") for node in found)
        used = ((own[root], rest) for root, *rest in parts if root in own)
        return frozenset(each for item, rest in used for each in (item.name, *(rest[:-1] or rest)))

    def acts(node: ast.AST) -> bool:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            root, dot, _ = dotted(node.value).partition(".")
            return not dot or root in imports  # otherwise a method of one of its own objects
        return is_changed(node) and dotted(node).partition(".")[0] in imports

    def fills_a_table(node: ast.AST) -> bool:
        root, _, rest = dotted(node).partition(".")
        home = modules.find(file, own[root].module) if root in own else None
        return bool(home) and _fills_a_table(modules, home or "", rest or own[root].name)

    changes = set(_changes(modules, file, nodes, set()))
    decorators = [each for node in nodes for each in getattr(node, "decorator_list", ())]
    members = (node for node in nodes if isinstance(node, ast.Call | ast.Attribute | ast.Subscript))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    keeping = [*filter(_may_register, decorators), *filter(fills_a_table, decorators + calls)]
    return Effects(
        "patches" in changes,
        "prepares" in changes,
        any(map(acts, nodes)),
        names(keeping) - {""},
        names([*members, *decorators]),
    )


def _may_register(decorator: ast.expr) -> bool:
    """`@app.route(...)` and `@register` keep what they get; most bare names only wrap it."""
    return bool(re.search(r"\.|regist|receiv|hook|subscri|listen", dotted(decorator)))


def _fills_a_table(modules: Modules, file: str, name: str) -> bool:
    """Whether a function, or one inside it, adds to a collection that its module holds."""
    source = modules.source(file) if file.endswith(".py") else None
    body = source.tree.body if source else []
    held = {n.id for n in at_load(body) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    functions = (each for each in body if isinstance(each, Function) and each.name == name)
    return any(
        dotted(node).partition(".")[0] in held and (is_changed(node) or _ADDS.search(dotted(node)))
        for function in functions
        for node in ast.walk(function)
    )


def is_changed(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)


def _changes(
    modules: Modules, file: str, nodes: list[ast.AST], followed: set[tuple[str, str]]
) -> Iterator[str]:
    """What this code surely does to the process, also through the project's functions."""
    if not (source := modules.source(file)):
        return
    imports = {item.bound: item for item in imports_of(source.tree, nested=True)}
    for node in (each for each in nodes if isinstance(each, ast.Call) or is_changed(each)):
        root, _, rest = dotted(node).partition(".")
        item = imports.get(root)
        home = modules.find(file, item.module) if item else file
        if item and not home:
            origin = item.module if item.name or item.alias else root
            name = ".".join(filter(None, (origin, item.name, rest)))
            if _PREPARES.search(name):
                yield "prepares"
            elif _PATCHES.search(name) or is_changed(node):
                yield "patches"
        elif home and isinstance(node, ast.Call):
            called = rest if item and not item.name else item.name if item else root
            if (home, called) not in followed and home.endswith(".py"):
                followed.add((home, called))
                yield from _changes(modules, home, _body(modules, home, called), followed)


def _body(modules: Modules, file: str, name: str) -> list[ast.AST]:
    source = modules.source(file)
    found = statements(source.tree.body if source else ())
    functions = (each for each in found if isinstance(each, Function) and each.name == name)
    return [node for function in functions for node in at_load(function.body)]
