"""Evidence for a variable's type: what is put in it, and where it goes."""

import ast
from collections.abc import Iterator, Sequence
from typing import TypeGuard

from detour.ecosystems.python.annotations import declared
from detour.ecosystems.python.annotations.codebase import Unit
from detour.ecosystems.python.annotations.oracle import Oracle
from detour.ecosystems.python.annotations.syntax import CONTAINERS, empty_container, own_nodes
from detour.ecosystems.python.annotations.types import (
    NONE,
    UNKNOWN,
    Type,
    agreed,
    builtin,
    known_part,
    union,
    widen,
    without_none,
)
from detour.ecosystems.python.annotations.uses import declared_for
from detour.ecosystems.python.source import Function, last_name

MAX_USES = 60
_Use = tuple[Unit, ast.expr]
_ONE_ITEM = ("append", "appendleft", "add", "insert")
_MANY_ITEMS = ("extend", "extendleft", "update")
_KEYED = {CONTAINERS[name] for name in CONTAINERS if "dict" in name.lower()}


def variable_types(unit: Unit, node: ast.Assign, oracle: Oracle) -> Iterator[Type]:
    target = node.targets[0]
    uses = _uses(unit, target)
    container = empty_container(node.value)
    assigned = [
        oracle.type_of(home, value)
        for home, use in uses
        if (value := _assigned_to(home, use)) and value is not node.value
    ]
    stated = [declared_for(home, use) for home, use in uses]
    if container is None:
        initial = oracle.type_of(unit, node.value)
        if (later := agreed(assigned)) != NONE:
            yield union([later, initial]) if initial == NONE else later
        yield from (each for each in stated if initial != NONE or NONE in each.members)
        return
    filled = Type(container, _contents(unit, container, node.value, uses, oracle))
    found = (*stated, filled, agreed(assigned))
    alike = [member for each in found for member in each.members]
    shapes = [
        Type(container, each.args)
        for each in alike
        if each.name == container or len(each.args) == len(filled.args)
    ]
    yield from (each for each in map(without_none, stated) if unit.codebase.definition(each.name))
    # One that would have to be written bare, where the file does so, is the last resort.
    yield from sorted(shapes, key=lambda each: not (each.is_known and each.args))


def contradicted_types(unit: Unit, node: ast.AnnAssign, oracle: Oracle) -> Iterator[Type]:
    """What the assignments need; with the declared type if they say too little themselves."""
    values = [_assigned_to(home, use) for home, use in _uses(unit, node.target)]
    found = [widen(oracle.type_of(unit, value)) for value in values if value]
    needed, stated = union(found), unit.type_of(node.annotation)
    if needed != NONE and UNKNOWN not in needed.members:
        yield from (agreed(found), needed)
    if NONE in needed.members:
        yield union([stated, NONE])


def _uses(unit: Unit, target: ast.expr) -> Sequence[_Use]:
    name, scope = last_name(target), unit.scope(target)
    if isinstance(scope, Function) and isinstance(target, ast.Name):
        return [(unit, node) for node in ast.walk(scope) if _is_name(node, name)][:MAX_USES]
    if owner := unit.owner(target):
        return [
            (home, node)
            for home in dict.fromkeys([unit, *unit.codebase.mentioning(name)])
            for node in home.nodes
            if (isinstance(node, ast.Attribute) and node.attr == name and _is_of(home, node, owner))
            or (_is_name(node, name) and unit.codebase.is_heir(home, home.scope(node), owner))
        ][:MAX_USES]
    globals_ = (node for node in unit.nodes if _is_name(node, name))
    return [(unit, node) for node in globals_ if not _is_local(unit, node)][:MAX_USES]


def _is_name(node: ast.AST, name: str) -> TypeGuard[ast.Name]:
    return isinstance(node, ast.Name) and node.id == name


def _is_local(unit: Unit, use: ast.Name) -> bool:
    if not isinstance(scope := unit.scope(use), Function):
        return False
    nodes = list(own_nodes(scope))
    if any(isinstance(node, ast.Global) and use.id in node.names for node in nodes):
        return False
    is_stored = any(_is_name(node, use.id) and type(node.ctx) is ast.Store for node in nodes)
    return is_stored or any(getattr(node, "arg", "") == use.id for node in ast.walk(scope.args))


def _is_of(unit: Unit, use: ast.Attribute, owner: ast.ClassDef) -> bool:
    receiver, scope, codebase = last_name(use.value), unit.scope(use), unit.codebase
    if receiver in ("self", "cls") and (around := unit.owner(use)):
        return around is owner or codebase.is_heir(unit, around, owner)
    stated = declared.of_local(unit, scope, receiver) if isinstance(scope, Function) else UNKNOWN
    if cls := codebase.find_class(without_none(stated).name):
        return cls.node is owner or codebase.is_heir(*cls, owner)
    return receiver.replace("_", "").lower() == owner.name.lower()


def _assigned_to(unit: Unit, use: ast.expr) -> ast.expr | None:
    match unit.parents[use]:
        case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.AugAssign(value=value):
            return None if value is use else value
    return None


def _contents(
    unit: Unit, container: str, value: ast.expr, uses: Sequence[_Use], oracle: Oracle
) -> tuple[Type, ...]:
    if container not in _KEYED and container != "collections.Counter":
        items = [each for home, use in uses for each in _items(home, use, oracle)]
        return (_merged(unit, items),)
    entries = [each for home, use in uses for each in _entries(home, use, value, oracle)]
    keys = _merged(unit, [key for key, _ in entries])
    if keys == NONE:  # one key among others that are not in sight
        keys = UNKNOWN
    if container == "collections.Counter":
        return (keys,)
    return keys, _merged(unit, [stored for _, stored in entries if stored])


def _merged(unit: Unit, types: list[Type]) -> Type:
    """Things that a container holds must agree: a mixture is more often a bug than a design."""
    found = unit.codebase.common(known_part(widen(each)) for each in types)
    return UNKNOWN if found == NONE and set(types) != {NONE} else found


def _method_call(unit: Unit, use: ast.expr) -> tuple[str, list[ast.expr]]:
    method = unit.parents[use]
    call = unit.parents.get(method)
    if isinstance(method, ast.Attribute) and isinstance(call, ast.Call) and call.func is method:
        return method.attr, call.args
    return "", []


def _items(unit: Unit, use: ast.expr, oracle: Oracle) -> Iterator[Type]:
    method, args = _method_call(unit, use)
    if method in _ONE_ITEM and args:
        yield oracle.type_of(unit, args[-1 if method == "insert" else 0])
    elif method in _MANY_ITEMS and args:
        yield oracle.item_of(unit, args[0])
    elif (whole := _assigned_to(unit, use)) and not empty_container(whole):
        yield oracle.item_of(unit, whole)


def _entries(
    unit: Unit, use: ast.expr, made: ast.expr, oracle: Oracle
) -> Iterator[tuple[Type, Type | None]]:
    """Keys, each with the type of the value stored under it, if one is."""
    method, args = _method_call(unit, use)
    parent = unit.parents[use]
    if isinstance(parent, ast.Subscript) and parent.value is use:
        stored = _assigned_to(unit, parent)
        factory = next(iter(getattr(made, "args", [])), None)
        held = oracle.type_of(unit, stored) if stored else _grown(unit, parent, factory, oracle)
        yield oracle.type_of(unit, parent.slice), held
    elif method == "setdefault" and len(args) == 2:
        call = unit.parents[unit.parents[use]]
        held = _grown(unit, call, args[1], oracle) if empty_container(args[1]) else None
        yield oracle.type_of(unit, args[0]), held or oracle.type_of(unit, args[1])
    elif method in ("get", "pop") and args:
        default = oracle.type_of(unit, args[1]) if len(args) == 2 else NONE
        yield oracle.type_of(unit, args[0]), None if default == NONE else default


def _grown(unit: Unit, entry: ast.AST, maker: ast.expr | None, oracle: Oracle) -> Type | None:
    """An entry that starts as `maker` and is then filled, as in `groups[key].append(item)`."""
    if maker is None or not isinstance(entry, ast.expr):
        return None
    if last_name(maker) in ("int", "float", "str"):
        return builtin(last_name(maker))
    container = empty_container(maker) or CONTAINERS.get(last_name(maker))
    if container is None:
        return None
    return Type(container, _contents(unit, container, ast.Dict([], []), [(unit, entry)], oracle))
