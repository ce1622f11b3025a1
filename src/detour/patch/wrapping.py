"""Whole new content that is not the file itself: it is inside a code fence, or is an edit."""

import re

from detour.patch.model import InvalidDiffError
from detour.patch.residue import is_prose
from detour.patch.syntax import ENVELOPE, FENCE, REPLACE, SEARCH, clip
from detour.text import say

MAX_CHAT = 3  # lines of "Here is the file:" before the content
_PATCHES = (".patch", ".diff", ".rej")
_MARKDOWN = (".md", ".mdx", ".mdc", ".markdown", ".qmd", ".rmd")
_HUNK = re.compile(r"@@(?: [-+@.].*| *)$|diff --git |```u?diff\s*$")
_HEADER = re.compile(r"--- |\+\+\+ |index |diff --git |\*\*\* |@@|:\w+_line:|-{5,}$")
_LONG_QUOTE = re.compile(r'''"""|\'\'\'|(?<!`)`(?!`)|/\*|<!--|<pre\b|r#+"|<<[-~]?['"]?(\w+)''')
_CLOSERS = {"/*": "*/", "<!--": "-->", "<pre": "</pre>"}


def refuse_wrapping(old: list[str], new: list[str], name: str) -> None:
    if name.lower().endswith(_PATCHES):
        return
    old, new = ([line.rstrip() for line in lines if line.strip()] for lines in (old, new))
    if marker := _edit_marker(old, new, prose=is_prose(name)):
        raise InvalidDiffError(say("patch.edit_as_content", text=clip(marker)))
    if _is_fenced(old, new, markdown=name.lower().endswith(_MARKDOWN)):
        raise InvalidDiffError(say("patch.fenced_content"))


def _is_marker(line: str) -> bool:
    return any(each.match(line) for each in (SEARCH, REPLACE, ENVELOPE, _HUNK))


def _edit_marker(old: list[str], new: list[str], *, prose: bool) -> str | None:
    """A marker that is meant as an edit. A file may also show one as an example."""
    first = next((at for at, line in enumerate(new) if _is_marker(line.lstrip())), None)
    if first is None:
        return None
    lead, marker = new[:first], new[first].lstrip()
    known = set(old)
    fences = sum(bool(FENCE.match(line)) for line in lead)
    own_lead = [line for line in lead if not FENCE.match(line) and not _HEADER.match(line)]
    if not own_lead:
        return None if old and old[0] == new[0] else marker
    quoted = _first_quoted(new[first + 1 :])
    edits_this_file = quoted in known or quoted[1:] in known
    if edits_this_file and known.isdisjoint(own_lead) and not any(map(_is_title, own_lead)):
        return marker
    if marker != new[first] or marker in known or _is_in_a_long_quote(lead):
        return None
    if prose:
        return marker if edits_this_file and not (fences % 2 or FENCE.match(marker)) else None
    # Only SEARCH blocks and envelopes are sure to be no code of any language.
    return marker if edits_this_file or first <= MAX_CHAT or not _HUNK.match(marker) else None


def _first_quoted(lines: list[str]) -> str:
    return next((line for line in lines if not _HEADER.match(line)), "")


def _is_title(line: str) -> bool:
    return line.startswith("# ") and "." not in line


def _is_fenced(old: list[str], new: list[str], *, markdown: bool) -> bool:
    fences = _fences(new)
    if not fences:
        return False
    had = _fences(old)
    first, last = fences[0], fences[-1]
    if len(fences) % 2 and not len(had) % 2 and (first == 0 or last == len(new) - 1):
        return True
    lead, inside, known = new[:first], new[first + 1 : last], set(old)
    if (had and old[: first + 1] == new[: first + 1]) or not known.isdisjoint(lead):
        return False
    holds_the_file = bool(old) and not FENCE.match(old[0]) and old[0] in inside[:MAX_CHAT]
    if _is_in_a_long_quote(lead) or any(map(_is_title, lead)):
        return False
    if not markdown:
        return first <= MAX_CHAT or not known.isdisjoint(inside)
    # Markdown may start with an example, but not with all of itself as one.
    label = new[first].lstrip("`~ ").lower()
    is_document = label.startswith(("md", "markdown")) or (
        not label and any(map(_is_title, inside[:1])) and first == 0 and last == len(new) - 1
    )
    is_all = first <= MAX_CHAT and len(new) - last <= MAX_CHAT + 1
    return holds_the_file or (is_document and is_all)


def _fences(lines: list[str]) -> list[int]:
    """Tildes are more often a heading's underline, so they count only from the first line on."""
    marks = ("```", "~~~") if lines and re.fullmatch(r"~~~\w*", lines[0]) else ("```",)
    indent = lines[0].removesuffix(lines[0].lstrip()) if lines else ""  # as in a chat's list
    return [at for at, line in enumerate(lines) if line.removeprefix(indent).startswith(marks)]


def _is_in_a_long_quote(lead: list[str]) -> bool:
    """Whether these lines leave a string, a comment or a here-document open."""
    text, at = "\n".join(lead), 0
    while opener := _LONG_QUOTE.search(text, at):
        closer = opener[1] or _CLOSERS.get(opener[0], '"#' if opener[0][0] == "r" else opener[0])
        if (at := text.find(closer, opener.end())) < 0:
            return True
        at += len(closer)
    return False
