"""Alembic's revision files, read without running them."""

import ast
import contextlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

_ADDING = ("create_table", "create_index", "add_column")
_TABLE_SECOND = ("_index", "_constraint", "_key")  # these take their own name first


class Operation(NamedTuple):
    verb: str
    subject: tuple[str, ...]  # the table, and the column if it is about one
    only_adds: bool

    def __str__(self) -> str:
        return f"{self.verb} {'.'.join(self.subject)}".strip()


class Revision(NamedTuple):
    id: str
    parents: tuple[str, ...]
    is_labelled: bool  # it starts a branch that is meant to stay apart
    operations: tuple[Operation, ...]


def read_revision(text: str) -> Revision | None:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return None
    values: dict[str, object] = {}
    for node in tree.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            with contextlib.suppress(ValueError, TypeError):
                values[ast.unparse(target)] = ast.literal_eval(node.value)
    if not isinstance(name := values.get("revision"), str) or "down_revision" not in values:
        return None
    down = values["down_revision"]
    parents = tuple(map(str, down)) if isinstance(down, tuple | list) else (str(down),) * bool(down)
    upgrades = (n for n in tree.body if isinstance(n, ast.FunctionDef) and "upgrade" in n.name)
    operations = tuple(each for function in upgrades for each in _operations(function.body, ()))
    return Revision(name, parents, bool(values.get("branch_labels")), operations)


def _operations(body: list[ast.stmt], table: tuple[str, ...]) -> Iterator[Operation]:
    for node in body:
        if isinstance(node, ast.With) and isinstance(call := node.items[0].context_expr, ast.Call):
            yield from _operations(node.body, _names(call)[:1])
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            yield _operation(node.value, table)
        elif not isinstance(node, ast.Pass | ast.Expr):
            yield Operation(type(node).__name__.lower(), (), False)


def _operation(call: ast.Call, table: tuple[str, ...]) -> Operation:
    verb, names, text = ast.unparse(call.func).rpartition(".")[2], _names(call), ast.unparse(call)
    if verb.endswith(_TABLE_SECOND):
        subject = (*(table or names[1:2]), *names[:1])
    else:
        subject = (*table, *names)[: 2 if verb.endswith("_column") else 1]
    # The rows that are there would need a value.
    is_demanding = "nullable=False" in text and "server_default=" not in text
    return Operation(verb, subject, verb in _ADDING and not (verb == "add_column" and is_demanding))


def _names(call: ast.Call) -> tuple[str, ...]:
    """Its leading strings, also from `op.f("name")` and `sa.Column("name", ...)`."""
    firsts = (
        each.args[0] if isinstance(each, ast.Call) and each.args else each for each in call.args
    )
    return tuple(str(each.value) for each in firsts if isinstance(each, ast.Constant))


def heads_of(revisions: Mapping[str, Revision]) -> list[str]:
    return sorted(revisions.keys() - {p for each in revisions.values() for p in each.parents})


def history(revisions: Mapping[str, Revision], head: str) -> set[str]:
    waiting, found = [head], set[str]()
    while waiting:
        if (name := waiting.pop()) in revisions and name not in found:
            found.add(name)
            waiting += revisions[name].parents
    return found


def clashes(revisions: Mapping[str, Revision], one: str, other: str) -> list[str]:
    """What both branches change, so that their order would matter."""
    first, second = history(revisions, one), history(revisions, other)
    ours, theirs = (
        [each for name in side for each in revisions[name].operations]
        for side in (first - second, second - first)
    )
    return sorted({name for a in ours for b in theirs if (name := _contested(a, b))})


def _contested(one: Operation, other: Operation) -> str:
    for free, removal in ((one, other), (other, one)):
        # SQL may read anything, and so also what the other branch takes away.
        if free.verb == "execute":
            is_lost = removal.verb in ("drop_column", "drop_table", "rename_table")
            return ".".join(removal.subject) * is_lost
    a, b = one.subject, other.subject
    return ".".join(a) if b and a[: len(b)] == b[: len(a)] else ""
