"""Remove the imports that an edit leaves without a use."""

import ast
import re

from detour.ecosystems.python.imports.placement import remove_import, remove_lines
from detour.ecosystems.python.imports.statements import (
    Import,
    ImportNode,
    imports_in,
    imports_of,
    is_type_checking,
)
from detour.ecosystems.python.source import Source, Splice

FUTURE = Import("__future__", "annotations")
_MAX_QUOTED = 200  # characters of a string that may be a type


def without_unused(before: Source, after: Source) -> Source:
    """A file that already had unused imports may want them, and is left as it is."""
    if _unused(before) or after.path.name == "__init__.py":
        return after
    result = after
    for _ in range(2):  # the last import under `if TYPE_CHECKING:` takes the flag along
        for name in sorted(_unused(result)):
            result = _without(result, name)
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


def _without(source: Source, name: str) -> Source:
    """An import with a comment stays: the comment may be its reason."""
    for top in source.tree.body:
        is_block = isinstance(top, ast.If) and is_type_checking(top) and not top.orelse
        nodes: list[ast.stmt] = getattr(top, "body", []) if is_block else [top]
        for node in (each for each in nodes if isinstance(each, ImportNode)):
            item = next((each for each in imports_in(node) if each.bound == name), None)
            if item is None or "#" in source.text[slice(*source.whole_lines(node))]:
                continue
            if is_block and len(nodes) == len(node.names) == 1:
                return source.splice([remove_lines(source, top)])
            return remove_import(source, item, node)
    return source


def _leading_blanks(source: Source) -> list[Splice]:
    first = next((at for at, line in enumerate(source.lines, 1) if line.strip()), None)
    return [Splice(0, source.offset(first) if first else len(source.text), "")]
