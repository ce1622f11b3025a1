"""Remove the imports that an edit leaves without a use."""

import ast
import re
from collections.abc import Iterator
from itertools import islice

from detour.python.imports.statements import (
    Import,
    ImportNode,
    imports_in,
    imports_of,
    is_type_checking,
)
from detour.python.source import Source, Splice, last_line

FUTURE = Import("__future__", "annotations")
_MAX_QUOTED = 200  # characters of a string that may be a type


def without_unused(before: Source, after: Source) -> Source:
    """A file that already had unused imports may want them, and is left as it is."""
    if _unused(before) or after.path.name == "__init__.py":
        return after
    result = after
    for _ in range(2):  # the last import under `if TYPE_CHECKING:` takes the flag along
        for name in sorted(_unused(result)):
            result = result.splice(islice(_import_removals(result, name), 1))
    return after if result.data == after.data else result.splice(_leading_blanks(result))


def _unused(source: Source) -> set[str]:
    words = set()
    for node in ast.walk(source.tree):
        if isinstance(node, ast.Name | ast.arg):
            words.add(node.id if isinstance(node, ast.Name) else node.arg)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            # It may be in `__all__`, or a quoted annotation.
            words |= set(re.findall(r"\w+", node.value[:_MAX_QUOTED]))
    return {item.bound for item in imports_of(source.tree) if item != FUTURE} - words


def _import_removals(source: Source, name: str) -> Iterator[Splice]:
    for top in source.tree.body:
        is_block = isinstance(top, ast.If) and is_type_checking(top) and not top.orelse
        nodes: list[ast.stmt] = getattr(top, "body", []) if is_block else [top]
        for node in (each for each in nodes if isinstance(each, ImportNode)):
            bound = [item.bound for item in imports_in(node)]
            lines = source.text[slice(*source.whole_lines(node))]
            if name not in bound or lines.strip() != source.segment(node) or "#" in lines:
                continue
            at, spans = bound.index(name), [source.span(alias) for alias in node.names]
            if len(bound) == 1:
                yield _whole_import(source, top if len(nodes) == 1 else node)
            elif at:
                yield Splice(spans[at - 1][1], spans[at][1], "")
            else:
                yield Splice(spans[0][0], spans[1][0], "")


def _whole_import(source: Source, node: ast.stmt) -> Splice:
    """An import that is a section of its own takes the blank line above it along."""
    start, end = source.whole_lines(node)
    is_alone = not (source.line(node.lineno - 1) + source.line(last_line(node) + 1)).strip()
    return Splice(
        source.offset(node.lineno - 1) if is_alone and node.lineno > 1 else start, end, ""
    )


def _leading_blanks(source: Source) -> list[Splice]:
    first = next((at for at, line in enumerate(source.lines, 1) if line.strip()), None)
    return [Splice(0, source.offset(first) if first else len(source.text), "")]
