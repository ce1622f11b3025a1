"""Several commands may fail on one fault. Once it has gone, all of their notices close."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping

from detour.core.kinds import KINDS
from detour.core.model import Finding
from detour.core.redaction import redact
from detour.store import notices
from detour.store.notices import Notice
from detour.store.scene import VARIABLES, Scene, active_environment

Fault = tuple[str, ...]


def twins_of(notice: Notice, root: str) -> list[Notice]:
    return showing(
        root, notice.cwd, notice.findings, lambda: notices.scene_of(root, notice), notice.id
    )


def showing(
    root: str, cwd: str, findings: Collection[Finding], scene: Callable[[], Scene | None], own: str
) -> list[Notice]:
    """Other commands' notices that show nothing but these faults, at the same scene."""
    others = [each for each in notices.open_notices(root) if each.id != own and each.cwd == cwd]
    faults = _faults(findings) if others else set()
    alike = [each for each in others if _is_comparable(each) and _faults(each.findings) <= faults]
    if not alike or not (here := scene()):
        return []
    scenes = ((each, notices.scene_of(root, each)) for each in alike)
    return [each for each, its in scenes if its and _place(each, its) == _place(each, here)]


def close_fixed(
    root: str, twins: list[Notice], found: Collection[Finding], fixed: Collection[Finding]
) -> list[Notice]:
    """Those of `twins` of which nothing is left, now that some of what was `found` is `fixed`."""
    gone = _faults(fixed) - _faults({*found} - {*fixed}) if twins else set()
    ripe = [each for each in twins if _faults(each.findings) <= gone]
    # A repair takes time, in which a command may have failed anew.
    closed = [each for each in notices.open_notices(root) if each in ripe] if ripe else []
    for each in closed:
        notices.close(root, each.id)
    return closed


def close_passed(root: str, name: str, env: Mapping[str, str] | None = None) -> None:
    """A notice's command has passed; in `env`, if it is known that it did so with no help."""
    for notice in (each for each in notices.open_notices(root) if each.id == name):
        own = {(f.path, f.test) for f in notice.findings}
        is_installed = env is not None and _is_as_it_was(notice, root, env)
        for twin in twins_of(notice, root):
            # A file that has dropped an import says nothing of another that has kept it.
            if is_installed or own.issuperset((f.path, f.test) for f in twin.findings):
                notices.close(root, twin.id)
    notices.close(root, name)


def _is_as_it_was(notice: Notice, root: str, env: Mapping[str, str]) -> bool:
    """Whether the same files have passed in the same environment."""
    scene = notices.scene_of(root, notice)
    if not scene or scene.variables != {name: env[name] for name in VARIABLES if name in env}:
        return False
    paths = {os.path.join(notice.cwd, each.path) for each in notice.findings}
    return all(os.path.isfile(path) and not notice.is_older_than(path) for path in paths)


def _is_comparable(notice: Notice) -> bool:
    """Of other kinds, equal findings may be about different things, such as two remotes."""
    if not (kind := KINDS.get(notice.kind)) or all(f.kind != notice.kind for f in notice.findings):
        return False
    is_of_tests = all(finding.test for finding in notice.findings)
    return is_of_tests or kind.one_click or kind.acts_on == "repository"


def _faults(findings: Iterable[Finding]) -> set[Fault]:
    """An environment lacks a Python package whichever file imports it."""
    return {
        (f.kind, redact(f.message), *(() if f.code == "ModuleNotFoundError" else (f.path, f.test)))
        for f in findings
    }


def _place(notice: Notice, scene: Scene) -> tuple[object, ...]:
    """Only a fault of git's own is tied to a commit; one in the files outlasts a new one."""
    acts_on = KINDS[notice.kind].acts_on
    if acts_on == "repository":
        return tuple(each.folder for each in scene.checkouts)
    if acts_on in ("commit", "conflict"):
        return scene.checkouts
    branches = [(each.folder, each.branch or each.commit) for each in scene.checkouts]
    if acts_on == "code" and notice.kind != "missing-dependency":  # it is the file that is at fault
        return (branches,)
    programs = os.path.dirname(scene.interpreter or "")
    return branches, programs, active_environment(scene.variables or {})
