"""Leave an edited file as well formatted as it was found."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from detour.core.model import Argv
from detour.ecosystems.python.environment import FailedStep, find_tool
from detour.ecosystems.python.imports.sorting import keep_sorted
from detour.ecosystems.python.linting.tools import is_configured
from detour.ecosystems.python.source import Function, Source, SourceError, Splice, last_line
from detour.fix.linters import TIMEOUT
from detour.host.programs import run_tool
from detour.host.project_files import folders_up, read_text

_SETTINGS = ("ruff.toml", ".ruff.toml", "pyproject.toml", ".flake8", "setup.cfg", "tox.ini")
_LINE_LENGTH = re.compile(r"^(?:max[-_])?line[-_]length[ \t]*=[ \t]*(\d{2,3})\b", re.MULTILINE)
_FLAKE8_LENGTH, _USUAL_LENGTH = 79, 88


def tidy(step: FailedStep, before: Source, after: Source) -> Source:
    """A formatter is used only if it had nothing to change in `before`."""
    after = keep_sorted(step, before, after)
    for argv in _formatters(step, before.path):
        if _formatted(step, argv, before) != before.data:
            continue
        try:
            result = Source(after.path, _formatted(step, argv, after))
        except SourceError:
            continue
        if ast.dump(result.tree) == ast.dump(after.tree):
            return result
    return _wrap_signatures(before, after, _line_length(before.path, step.root))


def _formatted(step: FailedStep, argv: Argv, source: Source) -> bytes:
    done = run_tool(argv, step.cwd, env=step.env, stdin=source.data, timeout=TIMEOUT)
    return done.stdout if done.ok else b""


def _formatters(step: FailedStep, path: Path) -> Iterator[Argv]:
    settings = (read_text(folder / "pyproject.toml") for folder in folders_up(path, step.root))
    if any("[tool.black]" in text for text in settings) and (
        black := find_tool(step, "black", path)
    ):
        yield (*black, "--quiet", f"--stdin-filename={path}", "-")
    if is_configured("ruff", path, step.root) and (ruff := find_tool(step, "ruff", path)):
        yield (*ruff, "format", "--no-cache", f"--stdin-filename={path}", "-")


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
