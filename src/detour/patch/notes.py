"""A note that stands where many lines stood, told by its shape and never by its words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import pairwise

MANY = 3  # lines that a note alone must have displaced
VERY_MANY = 12  # the same, where the note might be code; and for each new line it might be about
MAX_LENGTH = 240
_COMMENT = re.compile(
    r"//|/\*|\{/\*|<!--|\{#|\{-\s|\{\{!|\{\{-? ?/\*|\(\*|<#|<%#|<%--|@\*|--\[\[|\*/|\"\"\"|'''"
    r"|(?:#+|--|;+|%+|\*|!|::|\.\.|(?i:@?rem)|dnl)(?:\s|$|(?=[^\x00-\x7f]))"
    r"""|'\s[^']*$|"\s[^"]*$|"(?://|#|_comment")"""
    r"|[#;%](?!include|define|undef|if|el[si]|end|pragma|import|error)\w+(?: \w+)+\.?$"
)
_BLOCKS = (('"""', '"""'), ("'''", "'''"), ("/*", "*/"), ("<!--", "-->"))
_ELLIPSIS = re.compile(
    r"""\W{0,6}(?:\.\.\.|…|⋯|⋮)(?![\w.$]*[(\[{]|[\w.$]+\W*$)|.*\{ ?(?:\.\.\.|…) ?\}\W?$"""
)
_WRAPPED = re.compile(
    r"([*_~=-]*[\[(<{\uff08【「«〈《\uff3b]+|[*_~=-]{2,} )([^=\"<>\[\]{}()]+?)[^\w\s]+"
)
_ITALIC = re.compile(r"([*_])[^*_\s][^*_]*\1")
_SENTENCE = re.compile(r"[^\W\d][\w\s,'\u2019:\uff0c、-]*[.。…]*")
_BEHIND_A_STUB = re.compile(r"(?:pass|\.\.\.|[^#]*?[:{](?: pass| \.\.\.)?)\s+(?=#|//|/\*|--)")
_FILLER = re.compile(r"pass|\W*")


class Shape(Enum):
    CODE = "code"
    COMMENT = "comment"
    ASIDE = "aside"  # in brackets, or with an ellipsis
    SENTENCE = "sentence"  # bare words


def note_for_lost_lines(old: Sequence[str], new: Sequence[str], *, prose: bool) -> str | None:
    """The first new line that is a note, with little else, in a place that has lost many lines."""
    before, after = ([*filter(None, map(str.strip, lines))] for lines in (old, new))
    gained, gone = Counter(after) - Counter(before), Counter(before) - Counter(after)
    if not gained or gone.total() < MANY:
        return None
    was, now = _shapes(before, prose), _shapes(after, prose)
    usual = {_form(line) for line, shape in zip(before, was, strict=True) if shape is Shape.ASIDE}
    vocabulary = set(re.findall(r"\w+", "\n".join(before)))
    headings = {line.strip() for line, below in pairwise(new) if _heads(line, below)}
    for left, right in _stretches(before, after):
        lost = Counter(was[at] for at in _among(before, left, after, right) if before[at] in gone)
        fresh = [at for at in _among(after, right, before, left) if after[at] in gained]
        code = [at for at in fresh if now[at] is Shape.CODE and not _FILLER.fullmatch(after[at])]
        sentences = sum(now[at] is Shape.SENTENCE for at in fresh)
        remarks = sum(now[at] is Shape.COMMENT for at in fresh)
        for at in fresh:
            line, others = after[at], len(code) + sentences
            if now[at] is Shape.ASIDE and _form(line) not in usual - {None}:
                fits = lost.total() >= max(MANY, len(fresh) + 1)
            elif now[at] is Shape.COMMENT:
                is_alone = not others or (line not in headings and others <= 1)
                least = MANY if is_alone else VERY_MANY * others
                if remarks == 1 and line not in headings and not line.startswith(('"""', "'''")):
                    least = min(least, max(VERY_MANY, MANY * others))  # it is about no new code
                fits = lost[Shape.CODE] >= max(least, 2 * len(fresh) - 1)
            elif now[at] is Shape.SENTENCE and sentences < MANY:
                least = max(VERY_MANY, MANY * len(fresh))
                fits = lost[Shape.CODE] >= least and _is_foreign(line, vocabulary)
            else:
                fits = False
            if fits:
                return line
    return None


def shape_of(line: str, *, prose: bool = False) -> Shape:
    if len(line) > MAX_LENGTH:
        return Shape.CODE
    if _ELLIPSIS.match(line) and (line != "..." or prose):
        return Shape.ASIDE
    if stub := None if prose else _BEHIND_A_STUB.match(line):
        line = line[stub.end() :]
    if line.startswith(("<!--", "{/*", ".. ")) if prose else _COMMENT.match(line):
        return Shape.COMMENT
    if _form(line) or (prose and _ITALIC.fullmatch(line)):
        return Shape.ASIDE
    return Shape.SENTENCE if not prose and _is_sentence(line) else Shape.CODE


def _shapes(lines: list[str], prose: bool) -> list[Shape]:
    """Each line's shape. One inside a block comment or a docstring is a comment too."""
    shapes, closer = [], ""
    for line in lines:
        shapes.append(Shape.COMMENT if closer else shape_of(line, prose=prose))
        if closer:
            closer = "" if closer in line else closer
        elif not prose:
            bare = line.removeprefix("r")
            opened = (
                end for start, end in _BLOCKS if bare.startswith(start) and end not in bare[2:]
            )
            closer = next(opened, "")
    return shapes


def _form(line: str) -> tuple[str, int] | None:
    """How words are wrapped. A file may use that itself, as for `[section]` or `(call this)`."""
    wrapped = _WRAPPED.fullmatch(line)
    if not wrapped or line.endswith((",", ";", ":", "{", "(", "/>")):
        return None
    words = wrapped[2].strip(" .…")
    if not _SENTENCE.fullmatch(words.lstrip("0123456789 ")):
        return None
    return wrapped[1], min(len(words.split()), 3) if words.isascii() else 0


def _is_sentence(line: str) -> bool:
    return bool(_SENTENCE.fullmatch(line)) and (line.count(" ") > 1 or not line.isascii())


def _is_foreign(line: str, vocabulary: set[str]) -> bool:
    """Code without punctuation, such as `from a import b`, starts with a word of the file's."""
    words = re.findall(r"\w+", line)
    return words[0] not in vocabulary and 2 * sum(word in vocabulary for word in words) < len(words)


def _heads(line: str, below: str) -> bool:
    """Whether a comment could be about the line under it."""
    depth, next_depth = (len(each) - len(each.lstrip()) for each in (line, below))
    return next_depth == depth and not _FILLER.fullmatch(below.strip())


def _among(lines: list[str], span: range, others: list[str], other_span: range) -> Iterator[int]:
    """The lines of a stretch that its counterpart lacks."""
    spare = Counter(others[at] for at in other_span)
    for at in span:
        spare[lines[at]] -= 1
        if spare[lines[at]] < 0:
            yield at


def _stretches(old: list[str], new: list[str]) -> Iterator[tuple[range, range]]:
    """What lay, and what lies, beside each line that both texts have exactly once."""
    in_old, in_new = Counter(old), Counter(new)
    was, now = (
        [
            -1,
            *(at for at, line in enumerate(lines) if in_old[line] == in_new[line] == 1),
            len(lines),
        ]
        for lines in (old, new)
    )
    gaps = [range(above + 1, below) for above, below in pairwise(was)]
    rank = {old[at]: number for number, at in enumerate(was[1:-1])}
    for above, below in pairwise(now):
        if below > above + 1:
            first = rank[new[above]] + 1 if above >= 0 else 0
            second = rank[new[below]] if below < len(new) else len(gaps) - 1
            for number in sorted({first, second}):  # they differ where lines were moved
                yield gaps[number], range(above + 1, below)
