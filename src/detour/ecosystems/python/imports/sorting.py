"""Let the project's own import sorter have the last word on an import that Detour adds."""

import contextlib

from detour.ecosystems.python.imports.modules import Modules
from detour.ecosystems.python.imports.reordering import Reordering
from detour.ecosystems.python.imports.statements import ImportNode, imports_of, statements
from detour.ecosystems.python.linting.tools import (
    ISORT,
    RUFF,
    find,
    is_configured,
    isort_bytes,
    ruff_fixed,
)
from detour.ecosystems.python.source import Source, SourceError
from detour.fix.linters import Linter, LinterError
from detour.fix.proposal import Situation
from detour.git.worktree import Worktree


def keep_sorted(step: Situation, before: Source, after: Source) -> Source:
    """`after` as the project's sorter wants it, if it accepted `before` and the order is free."""
    for profile in (RUFF, ISORT):
        configured = is_configured(profile.program, before.path, step.root)
        if not configured or not (sorter := find(step, profile, before.path)):
            continue
        with contextlib.suppress(LinterError, SourceError):
            if (data := _sorted(sorter, after)) == after.data:
                continue
            result = Source(after.path, data)
            was_sorted = _sorted(sorter, before).split() == before.data.split()
            if was_sorted and _essence(result) == _essence(after):
                return after if _order_matters(step, before, after, result) else result
    return after


def _order_matters(step: Situation, before: Source, after: Source, result: Source) -> bool:
    """A new import had no place before, so only a sure risk keeps it from its sorted one."""
    modules = Modules(Worktree(step.root))
    old = {item.bound for item in imports_of(before.tree, nested=True)}
    risks = Reordering(modules).risks(modules.file_of(after.path), after.data, result.data)
    return any(risk.is_sure or all(item.bound in old for item in risk.between) for risk in risks)


def _sorted(sorter: Linter, source: Source) -> bytes:
    if sorter.profile is ISORT:
        return isort_bytes(sorter, source.path, source.data)
    # Ruff sorts only where the project's settings or the failed command select that rule.
    options = tuple(word.replace("--select=", "--extend-select=") for word in sorter.options)
    sorter = sorter.with_options(options)
    return ruff_fixed(sorter, source.path, source.data, "--fixable=I001", "--force-exclude")


def _essence(source: Source) -> object:
    others = (node for node in statements(source.tree.body) if not isinstance(node, ImportNode))
    kinds = [type(node) for node in others]
    return source.encoding, source.newline, set(imports_of(source.tree, nested=True)), kinds
