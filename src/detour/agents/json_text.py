"""Change a JSON document, keeping the text of whatever has not changed."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from detour.core.encoding import JSON_STRING

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s:,]*")
_STRING_OR_COMMENT = re.compile(JSON_STRING + r"|(//[^\r\n]*|/\*(?:.*?\*/|.*))", re.DOTALL)


class _Member(NamedTuple):
    key: str | None  # None in a list
    value: Any
    start: int
    value_start: int
    end: int


def without_comments(text: str) -> str:
    """Spaces take their place, so that everything else keeps its position."""
    return _STRING_OR_COMMENT.sub(lambda m: re.sub(r"\S", " ", m[1]) if m[1] else m[0], text)


def respell(text: str, new: object) -> str | None:
    """The text of `new`, laid out as `text` is, or None if a comment would be lost."""
    plain = without_comments(text)
    start = len(plain) - len(plain.lstrip())
    old, end = _DECODER.raw_decode(plain, start)
    unit = re.search(r"\n([ \t]+)\S", plain)
    speller = _Speller(text, plain, unit[1] if unit else "  ")
    newline = "\r\n" if "\r\n" in text else "\n"
    value = speller.spell(_Member(None, old, start, start, end), new, newline)
    changed = text[:start] + value + text[end:]
    return changed if _comments(changed) == _comments(text) else None


def _comments(text: str) -> list[str]:
    return list(filter(None, _STRING_OR_COMMENT.findall(text)))


class _Speller(NamedTuple):
    text: str
    plain: str  # without comments
    unit: str  # one level of indentation

    def spell(self, old: _Member, new: Any, margin: str) -> str:
        """`margin` is the line break and indentation before `old`; empty if it shares a line."""
        if old.value == new:
            return self.text[old.value_start : old.end]
        if not (
            old.value and new and isinstance(new, dict | list) and type(old.value) is type(new)
        ):
            return self._fresh(new, margin)
        members = list(self._members(old))
        opening = self.text[old.value_start : members[0].start]
        before, line_break, indent = self.plain[old.value_start : members[0].start].rpartition("\n")
        inner = "\r" * before.endswith("\r") + line_break + indent if line_break else ""
        gaps = {b.start: self.text[a.end : b.start] for a, b in pairwise(members)}
        spelled = ""
        for start, part in self._parts(members, new, inner):
            spelled += (gaps.get(start, f",{inner or ' '}") if spelled else opening) + part
        return spelled + self.text[members[-1].end : old.end]

    def _parts(self, members: list[_Member], new: Any, margin: str) -> Iterator[tuple[int, str]]:
        """Each member's text, and where it stood before; 0 for a new one."""
        if isinstance(new, list):
            for at, item in enumerate(new):
                in_place = members[at] if len(new) == len(members) else None
                same = in_place or next((each for each in members if each.value == item), None)
                if same:
                    yield same.start, self.spell(same, item, margin)
                else:
                    yield 0, self._fresh(item, margin)
            return
        by_key = {member.key: member for member in members}
        for key, value in new.items():
            if old := by_key.get(key):
                label = self.text[old.start : old.value_start]
                yield old.start, label + self.spell(old, value, margin)
            else:
                yield 0, f"{json.dumps(key)}: {self._fresh(value, margin)}"

    def _fresh(self, value: object, margin: str) -> str:
        spelled = json.dumps(value, indent=self.unit if margin else None, ensure_ascii=False)
        return spelled.replace("\n", margin)

    def _members(self, container: _Member) -> Iterator[_Member]:
        end = container.value_start + 1
        for _ in container.value:
            start = value_start = self._skip(end)
            key = None
            if isinstance(container.value, dict):
                key, end = _DECODER.raw_decode(self.plain, start)
                value_start = self._skip(end)
            value, end = _DECODER.raw_decode(self.plain, value_start)
            yield _Member(key, value, start, value_start, end)

    def _skip(self, at: int) -> int:
        gap = _GAP.match(self.plain, at)
        return gap.end() if gap else at
