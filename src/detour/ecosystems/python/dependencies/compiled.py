"""Keep the output of pip-compile and its kin in step with a new declaration."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from detour.core.errors import DetourError
from detour.ecosystems.python.dependencies.choice import Chooser
from detour.ecosystems.python.dependencies.editing import edit_text
from detour.ecosystems.python.dependencies.groups import Group
from detour.ecosystems.python.dependencies.manifest import Manifest
from detour.ecosystems.python.dependencies.requirements import (
    RequirementsFile,
    add_pins,
    key,
    parse_all,
)
from detour.text import say


def compiled_pins(manifest: Manifest, wanted: Sequence[str]) -> dict[str, list[str]]:
    """Constraint lines by name. Where files disagree, one that holds a wanted name wins."""
    names = set(map(key, wanted))
    pins: dict[str, list[str]] = {}
    for file in sorted(manifest.pinning_files, key=lambda each: len(_names(each) & names)):
        here: dict[str, list[str]] = {}
        for each in file.requirements:
            marker = f" ; {each.marker}" if each.marker else ""
            here.setdefault(key(each.name), []).append(f"{each.name}{each.specifier}{marker}")
        pins |= here
    return pins


def add_to_compiled(
    chooser: Chooser,
    places: Mapping[str, list[Group]],
    added: Mapping[str, str],
) -> dict[Path, bytes]:
    """The new content of each compiled file that one of `places` feeds."""
    files: dict[Path, bytes] = {}
    for name, groups in places.items():
        outputs = list(_fed_by(groups, chooser.manifest))
        closure = _closure(chooser, name, added) if outputs else {}
        for file, via in outputs:
            if file.hashed:  # only its compiler can list the hashes for every platform
                raise DetourError(say("deps.hashed", name=name, file=file.path.name))
            data = files.get(file.path) or file.path.read_bytes()
            pins = {
                each: (version, via if each == key(name) else user)
                for each, (version, user) in closure.items()
                if each not in _names(file) and f"\n{each}==".encode() not in b"\n" + data
            }
            files[file.path] = edit_text(data, partial(add_pins, pins=pins))
    return files


def _names(file: RequirementsFile) -> set[str]:
    return {key(each.name) for each in file.requirements}


def _fed_by(groups: list[Group], manifest: Manifest) -> Iterator[tuple[RequirementsFile, str]]:
    """Compiled files that must hold what `groups` declare, each with its `# via` remark."""
    compiled = [file for file in manifest.files if file.compiled]
    waiting = [(group.path, group) for group in groups]
    seen: set[Path] = set()
    while waiting:
        source, group = waiting.pop(0)
        for file in manifest.files:
            if file.path in seen:
                continue
            if file in compiled and _is_compiled_from(file, source, group):
                yield file, _via(file, source if source != file.path else group.path, manifest)
            elif source not in file.includes:
                continue
            seen.add(file.path)
            waiting.append((file.path, group))


def _is_compiled_from(file: RequirementsFile, source: Path, group: Group) -> bool:
    if source.suffix == ".in" and source.with_suffix(".txt") == file.path:
        return True
    words = file.header.replace("=", " ").split()
    if source == group.path and group.syntax != "lines":
        from_it = "export" in words or source.name in map(os.path.basename, words)
        return from_it and (not group.name or group.name in words or "--all-extras" in words)
    return source.suffix == ".in" and source.name in map(os.path.basename, words)


def _via(file: RequirementsFile, source: Path, manifest: Manifest) -> str:
    if source.suffix not in (".in", ".txt"):
        return f"{manifest.name} ({source.name})"
    from_project = os.path.relpath(file.path.parent, manifest.project) + "/" in file.header
    return f"-r {os.path.relpath(source, manifest.project if from_project else file.path.parent)}"


def _closure(chooser: Chooser, name: str, added: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """{distribution: (version, what needs it)} for `name` and everything below it."""
    installed = chooser.installed
    needs = {**installed.needs, **chooser.installer.needs_of(dict(added))}
    versions = {**installed.versions, **added}
    found, waiting = dict[str, tuple[str, str]](), [(key(name), "")]
    while waiting:
        each, user = waiting.pop(0)
        if each in versions and each not in found:
            found[each] = versions[each], user
            required = filter(installed.applies, parse_all(needs.get(each, ())))
            waiting += [(key(requirement.name), each) for requirement in required]
    # pip-compile leaves these out unless told otherwise.
    return {
        each: pin for each, pin in found.items() if not pin[1] or each not in ("pip", "setuptools")
    }
