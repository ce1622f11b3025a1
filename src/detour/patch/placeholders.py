"""Lines that stand for code which the writer left out.

Where many lines are lost, `notes` goes by shape alone. Words are needed only where the shape
cannot tell: in new text, in context, and where a line or two are lost.
"""

import re
from collections import Counter
from collections.abc import Sequence

from detour.patch.model import InvalidDiffError
from detour.patch.notes import Shape, note_for_lost_lines, shape_of
from detour.patch.syntax import clip
from detour.text import say

MAX_LENGTH = 120
_MAX_SIGNATURE = 12  # lines from a decorator to the body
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
# A short remark that ends like this may also be an honest one.
_TERSE = re.compile(
    rf"(?:\S+ ){{0,8}}(?:{_SAME}|unmodified|untouched|elided|truncated|snip|etc|no changes?"
    rf"|(?:existing|previous|original|remaining) {_CODE})(?: here| above| below| needed)?"
)
_ABOVE_A_STUB = re.compile(r"@(?:\w+\.)?(?:overload|abstractmethod)|Protocol\b")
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
    """A remark such as `# (same as before)`, also behind `pass` or a signature."""
    is_remark = shape_of(line) in (Shape.COMMENT, Shape.ASIDE)
    return is_remark and bool(_TERSE.fullmatch(_words(line.strip('"'))))


def _words(remark: str) -> str:
    return " ".join(re.sub("[(),]", " ", remark).strip(_DECORATION).lower().split())


def is_elision(line: str) -> bool:
    return is_dots(line) or is_worded(line)


def refuse_placeholders(
    old: Sequence[str], new: Sequence[str], *, counted: bool = False, prose: bool = False
) -> None:
    """Refuse new text that has gained a placeholder. A `counted` hunk means what it removes."""
    if not counted and (note := note_for_lost_lines(old, new, prose=prose)):
        raise InvalidDiffError(say("patch.note", text=clip(note)))
    old, new = ([*filter(None, map(str.strip, lines))] for lines in (old, new))
    gained, gone = Counter(new) - Counter(old), Counter(old) - Counter(new)
    # Lines below which at least two old ones have vanished.
    triples = zip(old, old[1:], old[2:], strict=False)
    bereft = {line for line, first, second in triples if first in gone and second in gone}
    for at, line in enumerate(new):
        if line not in gained:
            continue
        lost = len(new) < len(old) or (at > 0 and new[at - 1] in bereft)
        suspect = lost or (bool(old) and _trails_off(new, at))
        if is_worded(line) or (not counted and suspect and _may_stand_for_code(new, at)):
            raise InvalidDiffError(say("patch.placeholder", text=clip(line)))


def _trails_off(lines: list[str], at: int) -> bool:
    """Dots at the very end, where they are not a block's whole body."""
    is_last = 0 < at == len(lines) - 1
    return is_last and is_dots(lines[at]) and not lines[at - 1].endswith((":", '"""'))


def _may_stand_for_code(lines: list[str], at: int) -> bool:
    if lines[at] == "...":
        return not any(map(_ABOVE_A_STUB.search, lines[max(at - _MAX_SIGNATURE, 0) : at]))
    return is_dots(lines[at]) or _is_terse(lines[at])
