"""Whether a new order of a file's imports may change what the program does."""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from detour.ecosystems.python.dependencies.well_known import known_prefix
from detour.ecosystems.python.imports.effects import Effects, at_load, effects_of, is_changed
from detour.ecosystems.python.imports.loading import loaded_with, reordering_breaks
from detour.ecosystems.python.imports.modules import Modules
from detour.ecosystems.python.imports.scan import Scan, Seen
from detour.ecosystems.python.imports.statements import Import, ImportNode, imports_in
from detour.ecosystems.python.source import Source, SourceError
from detour.text import Message, say

MAX_WEIGHED = 100  # files parsed for one pair of imports, nearest first
_END = Import("")  # stands for the end of a file
_PATCHERS = re.compile(r"(?:^|[._])(?:monkey|monkeypatch|auto(?:load|patch)?|patch_all)(?:$|\.)")
_INSISTS = re.compile(rb"(?i)#.{0,200}\b(?:must|needs? to|has to|keep|side.?effects?)\b")


class Risk(NamedTuple):
    why: Message
    is_sure: bool  # otherwise the order only may matter
    between: tuple[Import, ...] = ()


class Reordering:
    """Files are judged in turn, each with the orders that were accepted before it."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._accepted: dict[str, Scan] = {}
        self._effects: dict[str, Effects] = {}
        self._loaded: dict[tuple[str, ...], dict[str, None]] = {}

    def accept(self, file: str, data: bytes) -> None:
        self._accepted[file] = Scan(data)

    def risks(self, file: str, before: bytes, after: bytes) -> Iterator[Risk]:
        old, new = (Scan(_code(file, data)) for data in (before, after))
        if file.endswith(".py") and (risen := _risen_past_code(before, after)):
            yield Risk(say("lint.order_code", statement=str(risen)), True, (risen,))
        swaps = _swaps(old, new)
        for first, second, settled in swaps:
            pair = first.item, second.item
            if self._may_shadow(file, *pair):
                yield Risk(say("lint.order_name", a=str(pair[0]), b=str(pair[1])), True, pair)
            for one, other in ((first, second), (second, first)):
                if (is_sure := self._affects(file, old, one, other.item, settled)) is not None:
                    words = {"a": str(one.item), "b": str(other.item)}
                    yield Risk(say("lint.order_set_up", **words), is_sure, pair)
        loads = self._modules.loads
        if any(loads(file, first.item) and loads(file, second.item) for first, second, _ in swaps):
            scans = ({**self._accepted, file: each} for each in (old, new))
            if reordering_breaks(self._modules, file, *scans):
                yield Risk(say("lint.order_cycle"), True)

    def _may_shadow(self, file: str, first: Import, second: Import) -> bool:
        """Whether both may bind one name, so that the later wins."""
        if "*" in (first.name, second.name):
            are_one = first.module == second.module and first.name and second.name
            return not are_one and self._offers(file, first, second)
        are_packages = not any((first.name, first.alias, second.name, second.alias))
        return first.bound == second.bound and not are_packages and _key(first) != _key(second)

    def _offers(self, file: str, first: Import, second: Import) -> bool:
        star, other = (first, second) if first.name == "*" else (second, first)
        offered = self._names(file, star)
        if other.name == "*":
            rival = self._names(file, other)
            return offered is None or rival is None or bool(offered & rival)
        if offered is None:  # a module's name is rarely taken, except by itself, as in `datetime`
            return bool(other.name) or other.module == star.module
        return other.bound in offered

    def _names(self, file: str, star: Import) -> set[str] | None:
        """What a star import binds, standard modules aside. None if that is not known."""
        home = self._modules.find(file, star.module) or ""
        if not home.endswith(".py") or not (source := self._modules.source(home)):
            return None
        names = set()
        for node in at_load(source.tree.body):
            if isinstance(node, ImportNode):
                names |= {e.bound for e in imports_in(node) if e.name or not e.is_standard}
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                names.add(node.id)
        names |= {getattr(node, "name", "_") for node in source.tree.body}
        listed = re.search(r"(?m)^__all__\b[^=\n]*= *[\[(]([^\])]*)[\])]$", source.text)
        if listed and source.text.count("__all__") == 1:
            return set(re.findall(r"\w+", listed[1]))
        return None if "*" in names else {name for name in names if not name.startswith("_")}

    def _affects(
        self, file: str, scan: Scan, seen: Seen, other: Import, settled: list[Import]
    ) -> bool | None:
        """Whether one import surely (True) or possibly (False) changes how the other loads."""
        item = seen.item
        if (item.module, bool(item.name)) == (other.module, bool(other.name)) and (
            self._modules.loads(file, item) == self._modules.loads(file, other)
        ):
            return None
        own, theirs = self._set_off(file, item), self._set_off(file, other)
        is_foreign = not self._modules.find(file, item.module) and not item.is_standard
        if is_foreign and _PATCHERS.search(item.module if item.name != "monkey" else item.name):
            return True
        anyway = [theirs, *(self._set_off(file, each) for each in settled)]
        alone = [each for each in own if not any(each in loaded for loaded in anyway)]
        effects = [self._effects_of(each) for each in alone[:MAX_WEIGHED]]
        if any(each.patches or (each.prepares and not other.is_standard) for each in effects):
            return True
        if _is_insisted_on(scan, seen) or (is_foreign and _is_only_loaded(scan, item)):
            return False
        if any(each.acts for each in effects) and not other.is_standard:
            return False
        if registries := {name for each in effects for name in each.registers}:
            readers = [each for each in theirs if each not in own][:MAX_WEIGHED]
            if any(registries & self._effects_of(each).draws_on for each in readers):
                return False
        return None

    def _set_off(self, file: str, item: Import) -> dict[str, None]:
        """The project's files that an import loads, less those under way when `file` runs."""
        starts = self._modules.loads(file, item)
        if (key := (file, *starts)) not in self._loaded:
            under_way = [file, *self._modules.packages_around(file)]
            self._loaded[key] = dict.fromkeys(loaded_with(self._modules, starts, under_way))
        return self._loaded[key]

    def _effects_of(self, file: str) -> Effects:
        if file not in self._effects:
            self._effects[file] = effects_of(self._modules, file)
        return self._effects[file]


def _code(file: str, data: bytes) -> bytes:
    if not file.endswith(".ipynb"):
        return b"" if file.endswith(".pyi") else data  # a stub never runs
    try:
        cells = (cell for cell in json.loads(data)["cells"] if cell["cell_type"] == "code")
        return "\n".join("".join(cell["source"]) for cell in cells).encode()
    except (ValueError, LookupError, TypeError, RecursionError):
        return b""


def _key(item: Import) -> tuple[str, str]:
    """The same for `import a.b as b` and `from a import b`."""
    return ".".join(filter(None, (item.module, item.name))), item.bound


def _numbered(scan: Scan) -> dict[object, Seen]:
    counts: Counter[object] = Counter()
    found: dict[object, Seen] = {}
    for seen in scan.imports:
        if seen.when != "typing" and seen.item.module != "__future__":
            counts[key := (_key(seen.item), seen.when)] += 1
            found[key, counts[key]] = seen
    return found


def _swaps(old: Scan, new: Scan) -> list[tuple[Seen, Seen, list[Import]]]:
    """Each two imports that change places, and those that come before both either way."""
    places = {key: at for at, key in enumerate(_numbered(new))}
    kept = [(places[key], seen) for key, seen in _numbered(old).items() if key in places]
    return [
        (first, second, [e.item for n, e in kept[:at] if n < earlier and e.when == "always"])
        for (at, (later, first)), (_, (earlier, second)) in combinations(enumerate(kept), 2)
        if later > earlier
    ]


def _risen_past_code(before: bytes, after: bytes) -> Import | None:
    """An import that has floated above a call or a change, which may have prepared for it."""
    try:
        old, new = (_code_above(Source(Path(), data).tree) for data in (before, after))
    except SourceError:
        return None
    risen = (item for item in old if item in new and new[_END] & (old[item] - new[item]))
    return next(risen, None)


def _code_above(tree: ast.Module) -> dict[Import, frozenset[str]]:
    found: dict[Import, frozenset[str]] = {}
    code: frozenset[str] = frozenset()
    for node in tree.body:
        if isinstance(node, ImportNode):
            found = dict.fromkeys(imports_in(node), code) | found
        elif any(isinstance(each, ast.Call) or is_changed(each) for each in at_load([node])):
            code |= {ast.dump(node)}
    return found | {_END: code}


def _is_insisted_on(scan: Scan, seen: Seen) -> bool:
    above = scan.data[max(seen.offset - 300, 0) : seen.offset].rpartition(b"\n")[2].strip()
    line = scan.data[seen.offset + 1 : seen.offset + 400].partition(b"\n")[0]
    return bool(_INSISTS.search(line) or _INSISTS.match(above))


def _is_only_loaded(scan: Scan, item: Import) -> bool:
    """An unfamiliar module that the file never mentions again is there for what it does."""
    if item.name or item.alias or known_prefix(item.module) == item.module:
        return False
    return len(re.findall(rb"(?<![\w.])%b\b" % re.escape(item.module.encode()), scan.data)) < 2
