"""Of the things that fit a name, the one with the best evidence and any too close to rule out."""

from collections.abc import Sequence
from posixpath import basename, dirname

from detour.ecosystems.python.imports import well_known
from detour.ecosystems.python.imports.evidence import (
    DEFINED,
    HISTORY,
    IMPORTED,
    SEARCHED,
    Site,
    drawn_on,
)
from detour.ecosystems.python.imports.installed import declared_packages
from detour.ecosystems.python.imports.matches import Match, Meaning, is_guess, is_shown, rank_of
from detour.ecosystems.python.imports.modules import INIT
from detour.ecosystems.python.imports.statements import Import
from detour.ecosystems.python.imports.symbols import Symbol, lookup, resolve

_USUAL = 10  # files that import a name one way outweigh a namesake that none imports, or one alias


def leaders(site: Site, fitting: Sequence[Match]) -> list[Meaning]:
    close = _closest(site, _meanings(site, fitting))
    return _twin_next_door(site, close) or _module_used_alike(site, close) or close


def _closest(site: Site, meanings: list[Meaning]) -> list[Meaning]:
    rank = min(map(rank_of, meanings))
    best = [each for each in meanings if rank_of(each) == rank]
    if rank == HISTORY:
        return best
    if rank == SEARCHED and any(_is_in_use(site, each) for each in best):
        return [each for each in best if _is_in_use(site, each) or each[0].is_at_the_top]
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
        return len(_witnesses(best)) < _USUAL and not _is_beside_the_point(site, item)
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
    meanings = free or list(grouped.values())
    if any(len(_witnesses(each)) >= _USUAL for each in meanings):
        return [each for each in meanings if not _is_one_files_alias(each)]
    return meanings


def _is_one_files_alias(meaning: Meaning) -> bool:
    aliased = all(each.lead.item.alias for each in meaning)
    return aliased and rank_of(meaning) == IMPORTED and len(_witnesses(meaning)) == 1


def _twin_next_door(site: Site, meanings: list[Meaning]) -> list[Meaning]:
    """Of `sync/server.py` and `aio/server.py`, a file means the one in its own folder."""
    symbols = (resolve(site.modules, site.file, each[0].lead.item) for each in meanings)
    files = [each.file if isinstance(each, Symbol) else "" for each in symbols]
    if not all(files) or len(set(map(basename, files))) > 1 or basename(files[0]) == INIT:
        return []
    folder = dirname(site.file)
    near = [each for each, file in zip(meanings, files, strict=True) if dirname(file) == folder]
    dissent = (other for each in meanings if each not in near for other in _witnesses(each))
    return [] if folder in map(dirname, dissent) else near


def _module_used_alike(site: Site, meanings: list[Meaning]) -> list[Meaning]:
    """Of the module `cli` and its function `cli`, `cli.main` means what other files mean by it."""
    uses = site.names.undefined.get(meanings[0][0].lead.item.bound, ())
    attributes = {use.attributes[0] for use in uses if use.attributes}
    alike = [
        meaning
        for meaning in meanings
        if any(is_shown(site, each.lead, name) for each in meaning for name in attributes)
    ]
    modules = [each for each in meanings if each[0].is_module]
    return alike if len(alike) == 1 and alike == modules else []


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


def _is_beside_the_point(site: Site, item: Import) -> bool:
    """Whether a namesake in the project, which no file imports, can be ruled out."""
    modules, file = site.modules, site.file
    symbol = resolve(modules, file, item)
    if isinstance(symbol, Symbol) and not symbol.name:
        # The project's `types.py` has a `ModuleType` only because it imports that for itself.
        uses = site.names.undefined.get(item.bound, ())
        found = [lookup(modules, symbol.file, use.attributes[0]) for use in uses if use.attributes]
        return bool(found) and not any(isinstance(each, Symbol) for each in found)
    # A file that imports `fields` would write `fields.Mapping`.
    home = Symbol(modules.find(file, item.module) or "")
    return any(resolve(modules, file, each) == home for each in site.imports)


def _is_from_a_package_in_use(site: Site, meaning: Meaning) -> bool:
    item = meaning[0].lead.item
    is_common = has_many_homes(item.bound) or item.module.endswith((".errors", ".exceptions"))
    return is_common and _is_in_use(site, meaning)


def _is_in_use(site: Site, meaning: Meaning) -> bool:
    return any(each.lead.item.module.partition(".")[0] in site.packages for each in meaning)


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
