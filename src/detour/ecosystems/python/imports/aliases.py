"""What an alias may stand for, where no other file uses it: its own words are the only clue."""

import re
from collections.abc import Iterator

from detour.ecosystems.python.imports import well_known
from detour.ecosystems.python.imports.evidence import CUSTOMARY, Lead, Site, defines
from detour.ecosystems.python.imports.modules import INIT
from detour.ecosystems.python.imports.statements import Import

_MAX_SPLITS = 4
_WORD_END = re.compile(r"_|(?<=[a-z\d])(?=[A-Z])")


def from_habit(site: Site, name: str) -> Iterator[Lead]:
    """Customary aliases, and those that hide a name or say whose it is: `_Base`, `dt_time`."""
    bare = name if name.endswith("__") else name.strip("_")
    items = [Import(well_known.ALIASES[bare])] if bare in well_known.ALIASES else []
    if bare not in (name, ""):
        standard = (*well_known.standard_imports(bare), Import(bare))
        items += (item for item in standard if item.is_standard)
    items = [item for item in items if not site.modules.find(site.file, item.module)]
    for prefix, rest in _splits(name):
        homes = (each for each in site.drawn_on if not prefix or _is_named(each, prefix))
        items += (Import(module, rest) for module in homes if _may_offer(site, module, rest))
    return (Lead(item._replace(alias=name), CUSTOMARY) for item in items)


def _may_offer(site: Site, module: str, name: str) -> bool:
    """A module of the project does not offer what it has imported for itself."""
    home = site.modules.find(site.file, module)
    return not home or home.endswith((INIT, "/")) or defines(site.modules, home, name) is not None


def _splits(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read a name as a prefix, in lower case and run together, and the rest."""
    for end in list(_WORD_END.finditer(name))[:_MAX_SPLITS]:
        if (rest := name[end.end() :]).isidentifier():
            yield _plain(name[: end.start()]), rest


def _is_named(module: str, prefix: str) -> bool:
    return module == well_known.ALIASES.get(prefix) or prefix in re.split("[./]", _plain(module))


def _plain(words: str) -> str:
    return words.lower().replace("_", "")
