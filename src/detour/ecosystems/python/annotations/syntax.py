"""Small questions about functions and assignments."""

import ast
from collections.abc import Iterator

from detour.ecosystems.python.annotations.codebase import Scope, Unit
from detour.ecosystems.python.source import Function, last_name

# The containers that can be made empty, by the name of what makes them.
CONTAINERS = {
    **{name: f"builtins.{name}" for name in ("list", "dict", "set", "frozenset")},
    **{name: f"collections.{name}" for name in ("defaultdict", "OrderedDict", "deque", "Counter")},
    **{name: f"weakref.{name}" for name in ("WeakSet", "WeakKeyDictionary", "WeakValueDictionary")},
}


def decorators(function: Function) -> set[str]:
    """The last name of each: `setter` for `@size.setter`, `get` for `@app.get("/")`."""
    called = (each.func if isinstance(each, ast.Call) else each for each in function.decorator_list)
    return set(map(last_name, called))


def is_method(unit: Unit, function: Function) -> bool:
    return isinstance(unit.scope(function), ast.ClassDef)


def positional(unit: Unit, function: Function) -> list[ast.arg]:
    """The parameters that a caller can fill by position: not `self` or `cls`."""
    is_bound = is_method(unit, function) and "staticmethod" not in decorators(function)
    return [*function.args.posonlyargs, *function.args.args][is_bound:]


def parameters(unit: Unit, function: Function) -> list[ast.arg]:
    args = function.args
    every = [*positional(unit, function), args.vararg, *args.kwonlyargs, args.kwarg]
    return [each for each in every if each]


def default_of(function: Function, parameter: ast.arg) -> ast.expr | None:
    args = function.args
    pairs = zip([*args.posonlyargs, *args.args][::-1], args.defaults[::-1], strict=False)
    return {**dict(pairs), **dict(zip(args.kwonlyargs, args.kw_defaults, strict=True))}.get(
        parameter
    )


def is_none(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def own_nodes(scope: Scope | ast.Module) -> Iterator[ast.AST]:
    """The nodes of a body in the order written, without those of inner scopes."""
    waiting: list[ast.AST] = [*scope.body[::-1]] if isinstance(scope.body, list) else [scope.body]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, Scope):
            waiting += [*ast.iter_child_nodes(node)][::-1]


def is_placeholder(unit: Unit, function: Function) -> bool:
    """Whether the body says nothing of what an implementation returns."""
    body = [node for node in function.body if not _is_filler(node)]
    if not body:
        bases = getattr(unit.scope(function), "bases", [])
        in_protocol = any(unit.type_of(each).name.endswith(".Protocol") for each in bases)
        is_elided = ast.unparse(function.body[-1]) == "..."
        return (
            in_protocol
            or is_elided
            or not decorators(function).isdisjoint({"abstractmethod", "overload"})
        )
    return isinstance(body[0], ast.Raise) and "NotImplemented" in ast.unparse(body[0])


def _is_filler(node: ast.stmt) -> bool:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.Pass)


def empty_container(value: ast.expr | None) -> str | None:
    """The full name of the container that a value creates empty."""
    match value:
        case ast.List(elts=[]):
            return CONTAINERS["list"]
        case ast.Dict(keys=[]):
            return CONTAINERS["dict"]
        case ast.Call(func=maker, args=args) if not args or last_name(maker) == "defaultdict":
            return CONTAINERS.get(last_name(maker))
    return None


def slot_of(call: ast.Call, argument: ast.AST) -> int | str | None:
    """The position or keyword of an argument."""
    for at, each in enumerate(call.args):
        if isinstance(each, ast.Starred):
            break
        if each is argument:
            return at
    return next((each.arg for each in call.keywords if each.value is argument), None)


def parameter_at(unit: Unit, function: Function, slot: int | str) -> ast.arg | None:
    if isinstance(slot, int):
        ordered = positional(unit, function)
        return ordered[slot] if slot < len(ordered) else function.args.vararg
    named = [*function.args.args, *function.args.kwonlyargs]
    return next((each for each in named if each.arg == slot), function.args.kwarg)
