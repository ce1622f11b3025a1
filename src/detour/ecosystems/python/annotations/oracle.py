"""The checker as an inference engine: one run answers every question about expressions."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from detour.ecosystems.python.annotations.checker import Report
from detour.ecosystems.python.annotations.codebase import Unit
from detour.ecosystems.python.annotations.declared import of_local
from detour.ecosystems.python.annotations.revealed import read_type, revealed_text
from detour.ecosystems.python.annotations.types import (
    TYPING_ALIASES,
    UNKNOWN,
    Type,
    builtin,
    from_value,
    union,
    widen,
)
from detour.ecosystems.python.source import Function, Source, Splice

_MARK = "# detour question "
# Mypy would otherwise answer `Any` to everything inside a function without annotations.
CHECK_EVERY_BODY = "# mypy: check-untyped-defs\n"
# Its answers have the code `misc`, which a project may have switched off.
_SHOW_ALL = f"{CHECK_EVERY_BODY}# mypy: enable-error-code=misc\n"


class Oracle:
    """Answers what it has learnt, and notes the rest in `pending` for the next run."""

    def __init__(self, dialect: str) -> None:
        self._dialect = dialect
        self._answers: dict[ast.expr, list[str]] = {}
        self.pending: dict[ast.expr, Unit] = {}

    def type_of(self, unit: Unit, node: ast.expr) -> Type:
        if (plain := from_value(node)).is_known:
            return plain
        # A `finally` block or a constrained type variable is checked, and answered, several times.
        found = union(
            read_type(text, partial(self._resolve, unit)) for text in self._ask(unit, node)
        )
        if not found.is_known and node in self._answers and isinstance(node, ast.Name):
            # The checker skips another platform's code, and spells out an alias that holds `Any`.
            scope = unit.scope(node)
            stated = of_local(unit, scope, node.id) if isinstance(scope, Function) else UNKNOWN
            if stated.is_known or found == UNKNOWN:
                return stated
        # Pyright does not tell a declared literal from a mere constant.
        return widen(found) if self._dialect == "pyright" else found

    def item_of(self, unit: Unit, iterable: ast.expr) -> Type:
        """What iterating over a standard container gives."""
        whole = self.type_of(unit, iterable)
        if whole.name == "builtins.range":
            return builtin("int")
        is_plain = whole.name.startswith(("builtins.", "collections.")) and len(whole.args) == 1
        return whole.args[0] if is_plain else UNKNOWN

    def _ask(self, unit: Unit, node: ast.expr) -> list[str]:
        if node not in self._answers and _can_be_asked(unit, node):
            self.pending[node] = unit
        return self._answers.get(node, [])

    def questions(self) -> dict[Unit, list[Splice]]:
        """Edits that put each pending expression in `reveal_type`, at the start of a marked line.

        The tuple keeps a declared type, which may be the wrong one, from steering the answer.
        """
        edits: dict[Unit, list[Splice]] = defaultdict(list)
        openings: list[tuple[int, Unit, Splice]] = []
        for at, (node, unit) in enumerate(self.pending.items()):
            start, end = unit.source.span(node)
            edits[unit].append(Splice(end, end, "),))[0]"))
            openings.append((end, unit, Splice(start, start, f"reveal_type(  {_MARK}{at}\n((")))
        for _, unit, splice in sorted(openings, key=lambda each: -each[0]):  # the outermost first
            edits[unit].append(splice)
        for unit, splices in edits.items():
            splices.append(unit.source.insert_lines(len(unit.source.lines) + 1, _SHOW_ALL))
        return edits

    def learn(self, asked: Mapping[Path, Source], reports: Iterable[Report]) -> None:
        nodes = list(self.pending)
        self._answers |= {node: [] for node in nodes}
        self.pending = {}
        for report in reports:
            above = asked[report.path].line(report.line - 1) if report.path in asked else ""
            mark = re.search(rf"{_MARK}(\d+)$", above)
            text = revealed_text(report.message)
            if mark and text and int(mark[1]) < len(nodes) and (only := _only_item(text)):
                self._answers[nodes[int(mark[1])]].append(only)

    def _resolve(self, unit: Unit, name: str) -> str | None:
        if self._dialect == "mypy":  # every name is in full, but builtins and type variables
            if "." in name:
                return name
            if hasattr(builtins, name):
                return f"builtins.{name}"
            return "typing.Self" if name == "Self" else unit.resolve(name)
        return _guess_module(unit, name)


def _only_item(text: str) -> str:
    found = re.fullmatch(r"(?:builtins\.)?[Tt]uple\[(.*)\]", text, re.DOTALL)
    return found[1] if found else ""


def _can_be_asked(unit: Unit, node: ast.expr) -> bool:
    parent = unit.parents[node]
    # As a call's only argument, a generator shares the call's brackets.
    is_bare = isinstance(node, ast.GeneratorExp) and isinstance(parent, ast.Call)
    if is_bare or isinstance(node, ast.Starred | ast.Slice):
        return False
    if isinstance(node, ast.Tuple) and any(isinstance(each, ast.Slice) for each in node.elts):
        return False
    return not any(isinstance(each, ast.JoinedStr | ast.pattern) for each in unit.above(node))


def _guess_module(unit: Unit, name: str) -> str | None:
    """Pyright prints a class without its module: take the one that the project means by it."""
    if "." in (full := unit.resolve(name) or ""):
        return full
    if name in TYPING_ALIASES or name == "LiteralString":
        return f"typing.{name}"
    for units in ([unit], unit.codebase.mentioning(name)):
        meanings = {
            each.resolve(written) or ""
            for each in units
            for written in (name, *each.dotted)
            if written.rpartition(".")[2] == name
        }
        if len(classes := {each for each in meanings if "." in each}) == 1:
            return classes.pop()
    return None
