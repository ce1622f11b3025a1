"""One imported name as a value, and the imports that a file has."""

import ast
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from detour.ecosystems.python.source import Function

ImportNode = ast.Import | ast.ImportFrom


class Import(NamedTuple):
    """`import module [as alias]`, or with a name, `from module import name [as alias]`."""

    module: str  # with its leading dots, if relative
    name: str = ""
    alias: str = ""

    @property
    def bound(self) -> str:
        """The name that it puts in scope."""
        return self.alias or self.name or self.module.partition(".")[0]

    @property
    def level(self) -> int:
        return len(self.module) - len(self.module.lstrip("."))

    @property
    def is_standard(self) -> bool:
        return self.module.partition(".")[0] in sys.stdlib_module_names

    @property
    def clause(self) -> str:
        """What follows the word `import`."""
        return (self.name or self.module) + (f" as {self.alias}" if self.alias else "")

    def __str__(self) -> str:
        return (f"from {self.module} " if self.name else "") + f"import {self.clause}"


def imports_in(node: ImportNode) -> list[Import]:
    if isinstance(node, ast.Import):
        return [Import(alias.name, "", alias.asname or "") for alias in node.names]
    module = "." * node.level + (node.module or "")
    return [Import(module, alias.name, alias.asname or "") for alias in node.names]


def statements(body: Iterable[ast.AST], *, nested: bool = False) -> Iterator[ast.stmt]:
    """The statements of a scope, also under `if` and `try`; with `nested`, of inner scopes too."""
    waiting = list(body)[::-1]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.stmt):
            yield node
        if nested or not isinstance(node, Function | ast.ClassDef):
            for field in ("finalbody", "orelse", "handlers", "cases", "body"):
                waiting += getattr(node, field, [])[::-1]


def imports_of(tree: ast.Module, *, nested: bool = False) -> list[Import]:
    """A module's own imports; with `nested`, also those inside functions and classes."""
    nodes = (node for node in statements(tree.body, nested=nested) if isinstance(node, ImportNode))
    return [each for node in nodes for each in imports_in(node)]


def is_type_checking(node: ast.AST) -> bool:
    """Whether this is `if TYPE_CHECKING:`, under any of its spellings."""
    if not isinstance(node, ast.If):
        return False
    return "TYPE_CHECKING" in (getattr(node.test, "id", ""), getattr(node.test, "attr", ""))
