"""import-fix: the `use` that rustc offers, where it offers one thing."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path

from detour.core.tools import tool
from detour.ecosystems.rust.candidates import narrowed, spellings
from detour.ecosystems.rust.cargo import Cargo, Diagnostic, reproduce
from detour.ecosystems.rust.offers import Place, offers, with_more_offers
from detour.ecosystems.rust.rustfmt import Rustfmt
from detour.ecosystems.rust.source import (
    bindings,
    conditions,
    inherits,
    is_bound_for_another_build,
    with_use,
)
from detour.fix.drafts import Draft
from detour.fix.linters import LinterError
from detour.fix.proposal import Proposal, Situation
from detour.host.files import read_if_present
from detour.text import Message, say

_MAX_READ = 500
# rustc offers a namesake from elsewhere even where it has a nearer reading.
_NEARER = (
    r"local variable|available field|different scope|meant to (?:call|use) the (?:method|assoc)"
)


def propose(situation: Situation) -> Proposal:
    if not (findings := situation.of_kind("missing-import")):
        return None
    draft = Draft(situation)
    draft.place(findings)  # read before the compiler does, so that a later save shows
    draft.notes.clear()
    crates = {each.name for each in situation.of_kind("missing-dependency")}
    try:
        cargo, found = reproduce(situation, findings, "check")
    except LinterError:
        if all(each.name in crates for each in findings):
            return None  # `dep-fix` has just added them
        raise
    found = with_more_offers(cargo, found)
    wanted = {place: its for place, its in _wanted(found).items() if draft.load(place.file)}
    cured: list[Diagnostic] = []
    for place in sorted(wanted, reverse=True):  # from the end, so that no offset moves
        if _may_inherit(draft, place, wanted):
            continue
        if path := _choose(draft, cargo, place, wanted[place], found):
            attribute = _condition(draft.before[place.file], place, wanted[place])
            draft.after[place.file] = with_use(draft.after[place.file], place.at, path, attribute)
            draft.imported.setdefault(place.file, []).insert(0, f"use {path};")
            draft.claim(place.file, (f for f in findings if any(d.shows(f) for d in wanted[place])))
            cured += wanted[place]
    for each in findings:
        if each.name not in crates and not any(d.shows(each) and any(offers(d)) for d in found):
            about = {"file": each.path, "line": each.line, "name": each.name}
            draft.notes.append(say("toolchains.no_offer", **about))
    draft.keep_formatted(Rustfmt(situation).format)
    return draft.as_import_fix(lambda: _objection(cargo, found, cured))


def _wanted(found: Sequence[Diagnostic]) -> dict[Place, list[Diagnostic]]:
    wanted: dict[Place, list[Diagnostic]] = {}
    for diagnostic in (each for each in found if each.is_fatal):
        if places := [place for place, _ in offers(diagnostic)]:
            wanted.setdefault(min(places), []).append(diagnostic)
    return wanted


def _may_inherit(draft: Draft, place: Place, wanted: dict[Place, list[Diagnostic]]) -> bool:
    """With `use super::*`, the import of a module above it may be all that it lacks."""

    def depth(each: Place) -> tuple[int, int]:
        data, is_top = draft.before[each.file], each.file.stem in ("lib", "main", "mod")
        return len(each.file.parts) - is_top, each.at - data.rfind(b"\n", 0, each.at)

    above = (each for each in wanted if each.name == place.name and depth(each) < depth(place))
    return inherits(draft.before[place.file], place.at) and any(above)


def _choose(
    draft: Draft, cargo: Cargo, place: Place, its: list[Diagnostic], found: list[Diagnostic]
) -> str | None:
    offered = [{path for _, path in offers(each)} for each in its]
    target, common = its[0].target, set.intersection(*offered) or set.union(*offered)
    usual = _usual(draft.situation, target.root, place.name)
    paths = spellings(sorted(common), read_if_present(target.root) or b"", usual, target.edition)
    line = its[0].printed.rpartition(":")[2]
    about = {"file": draft.situation.relative(place.file), "line": line, "name": place.name}
    if is_bound_for_another_build(draft.before[place.file], place.at, place.name):
        draft.notes.append(say("toolchains.other_build", **about))
        return None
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


def _usual(situation: Situation, root: Path, name: str) -> set[str]:
    """How the modules of a crate import a name."""
    top = situation.relative(root.resolve().parent)
    names = (e for e in situation.worktree.names if e.endswith(".rs") and e.startswith(f"{top}/"))
    texts = (read_if_present(situation.root / each) or b"" for each in list(names)[:_MAX_READ])
    found = (each for text in texts if name.encode() in text for each in bindings(text))
    return {each.path for each in found if each.name == name}


def _condition(data: bytes, place: Place, its: list[Diagnostic]) -> bytes:
    """The `cfg` that every use is under. Without it, the import could break the other builds."""
    lines = {span.line for each in its for span in each.spans if span.path == place.file}
    if data[place.at - 1 : place.at] not in (b" ", b"\t"):  # also the uses that this build skips
        named = re.compile(rb"^[^/]*\b%s\b" % re.escape(place.name.encode())).match
        lines |= {n for n, text in enumerate(data.split(b"\n"), 1) if named(text)}
        is_for_tests = its[0].target.kind in ("test", "bench") or "test" in place.file.stem
        test = b"" if is_for_tests or b"#![cfg(test)]" in data else b"#[cfg(test)]"
    else:
        test = b""  # an inline module with tests is itself for tests
    over = [{test if c == b"#[test]" else c for c in conditions(data, place.at, n)} for n in lines]
    return max(set.intersection(*over), default=b"") if over else b""


def _objection(cargo: Cargo, before: list[Diagnostic], cured: list[Diagnostic]) -> Message | None:
    """A wrong import shows as an error where its name is used."""
    tolerated, promised = {_gist(e) for e in before if e not in cured}, set(map(_gist, cured))
    lines = {(span.path, span.source) for each in cured for span in each.spans}
    for each in cargo.diagnostics():
        is_there = any((span.path, span.source) in lines for span in each.spans)
        lacks_a_name = any(offers(each)) or each.message.startswith("cannot find ")
        is_apart = _gist(each) in tolerated or (lacks_a_name and _gist(each) not in promised)
        was_hidden = each.code in tool("cargo").last_pass
        if each.is_fatal and is_there and not (is_apart or was_hidden):
            return say("run.caused", finding=f"{each.printed}: {each.message[:200]}")
    return None


def _gist(diagnostic: Diagnostic) -> tuple[str, str]:
    return diagnostic.printed.rpartition(":")[0], diagnostic.message
