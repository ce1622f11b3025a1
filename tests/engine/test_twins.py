"""Which other notices a fix closes."""

import pytest

from detour.core.model import Failure, Finding
from detour.engine.notice_scene import twins_of
from detour.store import notices
from detour.store.scene import Checkout, Scene

YAML = Finding("missing-dependency", "python", "No module named 'yaml'", code="ModuleNotFoundError")
SIX = YAML._replace(message="No module named 'six'")
CHALK = Finding("missing-dependency", "node", "Cannot find module 'chalk'", "a/index.js")
BEHIND = Finding("push-non-fast-forward", "git", "! [rejected] main -> main (fetch first)")
SCENE = Scene((Checkout("/project", "main", "1"),), {}, "/env/bin/python")


@pytest.mark.parametrize(
    ("fixed", "other", "scene", "is_twin"),
    [
        ([YAML], [YAML._replace(path="tool.py")], SCENE, True),
        ([YAML, SIX], [SIX], SCENE._replace(interpreter="/env/bin/python3"), True),
        ([YAML], [YAML, SIX], SCENE, False),
        ([YAML], [YAML], SCENE._replace(interpreter="/other/bin/python"), False),
        ([YAML], [YAML], SCENE._replace(checkouts=(Checkout("/project", "feat", "2"),)), False),
        ([CHALK], [CHALK._replace(path="b/index.js")], SCENE, False),
        ([BEHIND], [BEHIND], SCENE, False),
    ],
)
def test_a_twin_has_no_fault_or_scene_of_its_own(tmp_path, fixed, other, scene, is_twin):
    def leave(command, findings, scene):
        failure = Failure("error", command, 1)
        return notices.leave(root, root, failure, findings[0].kind, (*findings,), scene=scene)

    root = str(tmp_path)
    notice, second = leave("one", fixed, SCENE), leave("two", other, scene)
    assert twins_of(notice, root) == [second] * is_twin
