"""The signature of a detour declared in `detour.toml`, and drafting one from recorded failures."""

import re
from collections.abc import Sequence

from detour.core.config import CustomDetour
from detour.core.errors import DetourError
from detour.text import say

MAX_SEARCHED = 2**20  # characters, from the end of the output
MAX_SECONDS = 1  # of processor time: even `(\w+) is stale` is quadratic on a long line
_SHORTEST_DRAFT = 8
# What differs from one occurrence of a failure to the next: paths, numbers, times and ids.
_VARYING = r"\S*[/\\\d]\S*"


def captures(detour: CustomDetour, text: str) -> dict[str, str] | None:
    """The text of each group, by number and by name; None if the signature does not match."""
    if not detour.regex:
        return {} if detour.match in text else None
    import regex  # unlike `re`, it takes a time limit

    try:
        found = regex.search(
            detour.regex, text[-MAX_SEARCHED:], regex.MULTILINE, timeout=MAX_SECONDS
        )
    except TimeoutError:
        message = say("custom.slow_regex", detour=detour.id, seconds=MAX_SECONDS)
        raise DetourError(message, "SLOW_REGEX") from None
    if found is None:
        return None
    numbered = {str(number): value for number, value in enumerate(found.groups(""), 1)}
    return numbered | found.groupdict("")


def common_phrase(causes: Sequence[str], outputs: Sequence[str]) -> str | None:
    """The longest steady phrase of the first cause line that has one in every output."""
    for line in causes:
        pieces = re.split(rf"(?<!\S){_VARYING}", line[:500])
        steady = [piece.strip(" :") for piece in pieces]
        for phrase in sorted(steady, key=len, reverse=True):
            if len(phrase) >= _SHORTEST_DRAFT and all(phrase in output for output in outputs):
                return phrase
    return None
