"""Of the things that fit a name, the one with the best evidence and any too close to rule out."""

from collections.abc import Sequence

from detour.ecosystems.python.imports import well_known
from detour.ecosystems.python.imports.evidence import DEFINED, HISTORY, IMPORTED, Site, drawn_on
from detour.ecosystems.python.imports.installed import declared_packages
from detour.ecosystems.python.imports.matches import Match, Meaning, is_guess, rank_of
from detour.ecosystems.python.imports.statements import Import

_USUAL = 10  # files that import a name one way outweigh a namesake that none imports


def leaders(site: Site, fitting: Sequence[Match]) -> list[Meaning]:
    meanings = _meanings(site, fitting)
    rank = min(map(rank_of, meanings))
    best = [each for each in meanings if rank_of(each) == rank]
    if rank == HISTORY:
        return best
    # Taking one module from a package says nothing of where the next one comes from.
    local = [each for each in meanings if _homes(site, each) and not each[0].is_module]
    if settled := [each for each in best if each in local]:
        if all(is_guess(each.lead) for each in settled[0]):
            return best
        others = (each for each in meanings if each not in settled)
        return settled + [each for each in others if _unsettles(site, each, settled[0])]
    first = best[0][0]
    # An alias or a variable that no other file imports is weak evidence; so is what is absent.
    if (rank == DEFINED and first.answer.kind == "value") or first.answer.state == "absent":
        return meanings
    others = (each for each in meanings if each not in best)
    return best + [each for each in others if each in local or _is_close(site, each, best[0])]


def _is_close(site: Site, rival: Meaning, best: Meaning) -> bool:
    """Whether a rival counts though its evidence is of a lower rank."""
    item = rival[0].lead.item
    if rank_of(rival) == DEFINED and rival[0].answer.kind == best[0].answer.kind:
        return len(_witnesses(best)) < _USUAL
    if well_known.is_listed(item) and not best[0].lead.item.is_standard:
        return len(_witnesses(best)) < 2  # one use does not make the project's own the usual one
    return _is_from_a_package_in_use(site, rival)


def _meanings(site: Site, fitting: Sequence[Match]) -> list[Meaning]:
    grouped: dict[object, Meaning] = {}
    # An alias that nobody wrote is no rival to what has the very name.
    written = [each for each in fitting if not (each.lead.item.alias and is_guess(each.lead))]
    for each in written or fitting:
        grouped.setdefault(each.answer.identity or each.lead.item, []).append(each)
    # What the file has imported under another name, it renamed to leave this one free.
    renamed = {item._replace(alias="") for item in site.imports if item.name and item.alias}
    free = [m for m in grouped.values() if renamed.isdisjoint(each.lead.item for each in m)]
    return free or list(grouped.values())


def _homes(site: Site, meaning: Meaning) -> set[str]:
    """The modules that offer it under this very name, and that the file already draws on."""
    items = (each.lead.item for each in meaning if not (each.lead.witness and each.lead.item.alias))
    return {item.module for item in items if item.name and item.module in site.drawn_on}


def _unsettles(site: Site, rival: Meaning, settled: Meaning) -> bool:
    """Whether a rival still counts, though the file draws on a module that has the name."""
    item, is_standard = rival[0].lead.item, settled[0].lead.item.is_standard
    if _homes(site, rival) and not rival[0].is_module:
        # Nearly every file draws on `typing`, which has a `Text` and a `Match` that few mean.
        return item.module != "typing" or well_known.is_listed(item)
    if rank_of(rival) > rank_of(settled):
        return False
    if rival[0].is_module or _is_from_a_package_in_use(site, rival):
        return True
    # A project's own `sleep` or `unquote` does not rule out the well-known one.
    if well_known.is_listed(item) and not is_standard:
        return True
    if len(_witnesses(rival)) <= len(_witnesses(settled)):
        return False
    # Most files mean the rival: in place of the standard one, or though they too draw on its home.
    homes = _homes(site, settled)
    replaced = is_standard and not item.is_standard
    return replaced or any(_draws_on(site, other, homes) for other in _witnesses(rival))


def _witnesses(meaning: Meaning) -> set[str]:
    return {each.lead.witness for each in meaning} - {""}


def _draws_on(site: Site, other: str, homes: set[str]) -> bool:
    modules = site.modules
    theirs = {modules.find(other, each) or each for each in drawn_on(modules, other)}
    return any((modules.find(site.file, each) or each) in theirs for each in homes)


def _is_from_a_package_in_use(site: Site, meaning: Meaning) -> bool:
    item = meaning[0].lead.item
    is_common = has_many_homes(item.bound) or item.module.endswith((".errors", ".exceptions"))
    packages = (each.lead.item.module.partition(".")[0] for each in meaning)
    return is_common and any(each in site.packages for each in packages)


def has_many_homes(name: str) -> bool:
    """Many packages have a `ValidationError` or a `Pool`, and tests seldom notice a wrong one."""
    return name.endswith(("Error", "Exception")) or name in ("Future", "Lock", "Pool", "Queue")


def uninstalled_rival(
    site: Site, fitting: Sequence[Match], matches: Sequence[Match]
) -> Import | None:
    """A package that may be the home of a name which the project also happens to define."""
    if rank_of(fitting) != DEFINED:
        return None
    imports = site.modules.scan(site.file).imports
    needed = {seen.item.module for seen in imports if seen.when == "always"}
    for (item, rank, _, _), answer in matches:
        if answer.state == "absent" and not item.is_standard:
            declared = not item.name and item.module in declared_packages(site.project)
            if rank <= IMPORTED or item.module in needed or declared:
                return item
    return None
