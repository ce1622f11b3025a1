"""Settle every hunk of a file, or none."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from detour.merge.conservation import keeps_lines
from detour.merge.hunks import Hunk, Lines, has_markers
from detour.merge.rules import (
    adjacent,
    changelog,
    contained,
    dependencies,
    imports,
    keys,
    name_lists,
    removals,
    versions,
    words,
)
from detour.merge.syntax import is_prose, is_sound

MAX_HUNKS = 200  # in one file
MAX_HUNK_LINES = 500  # on one side


class Rule(NamedTuple):
    name: str
    settle: Callable[[Hunk, str], Lines | None]
    bold: bool = False  # wrong often enough that the user's check must confirm it
    in_prose: bool = True  # no check can tell whether spliced sentences make sense


# The first rule that settles a hunk is used.
RULES = (
    Rule("contained", contained.settle),
    Rule("versions", versions.settle),
    Rule("name-lists", name_lists.settle),
    Rule("keys", keys.settle, bold=True),
    Rule("imports", imports.settle, bold=True),
    Rule("changelog", changelog.settle, bold=True),
    Rule("removals", removals.settle, bold=True, in_prose=False),
    Rule("adjacent", adjacent.settle, bold=True, in_prose=False),
    Rule("words", words.settle, bold=True, in_prose=False),
)


class Texts(NamedTuple):
    base: str
    ours: str
    theirs: str


class Merged(NamedTuple):
    text: str
    rules: tuple[str, ...]


class Unmerged(NamedTuple):
    hunks: tuple[Hunk, ...]  # all of them, if each can be settled but the whole is not sound


def resolve(path: str, texts: Texts, parts: Sequence[str | Hunk], bold: bool) -> Merged | Unmerged:
    """`parts` are the lines and hunks that a line-wise merge of the texts gives."""
    hunks = tuple(part for part in parts if isinstance(part, Hunk))
    if len(hunks) > MAX_HUNKS:
        return Unmerged(hunks)
    settled = {hunk: found for hunk in hunks if (found := _settle(hunk, path, bold))}
    if left := tuple(hunk for hunk in hunks if hunk not in settled):
        is_small = all(len(side) <= MAX_HUNK_LINES for hunk in hunks for side in hunk)
        both = dependencies.merge(path, texts, parts) if is_small else None
        if both and is_sound(path, both, texts.ours, texts.theirs):
            return Merged(both, ("dependencies",))
        return Unmerged(left)
    text = "".join(settled[part].text if isinstance(part, Hunk) else part for part in parts)
    sound = keeps_lines(text, *texts) and is_sound(path, text, texts.ours, texts.theirs)
    if not sound or has_markers(text) or (not bold and _pulls_both_ways(settled)):
        return Unmerged(hunks)
    return Merged(text, tuple(dict.fromkeys(name for s in settled.values() for name in s.rules)))


def _pulls_both_ways(settled: Mapping[Hunk, Merged]) -> bool:
    """If ours contains theirs here and the reverse there, text may have moved between the two."""
    directions = {
        found.text == "".join(hunk.ours)
        for hunk, found in settled.items()
        if found.rules == ("contained",)
    }
    return len(directions) > 1


def _settle(hunk: Hunk, path: str, bold: bool) -> Merged | None:
    if max(map(len, hunk)) > MAX_HUNK_LINES:
        return None
    for rule in RULES:
        allowed = (bold or not rule.bold) and (rule.in_prose or not is_prose(path))
        if allowed and (lines := rule.settle(hunk, path)) is not None:
            return Merged("".join(lines), (rule.name,))
    return None
