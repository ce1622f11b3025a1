"""Evidence for what a function returns, strongest first."""

import ast
from collections.abc import Iterator
from itertools import islice

from detour.ecosystems.python.annotations import declared
from detour.ecosystems.python.annotations.calls import MAX_CALL_SITES, calls_of, reaches
from detour.ecosystems.python.annotations.codebase import Unit
from detour.ecosystems.python.annotations.oracle import Oracle
from detour.ecosystems.python.annotations.syntax import (
    decorators,
    is_method,
    is_placeholder,
    own_nodes,
)
from detour.ecosystems.python.annotations.types import (
    ABC,
    NONE,
    UNKNOWN,
    Type,
    agreed,
    known_part,
    union,
    widen,
    without_none,
)
from detour.ecosystems.python.annotations.uses import declared_for
from detour.ecosystems.python.imports.modules import is_test
from detour.ecosystems.python.source import Function, last_name

_NO_RETURN = Type("typing.NoReturn")
_FALLBACKS = frozenset(f"builtins.{name}" for name in ("str", "bytes", "list", "dict", "set"))


def return_types(unit: Unit, function: Function, oracle: Oracle) -> Iterator[Type]:
    yield from declared.demanded(unit, function, None)
    if "overload" in decorators(function):
        return
    overriding = [each for each in declared.of_overriders(unit, function, None) if each != UNKNOWN]
    own = _of_implementation(unit, function, oracle)
    for found in own:
        yield from (found, union([found, *overriding]))  # an override may return more
    yield union(overriding)
    calls = [
        (home, call)
        for home, call in islice(calls_of(unit, function), MAX_CALL_SITES)
        if reaches(home, call, unit, function, oracle)
    ]
    yield agreed([declared_for(home, call) for home, call in calls])
    yield agreed([_by_fallback(home, call, oracle) for home, call in calls])
    if len(namesakes := declared.of_namesakes(unit, function, None)) == 1:
        yield from namesakes
    yield from map(_by_known_branch, own)


def _by_fallback(unit: Unit, call: ast.Call, oracle: Oracle) -> Type:
    """In `hook() or {}`, the result is like its fallback, or None."""
    match unit.parents[call]:
        case ast.BoolOp(op=ast.Or(), values=[first, fallback]) if first is call:
            return union([widen(oracle.type_of(unit, fallback)), NONE])
    return UNKNOWN


def _of_implementation(unit: Unit, function: Function, oracle: Oracle) -> list[Type]:
    own = [] if is_placeholder(unit, function) else list(_of_body(unit, function, oracle))
    if not own or own[0] not in (NONE, _NO_RETURN):
        return own
    # A body that returns nothing may only be a default, for subclasses to fill.
    filled = _of_overriding_bodies(unit, function, oracle)
    if filled == UNKNOWN:
        return own
    return [filled if own[0] == _NO_RETURN else union([filled, NONE]), *own]


def _by_known_branch(whole: Type) -> Type:
    """Beside an untyped value, `return {}` or `return ""` shows what the author takes it for."""
    known = known_part(whole)
    return known if without_none(known).name in _FALLBACKS else UNKNOWN


def _of_overriding_bodies(unit: Unit, function: Function, oracle: Oracle) -> Type:
    bodies = [
        next(_of_body(home, node, oracle), UNKNOWN)
        for home, node in unit.codebase.overriders(unit, function)
        if not is_placeholder(home, node) and not is_test(home.file)
    ]
    return unit.codebase.common(bodies)


def _of_body(unit: Unit, function: Function, oracle: Oracle) -> Iterator[Type]:
    nodes = list(own_nodes(function))
    returns = [node for node in nodes if isinstance(node, ast.Return)]
    values = [node.value for node in returns if node.value]
    typed = [(value, oracle.type_of(unit, value)) for value in values]
    results = [each for value, found in typed for each in _counted(value, found, function)]
    if yields := [node for node in nodes if isinstance(node, ast.Yield | ast.YieldFrom)]:
        yield from _of_generator(unit, function, yields, results, oracle)
    elif not values:
        if not returns and isinstance(function.body[-1], ast.Raise):
            yield _NO_RETURN
        yield NONE
    else:
        is_open = _can_end(function.body) or any(node.value is None for node in returns)
        if not is_open and is_method(unit, function) and all(map(_is_self, values)):
            yield Type("typing.Self")
        yield from _of_results(results, is_open=is_open)


def _is_self(value: ast.expr) -> bool:
    if isinstance(value, ast.Call):
        return ast.unparse(value.func) in ("cls", "type(self)", "self.__class__")
    return ast.unparse(value) == "self"


def _of_results(results: list[Type], *, is_open: bool) -> Iterator[Type]:
    whole = union([*(results or [UNKNOWN]), *[NONE] * is_open])
    # One class may be a base of the other; the checker accepts no other on its own.
    classes = [each for each in without_none(whole).members if not each.args]
    if whole.is_known and sum(not each.name.startswith("builtins.") for each in classes) == 2:
        yield from (union([each, *{NONE} & {*whole.members}]) for each in classes)
    yield from (whole, widen(whole))
    if is_open:  # only the checker knows of an exhaustive `match`, or a call that never returns
        yield union(results)


def _counted(value: ast.expr, found: Type, function: Function) -> list[Type]:
    """`NotImplemented` is not a result, and a recursive call adds nothing to the others."""
    called = {ast.unparse(node.func) for node in ast.walk(value) if isinstance(node, ast.Call)}
    is_recursive = not called.isdisjoint({function.name, f"self.{function.name}"})
    members = () if last_name(value) == "NotImplemented" else found.members
    return [each for each in members if each != UNKNOWN or not is_recursive]


def _can_end(body: list[ast.stmt]) -> bool:
    """Whether control may run off the end of a block."""
    match body[-1] if body else None:
        case ast.Return() | ast.Raise() | ast.Assert(test=ast.Constant(value=False)):
            return False
        case ast.If(body=taken, orelse=other):
            return _can_end(taken) or _can_end(other)
        case ast.With(body=inner) | ast.AsyncWith(body=inner):
            return _can_end(inner)
        case ast.While(test=ast.Constant(value=True)) as loop:
            return any(isinstance(node, ast.Break) for node in ast.walk(loop))
        case ast.Try(body=tried, handlers=handlers, orelse=other):
            return _can_end(other or tried) or any(_can_end(each.body) for each in handlers)
        case ast.Match(cases=[*_, ast.match_case(pattern=ast.MatchAs(pattern=None))] as cases):
            return any(_can_end(each.body) for each in cases)
    return True


def _of_generator(
    unit: Unit,
    function: Function,
    yields: list[ast.Yield | ast.YieldFrom],
    results: list[Type],
    oracle: Oracle,
) -> Iterator[Type]:
    items = union([_yielded(unit, node, oracle) for node in yields])
    base = unit.codebase.common(items.members) if items.is_known else UNKNOWN
    item = base if unit.codebase.find_class(base.name) else items
    if not all(isinstance(unit.parents[node], ast.Expr) for node in yields):
        return  # it is sent values, of which the body says nothing
    prefix = "Async" if isinstance(function, ast.AsyncFunctionDef) else ""
    manages = any(name.endswith("contextmanager") for name in decorators(function))
    if not manages and set(results) <= {NONE}:
        yield Type(f"{ABC}.{prefix}Iterator", (item,))
    ending = () if prefix else (union(results or [NONE]),)
    yield Type(f"{ABC}.{prefix}Generator", (item, NONE, *ending))


def _yielded(unit: Unit, node: ast.Yield | ast.YieldFrom, oracle: Oracle) -> Type:
    if node.value is None:
        return NONE
    if isinstance(node, ast.Yield):
        return oracle.type_of(unit, node.value)
    return oracle.item_of(unit, node.value)
