"""An edit that ends in an added line with no line break may have been cut off in that line."""

from collections.abc import Sequence

from detour.patch.model import ADD, REMOVE, FileEdit, Hunk, solid
from detour.patch.syntax import clip, cut_off
from detour.text import say

_BRACKETS = ("()", "[]", "{}")
_QUOTES = "\"'`"
_NEVER_LAST = (" =", " +", "&&", "||", " ", "\t")


def refuse_cut_line(edits: Sequence[FileEdit], last_line: str) -> None:
    """Most such edits are whole, so only a line that looks unfinished is refused."""
    hunk = edits[-1].hunks[-1] if edits[-1].hunks else Hunk(())
    if hunk.rows and hunk.rows[-1][:2] == (ADD, last_line[1:]) and _is_unfinished(hunk):
        raise cut_off(say("patch.unfinished_line", text=clip(last_line)))


def _is_unfinished(hunk: Hunk) -> bool:
    last = hunk.rows[-1].text
    removed = [row.text for row in solid(hunk.rows, REMOVE)]
    if not last or last.endswith(_NEVER_LAST):
        return True
    if any(old.startswith(last) and old[len(last) - 1 :][:2].isalnum() for old in removed):
        return last not in removed  # it stops inside a word of the line that it replaces
    old, new = "\n".join(hunk.old), "\n".join(hunk.new)
    if any(_open(new, pair) > _open(old, pair) for pair in _BRACKETS):
        return True
    return any(_opens_a_string(last, quote) and (old + new).count(quote) % 2 for quote in _QUOTES)


def _open(text: str, pair: str) -> int:
    return text.count(pair[0]) - text.count(pair[1])


def _opens_a_string(line: str, quote: str) -> bool:
    """An apostrophe follows a letter; an opening quote does not."""
    return line.count(quote) % 2 == 1 and not line.rpartition(quote)[0][-1:].isalnum()
