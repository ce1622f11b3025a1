"""Which folders named `vendor` hold other people's code."""

import pytest

from detour.core.model import Failure, Step
from detour.fix.derived import Derived
from detour.fix.proposal import Situation
from detour.git.worktree import Worktree


@pytest.mark.parametrize(
    ("file", "text", "beside", "is_copied"),
    [
        ("src/pages/vendor/list.ts", "", "src/pages/vendor/edit.ts", False),
        ("shop/vendor/models.py", "", "LICENSE", False),
        ("vendor/a.js", "", "b", True),
        ("web/static/vendor/a.js", "", "b", True),
        ("api/vendor/a/a.go", "", "api/go.mod", True),
        ("shop/vendor/six.py", "# Copyright 2010 B. P.", "b", True),
        ("shop/vendor/a/a.js", "", "shop/vendor/a/LICENSE", True),
        ("shop/vendor/a/a.rs", "", "shop/vendor/a/Cargo.toml", True),
    ],
)
def test_a_vendor_folder_is_left_on_any_sign_of_a_copy(project, file, text, beside, is_copied):
    root = project.write({file: text, beside: ""}).root
    situation = Situation(Worktree(root), root, Step("step", ()), Failure(""), ())
    assert Derived(situation).holds(root / file, text.encode()) == is_copied
