"""A lead, together with what its import turns out to give."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from detour.ecosystems.python.environment import Environment
from detour.ecosystems.python.imports import well_known
from detour.ecosystems.python.imports.evidence import CUSTOMARY, SEARCHED, Lead, Site
from detour.ecosystems.python.imports.installed import Answer, Question, ask
from detour.ecosystems.python.imports.scopes import Use
from detour.ecosystems.python.imports.statements import Import
from detour.ecosystems.python.imports.symbols import Symbol, describe, resolve


class Match(NamedTuple):
    lead: Lead
    answer: Answer

    @property
    def is_module(self) -> bool:
        return self.answer.kind == "module"

    @property
    def is_at_the_top(self) -> bool:
        """Whether a standard module or a package itself offers it, not one of its submodules."""
        item = self.lead.item
        return bool(item.name) and (item.is_standard or "." not in item.module)


Meaning = list[Match]  # the ways to import one and the same thing
_Key = tuple[Import, bool]  # leads with one key get one answer


def rank_of(matches: Iterable[Match]) -> int:
    return min(each.lead.rank for each in matches)


def is_guess(lead: Lead) -> bool:
    """Whether neither the project nor custom speaks for taking this name from this module."""
    return lead.rank >= CUSTOMARY and bool(lead.item.name) and not well_known.is_listed(lead.item)


def examine(
    site: Site,
    environment: Environment,
    wanted: Mapping[str, Sequence[Use]],
    leads: Iterable[Lead],
) -> list[Match]:
    """Find out what each lead gives, starting the interpreter once for all of them."""
    listed = list(leads)
    answers: dict[_Key, Answer] = {}
    questions: dict[_Key, Question] = {}
    for lead in listed:
        item, uses, key = lead.item, wanted[lead.item.bound], _key(lead)
        if key in answers or key in questions:
            continue
        target = resolve(site.modules, site.file, item)
        if isinstance(target, Import):
            search = lead.rank >= SEARCHED and bool(target.name) and not target.is_standard
            questions[key] = Question(target, uses, is_guess(lead), search)
        elif isinstance(target, Symbol) and not _leads_back(site, target):
            answers[key] = describe(site.modules, target, uses)
        else:
            compiled = lead.witness and not site.modules.find(site.file, item.module)
            answers[key] = Answer("absent" if compiled else "unnamed")
    answers.update(zip(questions, ask(environment, [*questions.values()]), strict=True))
    return [_match(site, lead, answers[_key(lead)]) for lead in listed]


def _leads_back(site: Site, symbol: Symbol) -> bool:
    """Whether it is the file's own, or is where it is only because it was taken from the file."""
    modules, imports = site.modules, site.modules.scan(symbol.file).imports
    sources = (seen.item.module for seen in imports if seen.item.bound == symbol.name)
    return site.file in (symbol.file, *(modules.find(symbol.file, each) for each in sources))


def _key(lead: Lead) -> _Key:
    return lead.item, lead.rank >= SEARCHED


def is_shown(site: Site, lead: Lead, attribute: str) -> bool:
    """Whether the file that has this import uses this attribute of it too."""
    use = re.escape(f"{lead.item.bound}.{attribute}".encode())
    throughout = lead.witness and lead.when == "always"
    data = site.modules.scan(lead.witness).data if throughout else b""
    return re.search(rb"(?<![\w.])%b\b" % use, data) is not None


def _match(site: Site, lead: Lead, answer: Answer) -> Match:
    if answer.kind == "module" and not lead.item.is_standard:
        # Some attributes are set only as the program runs, like Django's `mail.outbox`.
        missing = [each for each in answer.missing if not is_shown(site, lead, each)]
        answer = answer._replace(missing=missing)
    if lead.rank >= SEARCHED and answer.module:
        lead = lead._replace(item=lead.item._replace(module=answer.module))
    return Match(lead, answer)
