"""Change a JSON document, keeping the text of whatever has not changed."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s:,]*")


class _Member(NamedTuple):
    key: str | None  # None in a list
    value: Any
    start: int
    value_start: int
    end: int


def respell(text: str, new: object) -> str:
    """The text of `new`, laid out as `text` is."""
    start = len(text) - len(text.lstrip())
    old, end = _DECODER.raw_decode(text, start)
    unit = re.search(r"\n([ \t]+)\S", text)
    speller = _Speller(text, unit[1] if unit else "  ")
    newline = "\r\n" if "\r\n" in text else "\n"
    return (
        text[:start]
        + speller.spell(_Member(None, old, start, start, end), new, newline)
        + text[end:]
    )


class _Speller(NamedTuple):
    text: str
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
        inner = opening[1:] if "\n" in opening else ""
        comma = self.text[members[0].end : members[1].start] if members[1:] else f",{inner or ' '}"
        parts = self._parts(members, new, inner)
        return opening + comma.join(parts) + self.text[members[-1].end : old.end]

    def _parts(self, members: list[_Member], new: Any, margin: str) -> Iterator[str]:
        if isinstance(new, list):
            for at, item in enumerate(new):
                in_place = members[at] if len(new) == len(members) else None
                same = in_place or next((each for each in members if each.value == item), None)
                yield self.spell(same, item, margin) if same else self._fresh(item, margin)
            return
        by_key = {member.key: member for member in members}
        for key, value in new.items():
            if old := by_key.get(key):
                yield self.text[old.start : old.value_start] + self.spell(old, value, margin)
            else:
                yield f"{json.dumps(key)}: {self._fresh(value, margin)}"

    def _fresh(self, value: object, margin: str) -> str:
        spelled = json.dumps(value, indent=self.unit if margin else None, ensure_ascii=False)
        return spelled.replace("\n", margin)

    def _members(self, container: _Member) -> Iterator[_Member]:
        end = container.value_start + 1
        for _ in container.value:
            start = value_start = self._skip(end)
            key = None
            if isinstance(container.value, dict):
                key, end = _DECODER.raw_decode(self.text, start)
                value_start = self._skip(end)
            value, end = _DECODER.raw_decode(self.text, value_start)
            yield _Member(key, value, start, value_start, end)

    def _skip(self, at: int) -> int:
        gap = _GAP.match(self.text, at)
        return gap.end() if gap else at
