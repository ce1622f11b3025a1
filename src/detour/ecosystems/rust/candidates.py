"""Narrow rustc's offers for one name: spellings of one thing are one, and it must compile."""

import re
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from detour.ecosystems.rust.cargo import Cargo, Diagnostic
from detour.ecosystems.rust.source import STANDARD, bindings, with_use
from detour.host.files import read_if_present

_MAX_TRIED = 6
# Two globs may bring in one name only if it is one thing.
_SAME = (
    "mod detour_{n} {{ mod a {{ pub(super) use {a} as X; }} mod b {{ pub(super) use {b} as X; }} "
    "use self::a::*; use self::b::*; use self::X as Y; }}\n"
)


def spellings(paths: Sequence[str], root: bytes) -> list[str]:
    """The best spelling of each thing, as far as the text of the crate's root tells."""
    aliases = {each.name: each.path for each in bindings(root) if not each.is_nested}
    # A crate that can do without `std` must not come to need it.
    order = ("core", "alloc", "std") if b"no_std" in root else STANDARD
    things: dict[str, str] = {}
    for path in sorted(paths, key=lambda each: _rank(each, order)):
        first, second, *rest = *path.split("::"), ""
        whole = (
            "::".join((aliases[second], *rest[:-1]))
            if first == "crate" and second in aliases
            else path
        )
        things.setdefault(re.sub(r"^(?:crate::)?(?:std|core|alloc)::", "std::", whole), path)
    return list(things.values())


def _rank(path: str, order: Sequence[str]) -> tuple[int, bool, int, str]:
    crate = path.partition("::")[0]
    place = order.index(crate) if crate in order else len(order)
    return place, crate == "crate", path.count("::"), path


def narrowed(
    cargo: Cargo, file: Path, data: bytes, at: int, paths: list[str], known: Sequence[Diagnostic]
) -> list[str]:
    """`known` is what the compiler says without any of them."""
    if len(paths) > _MAX_TRIED:
        return paths
    if any(path.partition("::")[0] not in STANDARD for path in paths):
        paths = _distinct(cargo, file, data, paths)
    if len(paths) == 1:
        return paths
    old = {each.message for each in known}
    errors = {
        path: {
            each.message for each in cargo.aside({file: with_use(data, at, path)}) if each.is_fatal
        }
        for path in paths
    }
    # Only errors that others are free of speak against one, and only if those bring none.
    shared = set.intersection(*errors.values())
    return [path for path in paths if errors[path] <= shared & old] or paths


def _distinct(cargo: Cargo, file: Path, data: bytes, paths: list[str]) -> list[str]:
    pairs = [*combinations(paths, 2), ("::std::cmp::min", "::std::cmp::max")]
    probes = "".join(_SAME.format(n=n, a=a, b=b) for n, (a, b) in enumerate(pairs))
    found = cargo.aside({file: data + b"\n" + probes.encode()})
    refused = "".join(
        span.source
        for each in found
        if each.is_fatal or "ambiguous" in each.code
        for span in each.spans
    )
    same = [pair for n, pair in enumerate(pairs) if f"mod detour_{n} " not in refused]
    if pairs[-1] in same:  # these two differ, so the compiler never got that far
        return paths
    return [path for path in paths if not any(path == later for _, later in same)]


def root_of(diagnostic: Diagnostic) -> bytes:
    return read_if_present(diagnostic.target.root) or b""
