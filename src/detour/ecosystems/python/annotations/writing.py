"""The annotations worth trying for a gap, and the files with them written in."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from detour.ecosystems.python.annotations.codebase import Unit
from detour.ecosystems.python.annotations.gaps import Gap
from detour.ecosystems.python.annotations.oracle import Oracle
from detour.ecosystems.python.annotations.parameters import parameter_types
from detour.ecosystems.python.annotations.results import return_types
from detour.ecosystems.python.annotations.spelling import Spelling, Style
from detour.ecosystems.python.annotations.syntax import default_of
from detour.ecosystems.python.annotations.types import Type
from detour.ecosystems.python.annotations.variables import contradicted_types, variable_types
from detour.ecosystems.python.imports.placement import add_imports
from detour.ecosystems.python.source import Function, Source, Splice, last_name

_TYPE_VARIABLES = ("TypeVar", "ParamSpec", "TypeVarTuple")
_PLAIN_BASES = ("builtins.", "abc.", "collections.abc.", "typing.Generic")


def candidates(gap: Gap, style: Style, oracle: Oracle) -> Iterator[Spelling]:
    """Lazily, so that the checker is asked nothing while the source alone has an answer."""
    if isinstance(gap.node, ast.arg) and gap.node.annotation:
        yield from filter(None, [style.optional(gap.node.annotation)])
        return
    is_local = gap.kind in ("variable", "contradicted") and gap.function is not None
    for found in _types(gap, oracle):
        spelling = style.spell(found, gap.node, is_evaluated=not is_local)
        # On a parameter, a type variable that nothing else mentions means "anything".
        if spelling and not (gap.kind == "parameter" and _has_stray_variable(gap, found)):
            yield spelling


def _types(gap: Gap, oracle: Oracle) -> Iterator[Type]:
    unit, node, function = gap.unit, gap.node, gap.function
    if isinstance(node, ast.arg) and function:
        yield from parameter_types(unit, function, node, oracle)
    elif isinstance(node, Function):
        yield from return_types(unit, node, oracle)
    elif isinstance(node, ast.AnnAssign):
        yield from contradicted_types(unit, node, oracle)
    elif isinstance(node, ast.Assign):
        owner = unit.scope(node)
        for found in variable_types(unit, node, oracle):
            if isinstance(owner, ast.ClassDef):
                yield Type("typing.ClassVar", (found,))
            if not isinstance(owner, ast.ClassDef) or not _has_fields(unit, owner):
                yield found


def _has_fields(unit: Unit, cls: ast.ClassDef) -> bool:
    """Whether a plain annotation might declare a field, as in a dataclass or a model."""
    for home, each in [(unit, cls), *unit.codebase.ancestors(unit, cls)]:
        makers = [*each.bases, *(keyword.value for keyword in each.keywords)]
        names = (home.type_of(maker).name for maker in makers)
        foreign = (name for name in names if not unit.codebase.find_class(name))
        if each.decorator_list or not all(name.startswith(_PLAIN_BASES) for name in foreign):
            return True
        if "__annotations__" in home.source.text or "get_type_hints" in home.source.text:
            return True
    return False


def _has_stray_variable(gap: Gap, found: Type) -> bool:
    """Whether it holds a type variable that no signature or class around the gap mentions."""
    around = [each for each in gap.unit.above(gap.node) if isinstance(each, ast.stmt)]
    headers = [part for each in around for part in _header(each)]
    mentioned = {part for each in headers for part in gap.unit.type_of(each).walk()}
    definitions = (gap.unit.codebase.definition(each.name) for each in {*found.walk()} - mentioned)
    values = (getattr(each.node, "value", None) for each in definitions if each)
    return any(isinstance(e, ast.Call) and last_name(e.func) in _TYPE_VARIABLES for e in values)


def _header(node: ast.stmt) -> list[ast.expr | None]:
    if isinstance(node, Function):
        args = (each for each in ast.walk(node.args) if isinstance(each, ast.arg))
        return [node.returns, *(each.annotation for each in args)]
    return list(node.bases) if isinstance(node, ast.ClassDef) else []


def written(
    chosen: Mapping[Gap, Spelling], extra: Mapping[Unit, Sequence[Splice]] | None = None
) -> dict[Path, Source]:
    """Each file that changes, with its annotations, their imports and any `extra` edits."""
    by_unit: dict[Unit, list[Gap]] = defaultdict(list, {unit: [] for unit in extra or {}})
    for gap in chosen:
        by_unit[gap.unit].append(gap)
    files = {}
    for unit, gaps in by_unit.items():
        edits = [edit for gap in gaps for edit in _edits(gap, chosen[gap].text)]
        source = unit.source.splice([*edits, *(extra or {}).get(unit, ())])
        own = unit.codebase.modules.own(unit.file)
        source = add_imports(source, [item for gap in gaps for item in chosen[gap].imports], own)
        deferred = [item for gap in gaps for item in chosen[gap].typing_imports]
        files[unit.path] = add_imports(source, deferred, own, typing_only=True)
    return files


def _edits(gap: Gap, text: str) -> list[Splice]:
    source, node = gap.unit.source, gap.node
    if isinstance(node, Function):
        at = _end_of_parameters(source, node)
        return [Splice(at, at, f" -> {text}")]
    if isinstance(node, ast.Assign):
        at = source.span(node.targets[0])[1]
        return [Splice(at, at, f": {text}")]
    if node.annotation:
        return [Splice(*source.span(node.annotation), text)]
    at = source.span(node)[1]
    default = default_of(gap.function, node) if gap.function and isinstance(node, ast.arg) else None
    if default and source.text[at] == "=" and source.text[at + 1] != " ":
        return [Splice(at, at + 1, f": {text} = ")]  # PEP 8 spaces an annotated default
    return [Splice(at, at, f": {text}")]


def _end_of_parameters(source: Source, function: Function) -> int:
    """Just past the bracket that closes them. After the last one there are no more strings."""
    parts = [node for node in ast.walk(function.args) if isinstance(node, ast.arg | ast.expr)]
    parts += getattr(function, "type_params", [])
    at = max((source.span(part)[1] for part in parts), default=source.span(function)[0])
    closed = at
    while (mark := source.text[at]) != ":":
        if mark == "#":
            at = source.text.index(source.newline[-1], at)
        at += 1
        closed = at if mark == ")" else closed
    return closed
