"""Let the project's own import sorter have the last word on an import that Detour adds."""

import ast
from collections.abc import Iterator
from pathlib import Path

from detour.core.model import Argv
from detour.python.environment import FailedStep, find_tool
from detour.python.imports.statements import ImportNode, imports_of, statements
from detour.python.project import folders_up, read_text
from detour.python.source import Source, SourceError
from detour.system.tools import run_tool

TIMEOUT = 20.0
_MARKS = {
    "ruff": {"ruff.toml": "", ".ruff.toml": "", "pyproject.toml": "[tool.ruff"},
    "isort": {
        ".isort.cfg": "",
        "pyproject.toml": "[tool.isort",
        "setup.cfg": "isort]",
        "tox.ini": "isort]",
        ".pre-commit-config.yaml": "id: isort",
    },
}
# Ruff sorts only where the project has selected that rule.
_OPTIONS = {
    "ruff": ("check", "--fix-only", "--fixable=I001", "--no-cache", "--force-exclude", "--quiet"),
    "isort": ("--quiet", "--stdout"),
}


def keep_sorted(step: FailedStep, before: Source, after: Source) -> Source:
    """`after` as the project's sorter wants it, provided that the sorter accepted `before`."""
    for argv in _sorters(step, before.path):
        done = run_tool(argv, step.cwd, env=step.env, stdin=after.data, timeout=TIMEOUT)
        if not done.ok or done.stdout in (b"", after.data):
            continue
        earlier = run_tool(argv, step.cwd, env=step.env, stdin=before.data, timeout=TIMEOUT)
        try:
            result = Source(after.path, done.stdout)
        except SourceError:
            continue
        if earlier.stdout.split() == before.data.split() and _essence(result) == _essence(after):
            return result
    return after


def is_configured(tool: str, path: Path, root: Path) -> bool:
    """Whether the project has settings for `ruff` or `isort` that could cover a file."""
    return any(
        mark in read_text(folder / name) and (folder / name).is_file()
        for folder in folders_up(path, root)
        for name, mark in _MARKS[tool].items()
    )


def _sorters(step: FailedStep, path: Path) -> Iterator[Argv]:
    for name, options in _OPTIONS.items():
        if is_configured(name, path, step.root) and (tool := find_tool(step, name, path)):
            flag = "--stdin-filename" if name == "ruff" else "--filename"
            yield (*tool, *options, f"{flag}={path}", "-")


def _essence(source: Source) -> object:
    others = (node for node in statements(source.tree.body) if not isinstance(node, ImportNode))
    kinds = [type(node) for node in others if isinstance(node, ast.stmt)]
    return source.encoding, source.newline, set(imports_of(source.tree, nested=True)), kinds
