"""import-fix: the `use` that rustc offers, where it offers one thing."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from detour.ecosystems.rust import manifests
from detour.ecosystems.rust.candidates import narrowed, root_of, spellings
from detour.ecosystems.rust.cargo import Cargo, Diagnostic, Help, Target, reproduce
from detour.ecosystems.rust.rustfmt import Rustfmt
from detour.ecosystems.rust.source import inherits, with_use
from detour.fix.drafts import Draft
from detour.fix.linters import LinterError
from detour.fix.proposal import Proposal, Situation
from detour.text import Message, say

_USE = r"use ([\w:#]+);\s*"
_OF_ANOTHER_CRATE = r"use (?!(?:crate|std|core|alloc|test|proc_macro)::)"
_NO_METHOD = "E0599"  # the one error whose import has another name than what is missing
# rustc offers a namesake from elsewhere even where it has a nearer reading.
_NEARER = (
    r"local variable|available field|different scope|meant to (?:call|use) the (?:method|assoc)"
)


class _Place(NamedTuple):
    """A name that one module lacks."""

    file: Path
    at: int
    name: str


def propose(situation: Situation) -> Proposal:
    if not (findings := situation.of_kind("missing-import")):
        return None
    draft = Draft(situation)
    draft.place(findings)  # read before the compiler does, so that a later save shows
    draft.notes.clear()
    cargo, found = reproduce(situation, findings, "check")
    found = _with_other_crates(cargo, found)
    wanted = {place: its for place, its in _wanted(found).items() if draft.load(place.file)}
    cured: list[Diagnostic] = []
    for place in sorted(wanted, reverse=True):  # from the end, so that no offset moves
        if _may_inherit(draft, place, wanted):
            continue
        if path := _choose(draft, cargo, place, wanted[place], found):
            draft.after[place.file] = with_use(draft.after[place.file], place.at, path)
            draft.imported.setdefault(place.file, []).insert(0, f"use {path};")
            draft.claim(place.file, (f for f in findings if any(d.shows(f) for d in wanted[place])))
            cured += wanted[place]
    for each in findings:
        is_a_crate = any(each.name == f.name for f in situation.of_kind("missing-dependency"))
        if not is_a_crate and not any(d.shows(each) and any(_offers(d)) for d in found):
            about = {"file": each.path, "line": each.line, "name": each.name}
            draft.notes.append(say("toolchains.no_offer", **about))
    draft.keep_formatted(Rustfmt(situation).format)
    return draft.as_import_fix(lambda: _objection(cargo, found, cured))


def _with_other_crates(cargo: Cargo, found: list[Diagnostic]) -> list[Diagnostic]:
    """Without their offers, the standard `Mutex` would have no rival in tokio's."""
    targets = {each.target for each in found if each.is_fatal and _sees_other_crates(each.target)}
    more = {each[:5]: each.helps for each in cargo.with_all_offers(targets)} if targets else {}

    def widened(diagnostic: Diagnostic) -> Diagnostic:
        spans = (span for help in more.get(diagnostic[:5], ()) for span in help.spans)
        others = tuple(
            span for span in spans if re.match(_OF_ANOTHER_CRATE, span.replacement or "")
        )
        return diagnostic._replace(helps=(*diagnostic.helps, Help("", others)))

    return list(map(widened, found))


def _sees_other_crates(target: Target) -> bool:
    manifest = manifests.read(target.manifest)
    if any(
        value for key, value in manifest.table.items() if re.search("dependencies$|^target$", key)
    ):
        return True
    has_library = "lib" in manifest.table or (target.manifest.parent / "src/lib.rs").exists()
    return has_library and target.kind in ("bin", "test", "example", "bench")


def _offers(diagnostic: Diagnostic) -> Iterator[tuple[_Place, str]]:
    """Never a new spelling, a conversion or a stub: only an import of the missing name."""
    for span in (span for help in diagnostic.helps for span in help.spans):
        if span.start == span.end and (use := re.fullmatch(_USE, span.replacement or "")):
            name = use[1].rpartition("::")[2]
            if diagnostic.code == _NO_METHOD or f"`{name}`" in diagnostic.message:
                yield _Place(span.path, span.start, name), use[1]


def _wanted(found: Sequence[Diagnostic]) -> dict[_Place, list[Diagnostic]]:
    wanted: dict[_Place, list[Diagnostic]] = {}
    for diagnostic in (each for each in found if each.is_fatal):
        if places := [place for place, _ in _offers(diagnostic)]:
            wanted.setdefault(min(places), []).append(diagnostic)
    return wanted


def _may_inherit(draft: Draft, place: _Place, wanted: dict[_Place, list[Diagnostic]]) -> bool:
    """With `use super::*`, the import of a module above it may be all that it lacks."""

    def depth(each: _Place) -> tuple[int, int]:
        data, is_top = draft.before[each.file], each.file.stem in ("lib", "main", "mod")
        return len(each.file.parts) - is_top, each.at - data.rfind(b"\n", 0, each.at)

    above = (each for each in wanted if each.name == place.name and depth(each) < depth(place))
    return inherits(draft.before[place.file], place.at) and any(above)


def _choose(
    draft: Draft, cargo: Cargo, place: _Place, its: list[Diagnostic], found: list[Diagnostic]
) -> str | None:
    offered = [{path for _, path in _offers(each)} for each in its]
    paths = spellings(sorted(set.intersection(*offered) or set.union(*offered)), root_of(its[0]))
    line = its[0].printed.rpartition(":")[2]
    about = {"file": draft.situation.relative(place.file), "line": line, "name": place.name}
    is_a_value = its[0].message.startswith("cannot find value") and place.name.islower()
    is_nearer = any(re.search(_NEARER, help.message) for each in its for help in each.helps)
    if is_nearer or (is_a_value and not any(path.startswith("crate::") for path in paths)):
        draft.notes.append(say("toolchains.may_be_local", statement=f"use {paths[0]};", **about))
        return None
    if len(paths) > 1:
        with contextlib.suppress(LinterError, OSError):  # with no copy to try them in, a tie
            paths = narrowed(cargo, place.file, draft.before[place.file], place.at, paths, found)
    if len(paths) > 1:
        draft.notes.append(say("imports.tie", options=[f"`{p}`" for p in paths[:8]], **about))
        return None
    return paths[0]


def _objection(cargo: Cargo, before: list[Diagnostic], cured: list[Diagnostic]) -> Message | None:
    """A wrong import shows as an error where its name is used."""
    tolerated = Counter(_gist(each) for each in before if each not in cured)
    lines = {(span.path, span.source) for each in cured for span in each.spans}
    for each in (each for each in cargo.diagnostics() if each.is_fatal):
        is_there = any((span.path, span.source) in lines for span in each.spans)
        is_another_name = (any(_offers(each)) or each.message.startswith("cannot find ")) and _gist(
            each
        ) not in map(_gist, cured)
        if is_there and not is_another_name and not tolerated[_gist(each)]:
            return say("run.caused", finding=f"{each.printed}: {each.message[:200]}")
    return None


def _gist(diagnostic: Diagnostic) -> tuple[str, str]:
    return diagnostic.printed.rpartition(":")[0], diagnostic.message
