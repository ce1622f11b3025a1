"""dep-fix, for a distribution that the project declares and that a tool misses in its own words."""

import re
from functools import partial

from detour.ecosystems.python.dependencies import well_known
from detour.ecosystems.python.dependencies.pinned import Setting, asked_for, setting_of
from detour.ecosystems.python.dependencies.requirements import key, parse_all
from detour.fix.proposal import Proposal, Situation
from detour.fix.suspicion import (
    is_no_better,
    is_plug_in,
    mentions,
    only_asserts,
    printed,
    tools_used,
)

_PLUG_IN = re.compile(
    r"^(?:pytest|mypy|flake8|pylint|types|sphinx|mkdocs)-|-(?:stubs|plugin|mypy)$"
)


def propose(situation: Situation) -> Proposal:
    setting = setting_of(situation)
    if not setting or setting.environment.kind != "venv" or only_asserts(situation):
        return None
    if situation.of_kind("missing-dependency", "command-not-found", "lint-errors"):
        return None
    declared = [each for rows in asked_for(setting.manifest).values() for _, each in rows]
    if any(each.extras for each in declared):
        declared += setting.survey().for_extras(declared)
    absent = [each for each in declared if key(each.name) not in setting.versions]
    absent = [each for each in absent if key(each.name) not in setting.manifest.not_from_an_index]
    if not absent:
        return None
    installed, optional = setting.survey(), _optional_for_the_failing(situation, setting)
    names = {key(r.name) for r in absent if installed.applies(r)} - installed.versions.keys()
    if not (missed := [n for n in sorted(names) if n in optional or _is_missed(situation, n)]):
        return None
    from detour.ecosystems.python.dep_fix import propose_declared

    return propose_declared(situation, missed, partial(is_no_better, situation.failure))


def _is_missed(situation: Situation, name: str) -> bool:
    # Source lines that a traceback quotes say nothing of what is missing.
    output = re.sub(r"(?m)^(?:>|    (?! *- )|plugins: ).*", "", printed(situation))
    modules = [m for m, names in well_known.PROVIDERS.items() if name in map(key, names)]
    if not is_plug_in(situation, name):
        return any(mentions(output, word) for word in (name, *modules))
    if all(each.kind == "missing-fixture" for each in situation.findings):
        return True  # the tool did not get as far as the code
    return any(mentions(output, word) for word in (name, *modules, _PLUG_IN.sub("", name)))


def _optional_for_the_failing(situation: Situation, setting: Setting) -> set[str]:
    """The back ends of the libraries that raised, as their own metadata lists them."""
    raised = "\n".join(each.message for each in situation.findings)
    return {
        key(each.name)
        for name, needs in setting.survey().needs.items()
        if name not in tools_used(situation) and mentions(raised, name)
        for each in parse_all(needs)
        if each.marker and not re.search(r"test|dev|doc|lint|typ", str(each.marker))
    }
