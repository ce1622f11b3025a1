"""Everything that an undefined name might be, each with the reason to think so."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from detour.ecosystems.python.imports import well_known
from detour.ecosystems.python.imports.installed import declared_packages
from detour.ecosystems.python.imports.modules import INIT, Modules, is_test
from detour.ecosystems.python.imports.scan import Scan, When
from detour.ecosystems.python.imports.scopes import Names
from detour.ecosystems.python.imports.statements import Import
from detour.ecosystems.python.imports.symbols import Symbol, is_personal, lookup
from detour.ecosystems.python.project import oldest_python
from detour.ecosystems.python.source import Source

# The ranks of evidence, strongest first.
HISTORY, IMPORTED, DEFINED, CUSTOMARY, SEARCHED = range(5)

MAX_WITNESSES = 300  # of the files that hold a name, the nearest whose imports are read
MAX_DEFINITIONS = 12
MAX_SEARCHED = 200  # installed packages searched for a name
_NOT_LIBRARIES = frozenset({"setup.py", "conftest.py", "noxfile.py", "manage.py"})
_ASIDES = frozenset({"doc", "docs", "example", "examples", "benchmarks", "build", "migrations"})
_NO_HOMES = ("__future__", "_typeshed")


class Lead(NamedTuple):
    item: Import  # as it would be written in the file that needs it
    rank: int
    witness: str = ""  # the file that imports it so
    when: When = "always"


class Site:
    """The file that lacks an import, and what it imports already."""

    def __init__(self, modules: Modules, file: str, names: Names) -> None:
        self.modules, self.file, self.names = modules, file, names
        self.project = modules.root / modules.project(file)
        self.imports = [seen.item for seen in modules.scan(file).imports]
        self.drawn_on = drawn_on(modules, file)
        self.packages = [*dict.fromkeys(filter(None, map(self._package_of, self.imports)))]

    def _package_of(self, item: Import) -> str:
        top = item.module.partition(".")[0]
        return "" if item.level or item.is_standard or self.modules.find(self.file, top) else top

    @cached_property
    def oldest_python(self) -> tuple[int, int] | None:
        return oldest_python(self.project)

    @cached_property
    def project_packages(self) -> list[str]:
        """The packages and standard modules that the project imports or declares."""
        modules, file = self.modules, self.file
        files = dict.fromkeys([file, *islice(modules.nearest(file), MAX_WITNESSES)])
        imports = ((other, seen.item) for other in files for seen in modules.scan(other).imports)
        items = (item for other, item in imports if _may_use(file, other) and not item.level)
        used = [i.module if i.is_standard else i.module.partition(".")[0] for i in items]
        named = dict.fromkeys([*used, *declared_packages(self.project)])
        foreign = (each for each in named if each[:1] != "_" and not modules.find(file, each))
        return list(islice(foreign, MAX_SEARCHED))


def drawn_on(modules: Modules, file: str) -> list[str]:
    """The modules that a file takes names from."""
    imports = (seen.item for seen in modules.scan(file).imports if seen.when != "maybe")
    return list(
        dict.fromkeys(i.module for i in imports if i.name and not i.module.startswith(_NO_HOMES))
    )


def from_history(versions: Sequence[Scan], name: str, lines: Sequence[str]) -> Iterator[Lead]:
    """An old import settles it if the file then had one of these lines, or else is a hint."""
    for version in versions:
        if found := [seen for seen in version.imports if seen.item.bound == name]:
            same = any(line.strip().encode() in version.data for line in lines)
            rank = HISTORY if same else IMPORTED
            yield from (Lead(_whole(seen.item), rank, when=seen.when) for seen in found)
            return


def from_other_files(site: Site, name: str) -> Iterator[Lead]:
    leads = list(_imported_elsewhere(site.modules, site.file, name))
    # The fallbacks inside a compatibility module are no rivals to that module.
    shims = {site.modules.find(site.file, lead.item.module) for lead in leads}
    for lead in leads:
        is_shim = lead.witness in shims or site.modules.scan(lead.witness).definition(name)
        if lead.when == "always" or not is_shim:
            yield lead


def _imported_elsewhere(modules: Modules, file: str, name: str) -> Iterator[Lead]:
    others = (other for other in modules.containing(name, file) if other != file)
    for other in islice(others, MAX_WITNESSES):
        for item, _, when in modules.scan(other).imports:
            if item.bound != name:
                continue
            if moved := _as_seen_from(modules, file, other, _whole(item)):
                yield Lead(moved, IMPORTED, other, when)
            # What a package re-exports is the public way in, and the only one to generated code.
            public = not moved or not file.startswith(other.removesuffix(INIT))
            home = modules.find(other, item.module)
            own = item.name and (item.level or (home and _same_project(modules, home, other)))
            exported = public and own and other.endswith(INIT) and _may_use(file, other)
            if exported and (package := modules.spell(file, other)):
                yield Lead(Import(package, name), IMPORTED, other, when)


def _same_project(modules: Modules, file: str, other: str) -> bool:
    return modules.project(file) == modules.project(other)


def _whole(item: Import) -> Import:
    """`import a.b` vouches for `a`; the uses decide which submodules to import."""
    if item.alias in (item.name, item.module):  # `x as x` only marks a re-export
        item = item._replace(alias="")
    return item if item.name or item.alias else Import(item.bound)


def _as_seen_from(modules: Modules, file: str, witness: str, item: Import) -> Import | None:
    target = modules.find(witness, item.module)
    if not target:
        return None if item.level or modules.find(file, item.module) else item
    if not _may_use(file, target) or (target == file and not modules.submodule(file, item.name)):
        return None
    if not item.name:
        return item if modules.find(file, item.module) == target else None
    module = modules.spell(file, target)
    return item._replace(module=module) if module else None


def _may_use(file: str, target: str) -> bool:
    return is_test(file) or not is_test(target)


def from_definitions(site: Site, name: str) -> Iterator[Lead]:
    modules, file = site.modules, site.file
    # A module that the file draws on is parsed, whatever it is: a scan misses odd definitions.
    familiar = (modules.find(file, module) for module in site.drawn_on)
    symbols = (defines(modules, each, name) for each in familiar if each and each != file)
    homes = [symbol.file for symbol in symbols if symbol and symbol.node]
    for other in dict.fromkeys([*definers(modules, file, name), *homes]):
        if module := modules.spell(file, other):
            yield Lead(Import(module, name), DEFINED)
    for other in modules.named(name):
        if other == file or not _is_library(modules, file, other):
            continue
        if modules.find(file, name) == other:
            yield Lead(Import(name), DEFINED)
        elif other not in modules.packages_around(file) and (
            package := modules.spell(file, modules.parent(other))
        ):
            yield Lead(Import(package, name), DEFINED)


def definers(modules: Modules, file: str, name: str) -> Iterator[str]:
    """The modules that define a name and that this file could import."""
    holders = (other for other in modules.containing(name, file) if other != file)
    likely = (other for other in holders if modules.scan(other).definition(name) is not None)
    for other in islice((f for f in likely if _is_library(modules, file, f)), MAX_DEFINITIONS):
        symbol = defines(modules, other, name)
        # Tests share base classes; the rest of a test module is its own business.
        if symbol and ("/test_" not in f"/{other}" or isinstance(symbol.node, ast.ClassDef)):
            yield other


def defines(modules: Modules, file: str, name: str) -> Symbol | None:
    symbol = lookup(modules, file, name)
    if isinstance(symbol, Symbol) and symbol.file == file and not is_personal(symbol):
        return symbol
    return None


def _is_library(modules: Modules, file: str, other: str) -> bool:
    *folders, base = other.split("/")
    if base in _NOT_LIBRARIES or not _may_use(file, other):
        return False
    if base == "__main__.py" and not is_test(file):
        return False
    if _ASIDES.intersection(folders) - set(file.split("/")):
        return False
    if not _same_project(modules, file, other):
        return modules.is_imported(modules.top_package(other).rpartition("/")[2] or base, file)
    return bool(modules.top_package(other)) or not _is_script(modules.source(other))


def _is_script(source: Source | None) -> bool:
    """Whether importing a file would set it to work."""
    for node in source.tree.body if source else ():
        call = node.value if isinstance(node, ast.Expr) else None
        plain_call = isinstance(call, ast.Call) and isinstance(call.func, ast.Name)
        if plain_call or isinstance(node, ast.For | ast.While | ast.With):
            return True
    return False


def from_custom(site: Site, name: str) -> Iterator[Lead]:
    """The standard library, a module so named, and the modules that the file already draws on."""
    items = [*well_known.standard_imports(name), Import(name)]
    # Every package has its `__version__`, and `typing` had a `re` and an `io` of its own.
    if not name.startswith("__") and name not in ("io", "re"):
        items += (Import(module, name) for module in site.drawn_on)
    for item in dict.fromkeys(items):
        if not item.level and not site.modules.find(site.file, item.module):
            yield Lead(item, CUSTOMARY)


def is_distinctive(name: str) -> bool:
    """Whether a name has several words, and so is unlikely to be in a library by chance."""
    return re.search(r"[a-z][A-Z]|[A-Z]{2}[a-z]|[^_]_[^_]|[a-z]\d|^is[a-z]{5}", name) is not None
