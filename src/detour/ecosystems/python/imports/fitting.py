"""Which candidates an undefined name can really mean, judged by how it is used."""

from collections.abc import Sequence

from detour.ecosystems.python.imports import well_known
from detour.ecosystems.python.imports.evidence import (
    CUSTOMARY,
    DEFINED,
    HISTORY,
    IMPORTED,
    SEARCHED,
    Site,
    is_distinctive,
)
from detour.ecosystems.python.imports.matches import Match, is_guess
from detour.ecosystems.python.imports.scopes import Use
from detour.ecosystems.python.imports.statements import Import

# What any variable may be used as. A name that is called, or is a type, is seldom one.
_VARIABLE_ROLES = frozenset({"value", "argument", "subscript", "handle"})


def fitting(site: Site, uses: Sequence[Use], matches: Sequence[Match]) -> list[Match]:
    found = [each for each in matches if _is_credible(site, uses, each)]
    if any(not each.is_module for each in found):  # so it is no variable: let custom compete
        customary = (each for each in matches if well_known.is_listed(each.lead.item))
        found += [each for each in customary if each.answer.state == "found" and each not in found]
    if found and all(_is_far_fetched(site, each) for each in found):
        offered = (each for each in matches if each.answer.state == "found" and each not in found)
        found += [each for each in offered if each.is_at_the_top]
    # A module may lack a few attributes on this platform or version, if it has the rest.
    spare = len({use.attributes[:2] for use in uses if use.attributes}) // 3
    exact = min((each.lead.rank for each in found if not each.answer.missing), default=SEARCHED)
    return [
        each
        for each in found
        if len(each.answer.missing) <= (spare if each.is_module and each.lead.rank <= exact else 0)
    ]


def shows_a_module(uses: Sequence[Use]) -> bool:
    return any(use.attributes or use.role == "handle" for use in uses)


def _is_credible(site: Site, uses: Sequence[Use], match: Match) -> bool:
    item, rank = match.lead.item, match.lead.rank
    if match.answer.state != "found":
        return _is_relied_on(uses, match)
    if rank == HISTORY:
        return True
    if match.is_module:
        return _may_be_module(site, uses, match)
    if rank == SEARCHED and not _is_plausible_find(site, item):
        return False
    if item.name == "Enum" and is_guess(match.lead) and all(use.role == "type" for use in uses):
        return False  # a package's `Enum` is a column or a field, which nobody inherits from
    return not item.bound.islower() or _is_no_variable(site, uses, match)


def _is_relied_on(uses: Sequence[Use], match: Match) -> bool:
    """What the project imports elsewhere counts even where it is not installed."""
    when, checkers_only = match.lead.when, all(use.unevaluated for use in uses)
    return (
        match.answer.state == "absent"
        and match.lead.rank <= IMPORTED
        and (when == "always" or (when == "typing" and checkers_only))
        and any(use.attributes or use.role not in ("value", "argument") for use in uses)
    )


def _may_be_module(site: Site, uses: Sequence[Use], match: Match) -> bool:
    item, rank, name = match.lead.item, match.lead.rank, match.lead.item.bound
    if rank == SEARCHED and "." in item.module:  # deep in a package, where any word may be one
        is_in_use = item.module.partition(".")[0] in site.packages
        if not is_in_use or site.names.is_variable(name):
            return False
    if shows_a_module(uses) and not (rank == SEARCHED and item.is_standard):
        return True
    # A bare `datetime` or `copy` is more likely the module's member of that name.
    if site.names.is_variable(name) or well_known.is_listed(Import(name, name)):
        return False
    # Outside a function, a bare `json` cannot be a local variable that was never set.
    familiar = rank == IMPORTED or item.module in site.drawn_on or name == "json"
    in_function = any(use.scope.is_function for use in uses)
    return (familiar and not in_function) or name in well_known.PASSED_WHOLE


def _is_plausible_find(site: Site, item: Import) -> bool:
    parts = item.module.split(".")
    familiar = parts[0] in site.packages and not item.is_standard
    return familiar or is_distinctive(item.name) or item.name.lower() in parts


def _is_far_fetched(site: Site, match: Match) -> bool:
    """An everyday name from a module that the file does not import: others may have one too."""
    item = match.lead.item
    imported = any(each.module == item.module for each in site.imports)
    return match.lead.rank == SEARCHED and not imported and not is_distinctive(item.name)


def _is_no_variable(site: Site, uses: Sequence[Use], match: Match) -> bool:
    """A lower-case name may be a variable that was never set, which no import mends."""
    item, rank, kind = match.lead.item, match.lead.rank, match.answer.kind
    roles = {use.role for use in uses if not use.attributes}
    if roles - _VARIABLE_ROLES or (kind == "callable" and any(use.attributes for use in uses)):
        return True
    if any(use.role == "subscript" and use.in_annotation for use in uses):  # `deque[float]`
        return True
    if site.names.is_variable(item.bound):
        return False
    if kind == "value":
        return rank <= CUSTOMARY
    familiar = rank <= DEFINED or item.module in site.drawn_on
    return is_distinctive(item.bound) or (familiar and "argument" in roles)
