"""Advice: Rust is older than the project asks for."""

from collections.abc import Iterator

from detour.ecosystems.rust import modules
from detour.fix.proposal import Situation
from detour.fix.toolchain import VERSION, of_version_managers, older_than_pin, version_of
from detour.text import Message

_CHANNEL = rf"""^(?:channel *= *["'])?{VERSION}"""
_PINS = {
    **dict.fromkeys(("rust-toolchain.toml", "rust-toolchain"), _CHANNEL),
    "Cargo.toml": rf"""^rust-version *= *["']{VERSION}""",
    **of_version_managers("rust"),
}


def hints(situation: Situation) -> Iterator[Message | None]:
    yield from modules.hints(situation)
    yield older_than_pin(situation, "Rust", _PINS, lambda: version_of(situation, "rustc", "-V"))
