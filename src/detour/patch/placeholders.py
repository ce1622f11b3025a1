"""Lines that stand for code which the writer left out."""

import re
from collections import Counter
from collections.abc import Sequence

from detour.patch.model import InvalidDiffError
from detour.patch.syntax import clip
from detour.text import say

MAX_LENGTH = 120
_MAX_SIGNATURE = 12  # lines from a decorator to the body
_OPENER = re.compile(
    r"#|//|/\*|\{/\*|<!--|--|;|%|\.\.\.|…|[\[(<](?:\.\.\.|…|rest |existing )", re.I
)
_WRAPPED = ('"""...', "<unchanged", "[unchanged", "(unchanged")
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
# A remark of these words alone, with one of the first set, may also be an honest one.
_TELLING = frozenset({
    "rest", "remainder", "remaining", "existing", "previous", "original", "same", "unchanged",
    "unmodified", "untouched", "omitted", "elided", "truncated", "snip", "etc", "changes", "change",
    "省略", "不變", "不变",
})  # fmt: skip
_FILLERS = frozenset({
    "the", "of", "to", "as", "is", "are", "and", "in", "no", "all", "your", "other", "more", "todo",
    "keep", "leave", "left", "goes", "stay", "stays", "remain", "remains", "exactly", "needed",
    "here", "above", "below", "before", "continues", "follows",
})  # fmt: skip
_TRAILING = re.compile(r"""[^"'`]*?[\s{]((?:#|//|/\*).*)""")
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
    if len(line) > MAX_LENGTH or _SPREAD.fullmatch(line):
        return False
    if not _OPENER.match(line) and not line.startswith(_WRAPPED):
        trailing = _TRAILING.fullmatch(line)
        return trailing is not None and is_worded(trailing[1])
    words = set(re.findall(r"\w+", line.lower()))
    others = words - _TELLING - _FILLERS
    return bool(words & _TELLING) and all(re.fullmatch(rf"{_CODE}|\d+", word) for word in others)


def _words(remark: str) -> str:
    return " ".join(re.sub("[(),]", " ", remark).strip(_DECORATION).lower().split())


def is_elision(line: str) -> bool:
    return is_dots(line) or is_worded(line)


def refuse_placeholders(old: Sequence[str], new: Sequence[str], *, dots: bool = True) -> None:
    """Refuse new text that has gained a placeholder. Dots or a terse remark need lost text."""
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
        if is_worded(line) or (dots and suspect and _may_stand_for_code(new, at)):
            raise InvalidDiffError(say("patch.placeholder", text=clip(line)))


def _trails_off(lines: list[str], at: int) -> bool:
    """Dots at the very end, where they are not a block's whole body."""
    is_last = 0 < at == len(lines) - 1
    return is_last and is_dots(lines[at]) and not lines[at - 1].endswith((":", '"""'))


def _may_stand_for_code(lines: list[str], at: int) -> bool:
    if lines[at] == "...":
        return not any(map(_ABOVE_A_STUB.search, lines[max(at - _MAX_SIGNATURE, 0) : at]))
    return is_dots(lines[at]) or _is_terse(lines[at])
