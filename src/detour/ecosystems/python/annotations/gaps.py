"""The annotations that a checker's finding shows to be missing or contradicted."""

import ast
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from detour.ecosystems.python.annotations.codebase import Unit
from detour.ecosystems.python.annotations.syntax import (
    decorators,
    default_of,
    empty_container,
    is_none,
    own_nodes,
    parameters,
)
from detour.ecosystems.python.annotations.types import NONE
from detour.ecosystems.python.source import Function, first_line, last_line, last_name

UNTYPED_FUNCTION = frozenset(
    {"no-untyped-def", "reportMissingParameterType", "reportUnknownParameterType"}
)
UNTYPED_VARIABLE = frozenset(
    {"var-annotated", "reportUnknownVariableType", "reportUnknownMemberType"}
)
IMPLICIT_OPTIONAL = "RUF013"  # ruff's
BAD_DEFAULT = frozenset({"assignment", "reportArgumentType", IMPLICIT_OPTIONAL})
BAD_ASSIGNMENT = frozenset({"assignment", "list-item", "dict-item", "reportAssignmentType"})
CODES = UNTYPED_FUNCTION | UNTYPED_VARIABLE | BAD_DEFAULT | BAD_ASSIGNMENT
# Errors that only say that something is not annotated yet.
INCOMPLETE = UNTYPED_FUNCTION | UNTYPED_VARIABLE | {"no-untyped-call", "reportUnknownArgumentType"}
# Under these decorators an annotation is behaviour: it validates, converts or dispatches.
_READERS = frozenset(
    {"validate_call", "validate_arguments", "beartype", "typechecked", "jaxtyped", "inject"}
    | {"tool", "function_tool", "flow"}
)
# The same, as a method or with arguments. Alone, such a name could be anything.
_CALLED_READERS = frozenset(
    {"get", "post", "put", "patch", "delete", "websocket", "api_route"}
    | {"command", "callback", "register"}
)
_NAMED_DEFAULT = re.compile(r'Incompatible default for \w+ "(\w+)"')


class Gap(NamedTuple):
    kind: Literal["parameter", "return", "optional", "variable", "contradicted"]
    unit: Unit
    node: ast.arg | Function | ast.Assign | ast.AnnAssign
    whole: ast.AST  # gaps that share this are filled all together or not at all

    @property
    def function(self) -> Function | None:
        around = (self.node, *self.unit.above(self.node))
        return next((each for each in around if isinstance(each, Function)), None)

    @property
    def place(self) -> str:
        """The name of the function that it is in or of, else its own."""
        return self.function.name if self.function else self.name

    @property
    def name(self) -> str:
        match self.node:
            case ast.arg(arg=name):
                return name
            case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target):
                return ast.unparse(target)
        return getattr(self.node, "name", "")


def find_gaps(unit: Unit, line: int, code: str, message: str) -> list[Gap]:
    function = function_at(unit, line)
    if function is None:
        if code in UNTYPED_VARIABLE:
            return list(_untyped_variables(unit, line, declares=code == "var-annotated"))
        return list(_contradicted(unit, line)) if code in BAD_ASSIGNMENT else []
    if reads_annotations(unit, function):
        return []
    if code in UNTYPED_FUNCTION:
        # Pyright infers a result by itself, and says so when it cannot.
        needs_return = code == "no-untyped-def" or message.startswith("Return type")
        return list(_of_signature(unit, function, needs_return=needs_return))
    return list(_implicit_optionals(unit, function, line, message)) if code in BAD_DEFAULT else []


def function_at(unit: Unit, line: int) -> Function | None:
    return next((each for each in unit.functions if line in _header_lines(each)), None)


def _header_lines(function: Function) -> range:
    return range(first_line(function), max(function.lineno + 1, _end_of_header(function)))


def _end_of_header(function: Function) -> int:
    parts = (node for node in ast.walk(function.args) if isinstance(node, ast.arg | ast.expr))
    return max(first_line(function.body[0]), *(last_line(node) + 1 for node in parts), 0)


def reads_annotations(unit: Unit, function: Function) -> bool:
    is_called = any(isinstance(each, ast.Call | ast.Attribute) for each in function.decorator_list)
    marks = decorators(function) - {last_name(each) for each in _mock_patches(function)}
    if unit.resolve("click") == "click" and "typer" not in unit.source.text:
        marks -= {"command"}  # unlike Typer's, Click's takes its types from the options
    return bool(marks & _READERS or (is_called and marks & _CALLED_READERS))


def _mock_patches(function: Function) -> Iterator[ast.expr]:
    for each in function.decorator_list:
        if isinstance(each, ast.Call) and ast.unparse(each.func).endswith("mock.patch"):
            yield each.func


def _of_signature(unit: Unit, function: Function, *, needs_return: bool) -> Iterator[Gap]:
    every = parameters(unit, function)
    yield from (Gap("parameter", unit, each, function) for each in every if not each.annotation)
    is_implied = function.name == "__init__" and any(each.annotation for each in every)
    if needs_return and not function.returns and not is_implied:
        yield Gap("return", unit, function, function)


def _implicit_optionals(unit: Unit, function: Function, line: int, message: str) -> Iterator[Gap]:
    named = _NAMED_DEFAULT.match(message)
    for parameter in parameters(unit, function):
        default, written = default_of(function, parameter), parameter.annotation
        if not (written and default and is_none(default)) or _admits_none(unit, written):
            continue
        if parameter.arg == named[1] if named else parameter.lineno <= line <= default.lineno:
            yield Gap("optional", unit, parameter, parameter)


def _admits_none(unit: Unit, annotation: ast.expr) -> bool:
    written = ast.unparse(annotation)
    if alias := unit.codebase.definition(unit.resolve(written)):
        return NONE in alias.unit.type_of(getattr(alias.node, "value", None)).members
    return NONE in unit.type_of(annotation).members or last_name(annotation) in ("Any", "object")


def _on_line(unit: Unit, line: int) -> Iterator[ast.Name | ast.Attribute]:
    for node in unit.nodes:
        if isinstance(node, ast.Name | ast.Attribute) and node.lineno == line:
            yield node


def _untyped_variables(unit: Unit, line: int, *, declares: bool) -> Iterator[Gap]:
    """Mypy reports the assignment; pyright, any later use."""
    for node in _on_line(unit, line):
        first = unit.parents[node] if declares else _first_assignment(unit, node)
        if not isinstance(first, ast.Assign) or len(first.targets) > 1:
            continue
        if (declares and first.targets[0] is node) or empty_container(first.value):
            yield Gap("variable", unit, first, first)


def _first_assignment(unit: Unit, use: ast.Name | ast.Attribute) -> ast.AST | None:
    if isinstance(use, ast.Attribute):
        places = [ast.walk(owner)] if (owner := unit.owner(use)) else []
    else:
        places = [own_nodes(each) for each in (unit.scope(use), unit.tree) if each]
    written = ast.unparse(use)
    stores = (
        node
        for place in places
        for node in place
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store)
    )
    return next((unit.parents[node] for node in stores if ast.unparse(node) == written), None)


def _contradicted(unit: Unit, line: int) -> Iterator[Gap]:
    """Only a local's annotation is private enough to be corrected."""
    for node in unit.nodes:
        is_assignment = isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign)
        if not (is_assignment and isinstance(node, ast.stmt)):
            continue
        scope = unit.scope(node) if node.lineno <= line <= last_line(node) else None
        target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
        if isinstance(scope, Function) and isinstance(target, ast.Name):
            for each in own_nodes(scope):
                if isinstance(each, ast.AnnAssign) and ast.unparse(each.target) == target.id:
                    yield Gap("contradicted", unit, each, each)
