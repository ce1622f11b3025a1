"""Install the lock aside, and bring over only the packages that differ.

In place, a manager would also remove extra packages, and overwrite linked or patched ones.
"""

import json
import os
import tarfile
import tempfile
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.ecosystems.node.packages import InstallNodePackages, identity, inventory, is_holder
from detour.ecosystems.node.project import NodeProject, read_package
from detour.ecosystems.node.relock import settings_aside
from detour.fix.exchange import Trade, exchange, mark
from detour.fix.installing import last_words, run_installer
from detour.host.files import read_if_present
from detour.host.programs import run_tool
from detour.host.shadow import shadow
from detour.store.checkpoint import Checkpoint
from detour.text import Message, say

# What a manager remembers of the folder. Without theirs, npm and Yarn 1 look for themselves.
_DROPPED, _TAKEN = (".package-lock.json", ".yarn-integrity"), (".pnpm/lock.yaml", ".yarn-state.yml")
_BUILDS = {"preinstall", "install", "postinstall"}


class ReplaceNodePackages(NamedTuple):
    project: NodeProject
    install: InstallNodePackages
    suspects: Collection[str]  # with all of these patched, there is no point in going on

    @property
    def commands(self) -> tuple[Argv, ...]:
        return self.install.commands

    def apply(self, checkpoint: Checkpoint) -> None:
        project, root = self.project, self.project.worktree.root
        paths = [*project.locks, *(member / "package.json" for member in project.members)]
        with shadow(root, {p: p.read_bytes() for p in paths} | settings_aside(project)) as top:
            run_installer(self.install.argv, top / project.top.relative_to(root), self.install.env)
            trades = list(self._trades(top))
            for path, why in (patched := self._patched(trades)).items():
                name = identity(str(path)).rpartition("@")[0]
                message = say("drift.stays", change=name, why=why)
                if not set(self.suspects) - {name}:
                    raise DetourError(message)
                checkpoint.remarks.append(message)
                trades = [each for each in trades if each.path != path]
            if unbuilt := sorted(name for each in trades for name in _with_scripts(each.source)):
                checkpoint.remarks.append(say("drift.not_built", names=" ".join(unbuilt)))
            modules = project.top / "node_modules"
            for name in _DROPPED if patched else (*_DROPPED, *_TAKEN):
                source = top / modules.relative_to(root) / name
                is_taken = name in _TAKEN and source.is_file()
                trades.append(
                    Trade(modules / name, mark(modules / name), source if is_taken else None)
                )
            exchange(checkpoint, modules, trades)

    def _trades(self, top: Path) -> Iterator[Trade]:
        root = self.project.worktree.root
        real = [member / "node_modules" for member in self.project.members]
        made = inventory(top / folder.relative_to(root) for folder in real)
        new = {root / Path(path).relative_to(top): each for path, each in made.items()}
        old = {Path(path): each for path, each in inventory(real).items()}
        locked, settled = {name for name, _ in self.project.locked}, set[Path]()
        for path in sorted(old | new):  # a folder comes before what it holds
            source = top / path.relative_to(root)
            if not settled.isdisjoint(path.parents) or is_holder(path.name):
                continue
            if is_linked(path):
                settled.add(path)
            elif path not in new:
                # An extra stays, but not a nested copy that would hide the locked version.
                is_stored = path.is_relative_to(real[0]) and "/." in f"/{path.relative_to(real[0])}"
                is_nested = real[0] not in path.parents[:2] and not is_stored
                if is_nested and old[path].rpartition("@")[0] in locked:
                    settled.add(path)
                    yield Trade(path, mark(path), None)
            elif path not in old or _differs(path, source, top, root):
                settled.add(path)
                _point_home(source, top, root)
                yield Trade(path, mark(path), source)

    def _patched(self, trades: list[Trade]) -> dict[Path, Message]:
        """No manager keeps hashes of a package's files, so its archive is fetched to compare."""
        going = {
            Path(path): (trade.path, name)
            for trade in trades
            for path, name in _packages_in(trade.path.resolve()).items()
        }
        if not going:
            return {}
        with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
            archives = self._archives({name for _, name in going.values()}, scratch)
            edits = ((top, _edited(path, archives[name])) for path, (top, name) in going.items())
            return {top: say("drift.patched", file=file) for top, file in edits if file}

    def _archives(self, names: set[str], scratch: str) -> dict[str, Path]:
        argv = ("npm", "pack", "--json", "--ignore-scripts", f"--pack-destination={scratch}", "--")
        done = run_tool([*argv, *sorted(names)], self.project.top, env=self.install.env)
        found: dict[str, Path] = {}
        for archive in Path(scratch).glob("*.tgz"):
            found |= {n: archive for n in names if archive.stem == _archive_name(n)}
        if unknown := sorted(names - found.keys()):
            raise DetourError(say("drift.no_original", names=unknown[:5], output=last_words(done)))
        return found


def is_linked(path: Path) -> bool:
    """To somebody's sources, and not into a manager's own store."""
    return path.is_symlink() and path.is_dir() and "node_modules" not in path.resolve().parts


def _archive_name(package: str) -> str:
    return package.removeprefix("@").replace("/", "-").replace("@", "-")


def _differs(path: Path, source: Path, top: Path, root: Path) -> bool:
    if path.is_symlink() or source.is_symlink():
        return path.is_symlink() != source.is_symlink() or mark(path) != mark(source)
    if source.is_dir():
        return identity(str(path)) != identity(str(source))
    return read_if_present(path) != source.read_bytes().replace(bytes(top), bytes(root))


def _point_home(source: Path, top: Path, root: Path) -> None:
    """pnpm's launchers hold the path that they were made for."""
    found = [source] if source.parent.name == ".bin" else source.glob("**/.bin/*")
    for path in found:
        if path.is_file() and not path.is_symlink() and bytes(top) in (data := path.read_bytes()):
            path.write_bytes(data.replace(bytes(top), bytes(root)))


def _packages_in(folder: Path) -> Mapping[str, str]:
    found = {str(folder): identity(str(folder)), **inventory([folder / "node_modules"])}
    return {path: name for path, name in found.items() if name}


def _with_scripts(source: Path | None) -> Iterator[str]:
    for path in _packages_in(source) if source and not source.is_symlink() else ():
        package = read_package(Path(path))
        scripts = package.get("scripts")
        if isinstance(scripts, dict) and _BUILDS & scripts.keys():
            yield str(package["name"])


def _edited(folder: Path, archive: Path) -> str | None:
    """The first of a package's files that is not as it was published."""
    with tarfile.open(archive) as packed:
        for member in packed:
            name = member.name.partition("/")[2]
            if not (file := packed.extractfile(member) if member.isfile() else None):
                continue
            found, published = read_if_present(folder / name), file.read()
            if name == "package.json" and found != published:  # npm 6 added fields of its own
                is_same = b'"_resolved"' in (found or b"") or read_package(folder) == _json(
                    published
                )
            else:  # npm renames an ignore file, and mends the first line of a program
                is_same = (found or b"").replace(b"\r", b"") == published.replace(b"\r", b"")
                is_same = is_same or os.path.basename(name) in (".gitignore", ".npmignore")
            if not is_same:
                return f"{folder.name}/{name}"
    return None


def _json(data: bytes) -> object:
    try:
        return json.loads(data)
    except ValueError:
        return None
