"""What a project asks of its environment, and where the environment differs."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement

from detour.core.pins import table_pins
from detour.core.shell import commands
from detour.core.tools import tool
from detour.ecosystems.python.actions.packages import installed_in
from detour.ecosystems.python.dependencies.installed import Installed, survey
from detour.ecosystems.python.dependencies.locks import TOOLS
from detour.ecosystems.python.dependencies.manifest import Manifest
from detour.ecosystems.python.dependencies.requirements import key, parse_all, rules_out
from detour.ecosystems.python.environment import Environment, find_environment, is_python
from detour.ecosystems.python.project import MAX_LOCK_BYTES, nearest_project
from detour.ecosystems.python.venvs import project_venv
from detour.fix.proposal import Situation
from detour.fix.suspicion import failing_files, once, printed, start_of
from detour.fix.tasks import text_of
from detour.host.project_files import folders_up, read_text

Asked = dict[str, list[tuple[Path, Requirement]]]


class Setting(NamedTuple):
    """The environment that failed, and the project of the failing code."""

    environment: Environment
    manifest: Manifest
    versions: Mapping[str, str]
    survey: Callable[[], Installed]  # it starts Python, so most failures do without


class Difference(NamedTuple):
    source: Path
    requirement: Requirement
    is_lock_stale: bool = False


@once
def setting_of(situation: Situation) -> Setting | None:
    file = next(iter(failing_files(situation, (".py",))), None)
    if not (found := find_environment(situation, file)):
        return None
    manifest = Manifest(nearest_project(file or situation.cwd, situation.root), situation.root)
    if found.kind == "system" and (venv := _used_out_of_sight(situation, manifest.project)):
        found = found._replace(python=venv / "bin/python", kind="venv")
    return Setting(found, manifest, installed_in(found.prefix), cache(lambda: survey(found)))


def _used_out_of_sight(situation: Situation, project: Path) -> Path | None:
    """The project's environment, where the runner's recipe or the script names it."""
    line = commands(situation.failure.command)
    if any(is_python(word) or tool(word).ecosystem for each in line for word in each.words):
        return None
    text = text_of(situation.failure.command, start_of(situation))
    if any(tool(each.program).role == "tasks" for each in line):  # it may set PATH for all of them
        files = (situation.cwd / name for name in ("Makefile", "justfile"))
        text = "\n".join([text, printed(situation), *map(read_text, files)])
    elif text == situation.failure.command:
        return None  # it started nothing of the project's, and so neither may Detour
    venv = project_venv(project, situation.root)
    return (
        venv if venv and re.search(rf"{re.escape(venv.name)}\b|(?:uv|poetry) run", text) else None
    )


def asked_for(manifest: Manifest) -> Asked:
    """By the lists that a developer installs: not those for documentation or special uses."""
    lists = [(g.path, g.requirements) for g in manifest.groups if g.is_for_developers]
    pinning = map(manifest.group_of, manifest.pinning_files)
    lists += [
        (g.path, g.requirements) for g in pinning if g.is_for_developers or _constrains(g.path)
    ]
    asked: Asked = {}
    for path, requirements in lists:
        for each in requirements:
            asked.setdefault(key(each.name), []).append((path, each))
    return asked


def _constrains(path: Path) -> bool:
    return path.stem in ("constraints", "constraint") or path.stem.endswith("lock")


def differences(setting: Setting) -> Iterator[tuple[str, Difference]]:
    manifest, versions = setting.manifest, setting.versions
    asked, locked = asked_for(manifest), _locked(setting)
    for name, version in sorted(versions.items()):
        declared, pins = asked.get(name, []), locked.get(name, [])
        if not any(rules_out(each, version) for _, each in (*declared, *pins)):
            continue
        if name in manifest.not_from_an_index:
            continue
        applies = setting.survey().applies
        declared, pins = ([row for row in rows if applies(row[1])] for rows in (declared, pins))
        in_lock = manifest.lock is not None and name in manifest.lock.packages
        if difference := choose_pin(version, declared, pins, in_lock):
            yield name, difference


def choose_pin(
    version: str,
    declared: list[tuple[Path, Requirement]],
    locked: list[tuple[Path, Requirement]],
    in_lock: bool,
) -> Difference | None:
    """What an installed version ought to be, unless it is that already."""
    if in_lock:  # then a requirements file is only an export
        declared = [row for row in declared if row[0].suffix not in (".txt", ".in")]
    unmet = [row for row in declared if rules_out(row[1], version)]
    pins = locked or [row for row in declared if exact(row[1]) and not in_lock]
    if len({exact(each) for _, each in pins}) > 1:
        return None  # the files disagree, so none of them is the truth
    if pins and not any(rules_out(each, exact(pins[0][1])) for _, each in declared):
        return Difference(*pins[0]) if rules_out(pins[0][1], version) else None
    return Difference(*unmet[0], is_lock_stale=bool(in_lock or pins)) if unmet else None


def exact(requirement: Requirement) -> str:
    pins = (each.version for each in requirement.specifier if each.operator in ("==", "==="))
    return next((pin for pin in pins if "*" not in pin), "")


def _locked(setting: Setting) -> Asked:
    """Empty where a glance shows that all is as locked: parsing a large lock takes a while."""
    manifest = setting.manifest
    paths = (up / name for up in folders_up(manifest.project, manifest.root) for name in TOOLS)
    if not (path := next(filter(os.path.isfile, paths), None)):
        return {}
    glance = {key(n): pins for n, pins in table_pins(read_text(path, MAX_LOCK_BYTES)).items()}
    shared = glance.keys() & setting.versions.keys()
    if glance and all(pin.version == setting.versions[n] for n in shared for pin in glance[n]):
        return {}
    lock = manifest.lock
    lines = lock.pins() if lock else {}
    return {name: [(path, each) for each in parse_all(lines[name])] for name in lines}
