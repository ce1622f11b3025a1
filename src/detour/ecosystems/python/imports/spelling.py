"""Tell a slip of the fingers from a missing import."""

import ast
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from detour.core.slips import is_capitalised, is_one_slip
from detour.ecosystems.python.imports.scopes import Scope, Use

SIMILAR = 0.75
_MAX_NAME = 100


def meant_instead(name: str, uses: Sequence[Use]) -> str | None:
    """A name that could have been meant wherever this one is used."""
    found = None
    for use in uses:
        if (found := next(_near(name, use), None)) is None:
            return None
    return found


def _near(name: str, use: Use) -> Iterator[str]:
    for scope in use.scope.visible():
        for other, binding in scope.bindings.items():
            variable = binding.binder == "variable"
            if other == name or (scope is use.scope and binding.position > use.position):
                continue
            if variable and not _could_stand_in(other, name, use, scope):
                continue
            loose = variable and (scope.is_function or other.islower())
            if is_one_slip(name, other) or (loose and _is_similar(name, other)):
                yield other


def _could_stand_in(variable: str, name: str, use: Use, scope: Scope) -> bool:
    """`signer` is no misspelling of the class in `Signer()`, nor is a local one of a type."""
    if use.role != "type" and is_capitalised(name) == is_capitalised(variable):
        return True
    if is_capitalised(name) and is_capitalised(variable):
        return isinstance(scope.node, ast.Module)
    return use.role in ("value", "argument") and not use.attributes and name.lower() == variable


def _is_similar(first: str, second: str) -> bool:
    if first.strip("_") == second.strip("_"):
        return True
    if max(len(first), len(second)) > _MAX_NAME:
        return False
    if first.isupper() or "_" in first.strip("_"):
        return False  # `MAX_WIDTH` and `MAX_HEIGHT`, or `to_json` and `to_bson`, are a family
    matchers = (SequenceMatcher(None, first, second), SequenceMatcher(None, second, first))
    return any(each.real_quick_ratio() >= SIMILAR <= each.ratio() for each in matchers)
