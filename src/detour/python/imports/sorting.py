"""Let the project's own import sorter have the last word on an import that Detour adds."""

import contextlib

from detour.python.environment import FailedStep
from detour.python.imports.statements import ImportNode, imports_of, statements
from detour.python.linting.tools import ISORT, RUFF, find, is_configured, isort_bytes, ruff_fixed
from detour.python.source import Source, SourceError
from detour.system.linters import Linter, LinterError


def keep_sorted(step: FailedStep, before: Source, after: Source) -> Source:
    """`after` as the project's sorter wants it, provided that the sorter accepted `before`."""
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
                return result
    return after


def _sorted(sorter: Linter, source: Source) -> bytes:
    if sorter.profile is ISORT:
        return isort_bytes(sorter, source.path, source.data)
    # Ruff sorts only where the project's settings or the failed command select that rule.
    argv = tuple(word.replace("--select=", "--extend-select=") for word in sorter.argv)
    sorter = sorter._replace(argv=argv)
    return ruff_fixed(sorter, source.path, source.data, "--fixable=I001", "--force-exclude")


def _essence(source: Source) -> object:
    others = (node for node in statements(source.tree.body) if not isinstance(node, ImportNode))
    kinds = [type(node) for node in others]
    return source.encoding, source.newline, set(imports_of(source.tree, nested=True)), kinds
