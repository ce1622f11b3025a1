"""Text on its way to the page. It goes in every language, and the page composes what it shows."""

import contextvars
import os
import re
import shlex
from collections.abc import Callable
from typing import TypeVar

from detour.core.redaction import redact
from detour.text import PACKAGES, Message, render, use_language

Json = dict[str, object]
T = TypeVar("T")
_ESCAPES = re.compile(r"\x1b\[[0-?]{0,64}+[ -/]?[@-~]|\x1b\][^\x07\x1b]{0,2048}+(?:\x07|\x1b\\)")


def in_each_language(read: Callable[[], T]) -> dict[str, T]:
    """For what the engine returns as finished text."""

    def under(language: str) -> T:
        use_language(language)
        return read()

    return {language: contextvars.copy_context().run(under, language) for language in PACKAGES}


def translated(*messages: Message) -> dict[str, str]:
    return {
        language: redact("\n".join(render(each, language).strip() for each in messages))
        for language in PACKAGES
    }


def without_escapes(output: str) -> str:
    """Output as a terminal showed it, less the colours."""
    return _ESCAPES.sub("", output)


def short_path(path: str) -> str:
    home = os.path.realpath(os.path.expanduser("~"))
    return f"~{path[len(home) :]}" if f"{path}/".startswith(f"{home}/") else path


def typed_in(directory: str, *commands: tuple[str, ...]) -> str:
    """A line that is safe to paste into any terminal, wherever that is."""
    short = short_path(directory)
    place = f"~/{shlex.quote(short[2:])}" if short.startswith("~/") else shlex.quote(directory)
    return " && ".join([f"cd {place}", *map(shlex.join, commands)])
