"""The whole catalog is held to one promise: no force-push, and nothing destructive unasked."""

import ast
from pathlib import Path

import pytest

import detour
from detour.core.kinds import KINDS
from detour.core.shell import contains_force_push
from support.remotes import Team, run, subjects

SOURCE = Path(detour.__file__).parent
EVERY_CONSENT = ["--yes", *(word for kind in KINDS for word in ("--allow", kind))]


def literal_pushes(source):
    """Each call, tuple or list that holds the word "push", as the argv that its literals give."""
    for node in ast.walk(ast.parse(source)):
        parts = node.args if isinstance(node, ast.Call) else getattr(node, "elts", [])
        words = [
            inner.value
            for part in parts
            for inner in ast.walk(part)
            if isinstance(inner, ast.Constant) and isinstance(inner.value, str)
        ]
        if "push" in words:
            yield ["git", *(f"{w}x" if w == "+" else w for w in words[words.index("push") :])]


@pytest.mark.parametrize("code", ['git(cwd, "push", "-f")', '("git", "push", name, f"+{ref}")'])
def test_the_search_finds_a_force_push(code):
    assert any(map(contains_force_push, literal_pushes(code)))


def test_no_detour_or_action_spells_a_force_push():
    files = [path for path in SOURCE.rglob("*.py") if "core" not in path.parts]
    pushes = [argv for path in files for argv in literal_pushes(path.read_bytes())]
    assert pushes
    assert [argv for argv in pushes if contains_force_push(argv)] == []


@pytest.mark.parametrize("name", KINDS)
def test_no_kind_suggests_a_force_push_or_destroys_unasked(name):
    kind = KINDS[name]
    assert not any(map(contains_force_push, kind.commands))
    assert not (kind.destructive and kind.safety == "auto")


@pytest.mark.parametrize("branch", ["+main", "topic"])
def test_with_every_consent_a_colleagues_commit_stays(tmp_path, branch):
    team = Team(tmp_path)
    team.theirs.git("push", "-q", "origin", f"HEAD:refs/heads/{branch}")
    team.ours.git("switch", "-qc", branch)
    team.diverge()
    team.theirs.git("push", "-q", "origin", f"HEAD:refs/heads/{branch}")

    result = team.ours.json("run", *EVERY_CONSENT, "--", "git", "push")

    assert result["status"] == "REPAIRED"
    assert subjects(team.remote, f"refs/heads/{branch}") == ["Ours", "Theirs", "Start"]
    assert subjects(team.remote) == ["Theirs", "Start"]


def test_a_force_push_of_the_users_own_is_not_helped_along(tmp_path):
    team = Team(tmp_path)
    team.ours.git("branch", "--unset-upstream")
    team.diverge()
    assert run(team.ours, "git", "push", "--force", yes=True)["status"] == "FAILED"
    assert subjects(team.remote) == ["Theirs", "Start"]
