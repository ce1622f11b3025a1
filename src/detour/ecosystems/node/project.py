"""A Node project: its package.json, its workspace, its package manager and its lock."""

import json
import os
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from detour.core.errors import DetourError
from detour.git.worktree import Worktree
from detour.host.project_files import read_text
from detour.text import say

MAX_LOCK_BYTES = 64 * 2**20
LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "npm-shrinkwrap.json": "npm",
    "package-lock.json": "npm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_PATH_SETTINGS = ("tsconfig.json", "jsconfig.json")
_ENDINGS = ("", ".js", ".jsx", ".ts", ".tsx")
_TRACES = {
    ".modules.yaml": "pnpm",
    ".yarn-integrity": "yarn",
    ".yarn-state.yml": "yarn",
    ".bun": "bun",
    ".package-lock.json": "npm",
}
PNP_FILES = (".pnp.cjs", ".pnp.js", ".pnp.data.json", ".pnp.loader.mjs")
_NAME = re.compile(r"(?:@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*", re.ASCII)


def package_of(specifier: str) -> str | None:
    """The package in an import such as `@scope/name/sub`; None for a path or an alias."""
    name = "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])
    return name if len(name) <= 214 and _NAME.fullmatch(name) else None


def read_package(folder: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_text(folder / "package.json", MAX_LOCK_BYTES))
    except (ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}


def require_readable(folder: Path, root: Path) -> None:
    """Before it is said that something is not declared."""
    try:
        json.loads(read_text(folder / "package.json", MAX_LOCK_BYTES))
    except (ValueError, RecursionError) as error:
        file = os.path.relpath(folder / "package.json", root)
        raise DetourError(say("deps.unparsable", file=file, error=error)) from None


class NodeProject:
    def __init__(self, folder: Path, worktree: Worktree) -> None:
        self.folder, self.worktree = folder, worktree
        self.upwards = [up for up in (folder, *folder.parents) if up.is_relative_to(worktree.root)]

    @classmethod
    def nearest(cls, path: Path, worktree: Worktree) -> "NodeProject | None":
        folders = (up for up in (path, *path.parents) if up.is_relative_to(worktree.root))
        found = next((up for up in folders if os.path.isfile(up / "package.json")), None)
        return cls(found, worktree) if found else None

    @cached_property
    def top(self) -> Path:
        """The workspace's root, where the lock and most packages are."""
        for folder in self.upwards:
            locked = folder == self.folder and any((folder / name).is_file() for name in LOCKS)
            if locked or _is_workspace(folder):
                return folder
        return self.folder

    @cached_property
    def members(self) -> list[Path]:
        """Every folder that the manager may install into, the top one first."""
        if not _is_workspace(self.top):
            return [self.top]
        root, names = self.worktree.root, self.worktree.names
        folders = ((root / n).parent for n in names if n.rpartition("/")[2] == "package.json")
        return sorted({self.top, *(each for each in folders if each.is_relative_to(self.top))})

    @cached_property
    def locks(self) -> list[Path]:
        return [self.top / name for name in LOCKS if (self.top / name).is_file()]

    @cached_property
    def managers(self) -> list[str]:
        """One, unless the project keeps the locks of several and shows no preference."""
        named = str(read_package(self.top).get("packageManager", "")).partition("@")[0]
        used = [
            tool for mark, tool in _TRACES.items() if (self.top / "node_modules" / mark).exists()
        ]
        locked = list(dict.fromkeys(LOCKS[lock.name] for lock in self.locks))
        if named in LOCKS.values():
            return [named]
        if (self.top / "pnpm-workspace.yaml").is_file():
            return ["pnpm"]
        return [tool for tool in locked if tool in used] or locked or used[:1] or ["npm"]

    @property
    def lock(self) -> Path | None:
        return next((lock for lock in self.locks if LOCKS[lock.name] in self.managers), None)

    @cached_property
    def is_berry(self) -> bool:
        """Whether the manager is Yarn 2 or later, which shares little but its name with Yarn 1."""
        if self.managers != ["yarn"]:
            return False
        if named := re.match(r"yarn@(\d+)", str(read_package(self.top).get("packageManager"))):
            return named[1] != "1"
        lock = read_text(self.top / "yarn.lock", MAX_LOCK_BYTES)
        return is_of_newer_yarn(lock) or (self.top / ".yarnrc.yml").exists()

    @cached_property
    def linker(self) -> str:
        """How packages are laid out: "hoisted", "isolated", or "pnp" for no `node_modules`."""
        if self.is_berry:
            named = re.search(r"(?m)^nodeLinker:\W*([\w-]+)", read_text(self.top / ".yarnrc.yml"))
            return (
                {"node-modules": "hoisted", "pnpm": "isolated"}.get(named[1], "pnp")
                if named
                else "pnp"
            )
        is_isolated = self.managers == ["pnpm"] or (self.top / "node_modules/.bun").is_dir()
        return "isolated" if is_isolated else "hoisted"

    @property
    def declared(self) -> set[str]:
        packages = [read_package(folder) for folder in {self.folder, self.top}]
        sections = (package.get(name) for package in packages for name in _SECTIONS)
        return {name for section in sections if isinstance(section, dict) for name in section}

    def owns(self, name: str) -> bool:
        """Whether the name is that of a package in this workspace, or the project's own module."""
        if any(read_package(member).get("name") == name for member in self.members):
            return True
        # These files may hold comments, so they are searched and not parsed.
        settings = "".join(read_text(self.folder / each) for each in _PATH_SETTINGS)
        if re.search(rf'"{re.escape(name)}(?:/\*)?"\s*:\s*\[', settings.partition('"paths"')[2]):
            return True
        bases = ["src", *re.findall(r'"baseUrl"\s*:\s*"([\w./-]*)"', settings)]
        return any(
            os.path.exists(self.folder / base / f"{name}{end}")
            for base in bases
            for end in _ENDINGS
        )

    def has_installed(self, name: str) -> bool:
        if self.linker == "pnp":  # its map lists every package, but shows only those declared
            maps = (read_text(self.top / each, MAX_LOCK_BYTES) for each in PNP_FILES)
            return name in self.declared and any(f'["{name}", [' in each for each in maps)
        return any((up / "node_modules" / name / "package.json").is_file() for up in self.upwards)

    def program_folder(self, name: str) -> Path | None:
        folders = (up / "node_modules/.bin" for up in self.upwards)
        return next((each for each in folders if os.access(each / name, os.X_OK)), None)

    def expects(self, name: str) -> bool:
        """Whether a plain install would bring the package."""
        return name in self.declared or any(each == name for each, _ in self.locked)

    @cached_property
    def locked(self) -> set[tuple[str, str]]:
        """Each name and version in the lock."""
        text = read_text(self.lock, MAX_LOCK_BYTES) if self.lock else ""
        if self.managers == ["pnpm"]:
            return pnpm_packages(text)
        if self.managers == ["bun"]:
            return set(re.findall(r'(?m)^ +"[^"]+": \["(@?[^@"]+)@([^"]+)"', text))
        if self.is_berry:
            return set(re.findall(r'(?m)^  resolution: "(@?[^@"]+)@npm:([^":]+)', text))
        if self.managers == ["yarn"]:
            entry = r'(?m)^"?(?:[^@\s]+@npm:(?=\D))?(@?[^@\s"]+)@.*\n  version:? "?([^"\s]+)'
            return set(re.findall(entry, text))
        entry = r'node_modules/((?:@[^/"]+/)?[^/"]+)": \{\s+"version": "([^"]+)"'
        return set(re.findall(entry, text))


def is_of_newer_yarn(lock: str) -> bool:
    return "\n__metadata:" in lock


def pnpm_packages(lock: str) -> set[tuple[str, str]]:
    return set(re.findall(r"(?m)^  '?/?(@?[^@\s']+)@([^(\s':]+)", lock))


def _is_workspace(folder: Path) -> bool:
    return "workspaces" in read_package(folder) or (folder / "pnpm-workspace.yaml").is_file()
