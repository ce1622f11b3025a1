"""Lock files: what they pin, and how they would read after a manifest changes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import DetourError
from detour.ecosystems.python.dependencies.requirements import key
from detour.ecosystems.python.environment import Environment
from detour.ecosystems.python.project import MAX_LOCK_BYTES, read_toml, table
from detour.fix.installing import last_words
from detour.host.programs import run_tool
from detour.host.project_files import folders_up, read_text
from detour.host.shadow import shadow
from detour.text import say

TOOLS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
# Poetry 1 upgrades everything without `--no-update`, which Poetry 2 rejects.
_RELOCK = {"uv": [["lock"]], "poetry": [["lock"], ["lock", "--no-update"]]}


class Lock(NamedTuple):
    path: Path
    packages: Mapping[str, list[dict[str, Any]]]  # a name may have one entry per platform

    @property
    def tool(self) -> str:
        return TOOLS[self.path.name]

    def versions(self, name: str) -> set[str]:
        entries = self.packages.get(key(name), [])
        return {str(entry["version"]).lstrip("=") for entry in entries if "version" in entry}

    @property
    def not_from_an_index(self) -> set[str]:
        return {name for name, entries in self.packages.items() if any(map(_is_direct, entries))}

    def pins(self) -> dict[str, list[str]]:
        """Constraint lines by name."""
        return {
            name: [_pin(name, entry, len(entries) > 1) for entry in entries if "version" in entry]
            for name, entries in self.packages.items()
            if not any(map(_is_direct, entries))
        }

    def is_needed_by_another(self, name: str) -> bool:
        """Whether it is locked for another package's sake, and not for the project's."""
        if self.tool == "pipenv":
            return key(name) in self.packages  # it does not say why
        entries = [entry for each in self.packages.values() for entry in each]
        users = [entry for entry in entries if key(name) in _dependencies(entry)]
        return bool(users) and not any(map(_is_direct, users))


def _is_direct(entry: Mapping[str, Any]) -> bool:
    source = table(entry, "source")
    on_an_index = not source or "registry" in source or source.get("type") == "legacy"
    return not on_an_index or any(field in entry for field in ("git", "path", "file"))


def _dependencies(entry: Mapping[str, Any]) -> set[str]:
    lists = [entry.get("dependencies", [])]
    for field in ("optional-dependencies", "dev-dependencies"):
        lists += table(entry, field).values()
    items = (item for each in lists if isinstance(each, list | dict) for item in each)
    texts = (str(table(item).get("name", item)) for item in items)
    return {
        key(text.translate(dict.fromkeys(map(ord, "<>=!~;["), " ")).partition(" ")[0])
        for text in texts
    }


def _pin(name: str, entry: Mapping[str, Any], forked: bool) -> str:
    markers = entry.get("resolution-markers") or entry.get("markers") or []
    markers = [markers] if isinstance(markers, str) else markers
    markers = markers.values() if isinstance(markers, dict) else markers
    condition = " or ".join(f"({marker})" for marker in markers) if forked else ""
    return f"{name}=={str(entry['version']).lstrip('=')}" + (f" ; {condition}" if condition else "")


def read_lock(path: Path) -> Lock:
    entries = read_toml(path, MAX_LOCK_BYTES).get("package")
    if path.name == "Pipfile.lock":
        try:
            document = json.loads(read_text(path, MAX_LOCK_BYTES))
        except (ValueError, RecursionError):
            document = {}
        merged = {**table(document, "develop"), **table(document, "default")}
        entries = [{**table(entry), "name": name} for name, entry in merged.items()]
    packages: dict[str, list[dict[str, Any]]] = {}
    for entry in entries if isinstance(entries, list) else []:
        if name := table(entry).get("name"):
            packages.setdefault(key(str(name)), []).append(entry)
    return Lock(path, packages)


def find_lock(project: Path, root: Path) -> Lock | None:
    """The project's lock, or that of the uv workspace of which it is a member."""
    if own := next((project / name for name in TOOLS if (project / name).is_file()), None):
        return read_lock(own)
    for folder in folders_up(project, root)[1:]:
        if (folder / "uv.lock").is_file():
            lock = read_lock(folder / "uv.lock")
            sources = (table(entry, "source") for each in lock.packages.values() for entry in each)
            member = project.relative_to(folder).as_posix()
            return lock if any(member in source.values() for source in sources) else None
    return None


def relock(
    lock: Lock, root: Path, edited: Mapping[Path, bytes], environment: Environment
) -> tuple[Lock, bytes]:
    """The lock for the `edited` manifests, with every pin kept. Nothing real is written."""
    env = {**environment.env, "VIRTUAL_ENV": str(environment.prefix)}
    env = {name: value for name, value in env.items() if name not in ("UV_FROZEN", "UV_LOCKED")}
    problem = say("deps.lock_tool_needed", lock=lock.path.name, tool=lock.tool)
    for attempt, arguments in enumerate(_RELOCK.get(lock.tool, [])):
        with shadow(root, {**edited, lock.path: lock.path.read_bytes()}) as top:
            copy = top / lock.path.relative_to(root)
            python = ("--python", str(environment.python)) if lock.tool == "uv" else ()
            done = run_tool([lock.tool, *arguments, *python], copy.parent, env=env)
            if not done.ok:
                if done.code != 127 and not attempt:
                    output = last_words(done)
                    problem = say("deps.relock_failed", lock=lock.path.name, output=output)
                break
            new = read_lock(copy)._replace(path=lock.path)
            kept = lock.packages.keys() - lock.not_from_an_index
            moved = sorted(name for name in kept if not lock.versions(name) <= new.versions(name))
            if not moved:
                return new, copy.read_bytes()
            problem = say("deps.lock_would_move", lock=lock.path.name, names=moved[:5])
    raise DetourError(problem)
