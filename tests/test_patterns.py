"""Regular expressions must mean the same on every Python that Detour supports."""

import re

from support import REPOSITORY

# Before 3.11.5, a possessive group whose last round fails half-way keeps that half: on Debian 12,
# `(?:;\w+)*+` takes a lone `;`. A last alternative that never matches puts the position back.
UNGUARDED = re.compile(r"(?<!\\)(?<!\|\(\?!\))\)(?:[*+?]|\{[0-9,{}]+\})\+")


def test_every_possessive_group_ends_in_an_alternative_that_never_matches():
    assert UNGUARDED.search(r"(?:;\w+)*+") and not UNGUARDED.search(r"(?:;\w+|(?!))*+")
    assert not [
        f"{path.relative_to(REPOSITORY)}:{number}"
        for path in (REPOSITORY / "src").rglob("*.py")
        for number, line in enumerate(path.read_text("utf-8").split("\n"), 1)
        if UNGUARDED.search(line)
    ], "write (?:...|(?!))*+"
