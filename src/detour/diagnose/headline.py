"""A failure's first sentence. It starts with the particular: the file and line, or the name."""

from collections.abc import Sequence

from detour.core.kinds import KINDS
from detour.core.model import Finding
from detour.core.redaction import redact
from detour.text import Message, say

_MOST_FILES = 3
_WIDTH = 120
_NAMED = ("missing-import", "missing-dependency", "missing-fixture", "command-not-found")


def first_sentence(
    kind: str, findings: Sequence[Finding], root: str = "", general: Message | None = None
) -> Message:
    """Paths are shown from `root`. `general` replaces the kind's own sentence."""
    own = [each for each in findings if each.kind == kind]
    own = own or [each for each in findings if each.path]  # under a heading such as `lint-errors`
    first = next((each for each in own if each.path or each.test or each.name), None)
    what = general or say(f"kinds.{kind}")
    if first is None:
        return what
    is_named = first.name and first.kind == kind and kind in _NAMED
    if is_named and first.origin:
        what = say("next.not_in_module", name=_plain(first.name), origin=_plain(first.origin))
    elif is_named:
        what = say(f"kinds.{kind}.named", name=_plain(first.name))
    if subjects := _subjects(kind, own, f"{root}/") or ([] if is_named else [f"`{first.name}`"]):
        shown = [_plain(each) for each in subjects[: _MOST_FILES if first.tool == "git" else 1]]
        more = len(subjects) - len(shown)
        if more:
            return say("next.at_several", subjects=shown, count=more, what=what)
        return say("next.at", subjects=shown, what=what)
    return what


def _subjects(kind: str, findings: Sequence[Finding], root: str) -> list[str]:
    subjects = []
    for each in findings:
        path = each.path.removeprefix(root) if root != "/" else each.path
        place = f"{path}:{each.line}" if path and each.line else path
        rule = f" {each.code}" if place and each.code and KINDS[kind].from_checkers else ""
        subjects.append((each.test or place) if kind == "unknown" else place + rule)
    return list(dict.fromkeys(filter(None, subjects)))


def _plain(text: str) -> str:
    line = "".join(each if each.isprintable() else " " for each in redact(text[:2000]))
    return line if len(line) <= _WIDTH else f"…{line[1 - _WIDTH :]}"
