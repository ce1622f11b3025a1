"""The names that a file uses and never defines, and what it does with each."""

import ast
import builtins
import re
import symtable
import warnings
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from detour.ecosystems.python.imports.statements import ImportNode, imports_in, is_type_checking
from detour.ecosystems.python.source import Function, Source, last_name

# "handle": the thing whose attributes `getattr` or `patch.object` reaches.
Role = Literal["call", "await", "decorator", "subscript", "type", "handle", "argument", "value"]
Binder = Literal["variable", "definition", "import", "typing import"]

PREDEFINED = frozenset(dir(builtins)) | {"WindowsError", "reveal_type", "reveal_locals"}
_IMPLICIT = frozenset(
    {"__file__", "__path__", "__builtins__", "__annotations__", "__cached__", "__class__"}
    | {"__module__", "__qualname__"}
)
_COMPREHENSION = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_GENERICS = frozenset({"Callable", "Dict", "List", "Optional", "Tuple", "Union"})
_HANDLERS = frozenset({"getattr", "hasattr", "setattr", "delattr", "object", "reload", "spy"})
_PORTABILITY = re.compile(r"(?i)version|platform|hasattr|os\.name|\bPY_?\d|win(?:dows|32|\b)")
_INTROSPECTIVE = re.compile(
    r"pydantic|BaseModel|get_type_hints|fastapi|typer|Mapped\[|singledispatch"
)
_EXPECTED = re.compile(r"NameError|AttributeError")


class Binding(NamedTuple):
    binder: Binder
    position: tuple[int, int]  # where the name first has a value


class Scope:
    def __init__(self, node: ast.AST, parent: "Scope | None" = None) -> None:
        self.node, self.parent = node, parent
        self.bindings: dict[str, Binding] = {}

    @property
    def is_function(self) -> bool:
        return not isinstance(self.node, ast.Module | ast.ClassDef)

    def visible(self) -> Iterator["Scope"]:
        """This scope and those around it; a class hides its names from the scopes inside it."""
        scope: Scope | None = self
        while scope:
            if scope is self or not isinstance(scope.node, ast.ClassDef):
                yield scope
            scope = scope.parent


class Use(NamedTuple):
    position: tuple[int, int]
    scope: Scope
    role: Role = "value"  # of the whole dotted expression
    attributes: tuple[str, ...] = ()
    arguments: int | None = None  # how many a call passes by position, where that is plain
    keywords: tuple[str, ...] = ()
    unevaluated: bool = False  # only a checker reads it
    guarded: bool = False  # the code expects that it may be missing on some systems
    in_annotation: bool = False


class _Context(NamedTuple):
    scope: Scope
    annotation: bool = False
    unevaluated: bool = False
    guarded: bool = False
    quoted_at: tuple[int, int] | None = None  # inside a string that holds a type


_Work = Iterator[tuple[ast.AST | None, _Context]]


def may_have_undefined(data: bytes) -> bool:
    """A test several times quicker than `Names`, for names that are evaluated."""
    try:
        with warnings.catch_warnings(action="ignore"):
            top = symtable.symtable(data.decode(errors="replace"), "module", "exec")
    except SyntaxError:
        return True  # it may only be newer than Detour's Python
    except (ValueError, RecursionError, MemoryError):
        return False
    symbols = top.get_symbols()
    known = {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}
    tables = [top]
    for table in tables:
        tables += table.get_children()
        for name in table.get_identifiers() - known - PREDEFINED:
            if not name.startswith("__") and table.lookup(name).is_global():
                return True
    return False


class Names:
    """`undefined` holds the uses of each name that no scope provides."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._parents: dict[ast.AST, ast.AST] = {}
        self._loads: list[tuple[ast.Name, _Context]] = []
        self._postponed = source.path.suffix == ".pyi"
        self.module = Scope(source.tree)
        self.undefined: dict[str, list[Use]] = {}
        waiting: list[tuple[ast.AST, _Context]] = [(source.tree, _Context(self.module))]
        while waiting:
            node, context = waiting.pop()
            for child, inner in reversed(list(self._visit(node, context))):
                if child:
                    self._parents[child] = node
                    waiting.append((child, inner))
        for name, context in self._loads:
            if not _is_bound(name, context):
                self.undefined.setdefault(name.id, []).append(self._use(name, context))

    @property
    def is_open(self) -> bool:
        """Whether names may come from somewhere that the file does not spell out."""
        dynamic = any(name.id in ("globals", "exec") for name, _ in self._loads)
        return dynamic or "*" in self.module.bindings

    @property
    def may_read_annotations(self) -> bool:
        """Whether a library may evaluate the file's annotations as the program runs."""
        return _INTROSPECTIVE.search(self.source.text) is not None

    @cached_property
    def _scopes(self) -> set[Scope]:
        return {self.module, *(context.scope for _, context in self._loads)}

    def is_bound_anywhere(self, name: str) -> bool:
        return any(name in scope.bindings for scope in self._scopes)

    def is_used(self, name: str) -> bool:
        return any(each.id == name for each, _ in self._loads)

    def is_variable(self, name: str) -> bool:
        """Whether some function of the file has a variable of this name."""
        return any(name in scope.bindings for scope in self._scopes if scope.is_function)

    def _visit(self, node: ast.AST, context: _Context) -> _Work:
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Load):
                self._loads.append((node, context))
            else:
                self._bind_target(node, context)
            return iter(())
        if isinstance(node, ast.Constant):
            return self._quoted_type(node, context)
        if isinstance(node, Function | ast.Lambda | ast.ClassDef):
            return self._definition(node, context)
        if isinstance(node, ast.If | ast.IfExp | ast.Try):
            return self._branches(node, context)
        if isinstance(node, ast.AnnAssign | ast.Subscript | ast.Call):
            return self._with_types(node, context)
        if isinstance(node, _COMPREHENSION):
            return self._comprehension(node, context)
        self._bind_statement(node, context)
        return ((child, context) for child in ast.iter_child_nodes(node))

    def _bind_target(self, node: ast.Name, context: _Context) -> None:
        scope, statement = context.scope, self._parents[node]
        while isinstance(statement, ast.NamedExpr) and isinstance(scope.node, _COMPREHENSION):
            scope = scope.parent or self.module
        whole = statement if isinstance(statement, ast.Assign | ast.AnnAssign) else node
        position = (0, 0) if isinstance(statement, ast.comprehension) else _end(whole)
        scope.bindings.setdefault(node.id, Binding("variable", position))

    def _bind_statement(self, node: ast.AST, context: _Context) -> None:
        bindings = context.scope.bindings
        if isinstance(node, ImportNode):
            binder: Binder = "typing import" if context.unevaluated else "import"
            for item in imports_in(node):
                self._postponed |= item[:2] == ("__future__", "annotations")
                if item.bound not in bindings or bindings[item.bound].binder == "typing import":
                    bindings[item.bound] = Binding(binder, _end(node))
        elif isinstance(node, ast.Global):
            for name in node.names:
                self.module.bindings.setdefault(name, Binding("variable", (0, 0)))
        elif not isinstance(node, ast.alias):  # `except ... as`, patterns and type parameters
            captured = getattr(node, "name", None) or getattr(node, "rest", None)
            if isinstance(captured, str):
                bindings.setdefault(captured, Binding("variable", (0, 0)))

    def _as_annotation(self, context: _Context) -> _Context:
        unevaluated = context.unevaluated or self._postponed
        return context._replace(annotation=True, unevaluated=unevaluated)

    def _definition(self, node: Function | ast.Lambda | ast.ClassDef, outer: _Context) -> _Work:
        inner = outer._replace(scope=Scope(node, outer.scope), annotation=False)
        for parameter in getattr(node, "type_params", ()):
            self.module.bindings.setdefault(parameter.name, Binding("variable", (0, 0)))
            yield getattr(parameter, "bound", None), self._as_annotation(outer)
        if not isinstance(node, ast.Lambda):
            outer.scope.bindings.setdefault(node.name, Binding("definition", _end(node)))
            yield from ((each, outer) for each in node.decorator_list)
        if isinstance(node, ast.ClassDef):
            yield from ((each, outer) for each in (*node.bases, *node.keywords))
        else:
            given, typed = node.args, self._as_annotation(outer)
            named = (*given.posonlyargs, *given.args, *given.kwonlyargs)
            for each in filter(None, (*named, given.vararg, given.kwarg)):
                inner.scope.bindings[each.arg] = Binding("variable", (0, 0))
                yield each.annotation, typed
            yield getattr(node, "returns", None), typed
            yield from ((each, outer) for each in (*given.defaults, *given.kw_defaults))
        body = [node.body] if isinstance(node, ast.Lambda) else node.body
        yield from ((each, inner) for each in body)

    def _comprehension(self, node: _COMPREHENSION, outer: _Context) -> _Work:
        inner = outer._replace(scope=Scope(node, outer.scope))
        first = node.generators[0]
        yield from ((first.iter, outer), (first.target, inner))
        others = (child for child in ast.iter_child_nodes(node) if child is not first)
        yield from ((child, inner) for child in (*first.ifs, *others))

    def _branches(self, node: ast.If | ast.IfExp | ast.Try, context: _Context) -> _Work:
        if isinstance(node, ast.Try):
            caught = (self._text(each.type) for each in node.handlers if each.type)
            guarded = any(map(_EXPECTED.search, caught))
        else:
            guarded = bool(_PORTABILITY.search(self._text(node.test)))
        branch = context._replace(guarded=True) if guarded else context
        typing = set(node.body) if isinstance(node, ast.If) and is_type_checking(node) else ()
        for child in ast.iter_child_nodes(node):
            if child in typing:
                yield child, branch._replace(unevaluated=True)
            else:
                yield child, context if child is getattr(node, "test", None) else branch

    def _text(self, node: ast.expr) -> str:
        return self.source.line(node.lineno)[node.col_offset : node.col_offset + 200]

    def _with_types(
        self, node: ast.AnnAssign | ast.Subscript | ast.Call, context: _Context
    ) -> _Work:
        """Tell the places where a string is a type from those where it is only a string."""
        plain = context._replace(annotation=False) if context.annotation else context
        if isinstance(node, ast.AnnAssign):
            local = isinstance(context.scope.node, Function)
            yield (
                node.annotation,
                self._as_annotation(context._replace(unevaluated=True) if local else context),
            )
            declared_only = node.value is None and isinstance(context.scope.node, ast.ClassDef)
            yield from ((node.value, context), (None if declared_only else node.target, context))
        elif isinstance(node, ast.Call):
            cast = last_name(node.func) == "cast" and len(node.args) == 2
            typed = node.args[0] if cast and isinstance(node.args[0], ast.Constant) else None
            for child in ast.iter_child_nodes(node):
                yield child, context._replace(annotation=True) if child is typed else plain
        else:
            yield node.value, context
            generic = last_name(node.value)
            if generic in _GENERICS:  # also in an alias, which is no annotation
                context = context._replace(annotation=True)
            if generic == "Annotated" and isinstance(node.slice, ast.Tuple) and node.slice.elts:
                yield node.slice.elts[0], context
                yield from ((each, plain) for each in node.slice.elts[1:])
            else:
                yield node.slice, plain if generic == "Literal" else context

    def _quoted_type(self, node: ast.Constant, context: _Context) -> _Work:
        if context.annotation and isinstance(node.value, str):
            try:
                with warnings.catch_warnings(action="ignore"):
                    parsed = ast.parse(f"({node.value})", mode="eval")
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                return
            position = context.quoted_at or (node.lineno, node.col_offset)
            yield parsed.body, context._replace(unevaluated=True, quoted_at=position)

    def _is_one_of_several_types(self, node: ast.AST) -> bool:
        """As in `isinstance(x, (a, b))` and `except (a, b)`."""
        if not isinstance(group := self._parents[node], ast.Tuple | ast.BinOp):
            return False
        return _role(group, self._parents[group], annotation=False) == "type"

    def _use(self, name: ast.Name, context: _Context) -> Use:
        node: ast.AST = name
        attributes = []
        while isinstance(parent := self._parents[node], ast.Attribute):
            attributes.append(parent.attr)
            node = parent
        position = context.quoted_at or (name.lineno, name.col_offset)
        use = Use(position, context.scope, unevaluated=context.unevaluated, guarded=context.guarded)
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            return use._replace(role="handle", attributes=tuple(attributes[:-1]))
        use = use._replace(attributes=tuple(attributes), in_annotation=context.annotation)
        if self._is_one_of_several_types(node):
            return use._replace(role="type")
        if not isinstance(parent, ast.Call) or parent.func is not node:
            return use._replace(role=_role(node, parent, context.annotation))
        keywords = tuple(each.arg for each in parent.keywords if each.arg)
        starred = any(isinstance(each, ast.Starred) for each in parent.args)
        spread = starred or len(keywords) < len(parent.keywords)
        return use._replace(
            role="await" if isinstance(self._parents[parent], ast.Await) else "call",
            arguments=None if spread else len(parent.args),
            keywords=keywords,
        )


def _is_bound(name: ast.Name, context: _Context) -> bool:
    for scope in context.scope.visible():
        if binding := scope.bindings.get(name.id):
            # In a class, `date: date = None` and `def time(self) -> time` mean the outer name.
            early = binding.position > (context.quoted_at or (name.lineno, name.col_offset))
            forward = context.unevaluated and name.id.lstrip("_")[:1].isupper()
            if not isinstance(scope.node, ast.ClassDef) or not early or forward:
                return True
    return name.id in PREDEFINED or name.id in _IMPLICIT


def _role(node: ast.AST, parent: ast.AST, annotation: bool) -> Role:
    if isinstance(parent, ast.Subscript) and parent.value is node:
        return "subscript"
    if node in getattr(parent, "decorator_list", ()):
        return "decorator"
    if annotation or isinstance(parent, ast.ClassDef | ast.ExceptHandler | ast.MatchClass):
        return "type"
    if isinstance(parent, ast.Call):
        function, first = last_name(parent.func), parent.args[:1] == [node]
        if function in ("isinstance", "issubclass") and not first:
            return "type"
        return "handle" if first and function in _HANDLERS else "argument"
    return "argument" if isinstance(parent, ast.keyword) else "value"


def _end(node: ast.stmt | ast.expr) -> tuple[int, int]:
    return node.end_lineno or node.lineno, node.end_col_offset or 0
