"""Narrow rustc's offers for one name: spellings of one thing are one, and it must compile."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path

from detour.ecosystems.rust.cargo import Cargo, Diagnostic
from detour.ecosystems.rust.source import STANDARD, bindings, with_use

_MAX_TRIED = 6
_NO_STD = rb"(?m)^[^/\n]{0,3}#!\[[^\]]*\bno_std\b"
# Two globs may bring in one name only if it is one thing.
_SAME = (
    "mod detour_{n} {{ mod a {{ pub(super) use {a} as X; }} mod b {{ pub(super) use {b} as X; }} "
    "use self::a::*; use self::b::*; use self::X as Y; }}\n"
)


def spellings(
    paths: Sequence[str], root: bytes, usual: Collection[str] = (), edition: str = ""
) -> list[str]:
    """The best spelling of each thing, as far as the text of the crate's root tells.

    `usual` are the paths that the crate's other modules write.
    """
    imported = [each for each in bindings(root) if not each.is_nested]
    names = Counter(each.name for each in imported)  # two of one name are for different builds
    aliases = {each.name: each for each in imported if names[each.name] == 1}
    things: dict[str, list[str]] = {}
    for path in paths:
        inside = path.removeprefix("crate::") if "crate::" in path or edition == "2015" else ""
        first, colons, rest = inside.partition("::")
        whole = f"{aliases[first].path}{colons}{rest}" if first in aliases else path
        thing = re.sub(r"^(?:crate::)?(?:std|core|alloc)::", "std::", whole)
        # rustc may offer only the root's private import of a standard item.
        is_detour = first in aliases and not aliases[first].is_public and thing.startswith("std::")
        things.setdefault(thing, []).extend([path, whole] if is_detour else [path])
    rank = partial(_rank, usual=usual, is_bare=bool(re.search(_NO_STD, root)))
    return sorted((min(each, key=rank) for each in things.values()), key=rank)


def _rank(path: str, usual: Collection[str], is_bare: bool) -> tuple[object, ...]:
    """A crate that can do without `std` must not come to need it."""
    crate, order = path.partition("::")[0], ("core", "alloc", "std") if is_bare else STANDARD
    place = order.index(crate) if crate in order else len(order)
    needs_std = is_bare and crate == "std"
    return needs_std, path not in usual, place, crate == "crate", path.count("::"), path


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
