"""Leave an edited file as well formatted as it was found."""

import ast
import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from detour.ecosystems.python.imports.sorting import keep_sorted
from detour.ecosystems.python.linting.tools import BLACK, RUFF_FORMAT, find, is_configured
from detour.ecosystems.python.source import Function, Source, SourceError, Splice, last_line
from detour.fix.linters import Linter, LinterError
from detour.fix.proposal import Situation
from detour.host.project_files import folders_up, read_text

_SETTINGS = ("ruff.toml", ".ruff.toml", "pyproject.toml", ".flake8", "setup.cfg", "tox.ini")
_LINE_LENGTH = re.compile(r"^(?:max[-_])?line[-_]length[ \t]*=[ \t]*(\d{2,3})\b", re.MULTILINE)
_FLAKE8_LENGTH, _USUAL_LENGTH = 79, 88


def tidy(step: Situation, before: Source, after: Source) -> Source:
    """A formatter is used only if it had nothing to change in `before`."""
    after = keep_sorted(step, before, after)
    for formatter in _formatters(step, before.path):
        with contextlib.suppress(LinterError, SourceError):
            if formatter.format(before.path, before.data) == before.data:
                result = Source(after.path, formatter.format(after.path, after.data))
                if ast.dump(result.tree) == ast.dump(after.tree):
                    return result
    return _wrap_signatures(before, after, _line_length(before.path, step.root))


def _formatters(step: Situation, path: Path) -> Iterator[Linter]:
    settings = (read_text(folder / "pyproject.toml") for folder in folders_up(path, step.root))
    used = [BLACK] * any("[tool.black]" in text for text in settings)
    used += [RUFF_FORMAT] * is_configured("ruff", path, step.root)
    return filter(None, (find(step, profile, path) for profile in used))


def _line_length(path: Path, root: Path) -> int:
    texts = [read_text(folder / name) for folder in folders_up(path, root) for name in _SETTINGS]
    if found := next(filter(None, map(_LINE_LENGTH.search, texts)), None):
        return int(found[1])
    return _FLAKE8_LENGTH if any("[flake8]" in text for text in texts) else _USUAL_LENGTH


def _wrap_signatures(before: Source, after: Source, limit: int) -> Source:
    """Break each one-line signature that the edit made too long."""
    old = set(before.lines)
    edits: list[Splice] = []
    for node in ast.walk(after.tree):
        if isinstance(node, Function):
            is_new = after.lines[node.lineno - 1] not in old
            if is_new and len(after.line(node.lineno)) > limit:
                edits += _wrapped(after, node, limit)
    return after.splice(edits)


def _wrapped(source: Source, function: Function, limit: int) -> Iterator[Splice]:
    line, start = function.lineno, source.offset(function.lineno)
    parts = [node for node in ast.walk(function.args) if isinstance(node, ast.arg | ast.expr)]
    text, indent = source.line(line), source.indent(line)
    if not parts or any(last_line(node) > line for node in parts) or "#" in text:
        return
    opening = start + text.index("(") + 1
    end = source.span(function.returns)[0] if function.returns else start + len(text)
    closing = source.text.rfind(")", max(source.span(node)[1] for node in parts), end)
    if closing < 0 or function.body[0].lineno == line:
        return
    inner = source.indent(function.body[0].lineno)
    yield Splice(opening, opening, f"\n{inner}")
    is_short = len(inner) + closing - opening <= limit
    firsts = sorted(source.span(node)[0] for node in parts if isinstance(node, ast.arg))
    for at in [] if is_short else firsts[1:]:
        comma = source.text.rindex(",", opening, at) + 1
        yield Splice(comma, comma + (source.text[comma] == " "), f"\n{inner}")
    is_open = not is_short and not source.text[opening:closing].rstrip().endswith(",")
    yield Splice(closing, closing, f"{',' * is_open}\n{indent}")
