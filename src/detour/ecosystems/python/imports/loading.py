"""Which files load with a module or draw on it, and whether a change would break that."""

import ast
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping

from detour.ecosystems.python.imports.effects import at_load, dotted
from detour.ecosystems.python.imports.modules import INIT, Modules
from detour.ecosystems.python.imports.scan import Scan, Seen
from detour.ecosystems.python.imports.statements import Import

MAX_LOADED = 1_500  # files followed from one starting point
MAX_ENTRIES = 6  # starting points tried around a cycle
_AT_LOAD = ("always", "maybe")


def reachable(modules: Modules, starts: Iterable[str], ends: Iterable[str] = ()) -> Iterator[str]:
    """The files that may be loaded with these, nearest first, without going through `ends`."""
    waiting = deque(dict.fromkeys(starts))
    known = {*waiting, *ends}
    while waiting:
        yield (file := waiting.popleft())
        imports = (seen.item for seen in modules.scan(file).imports if seen.when != "typing")
        loaded = [each for item in imports for each in modules.loads(file, item)]
        for each in (*modules.packages_around(file), *loaded):
            if each not in known:
                known.add(each)
                waiting.append(each)


def loaded_with(modules: Modules, starts: Iterable[str], under_way: Iterable[str]) -> list[str]:
    """As `reachable`, but only by imports that run as a module loads."""
    known = set(under_way)
    files = [file for file in starts if file not in known]
    known.update(files)
    for file in files:  # which grows meanwhile
        items = (seen.item for seen in modules.scan(file).imports if seen.when in _AT_LOAD)
        for each in (each for item in items for each in modules.loads(file, item)):
            if each not in known and len(files) < MAX_LOADED:
                known.add(each)
                files.append(each)
    return files


def users(modules: Modules, file: str, name: str) -> Iterator[str]:
    """The files that reach a name through this module."""
    stem = file.removesuffix(f"/{INIT}").removesuffix(".py").rpartition("/")[2]
    for other in modules.containing(name, file):
        scan = modules.scan(other)
        if other == file or (stem.encode() not in scan.data and not file.endswith(INIT)):
            continue
        handles = {stem}  # also in a string, as `mock.patch` takes it
        for item in (seen.item for seen in scan.imports):
            loaded = modules.loads(other, item)[-1:] == [file]
            if loaded and modules.find(other, item.module) == file and item.name:
                if item.name == name or (item.name == "*" and not _imports(scan, name)):
                    yield other
            elif loaded:
                handles.add(item.alias or stem)
        holders = "|".join(map(re.escape, handles))
        if re.search(rf"\b(?:{holders})(?:\.|, ?[\"']){name}\b".encode(), scan.data):
            yield other


def _imports(scan: Scan, name: str) -> bool:
    return any(seen.item.bound == name for seen in scan.imports)


def breaks_loading(modules: Modules, importer: str, item: Import) -> bool:
    """Whether the import closes a cycle in which some module is asked for a name too early."""
    if not (targets := modules.loads(importer, item)):
        return False
    forward = _Load(modules, importer, item, importer)
    for entry in list(dict.fromkeys([importer, targets[-1], *forward.cycle]))[:MAX_ENTRIES]:
        load = forward if entry == importer else _Load(modules, importer, item, entry)
        if load.failures and load.failures - _Load(modules, importer, None, entry).failures:
            return True
    return False


def reordering_breaks(
    modules: Modules, file: str, before: Mapping[str, Scan], after: Mapping[str, Scan]
) -> bool:
    """Whether some module is asked for a name too early only with the imports of `after`."""
    forward = _Replay(modules, file, after, file)
    for entry in list(dict.fromkeys([file, *forward.cycle]))[:MAX_ENTRIES]:
        load = forward if entry == file else _Replay(modules, file, after, entry)
        if load.failures and load.failures - _Replay(modules, file, before, entry).failures:
            return True
    return False


class _Load:
    """Python's import of `entry`, played through with `added` after the importer's imports."""

    def __init__(self, modules: Modules, importer: str, added: Import | None, entry: str) -> None:
        self._modules, self._importer, self._added = modules, importer, added
        self._started: set[str] = set()
        self._reached: dict[str, int] = {}  # how far each unfinished module has run
        self.failures: set[tuple[str, str]] = set()
        self.cycle: list[str] = []  # the files through which the importer is reached again
        stack = [iter([*modules.packages_around(entry), entry])]
        while stack and len(self._started) < MAX_LOADED:
            if (file := next(stack[-1], None)) is None:
                stack.pop()
            elif file not in self._started:
                self._started.add(file)
                stack.append(self._run(file))

    def _scan(self, file: str) -> Scan:
        return self._modules.scan(file)

    def _imports(self, file: str) -> list[Seen]:
        imports = [seen for seen in self._scan(file).imports if seen.when in _AT_LOAD]
        if file == self._importer and self._added:
            offset = imports[0].offset if imports else 0
            return [*imports, Seen(self._added, offset, "always")]
        return imports

    def _run(self, file: str) -> Iterator[str]:
        for item, offset, _ in self._imports(file):
            self._reached[file] = offset
            loaded = self._modules.loads(file, item)
            yield from loaded
            if loaded and loaded[-1] in self._reached:
                self._meet_unfinished(file, item, loaded[-1])
        self._reached.pop(file, None)

    def _meet_unfinished(self, file: str, item: Import, target: str) -> None:
        if target == self._importer:
            self.cycle += reversed(self._reached)
        if item.name in ("", "*") or target != self._modules.find(file, item.module):
            return  # a module itself can be imported while it is still loading
        self._ask(file, target, item.name)

    def _ask(self, file: str, target: str, name: str) -> None:
        scan, reached = self._scan(target), self._reached[target]
        earlier = (seen.item for seen in scan.imports if seen.offset < reached)
        imported = any(each.bound in (name, "*") for each in earlier)
        if not imported and (scan.definition(name) or reached) >= reached:
            self.failures.add((file, name))


class _Replay(_Load):
    """With some files as `scans` has them. It also asks for `module.name`, and for `*`."""

    def __init__(self, modules: Modules, file: str, scans: Mapping[str, Scan], entry: str) -> None:
        self._scans = scans
        super().__init__(modules, file, None, entry)

    def _scan(self, file: str) -> Scan:
        return self._scans.get(file) or super()._scan(file)

    def _run(self, file: str) -> Iterator[str]:
        yield from super()._run(file)
        for item, _, _ in self._imports(file):
            loaded = self._modules.loads(file, item)
            is_module = item.name and loaded[-1:] != [self._modules.find(file, item.module)]
            held = loaded if not item.name else loaded[-1:] if is_module or item.name == "*" else []
            for target in (each for each in held if each in self._reached):
                for name in self._names_asked(file, item, target):
                    self._ask(file, target, name)

    def _names_asked(self, file: str, item: Import, target: str) -> set[str]:
        if item.name == "*":
            return {seen.item.bound for seen in self._scan(target).imports}
        source = self._modules.source(file)
        nodes = at_load(source.tree.body if source else ())
        members = (node for node in nodes if isinstance(node, ast.Attribute))
        return {node.attr for node in members if dotted(node).startswith(f"{item.bound}.")}
