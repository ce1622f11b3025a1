"""Lines that stand for code which the writer left out."""

import re
from collections import Counter
from collections.abc import Sequence

from detour.patch.model import InvalidDiffError
from detour.patch.syntax import clip
from detour.text import say

MAX_LENGTH = 120
_OPENER = re.compile(
    r"#|//|/\*|\{/\*|<!--|--|;|%|\.\.\.|…|[\[(<](?:\.\.\.|…|rest |existing )", re.I
)
_DOTS = re.compile(r"\.\.\.|…")
_SPREAD = re.compile(r"\.\.\.[\w.]+\W*")  # JavaScript's `...existing,`
_DECORATION = "#/*{}<>!-;%.…[]() \t"
_CODE = (
    r"(?:code|file|functions?|methods?|class(?:es)?|implementation|module|component|logic|imports"
    r"|contents?|config(?:uration)?|tests|script|body|lines|fields|routes|styles|everything else)"
)
_REST = r"(?:rest|remainder) of\b"
_SAME = r"(?:unchanged|the same|as before|as is|omitted(?: for brevity)?)"
_WORDED = re.compile(
    rf"(?:the )?{_REST}(?: \w+){{0,3}} (?:{_CODE}(?: goes here| here)?|{_SAME})"
    rf"|(?:(?:all|the|your|keep) )?(?:(?:existing|other|remaining|previous|original) )?"
    rf"(?:\w+ )?{_CODE} (?:(?:is|are|remains?|stays?) )?{_SAME}"
    rf"|(?:keep |your )?(?:existing|unchanged|remaining) code(?: goes here| here)?"
    rf"|(?:the )?rest (?:(?:is|remains|stays) )?{_SAME}"
    r"|(?:\w+ ){0,4}omitted for brevity"
    r"|(?:其餘|其余|其他).{0,8}(?:不變|不变|省略)"
)
# These may also be honest remarks.
_TERSE = re.compile(
    rf"(?:(?:the )?same as (?:before|above|original)|(?:remains? |stays? )?{_SAME}|no changes?"
    r"(?: here| needed| below| above)?|and so on|etc|truncated|snip)"
)
_BESIDE_DOTS = re.compile(
    rf"(?:the |keep |your )?(?:{_REST}|existing\b|unchanged\b|remaining\b|same as\b|snip$"
    rf"|(?:other|previous|more|original) (?:\w+ )?{_CODE})|.*\b{_SAME}$"
)


def is_dots(line: str) -> bool:
    """`...` alone or in a comment, which may also be real code."""
    return len(line) <= MAX_LENGTH and bool(_DOTS.search(line)) and _only_dots(line.strip())


def _only_dots(text: str) -> bool:
    return bool(_OPENER.match(text)) and not text.strip(_DECORATION) and text[:4] != "...)"


def is_worded(line: str) -> bool:
    """A remark such as `# ... rest of the code unchanged`."""
    text = line.strip()
    if len(text) > MAX_LENGTH or not _OPENER.match(text) or _SPREAD.fullmatch(text):
        return False
    words = _words(text)
    return bool(_WORDED.fullmatch(words) or (_DOTS.search(text) and _BESIDE_DOTS.match(words)))


def _is_terse(line: str) -> bool:
    """A remark such as `# (same as before)`."""
    return len(line) <= MAX_LENGTH and bool(_OPENER.match(line) and _TERSE.fullmatch(_words(line)))


def _words(remark: str) -> str:
    return " ".join(re.sub("[(),]", " ", remark).strip(_DECORATION).lower().split())


def is_elision(line: str) -> bool:
    return is_dots(line) or is_worded(line)


def refuse_placeholders(old: Sequence[str], new: Sequence[str], *, dots: bool = True) -> None:
    """Refuse new text that has gained a placeholder. Dots or a terse remark need lost text."""
    lost = sum(map(bool, map(str.strip, old))) - sum(map(bool, map(str.strip, new)))
    for line in Counter(map(str.strip, new)) - Counter(map(str.strip, old)):
        if is_worded(line) or (dots and lost > 0 and (is_dots(line) or _is_terse(line))):
            raise InvalidDiffError(say("patch.placeholder", text=clip(line)))
