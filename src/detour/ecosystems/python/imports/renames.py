"""The imports that broke when a module's file was moved or renamed. Git shows where it was."""

from collections.abc import Iterator
from posixpath import basename

from detour.ecosystems.python.imports.history import contents
from detour.ecosystems.python.imports.modules import INIT, Modules
from detour.ecosystems.python.imports.moved import Moves
from detour.ecosystems.python.imports.statements import Import
from detour.ecosystems.python.imports.symbols import is_dynamic, lookup
from detour.git.calls import git
from detour.git.worktree import Worktree

MAX_COMMITS = 5  # looked back through for the move
MAX_RENAMES = 200
_ALIKE = 0.6  # the share of their lines that a file and its earlier self have in common


def recent_moves(worktree: Worktree, now: Modules) -> Iterator[Moves]:
    """What to rewrite for the files that have moved since each recent commit, newest first."""
    known: dict[str, str] = {}
    for commit in git(now.root, "rev-list", f"-{MAX_COMMITS}", "HEAD", "--").text.split():
        listing = git(now.root, "ls-tree", "-rz", "--name-only", commit).stdout
        before = Modules(worktree, listing.decode(errors="surrogateescape").split("\0"))
        if (renamed := _renamed(before, now, commit)) and renamed != known:
            known = renamed
            yield _Rewriter(before, now, renamed).moves()


def _renamed(before: Modules, now: Modules, commit: str) -> dict[str, str]:
    """Each file that is gone, with the one new file that has most of its lines."""
    gone = sorted(set(before.files) - set(now.files))
    new = set(now.files) - set(before.files)
    if not gone or not new or max(len(gone), len(new)) > MAX_RENAMES:
        return {}
    lines = {file: _lines(now.scan(file).data) for file in new}
    renamed = {}
    for file, data in zip(gone, contents(now.root, [(commit, each) for each in gone]), strict=True):
        old = _lines(data or b"")
        alike = [f for f in new if len(old & lines[f]) > _ALIKE * max(len(old), len(lines[f]))]
        alike = [each for each in alike if basename(each) == basename(file)] or alike
        if len(alike) == 1:
            renamed[file] = alike[0]
    return renamed


def _lines(data: bytes) -> set[bytes]:
    """Without imports, which unrelated files share and a move changes."""
    lines = (line.strip() for line in data.splitlines())
    return {line for line in lines if line and not line.startswith((b"from ", b"import ", b"#"))}


class _Rewriter:
    def __init__(self, before: Modules, now: Modules, renamed: dict[str, str]) -> None:
        self._before, self._now, self._renamed = before, now, renamed
        self._earlier = {new: old for old, new in renamed.items()}

    def moves(self) -> Moves:
        moves: Moves = {}
        for file in self._now.files:
            for item, _, when in self._now.scan(file).imports:
                # Under `try` or `if`, the code expects that an import may fail.
                if when != "maybe" and (mended := self._mended(file, item)):
                    moves.setdefault(file, []).append((item, mended))
        return moves

    def _mended(self, file: str, item: Import) -> Import | None:
        now = self._now
        if not (was := self._before.find(self._earlier.get(file, file), item.module)):
            return None
        submodule = self._before.submodule(was, item.name) if item.name else None
        home = now.find(file, item.module)
        if home and (not submodule or lookup(now, home, item.name)):
            return None
        target = self._renamed.get(submodule or was, submodule or was)
        if target not in now.files:
            return None
        if submodule or not item.name:
            return self._of_module(file, item, target)
        offered = item.name == "*" or lookup(now, target, item.name) or is_dynamic(now, target)
        module = self._spell(file, item, target) if offered else None
        return item._replace(module=module) if module else None

    def _spell(self, file: str, item: Import, target: str) -> str | None:
        return self._now.spell(file, target) if item.level else self._now.absolute(file, target)

    def _of_module(self, file: str, item: Import, target: str) -> Import | None:
        """The module under the name that the file knows it by. `import a.b` has no such name."""
        if "." in item.clause and not item.alias:
            return None
        name = basename(target.removesuffix(f"/{INIT}").removesuffix(".py"))
        alias = "" if item.bound == name else item.bound
        if self._now.absolute(file, target) == name:
            return Import(name, "", alias)
        package = self._spell(file, item, self._now.parent(target))
        return Import(package, name, alias) if package else None
