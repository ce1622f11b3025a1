"""Text on its way to the page. It goes in every language, and the page composes what it shows."""

import os
import shlex

from detour.core.redaction import redact
from detour.core.shell import commands
from detour.text import PACKAGES, Message, render

Json = dict[str, object]
MAX_COMMAND = 500  # characters
MAX_DIFF_LINES = 2000
_MAX_LINE = 2000


def translated(message: Message) -> dict[str, str]:
    return {language: redact(render(message, language).strip()) for language in PACKAGES}


def short_path(path: str) -> str:
    home = os.path.realpath(os.path.expanduser("~"))
    return f"~{path[len(home) :]}" if f"{path}/".startswith(f"{home}/") else path


def folder_in(root: str, folder: str) -> str:
    """Empty for the root itself."""
    return "" if folder in ("", root) else os.path.relpath(folder, root)


def clipped(text: str, length: int = MAX_COMMAND) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def diff_lines(diff: str) -> tuple[list[str], int]:
    """Those to show, and how many are left out."""
    lines = diff.removesuffix("\n").split("\n") if diff else []
    shown = [clipped(line, _MAX_LINE) for line in lines[:MAX_DIFF_LINES]]
    return shown, len(lines) - len(shown)


def typed_in(directory: str, line: str) -> str:
    """A line that is safe to paste into any terminal, wherever that is."""
    short = short_path(directory)
    place = f"~/{shlex.quote(short[2:])}" if short.startswith("~/") else shlex.quote(directory)
    if any(each.then not in ("&&", "|", "") for each in commands(line)):
        line = f"eval {shlex.quote(line)}"  # else its rest would run although the folder is gone
    return f"cd {place} && {line}"
