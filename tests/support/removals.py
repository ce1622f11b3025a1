"""Take an import or an annotation out of real code, and compare what a detour puts back."""

import ast
import builtins
import importlib.util
import pkgutil
import re
import shutil
import typing
from collections import Counter
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from detour.catalog import code
from detour.core.model import Failure, Finding, Step
from detour.diagnose import diagnose
from detour.fix.proposal import Fix, Situation
from detour.git.worktree import Worktree

Function = ast.FunctionDef | ast.AsyncFunctionDef
MYPY = ("mypy", "--disallow-untyped-defs", "--disallow-any-generics")


class Removal(NamedTuple):
    file: str
    name: str
    original: str  # the import's full dotted name, or the annotation
    span: tuple[int, int]  # the bytes to take out
    lines: range  # where a checker reports the lack
    place: int = 0  # for an annotation: its index in `_places`


class Answer(NamedTuple):
    verdict: str  # "right", "wrong" or "declined"
    removal: Removal
    given: str = ""

    def __str__(self):
        return (
            f"{self.removal.file}: {self.removal.name} is {self.removal.original}, not {self.given}"
        )


def copy_package(package, project):
    """Make an installed package the project's own. Nothing is committed, so git tells nothing."""
    folder = Path(importlib.util.find_spec(package).origin).parent
    files = [path for path in sorted(folder.rglob("*.py")) if "test" not in path.parent.name[:4]]
    names = [f"{package}/{path.relative_to(folder).as_posix()}" for path in files]
    for path, name in zip(files, names, strict=True):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, project / name)
    return names


def _spans(data):
    starts = [0, *(match.end() for match in re.finditer(b"\n", data))]
    return lambda node: (
        starts[node.lineno - 1] + node.col_offset,
        starts[node.end_lineno - 1] + node.end_col_offset,
    )


def _without(data, removals):
    for start, end in sorted((each.span for each in removals), reverse=True):
        data = data[:start] + data[end:]
    return data


def _propose(detour_id, project, argv, findings):
    """The new content of each file that the detour would change."""
    failure, step = Failure("", " ".join(argv), 1), Step("step", argv)
    fix = code.propose(
        detour_id, Situation(Worktree(project.root), project.root, step, failure, findings)
    )
    return {each.path: each.after for each in fix.actions} if isinstance(fix, Fix) else {}


def _imports(file, nodes):
    """Each name that these statements import, with its full dotted name."""
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            bound = alias.asname or alias.name.partition(".")[0]
            if isinstance(node, ast.Import):
                yield node, alias, bound, alias.name if alias.asname else bound
            else:
                above = file.split("/")[: -node.level] if node.level else []
                yield node, alias, bound, ".".join(filter(None, [*above, node.module, alias.name]))


def removable_imports(project, file):
    """Those at the top of a file that are used, and that alone give their name a meaning."""
    data = (project / file).read_bytes()
    tree, span = ast.parse(data), _spans(data)
    nodes = list(ast.walk(tree))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    used = {node.id: node.lineno for node in names}
    bindings = Counter(bound for _, _, bound, _ in _imports(file, nodes))
    bindings.update(node.id for node in names if isinstance(node.ctx, ast.Store))
    bindings.update(node.name for node in nodes if isinstance(node, Function | ast.ClassDef))
    for node, alias, name, full in _imports(file, tree.body):
        if name not in used or bindings[name] > 1 or name in vars(builtins):
            continue
        at, (start, end) = node.names.index(alias), span(alias)
        if len(node.names) == 1:
            start, end = span(node)
        elif at:
            start = span(node.names[at - 1])[1]
        else:
            end = span(node.names[1])[0]
        line = used[name] - data.count(b"\n", start, end)
        yield Removal(file, name, full, (start, end), range(line, line + 1))


def ask_for_import(project, removal):
    file, name, path = removal.file, removal.name, project / removal.file
    intact = path.read_bytes()
    path.write_bytes(_without(intact, [removal]))
    finding = Finding("missing-import", "ruff", "", file, removal.lines[0], code="F821", name=name)
    after = _propose("import-fix", project, ("ruff", "check"), (finding,)).get(path, b"")
    path.write_bytes(intact)
    found = _imports(file, ast.walk(ast.parse(after)))
    if not (given := next((full for _, _, bound, full in found if bound == name), None)):
        return Answer("declined", removal)
    return Answer("right" if same_object(given, removal.original) else "wrong", removal, given)


def same_object(first, second):
    """`typing.Iterable` is `collections.abc.Iterable`, and a re-export is what it exports."""
    if first == second:
        return True
    try:
        found = [_resolved(first), _resolved(second)]
    except (ImportError, AttributeError):
        return False
    return found[0] is found[1]


def _resolved(full):
    module, _, name = full.rpartition(".")
    value = getattr(pkgutil.resolve_name(module), name, None) if module else None
    value = pkgutil.resolve_name(full) if value is None else value
    return typing.get_origin(value) or value


def _places(tree):
    """All that can be annotated, in an order that neither annotations nor imports change."""
    kinds = Function | ast.arg | ast.Assign | ast.AnnAssign
    nodes = (node for node in ast.walk(tree) if isinstance(node, kinds))
    return sorted(nodes, key=lambda node: (node.lineno, node.col_offset))


def _annotation(node):
    return getattr(node, "returns", None) or getattr(node, "annotation", None)


def removable_annotations(project, file):
    """Those of parameters, results and empty containers. Detour never writes `Any` or `object`."""
    data = (project / file).read_bytes()
    places, span = _places(ast.parse(data)), _spans(data)
    functions = [node for node in places if isinstance(node, Function)]
    owners = {part: each for each in functions for part in (each, *ast.walk(each.args))}
    for place, node in enumerate(places):
        if not (annotation := _annotation(node)) or annotation.lineno != annotation.end_lineno:
            continue
        if isinstance(node, ast.AnnAssign):
            if not node.value or not re.fullmatch(r"\[\]|\{\}|\w+\(\)", ast.unparse(node.value)):
                continue
            name, lines = ast.unparse(node.target), range(node.lineno, node.lineno + 1)
        else:
            owner = owners[node]
            name = f"{owner.name}({getattr(node, 'arg', '')})"
            lines = range(owner.lineno, max(owner.lineno + 1, owner.body[0].lineno))
        text, (start, end) = ast.unparse(annotation), span(annotation)
        mark = re.search(rb"(?::| ->) \Z", data[start - 4 : start])
        if mark and not re.search(r"\b(?:Any|object)\b", text):
            yield Removal(file, name, text, (start - len(mark[0]), end), lines, place)


def ask_for_annotations(project, package, removals):
    """Take them all out at once, since mypy is slow. One that it does not miss gets no answer."""
    intact = {each.file: (project / each.file).read_bytes() for each in removals}
    for file, data in intact.items():
        project.write({file: _without(data, [each for each in removals if each.file == file])})
    argv = (*MYPY, package)
    reported = diagnose(Failure(project.call(*argv).stdout, " ".join(argv), 1)).findings
    asked = {
        removal: finding
        for removal in removals
        for finding in reported
        if finding.code in ("no-untyped-def", "var-annotated")
        if finding.path == removal.file and finding.line in removal.lines
    }
    after = _propose("type-fix", project, argv, tuple(asked.values()))
    places = {path: _places(ast.parse(data)) for path, data in after.items()}
    project.write(intact)
    for removal in asked:
        nodes = places.get(project / removal.file)
        if not nodes or not (annotation := _annotation(nodes[removal.place])):
            yield Answer("declined", removal)
            continue
        given = ast.unparse(annotation)
        is_same = same_type(given, removal.original, _aliases(project / package))
        yield Answer("right" if is_same else "wrong", removal, given)


@cache
def _aliases(folder):
    bodies = (ast.parse(path.read_bytes()).body for path in sorted(folder.rglob("*.py")))
    found = {}
    for node in (node for body in bodies for node in body):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                if isinstance(node.value, ast.Name | ast.Subscript | ast.BinOp):
                    found[name] = node.value
    return found


def same_type(first, second, aliases):
    """Quotes, prefixes, aliases, the order of a union and `typing`'s old names do not count."""
    return _members(ast.Constant(first), aliases) == _members(ast.Constant(second), aliases)


def _members(node, aliases):
    members = partial(_members, aliases=aliases)
    match node:
        case ast.Constant(value=str(text)):
            return members(ast.parse(text, mode="eval").body)
        case ast.BinOp(left=left, right=right):
            return members(left) | members(right)
        case ast.List(elts=items):
            return frozenset([tuple(map(members, items))])
        case ast.Subscript(value=head, slice=inner):
            items = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            name = ast.unparse(head).rpartition(".")[2].lower()
            if name == "literal":
                return frozenset(map(ast.dump, items))
            if name in ("union", "optional", "classvar", "final"):
                return frozenset(["none"] * (name == "optional")).union(*map(members, items))
            return frozenset([(name, *map(members, items))])
    if (name := ast.unparse(node).rpartition(".")[2]) in aliases:
        return _members(aliases[name], {key: aliases[key] for key in aliases.keys() - {name}})
    return frozenset([name.lower()])
