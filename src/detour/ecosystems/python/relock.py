"""relock: uv.lock or poetry.lock is behind pyproject.toml."""

from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import Requirement

from detour.core.pins import table_pins
from detour.ecosystems.python.dependencies.groups import pyproject_groups
from detour.ecosystems.python.dependencies.requirements import key, parse_all, rules_out
from detour.ecosystems.python.lock_files import poetry_options
from detour.ecosystems.python.project import read_toml, table
from detour.fix.proposal import Proposal, Situation
from detour.fix.relocking import Relocking, files_named, relock, stale_lock


def propose(situation: Situation) -> Proposal:
    if not (findings := situation.of_kind("stale-lock")):
        return None
    tool = findings[0].tool
    lock = stale_lock(situation, f"{tool}.lock")
    manifests = files_named(situation, lock.parent, "pyproject.toml")
    wanted = [each for path in manifests for each in _requirements(path)]

    def is_asked(name: str, version: str) -> bool:
        return any(key(each.name) == key(name) and rules_out(each, version) for each in wanted)

    env = {k: v for k, v in situation.env.items() if k not in ("UV_FROZEN", "UV_LOCKED")}
    env["POETRY_VIRTUALENVS_CREATE"] = "false"  # or it makes one for the stand-in
    options = poetry_options(lock.parent, "") if tool == "poetry" else ()
    argv = (tool, "lock", *options)
    return relock(situation, Relocking(lock, argv, env, manifests, table_pins, is_asked))


def _requirements(pyproject: Path) -> Iterator[Requirement]:
    for group in pyproject_groups(pyproject):
        yield from group.requirements
    settings = table(read_toml(pyproject), "tool", "uv")
    for name in ("constraint-dependencies", "override-dependencies"):
        yield from parse_all(listed if isinstance(listed := settings.get(name), list) else ())
