"""What the lock files of npm, pnpm, Yarn and Bun pin, and what a workspace asks for."""

import json
import re
from collections.abc import Iterable, Iterator

from detour.core.pins import Pin, Pins
from detour.core.ranges import admits
from detour.ecosystems.node.project import NodeProject, read_package
from detour.host.project_files import read_text

_NAME = r"""(@?[^@\s"']+)"""
_YARN = re.compile(rf'(?m)^("?{_NAME}@.*):\n(  version:? "?([^"\s]+).*\n(?: .*\n?)*)')
_ENTRIES = {
    "pnpm-lock.yaml": rf"(?m)^  '?/?{_NAME}@(\d[^(\s':]*).*\n((?:    .*\n?)*)",
    "bun.lock": rf'(?m)^ +"[^"]+": \["{_NAME}@(\d[^"]*)"(.*)',
}
_IN_A_CATALOG = rf"""(?m)^ +["']?{_NAME}["']?: ["']?([^"'#\n]+)"""
_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies")


def pins_in(name: str, text: str) -> Pins:
    """Of the lock file of this name."""
    pins: dict[str, list[Pin]] = {}
    for package, version, entry in _entries(name, text.replace("\r\n", "\n")):
        pins.setdefault(package, []).append(Pin(version, entry))
    return pins


def _entries(name: str, text: str) -> Iterable[tuple[str, str, str]]:
    if name == "yarn.lock":
        found = _YARN.findall(text)
        return [(n, version, entry) for _, n, entry, version in found if "use.local" not in version]
    if name in _ENTRIES:
        return re.findall(_ENTRIES[name], text)
    try:
        return [
            (path.rpartition("node_modules/")[2], str(entry["version"]), json.dumps(entry))
            for path, entry in json.loads(text.removeprefix("\ufeff"))["packages"].items()
            if "node_modules/" in path and "version" in entry
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def ranges_of(package: dict[str, object], *more: str) -> Iterator[tuple[str, str]]:
    """Each name and range that a package.json asks for, also in `more` sections."""
    for section in map(package.get, (*_SECTIONS, *more)):
        if isinstance(section, dict):
            yield from ((name, each) for name, each in section.items() if isinstance(each, str))


def asked_for(project: NodeProject) -> list[tuple[str, str]]:
    packages = map(read_package, project.members)
    more = ("overrides", "resolutions", "catalog")
    catalogs = re.findall(_IN_A_CATALOG, read_text(project.top / "pnpm-workspace.yaml"))
    return [*(pair for each in packages for pair in ranges_of(each, *more)), *catalogs]


def yarn_draft(lock: str, ranges: Iterable[tuple[str, str]], protocol: str) -> str:
    """Yarn pins by range, so a reworded one would get the newest version. Give it the old one."""
    entries = _YARN.findall(lock := lock.replace("\r\n", "\n"))
    known = {each.strip('" ') for header, *_ in entries for each in header.split(",")}
    for name, wanted in dict.fromkeys(ranges):
        fitting = [entry for _, n, entry, v in entries if n == name and admits(wanted, v)]
        if fitting and (descriptor := f"{name}@{protocol}{wanted}") not in known:
            lock += f'\n"{descriptor}":\n{fitting[-1]}'
    return lock
