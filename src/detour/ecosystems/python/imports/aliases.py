"""What an alias may stand for, where no other file uses it: its own words are the only clue."""

import re
from collections.abc import Iterator

from detour.ecosystems.python.imports import well_known
from detour.ecosystems.python.imports.evidence import (
    CUSTOMARY,
    RENAMED,
    Lead,
    Site,
    defines,
    from_definitions,
)
from detour.ecosystems.python.imports.modules import INIT
from detour.ecosystems.python.imports.statements import Import

_MAX_SPLITS = 4
_WORD_END = re.compile(r"_|(?<=[a-z\d])(?=[A-Z])")
_MODULE = re.compile(r"(?:mod_)?(\w+?)(?:_mod|_module)?")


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


def from_words(site: Site, name: str) -> Iterator[Lead]:
    """`html_escape`, `PygmentsStyle` or `time_mod`, though the file does not draw on the module."""
    items = []
    if (match := _MODULE.fullmatch(name)) and match[1] != name and Import(match[1]).is_standard:
        items.append(Import(match[1]))
    for prefix, rest in _splits(name.lstrip("_")):
        outside = (each for each in site.project_packages if _is_named(each, prefix))
        items += (Import(each, rest) for each in outside)
        if Import(prefix).is_standard and not site.modules.find(site.file, prefix):
            items.append(Import(prefix, rest))
        own = (lead.item for lead in from_definitions(site, rest) if lead.item.name)
        items += (item for item in own if _is_own_named(site, item, prefix))
    return (Lead(item._replace(alias=name), RENAMED) for item in dict.fromkeys(items))


def _may_offer(site: Site, module: str, name: str) -> bool:
    """A module of the project does not offer what it has imported for itself."""
    home = site.modules.find(site.file, module)
    return not home or home.endswith((INIT, "/")) or defines(site.modules, home, name) is not None


def _splits(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read a name as a prefix, in lower case and run together, and the rest."""
    for end in list(_WORD_END.finditer(name))[:_MAX_SPLITS]:
        if (rest := name[end.end() :]).isidentifier():
            yield _plain(name[: end.start()]), rest


def _is_own_named(site: Site, item: Import, prefix: str) -> bool:
    """Before a module, the package's name may be cut short: `ma_fields` in marshmallow."""
    home = site.modules.find(site.file, item.module) or ""
    package = site.modules.top_package(home).rpartition("/")[2]
    is_module = site.modules.submodule(home, item.name) is not None
    return _is_named(home, prefix) or (is_module and len(prefix) > 1 and package.startswith(prefix))


def _is_named(module: str, prefix: str) -> bool:
    return module == well_known.ALIASES.get(prefix) or prefix in re.split("[./]", _plain(module))


def _plain(words: str) -> str:
    return words.lower().replace("_", "")
