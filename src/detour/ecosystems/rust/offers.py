"""The imports that rustc offers: never a new spelling, a conversion or a stub."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from detour.ecosystems.rust import manifests
from detour.ecosystems.rust.cargo import Cargo, Diagnostic, Help, Span, Target
from detour.ecosystems.rust.source import first_use
from detour.host.files import read_if_present

_USE = r"use ([\w:#]+);\s*"
_OF_ANOTHER_CRATE = r"use (?!(?:crate|std|core|alloc|test|proc_macro)::)"
_UNNAMED = ("E0599", "E0223")  # these errors name a method or a type, and not what to import
_NEEDS_NIGHTLY = ("E0554", "E0658")
_HIDDEN_MODULE = "you are looking for the module in `std`"


class Place(NamedTuple):
    """A name that one module lacks."""

    file: Path
    at: int  # where the module's imports start
    name: str


def offers(diagnostic: Diagnostic) -> Iterator[tuple[Place, str]]:
    said = diagnostic.message
    for span in (span for help in diagnostic.helps for span in help.spans):
        if span.start == span.end and (use := re.fullmatch(_USE, span.replacement or "")):
            parts = use[1].split("::")
            # For `fs::File` it may offer `std::fs::File`, and to shorten the code: take `std::fs`.
            while diagnostic.code not in _UNNAMED and parts and f"`{parts[-1]}`" not in said:
                parts.pop()
            if parts == use[1].split("::") or len(parts) > 1:
                yield Place(span.path, span.start, parts[-1]), "::".join(parts)


def with_more_offers(cargo: Cargo, found: list[Diagnostic]) -> list[Diagnostic]:
    """Without those of other crates, the standard `Mutex` would have no rival in tokio's."""
    lacking = {each.target for each in found if each.is_fatal and each.code not in _NEEDS_NIGHTLY}
    targets = set(filter(_sees_other_crates, lacking))
    more = {each[:5]: each.helps for each in cargo.with_all_offers(targets)} if targets else {}

    def widened(diagnostic: Diagnostic) -> Diagnostic:
        spans = (span for help in more.get(diagnostic[:5], ()) for span in help.spans)
        others = (span for span in spans if re.match(_OF_ANOTHER_CRATE, span.replacement or ""))
        added = Help("", (*others, *_modules(diagnostic)))
        return diagnostic._replace(helps=(*diagnostic.helps, added))

    return list(map(widened, found))


def _modules(diagnostic: Diagnostic) -> Iterator[Span]:
    """For `str::Utf8Error`, rustc would write `std::` at each use. One import does for all."""
    for help in (each for each in diagnostic.helps if each.message.startswith(_HIDDEN_MODULE)):
        for span in help.spans:
            data = read_if_present(span.path) or b""
            name, at = data[span.start :].partition(b"::")[0], first_use(data, span.start)
            for crate in ("std", "core") if name.isalnum() and at is not None else ():
                line = f"use {crate}::{name.decode()};"
                yield span._replace(start=at or 0, end=at or 0, replacement=line)


def _sees_other_crates(target: Target) -> bool:
    table = manifests.read(target.manifest).table
    if any(table[key] for key in table if key.endswith("dependencies") or key == "target"):
        return True
    has_library = "lib" in table or (target.manifest.parent / "src/lib.rs").exists()
    return has_library and target.kind in ("bin", "test", "example", "bench")
