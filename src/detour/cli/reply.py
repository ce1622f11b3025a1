"""What a command answers, and how Detour's own words reach the terminal."""

import contextlib
import os
import sys
from collections.abc import Iterable, Mapping

from detour.core.redaction import redact
from detour.light import TYPE_CHECKING, NamedTuple
from detour.text import Message

if TYPE_CHECKING:
    from typing import TextIO

# Text from a log or a repository must not move the cursor or retitle the window.
_CONTROLS = {code: None for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


class Reply(NamedTuple):
    data: Mapping[str, object]  # the one object printed under --json
    text: Message | str = ""  # printed on stdout otherwise, exactly as given
    exit_code: int = 0  # negative: die by that signal, as the step did
    pieces: Iterable[str] | None = None  # printed in place of both, being too long to hold


def printable(text: Message | str) -> str:
    return redact(str(text)).translate(_CONTROLS)


def has_colour(stream: "TextIO") -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def tell(message: Message | str) -> None:
    """A line of Detour's own, on stderr."""
    with contextlib.suppress(OSError, AttributeError):  # stderr is full, broken or closed
        name = "\x1b[1;36mdetour:\x1b[0m" if has_colour(sys.stderr) else "detour:"
        sys.stderr.write(f"{name} {printable(message)}\n")
        sys.stderr.flush()


def coloured_diff(diff: str, stream: "TextIO") -> str:
    diff = printable(diff)
    if not has_colour(stream):
        return diff
    codes = {"+": 32, "-": 31, "@": 36, "$": 1}
    return "\n".join(
        f"\x1b[{codes[line[0]]}m{line}\x1b[0m" if line[:1] in codes else line
        for line in diff.split("\n")
    )
