"""The Python that a notice's command failed in, and whether a later fix would reach it."""

import os
from collections.abc import Iterator

from detour.ecosystems.python.environment import find_environment
from detour.ecosystems.python.venvs import is_venv
from detour.fix.proposal import Situation
from detour.fix.relaunch import again, with_on_path
from detour.host.project_files import folders_up
from detour.store.notices import Notice
from detour.store.scene import Scene, active_environment
from detour.store.state import names_in
from detour.text import Message, say


def failed(situation: Situation) -> str | None:
    """None if a runner builds it anew for each run."""
    found = find_environment(situation)
    return str(found.python) if found and found.kind not in ("tox", "isolated") else None


def changed(situation: Situation, notice: Notice, scene: Scene | None) -> Message | None:
    if scene and scene.interpreter:
        if os.path.exists(scene.interpreter) and failed(situation) == scene.interpreter:
            return None
        return say("fix.other_python", python=scene.interpreter, command=again(notice.command))
    needs = situation.of_kind("missing-dependency", "missing-fixture")
    if (notice.run_id and scene and scene.variables) or not needs:
        return None
    # Which one was active is not known. That does no harm if all lead to the same Python.
    possible = {*filter(None, [active_environment(os.environ)])}
    if hint := scene and active_environment(scene.variables or {}):
        if not os.path.isdir(hint):
            return say(
                "fix.other_python", python=f"{hint}/bin/python", command=again(notice.command)
            )
        possible.add(hint)
    else:
        possible.update(_venvs_around(situation))
    found = {failed(_activated(situation, os.path.realpath(each))) for each in possible}
    if len(found) < 2:
        return None
    return say(
        "fix.which_python", pythons=sorted(filter(None, found)), command=again(notice.command)
    )


def _venvs_around(situation: Situation) -> Iterator[str]:
    for folder in folders_up(situation.cwd, situation.root):
        yield from (str(folder / name) for name in names_in(str(folder)) if is_venv(folder / name))


def _activated(situation: Situation, prefix: str) -> Situation:
    return situation._replace(step=with_on_path(situation, f"{prefix}/bin", VIRTUAL_ENV=prefix))
