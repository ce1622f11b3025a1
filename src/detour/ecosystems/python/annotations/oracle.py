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
from detour.ecosystems.python.annotations.revealed import (
    Signature,
    read_signatures,
    read_type,
    revealed_text,
)
from detour.ecosystems.python.annotations.types import (
    ELLIPSIS,
    TYPING_ALIASES,
    UNKNOWN,
    Type,
    builtin,
    from_value,
    known_part,
    union,
    widen,
)
from detour.ecosystems.python.source import Function, Source, Splice, first_line

_MARK = "# detour question "
# Mypy would otherwise answer `Any` to everything inside a function without annotations.
CHECK_EVERY_BODY = "# mypy: check-untyped-defs\n"
# Its answers have the code `misc`, which a project may have switched off.
_SHOW_ALL = f"{CHECK_EVERY_BODY}# mypy: enable-error-code=misc\n"
_ITEMS = {"builtins.str": builtin("str"), "builtins.range": builtin("int")}

_Question = ast.expr | Function


class Oracle:
    """Answers what it has learnt, and notes the rest in `pending` for the next run."""

    def __init__(self, dialect: str) -> None:
        self._dialect = dialect
        self._answers: dict[_Question, list[str]] = {}
        self.pending: dict[_Question, Unit] = {}

    def type_of(self, unit: Unit, node: ast.expr) -> Type:
        if (plain := from_value(node)).is_known:
            return plain
        if _is_class(unit, node):  # which mypy would show as a function
            return builtin("type", unit.type_of(node))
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

    def signatures(self, unit: Unit, callee: _Question) -> list[Signature]:
        """Those of an expression; for a method, those of the method that it overrides."""
        answers = self._ask(unit, callee)
        return read_signatures(answers[0], partial(self._resolve, unit)) if answers else []

    def item_of(self, unit: Unit, iterable: ast.expr) -> Type:
        match iterable:
            case ast.GeneratorExp(elt=item):
                return self.type_of(unit, item)
            case ast.BinOp(left=left, op=ast.Add() | ast.BitOr(), right=right):
                return known_part(union([self.item_of(unit, left), self.item_of(unit, right)]))
        return _item(self.type_of(unit, iterable))

    def _ask(self, unit: Unit, node: _Question) -> list[str]:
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
            source, opening = unit.source, f"reveal_type(  {_MARK}{at}\n(("
            if isinstance(node, Function):
                line = first_line(node.body[0])
                call = f"{source.indent(line)}{opening}super().{node.name}),))\n"
                edits[unit].append(source.insert_lines(line, call))
            else:
                start, end = source.span(node)
                edits[unit].append(Splice(end, end, "),))[0]"))
                openings.append((end, unit, Splice(start, start, opening)))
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


def _is_class(unit: Unit, node: ast.expr) -> bool:
    is_named = isinstance(node, ast.Name | ast.Attribute)
    return is_named and unit.codebase.find_class(unit.resolve(ast.unparse(node))) is not None


def _item(whole: Type) -> Type:
    """What iterating over a standard container gives."""
    if whole.name in _ITEMS:
        return _ITEMS[whole.name]
    if not whole.args or not whole.name.startswith(("builtins.", "collections.")):
        return UNKNOWN
    match whole.name.rpartition(".")[2]:
        case "tuple":
            return union(each for each in whole.args if each != ELLIPSIS)
        case "ItemsView":
            return builtin("tuple", *whole.args)
        case "enumerate":
            return builtin("tuple", builtin("int"), *whole.args)
    return whole.args[0]


def _only_item(text: str) -> str:
    found = re.fullmatch(r"(?:builtins\.)?[Tt]uple\[(.*)\]", text, re.DOTALL)
    return found[1] if found else ""


def _can_be_asked(unit: Unit, node: _Question) -> bool:
    if isinstance(node, Function):
        first = node.body[0]
        return len(unit.source.indent(first.lineno)) == first.col_offset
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
