"""Write an import where a person would: in its section, in order, merged if that is usual."""

import ast
import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import groupby, takewhile

from detour.ecosystems.python.imports.ordering import (
    FUTURE,
    STANDARD,
    name_position,
    section,
    statement_position,
)
from detour.ecosystems.python.imports.statements import (
    Import,
    ImportNode,
    imports_in,
    imports_of,
    is_type_checking,
)
from detour.ecosystems.python.source import Function, Source, Splice, first_line, last_line

LINE_LENGTH = 88
_DEFINITION = Function | ast.ClassDef
_FILE_HEADER = (
    r"(?i)^#!|coding[:=]|copyright|licen[cs]e|# ///|-\*-|\b(?:type|mypy|ruff|flake8|py\w+):"
)


def add_imports(
    source: Source, imports: Iterable[Import], own: Container[str], *, typing_only: bool = False
) -> Source:
    """Add those that the file lacks. `own` holds the project's top-level packages and modules.

    With `typing_only` they go under `if TYPE_CHECKING:`, which is written if there is none.
    """
    for item in imports:
        if typing_only and item not in imports_of(source.tree):
            source = _add_for_typing(source, item, own)
        elif not typing_only and item not in _unconditional(source):
            source = source.splice(_place(source, _head(source, item), item, own))
    return source


def _unconditional(source: Source) -> list[Import]:
    nodes = (node for node in source.tree.body if isinstance(node, ImportNode))
    return [item for node in nodes for item in imports_in(node)]


def _head(source: Source, item: Import) -> list[ast.stmt]:
    """The statements before the first definition and before the first use of the name."""
    head = []
    for node in source.tree.body:
        names = (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
        if isinstance(node, _DEFINITION) or item.bound in names:
            break
        head.append(node)
    return head


def _add_for_typing(source: Source, item: Import, own: Container[str]) -> Source:
    for node in source.tree.body:
        if isinstance(node, ast.If) and is_type_checking(node) and _alone(source, node.body[0]):
            if _runs(source, node.body):
                return source.splice(_place(source, node.body, item, own))
            line = node.body[0].lineno
            return source.splice([source.insert_lines(line, f"{source.indent(line)}{item}\n")])
    present = _unconditional(source)
    typing = next((each for each in present if each[:2] == ("typing", "")), None)
    flag = Import("typing", "TYPE_CHECKING")
    if flag in present or not typing:
        source = add_imports(source, [flag], own)
    test = f"{typing.bound}.{flag.name}" if typing and flag not in present else flag.name
    wanted = flag if test == flag.name else typing
    runs = _runs(source, source.tree.body) or [[source.tree.body[-1]]]
    holders = (run for run in runs if any(wanted in _imported(node) for node in run))
    after = last_line(next(holders, runs[-1])[-1])
    block = f"\nif {test}:\n{_indent_unit(source)}{item}\n"
    return source.splice([source.insert_lines(after + 1, block)])


def _imported(node: ast.stmt) -> list[Import]:
    return imports_in(node) if isinstance(node, ImportNode) else []


def _indent_unit(source: Source) -> str:
    bodies = (node.body[0].lineno for node in source.tree.body if isinstance(node, _DEFINITION))
    return next(filter(None, map(source.indent, bodies)), "    ")


def _alone(source: Source, node: ast.stmt) -> bool:
    """Whether no other statement shares its lines."""
    (start, end), (first, last) = source.span(node), source.whole_lines(node)
    rest = source.text[end:last].strip().removeprefix(";").strip()
    return not source.text[first:start].strip() and rest[:1] in "#"


def _runs(source: Source, body: Sequence[ast.stmt]) -> list[list[ast.stmt]]:
    """The unbroken stretches of import statements."""
    groups = groupby(body, lambda node: isinstance(node, ImportNode) and _alone(source, node))
    return [list(nodes) for importing, nodes in groups if importing]


def _place(
    source: Source, body: Sequence[ast.stmt], item: Import, own: Container[str]
) -> list[Splice]:
    def section_of(node: ast.stmt) -> int:
        return section(_imported(node)[0], own)

    runs, rank = _runs(source, body), section(item, own)
    if target := _merge_target([node for run in runs for node in run], item):
        return _merge(source, target, item)
    peers = [[node for node in run if section_of(node) == rank] for run in runs]
    if same := next(filter(None, peers), None):
        return [_among(source, same, item)]
    if not runs or (rank == FUTURE and runs[0][0] is not _first_statement(source)):
        return [_first_import(source, item)]
    # A later stretch may follow a change to `sys.path`, which other modules can depend on.
    run = runs[0] if rank <= STANDARD else runs[-1]
    line = f"{source.indent(run[0].lineno)}{item}\n"
    if not (earlier := [node for node in run if section_of(node) < rank]):
        top = _top_of(source, run[0])
        if top > 1 and _blank_lines(source, max(top - 2, 1)) == min(top - 1, 2):
            return [source.insert_lines(top - 1, line)]
        return [source.insert_lines(top, f"{line}\n")]
    after = last_line(earlier[-1]) + 1
    blank = _blank_lines(source, after)
    spaced = source.line(after + blank).startswith(("def ", "class ", "async ", "@", "#"))
    if blank > 1 + spaced:
        return [source.insert_lines(after + 1, line)]  # into the gap that a lost section left
    gap = "\n" if earlier[-1] is not run[-1] and source.line(after).strip() else ""
    return [source.insert_lines(after, f"\n{line}{gap}")]


def _among(source: Source, peers: Sequence[ast.stmt], item: Import) -> Splice:
    at = statement_position(item, [_imported(node)[0] for node in peers])
    line = f"{source.indent(peers[0].lineno)}{item}\n"
    if at and (at == len(peers) or not _belongs_below(item, peers[at - 1], peers[at])):
        return source.insert_lines(last_line(peers[at - 1]) + 1, line)
    return source.insert_lines(_top_of(source, peers[at]), line)


def _belongs_below(item: Import, above: ast.stmt, below: ast.stmt) -> bool:
    """At a blank line inside a section, an import stays with those of its own form."""
    forms = [isinstance(node, ast.ImportFrom) == bool(item.name) for node in (above, below)]
    return forms == [False, True]


def _first_statement(source: Source) -> ast.stmt | None:
    body = source.tree.body[ast.get_docstring(source.tree, clean=False) is not None :]
    return body[0] if body else None


def _top_of(source: Source, node: ast.stmt) -> int:
    """The first line of a statement with the comment on it, unless that is the file's header."""
    siblings = (each for each in source.tree.body if last_line(each) < node.lineno)
    floor = max(map(last_line, siblings), default=0)
    line = top = first_line(node)
    while top - 1 > floor and source.line(top - 1).lstrip().startswith("#"):
        top -= 1
    header = any(re.search(_FILE_HEADER, source.line(number)) for number in range(top, line))
    return line if header or (top == 1 and not isinstance(node, _DEFINITION)) else top


def _first_import(source: Source, item: Import) -> Splice:
    body, following = source.tree.body, _first_statement(source)
    futures = [node for node in body if getattr(node, "module", "") == "__future__"]
    preamble = futures or (body[:1] if body and following is not body[0] else [])
    if preamble:
        if not _alone(source, preamble[-1]):
            end = source.span(preamble[-1])[1]
            return Splice(end, end, f"; {item}")
        at = last_line(preamble[-1]) + 1
        following = next((node for node in body if node.lineno >= at), None)
    else:
        at = _top_of(source, following) if following else len(source.lines) + 1
        while at > 1 and not source.line(at - 1).strip():
            at -= 1
    blank = _blank_lines(source, at)
    wanted = 0 if following is None else 2 if isinstance(following, _DEFINITION) else 1
    if at > 1 and blank > wanted:
        return source.insert_lines(at + 1, f"{item}\n")
    return source.insert_lines(at, "\n" * (at > 1) + f"{item}\n" + "\n" * (wanted - blank))


def _blank_lines(source: Source, start: int) -> int:
    return sum(1 for _ in takewhile(str.isspace, source.lines[start - 1 :]))


def _merge_target(nodes: Sequence[ast.stmt], item: Import) -> ast.ImportFrom | None:
    """The `from` statement to extend, unless the file keeps one name to a line."""
    froms = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    plain = Counter(imports_in(node)[0].module for node in froms if not node.names[0].asname)
    alike = [node for node in froms if imports_in(node)[0].module == item.module]
    judged = alike if plain[item.module] > 1 else froms
    if max(plain.values(), default=0) > 1 and all(len(node.names) == 1 for node in judged):
        return None
    for node in froms:
        names = imports_in(node)
        if item.name and names[0].module == item.module and names[0].name != "*":
            aliased = [bool(each.alias) for each in names]
            if (len(names) > 1 and any(aliased)) or not (item.alias or any(aliased)):
                return node
    return None


def _merge(source: Source, node: ast.ImportFrom, item: Import) -> list[Splice]:
    names = node.names
    at = name_position(item, imports_in(node))
    neighbour = names[max(at - 1, 0)]
    start, end = source.span(neighbour)
    text = source.segment(node)
    if text.endswith(")") and len({node.lineno, *(n.lineno for n in names)}) > len(names):
        return _merge_vertically(source, node, at, item)
    joint = " "
    if len(source.line(neighbour.lineno).partition("  #")[0]) + len(item.clause) + 2 > LINE_LENGTH:
        if node.lineno == last_line(node):
            return [_wrapped(source, node, at, item)]
        if text.endswith(")"):
            joint = "\n" + source.indent(names[-1].lineno)
    if at:
        return [Splice(end, end, f",{joint}{item.clause}")]
    return [Splice(start, start, f"{item.clause},{joint}")]


def _merge_vertically(source: Source, node: ast.ImportFrom, at: int, item: Import) -> list[Splice]:
    indent, last = source.indent(node.names[0].lineno), node.names[-1]
    if not at:
        return [source.insert_lines(node.lineno + 1, f"{indent}{item.clause},\n")]
    previous = node.names[at - 1]
    end = source.span(previous)[1]
    if previous is last and last_line(last) == last_line(node):
        return [Splice(end, end, f",\n{indent}{item.clause}")]
    if source.text[end : source.offset(last_line(previous) + 1)].lstrip().startswith(","):
        return [source.insert_lines(last_line(previous) + 1, f"{indent}{item.clause},\n")]
    line = source.insert_lines(last_line(previous) + 1, f"{indent}{item.clause}\n")
    return [Splice(end, end, ","), line]


def _wrapped(source: Source, node: ast.ImportFrom, at: int, item: Import) -> Splice:
    """A one-line statement that has grown too long, as one name to a line."""
    clauses = [each.clause for each in imports_in(node)]
    clauses.insert(at, item.clause)
    start, end = source.span(node)
    line_end = source.offset(node.lineno) + len(source.line(node.lineno))
    comment, indent = source.text[end:line_end].lstrip(";"), source.indent(node.lineno)
    rows = "".join(f"{indent}{_indent_unit(source)}{clause},\n" for clause in clauses)
    return Splice(start, line_end, f"from {item.module} import ({comment}\n{rows}{indent})")


def remove_lines(source: Source, node: ast.stmt) -> Splice:
    """A statement that is a section by itself takes the blank line above it along."""
    start, end = source.whole_lines(node)
    if not (source.line(node.lineno - 1) + source.line(last_line(node) + 1)).strip():
        start = source.offset(max(node.lineno - 1, 1))
    return Splice(start, end, "")


def remove_import(source: Source, item: Import, within: ast.AST | None = None) -> Source:
    """Take out the first import of an item. Its block must have another statement or name."""
    nodes = (node for node in ast.walk(within or source.tree) if isinstance(node, ImportNode))
    node = next(each for each in nodes if item in imports_in(each))
    at, names = imports_in(node).index(item), node.names
    start, end = source.span(names[at])
    if len(names) == 1 and not _alone(source, node):
        start, end = source.span(node)
        if separator := re.compile(r"[ \t]*;[ \t]*").match(source.text, end):
            end = separator.end()
        else:
            start = len(source.text[:start].rstrip(" \t").removesuffix(";"))
    elif len(names) == 1:
        start, end, _ = remove_lines(source, node)
    elif source.line(names[at].lineno).strip().rstrip(",") == source.segment(names[at]):
        start, end = source.offset(names[at].lineno), source.offset(names[at].lineno + 1)
    elif comma := re.compile(r"[ \t]*,[ \t]*").match(source.text, end):
        end = comma.end()
    elif at and "#" not in source.text[source.span(names[at - 1])[1] : start]:
        start = source.span(names[at - 1])[1]
    return source.splice([Splice(start, end, "")])
