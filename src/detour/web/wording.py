"""Text on its way to the page. It goes in every language, and the page composes what it shows."""

import os
import shlex

from detour.core.redaction import redact
from detour.text import PACKAGES, Message, render

Json = dict[str, object]
MAX_COMMAND = 500  # characters


def translated(message: Message) -> dict[str, str]:
    return {language: redact(render(message, language).strip()) for language in PACKAGES}


def short_path(path: str) -> str:
    home = os.path.realpath(os.path.expanduser("~"))
    return f"~{path[len(home) :]}" if f"{path}/".startswith(f"{home}/") else path


def typed_in(directory: str, line: str) -> str:
    """A line that is safe to paste into any terminal, wherever that is."""
    short = short_path(directory)
    place = f"~/{shlex.quote(short[2:])}" if short.startswith("~/") else shlex.quote(directory)
    return f"cd {place} && {line}"
