"""The project's files, parsed on demand: what a name means, and how classes are related."""

import ast
import builtins
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from detour.ecosystems.python.annotations.types import (
    EMPTY,
    NONE,
    UNKNOWN,
    Type,
    agreed,
    from_annotation,
    union,
    without_none,
)
from detour.ecosystems.python.imports.modules import Modules
from detour.ecosystems.python.imports.statements import ImportNode, imports_in, statements
from detour.ecosystems.python.source import Function, Source
from detour.git.worktree import Worktree

MAX_MENTIONS = 60  # files parsed in search of one name
_MAX_HOPS = 6

Scope = Function | ast.ClassDef | ast.Lambda


class Unit:
    """One file."""

    def __init__(self, source: Source, module: str, codebase: "Codebase") -> None:
        self.source, self.module, self.codebase = source, module, codebase
        self.path, self.tree = source.path, source.tree
        self.file = codebase.modules.file_of(self.path)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.tree))

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}

    @cached_property
    def functions(self) -> list[Function]:
        return [node for node in self.nodes if isinstance(node, Function)]

    @cached_property
    def annotations(self) -> list[ast.expr]:
        found = (getattr(n, "annotation", None) or getattr(n, "returns", None) for n in self.nodes)
        return [each for each in found if each]

    def above(self, node: ast.AST) -> Iterator[ast.AST]:
        while parent := self.parents.get(node):
            yield (node := parent)

    def scope(self, node: ast.AST) -> Scope | None:
        return next((each for each in self.above(node) if isinstance(each, Scope)), None)

    def owner(self, node: ast.AST) -> ast.ClassDef | None:
        """The nearest class around a node."""
        return next((each for each in self.above(node) if isinstance(each, ast.ClassDef)), None)

    @cached_property
    def bindings(self) -> dict[str, tuple[str, ast.stmt]]:
        """Each global name, with the full name that it stands for and the statement binding it."""
        return self._bound(statements(self.tree.body))

    @cached_property
    def _inner_imports(self) -> dict[str, tuple[str, ast.stmt]]:
        return self._bound(node for node in self.nodes if isinstance(node, ImportNode))

    def _bound(self, nodes: Iterable[ast.stmt]) -> dict[str, tuple[str, ast.stmt]]:
        found: dict[str, tuple[str, ast.stmt]] = {}
        for node in nodes:
            if isinstance(node, ImportNode):
                for item in imports_in(node):
                    module = self._absolute(item.module, item.level)
                    plain = module if item.alias else item.bound
                    full = f"{module}.{item.name}".lstrip(".") if item.name else plain
                    found.setdefault(item.bound, (full, node))
            elif name := defined_name(node):
                found.setdefault(name, (f"{self.module}.{name}", node))
        return found

    def _absolute(self, module: str, level: int) -> str:
        if not level:
            return module
        parts = self.module.split(".") + [""] * (self.path.stem == "__init__")
        return ".".join(filter(None, [*parts[:-level], module[level:]]))

    def resolve(self, written: str) -> str | None:
        head, dot, rest = written.partition(".")
        if bound := self.bindings.get(head) or self._inner_imports.get(head):
            return self.codebase.canonical(bound[0] + dot + rest)
        return f"builtins.{head}" if not dot and hasattr(builtins, head) else None

    def type_of(self, annotation: ast.expr | None) -> Type:
        return from_annotation(annotation, self.resolve)

    @cached_property
    def dotted(self) -> list[str]:
        """The paths into imported modules that the file already spells, such as `os.PathLike`."""
        found = (
            ast.unparse(node)
            for node in self.nodes
            if isinstance(node, ast.Attribute) and isinstance(_head(node), ast.Name)
        )
        imported = {name for name, (_, by) in self.bindings.items() if isinstance(by, ImportNode)}
        return [each for each in dict.fromkeys(found) if each.partition(".")[0] in imported]


def _head(node: ast.expr) -> ast.expr:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node


def defined_name(node: ast.AST) -> str:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return ""


class Member(NamedTuple):
    """A statement, with the file that gives its names their meaning."""

    unit: Unit
    node: ast.stmt


class Class(NamedTuple):
    unit: Unit
    node: ast.ClassDef


class Codebase:
    """Modules are named as `anchor`, a file that needs annotating, would import them."""

    def __init__(self, worktree: Worktree, anchor: Path) -> None:
        self.modules = Modules(worktree)
        self._anchor = self.modules.file_of(anchor)
        self._units: dict[Path, Unit | None] = {}
        self._mentions: dict[str, list[Unit]] = {}

    def unit(self, path: Path) -> Unit | None:
        if path not in self._units and path.is_relative_to(self.modules.root):
            file = self.modules.file_of(path)
            source = self.modules.source(file)
            name = self.modules.absolute(self._anchor, file) or path.stem
            self._units[path] = Unit(source, name, self) if source else None
        return self._units.get(path)

    def mentioning(self, text: str) -> list[Unit]:
        if text not in self._mentions:
            files = islice(self.modules.containing(text, self._anchor), MAX_MENTIONS)
            units = (self.unit(self.modules.root / file) for file in files)
            self._mentions[text] = [unit for unit in units if unit]
        return self._mentions[text]

    def home(self, full: str) -> Unit | None:
        """The project's file whose global a full name is."""
        module = full.rpartition(".")[0]
        file = self.modules.find(self._anchor, module) if module else None
        return self.unit(self.modules.root / file) if file and file.endswith(".py") else None

    def _binding(self, full: str) -> tuple[str, Member] | None:
        unit, name = self.home(full), full.rpartition(".")[2]
        if unit is None or name not in unit.bindings:
            return None
        target, node = unit.bindings[name]
        return target, Member(unit, node)

    def canonical(self, full: str) -> str:
        """The name at the end of the project's re-exports."""
        for _ in range(_MAX_HOPS):
            full = found[0] if (found := self._binding(full)) else full
        return full

    def definition(self, full: str | None) -> Member | None:
        found = self._binding(self.canonical(full or ""))
        return found[1] if found else None

    def find_class(self, full: str | None) -> Class | None:
        found = self.definition(full)
        return (
            Class(found.unit, found.node)
            if found and isinstance(found.node, ast.ClassDef)
            else None
        )

    def ancestors(self, unit: Unit, cls: ast.ClassDef, depth: int = 0) -> Iterator[Class]:
        """The project's own base classes, nearest first."""
        for base in cls.bases if depth < _MAX_HOPS else []:
            head = base.value if isinstance(base, ast.Subscript) else base
            found = self.find_class(unit.resolve(ast.unparse(head)))
            if found and found.node is not cls:
                yield found
                yield from self.ancestors(*found, depth + 1)

    def common(self, types: Iterable[Type]) -> Type:
        """The type that several agree on, or else the nearest base class that they share."""
        known = [each for each in types if each not in (UNKNOWN, EMPTY)]
        if (same := agreed(known)) != UNKNOWN:
            return same
        whole = union(known)
        lineages = [self._lineage(each.name) for each in without_none(whole).members]
        base = next((each for each in lineages[0] if all(each in its for its in lineages)), None)
        if base is None:
            return UNKNOWN
        return union([base, NONE]) if NONE in whole.members else base

    def _lineage(self, full: str) -> list[Type]:
        classes = [cls, *self.ancestors(*cls)] if (cls := self.find_class(full)) else []
        return [Type(f"{unit.module}.{node.name}") for unit, node in classes]

    def lookup(self, unit: Unit, cls: ast.ClassDef, name: str) -> Iterator[Member]:
        """What a class, and then each of its bases, defines under a name."""
        for home, each in [Class(unit, cls), *self.ancestors(unit, cls)]:
            body = statements(each.body)
            yield from (Member(home, node) for node in body if defined_name(node) == name)

    def overriders(self, unit: Unit, method: Function) -> Iterator[tuple[Unit, Function]]:
        cls = unit.scope(method)
        for home in self.mentioning(f"def {method.name}") if isinstance(cls, ast.ClassDef) else ():
            for function in home.functions:
                if function.name == method.name and self.is_heir(home, home.scope(function), cls):
                    yield home, function

    def is_heir(self, unit: Unit, scope: ast.AST | None, base: ast.AST | None) -> bool:
        ancestors = self.ancestors(unit, scope) if isinstance(scope, ast.ClassDef) else ()
        return any(each.node is base for each in ancestors)
