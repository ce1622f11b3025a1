"""Advice: Go is older than the project asks for."""

from collections.abc import Iterator

from detour.fix.proposal import Situation
from detour.fix.toolchain import ALONE, VERSION, of_version_managers, older_than_pin, version_of
from detour.text import Message

_PINS = {
    **dict.fromkeys(("go.work", "go.mod"), rf"^go {VERSION}"),
    ".go-version": ALONE,
    **of_version_managers("go", "golang"),
}


def hints(situation: Situation) -> Iterator[Message | None]:
    yield older_than_pin(situation, "Go", _PINS, lambda: version_of(situation, "go", "version"))
