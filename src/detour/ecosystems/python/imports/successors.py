"""What a module calls a function, class or constant that it used to define under another name."""

import ast
import contextlib
from collections.abc import Sequence

from detour.ecosystems.python.imports.scan import Scan
from detour.text import Message, say


def in_place_of(
    name: str, file: str, tree: ast.Module, versions: Sequence[Scan], look_alikes: Sequence[str]
) -> Message | None:
    """For a name that `file` had. A near spelling is no evidence then: it may be a helper's."""
    earlier = next((each for each in map(_of_version, versions) if name in each), None)
    if earlier is None:
        return None
    new = {other: body for other, body in _definitions(tree).items() if other not in earlier}
    same = [other for other, body in new.items() if body == earlier[name]]
    if len(same) == 1:
        return say("imports.was_renamed", name=name, file=file, new=same[0])
    options = [f"`{other}`" for other in dict.fromkeys(same or [*new, *look_alikes])]
    return say("imports.was_removed", name=name, file=file, options=options) if options else None


def _of_version(version: Scan) -> dict[str, str]:
    with contextlib.suppress(SyntaxError, ValueError, RecursionError):
        return _definitions(ast.parse(version.data))
    return {}


def _definitions(tree: ast.Module) -> dict[str, str]:
    """By name, each definition with that name left out."""
    found = {}
    for node in tree.body:
        target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", node)
        if name := getattr(target, "name", None) or getattr(target, "id", None):
            found[name] = ast.dump(node).replace(repr(name), "")
    return found
