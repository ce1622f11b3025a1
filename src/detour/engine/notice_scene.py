"""Return to the scene of a notice, or say why a fix would now land somewhere else."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from detour.core.kinds import KINDS
from detour.ecosystems.parts import interpreters
from detour.engine.repair.observe import Observation
from detour.engine.results import DetourRecord
from detour.fix.proposal import Situation
from detour.fix.relaunch import again
from detour.git.calls import git
from detour.store.checkpoint import MOST_NAMED
from detour.store.notices import Notice
from detour.store.scene import VARIABLES, Checkout, Scene, active_environment, capture, workplaces
from detour.text import Message, say

IN_THE_FILE = ("missing-import", "missing-fixture", "lint-errors", "type-errors")
# Git rewrites one of these whenever it switches branch; then whenever it commits, resets or stops.
_SWITCH_TRACES = ("HEAD", "reftable/tables.list")
_MOVE_TRACES = (*_SWITCH_TRACES, "logs/HEAD", "MERGE_HEAD", "REBASE_HEAD", "AUTO_MERGE")


def scene_for(situation: Situation) -> Scene:
    where, line = situation.step.cwd, situation.failure.command
    found = (part.failed(share) for part, share in interpreters(situation))
    return capture(where, line, situation.env, next(filter(None, found), None))


def variables_of(notice: Notice, scene: Scene | None) -> dict[str, str]:
    """What to lay over Detour's environment. An empty value stands for one that was not set."""
    if (stored := _known_variables(notice, scene)) is None:
        return {}
    return {name: stored.get(name, "") for name in VARIABLES if name in {*stored, *os.environ}}


def _known_variables(notice: Notice, scene: Scene | None) -> Mapping[str, str] | None:
    """An agent's hook has the agent's variables. Its shell inherits them, but may add to them."""
    if scene is None or scene.variables is None or notice.run_id:
        return scene and scene.variables
    is_hint_all_we_have = active_environment(scene.variables) and not active_environment(os.environ)
    return scene.variables if is_hint_all_we_have else None


def what_changed(notice: Notice, scene: Scene | None, seen: Observation) -> Message | None:
    subject = KINDS[seen.diagnosis.kind].acts_on
    checkouts = scene.checkouts if scene else map(Checkout, workplaces(notice.cwd, notice.command))
    for then in checkouts:
        if not os.path.isdir(then.folder):
            return folder_gone(notice, then.folder)
        if subject == "repository":
            continue
        now = Checkout.of(then.folder)
        if subject == "branch" and _was_rejected(now.branch, notice):
            continue
        if reason := _moved(notice, subject, then, now) if scene else _traced(notice, subject, now):
            return reason
    reasons = (part.changed(share, notice, scene) for part, share in interpreters(seen.situation))
    return next(filter(None, reasons), None)


def overtaken(notice: Notice, seen: Observation, tried: Sequence[DetourRecord]) -> Message | None:
    """Whether someone else got there first. A detour would then explain a fault that is no more."""
    details = [each.detail for each in tried if each.detail]
    if installed := next((each for each in details if each.key == "fix.installed_since"), None):
        return installed
    is_at_the_scene = not any(each.key.startswith("fix.") for each in details)
    if not is_at_the_scene or any(each.outcome != "declined" for each in tried):
        return None
    findings = [each for each in seen.diagnosis.findings if each.kind in IN_THE_FILE]
    paths = {seen.situation.locate(printed) for printed in {each.path for each in findings}}
    if not paths or not all(path and notice.is_older_than(path) for path in paths):
        return None
    files = sorted(seen.situation.relative(path) for path in paths if path)
    return say("fix.changed_since", files=files[:MOST_NAMED])


def folder_gone(notice: Notice, folder: str) -> Message:
    return say("fix.folder_gone", folder=folder, notice=notice.id)


def _was_rejected(branch: str | None, notice: Notice) -> bool:
    """Git's own words show that the push was of this branch, whichever was checked out."""
    return bool(branch and re.search(rf"\[rejected\] +{re.escape(branch)} -> ", notice.plain_error))


def _moved(notice: Notice, subject: str, then: Checkout, now: Checkout) -> Message | None:
    if subject == "commit":  # it is given the commit, wherever HEAD is
        return None
    if subject == "conflict":
        is_same = then[:-1] == now[:-1] and set(now.conflicts) <= set(then.conflicts)
        return None if is_same else _other_conflict(notice, now)
    if then.branch and then.branch == now.branch:
        return None
    if then.commit is None or (then.commit == now.commit and subject != "branch"):
        return None
    back = ("git", "switch", *([then.branch] if then.branch else ["--detach", then.commit[:12]]))
    return say("fix.other_checkout", then=back[-1], back=shlex.join(back), notice=notice.id)


def _traced(notice: Notice, subject: str, now: Checkout) -> Message | None:
    """With no scene, a git fix is safe if git's own files show no move since the notice."""
    if subject not in ("commit", "conflict", "branch"):
        return None
    folder = git(Path(now.folder), "rev-parse", "--absolute-git-dir")
    traces = _SWITCH_TRACES if subject == "branch" else _MOVE_TRACES
    if not folder.ok or not any(notice.is_older_than(f"{folder.text}/{n}") for n in traces):
        return None
    if subject == "conflict":
        return _other_conflict(notice, now)
    return say("fix.head_moved", command=again(notice.command))


def _other_conflict(notice: Notice, now: Checkout) -> Message:
    if now.conflicts and now.operation:
        command = f"detour run -- git {now.operation} --continue"
        return say("fix.other_conflict", command=command, notice=notice.id)
    return say("fix.conflict_over", notice=notice.id)
