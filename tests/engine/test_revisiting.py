"""A notice is fixed where its command failed, or not at all."""

import json
import os
import shutil
from pathlib import Path

import pytest

from detour.core.model import Failure
from detour.diagnose import diagnose
from detour.store import notices
from detour.store.notices import open_notices
from detour.web.actions import Fixer
from support import needs
from support.remotes import Team, run, state, subjects
from support.runs import stored_bytes
from support.wheels import Index, make_venv

PYPROJECT = '[project]\nname = "shop"\nversion = "1"\ndependencies = ["six"]\n'


def edit_scene(scene=None):
    """By default, make the one notice as the first release stored it."""
    [path] = Path(os.environ["DETOUR_STATE_DIR"]).rglob("notices/*.json")
    data = json.loads(path.read_text())
    del data["scene"]
    path.write_text(json.dumps(data | ({"scene": scene} if scene else {})))


def declined(project, *flags, **options):
    """Why `detour fix` changed nothing."""
    before = state(project)
    result = project.json("fix", *(flags or ["--yes"]), **options)
    assert (result["applied"], result["exit_code"]) == (False, 1)
    assert state(project) == before
    assert open_notices(str(project.root))
    return result["handoff"]


def on_path(folder):
    return {"PATH": f"{folder}/bin:{os.environ['PATH']}"}


def active(folder):
    return on_path(folder) | {"VIRTUAL_ENV": str(folder)}


@pytest.fixture
def shop(project, tmp_path, monkeypatch):
    needs("uv")
    Index(tmp_path / "index", monkeypatch).add("six")
    project.commit({"pyproject.toml": PYPROJECT, "app.py": "import six\n"})
    make_venv(project / ".venv")
    make_venv(project / "other")
    return project


def mended(shop):
    names = (name for name in (".venv", "other") if (shop / name).exists())
    return [n for n in names if shop.call(shop / n / "bin/python", "app.py").returncode == 0]


@pytest.mark.parametrize("later", [lambda _: {}, active])
@pytest.mark.parametrize(
    ("how", "python"), [(active, "python"), (on_path, "python"), (lambda _: {}, "other/bin/python")]
)
def test_a_package_goes_into_the_environment_that_failed(shop, how, python, later):
    run(shop, python, "app.py", env=how(shop / "other"))
    assert shop.json("fix", "--yes", env=later(shop / ".venv"))["applied"]
    assert mended(shop) == ["other"]


def test_the_page_installs_there_too_and_keeps_its_own_variables(shop):
    notice = run(shop, "python", "app.py", env=active(shop / "other"))["steps"][0]["notice"]
    before = dict(os.environ)
    Fixer().fix(str(shop.root), notice, "missing-dependency", False)
    assert mended(shop) == ["other"]
    assert dict(os.environ) == before


def test_an_environment_activated_since_is_not_taken_for_the_runners(shop):
    shop.write({"bin/poetry": '#!/bin/sh\n[ "$1" = run ] && exec .venv/bin/python app.py\n'})
    (shop / "bin/poetry").chmod(0o755)
    run(shop, "poetry", "run", "python", "app.py", env=on_path(shop.root))
    assert shop.json("fix", "--yes", env=active(shop / "other"))["applied"]
    assert mended(shop) == [".venv"]


def test_a_failure_in_conda_installs_nothing_into_the_projects_environment(shop, tmp_path):
    conda = make_venv(tmp_path / "envs/science")
    (conda / "conda-meta").mkdir()
    run(shop, "python", "app.py", env=on_path(conda) | {"CONDA_PREFIX": str(conda)})
    assert "conda" in declined(shop, env=active(shop / ".venv"))


@pytest.mark.parametrize("python", ["python", "other/bin/python"])
def test_a_deleted_environment_is_not_replaced_by_another(shop, python):
    run(shop, python, "app.py", env=active(shop / "other"))
    shutil.rmtree(shop / "other")
    assert f"`detour run -- {python} app.py`" in declined(shop, env=active(shop / ".venv"))


def test_without_a_scene_two_environments_are_a_doubt_and_one_is_not(shop):
    run(shop, "python", "app.py", env=active(shop / ".venv"))
    edit_scene()
    assert "does not say which" in declined(shop)
    shutil.rmtree(shop / "other")
    assert shop.json("fix", "--yes")["applied"]
    assert mended(shop) == [".venv"]


def test_without_a_scene_the_command_may_name_the_environment(shop):
    run(shop, "other/bin/python", "app.py")
    edit_scene()
    assert shop.json("fix", "--yes")["applied"]
    assert mended(shop) == ["other"]


def test_a_hooks_environment_is_only_a_hint(shop, monkeypatch):
    failure = Failure(shop.call("other/bin/python", "app.py").stderr, "python app.py", 1)
    with monkeypatch.context() as patch:
        for name, value in active(shop / "other").items():
            patch.setenv(name, value)
        root, found = str(shop.root), diagnose(failure)
        notices.leave(root, root, failure, found.kind, found.findings)
    assert "does not say which" in declined(shop, env=active(shop / ".venv"))
    assert shop.json("fix", "--yes")["applied"]
    assert mended(shop) == ["other"]


def test_no_secret_is_stored_with_a_scene(project):
    env = {"PIP_INDEX_URL": "plum-7f3a9", "PYTHONPATH": "https://me:pear-91c4e@example.invalid/"}
    assert run(project, "exit 3", env=env)["steps"][0]["notice"]
    assert b"plum-7f3a9" not in stored_bytes() and b"pear-91c4e" not in stored_bytes()


@pytest.mark.parametrize(
    "scene", [[1], {"checkouts": [{}]}, {"checkouts": [], "variables": {"PATH": "a\0"}}]
)
def test_a_damaged_scene_counts_as_none(project, scene):
    run(project, "exit 3")
    [notice] = notices.open_notices(str(project.root))
    assert notices.scene_of(str(project.root), notice)
    edit_scene(scene)
    assert notices.open_notices(str(project.root)) == [notice]
    assert notices.scene_of(str(project.root), notice) is None


def test_code_is_fixed_on_its_own_branch_only(shop):
    run(shop, ".venv/bin/python", "app.py")
    shop.git("switch", "-qc", "topic")
    shop.commit({"more.txt": ""})
    assert "`git switch main`" in declined(shop)
    shop.git("switch", "-q", "main")
    shop.commit({"later.txt": ""})
    assert shop.json("fix", "--yes")["applied"]


def test_a_folder_that_is_gone_is_not_replaced_by_its_parent(shop):
    shop.write({"part/app.py": "import six\n"})
    run(shop, "cd part && ../other/bin/python app.py")
    shutil.rmtree(shop / "part")
    assert "which is gone" in declined(shop)


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def at_risk(team):
    team.ours.git("switch", "-q", "--detach")
    commit = team.ours.commit({"idea.txt": "idea\n"})
    run(team.ours, "git", "push")
    return commit


@pytest.mark.parametrize(
    "move", ["switch -q --detach main", "switch -q main", "commit --amend -mx"]
)
def test_the_commit_of_the_notice_is_rescued_and_head_stays(team, at_risk, move):
    team.ours.git(*move.split())
    head, before = team.ours.git("rev-parse", "HEAD", "--abbrev-ref", "HEAD"), state(team.ours)
    assert team.ours.json("fix", "--yes")["applied"]
    assert team.ours.git("branch", "--format=%(objectname)", "--list", "rescue/*") == at_risk
    assert team.ours.git("rev-parse", "HEAD", "--abbrev-ref", "HEAD") == head
    assert team.ours.detour("undo").returncode == 0
    assert state(team.ours) == before


def test_commits_made_on_top_are_rescued_with_it(team, at_risk):
    later = team.ours.commit({"more.txt": ""})
    assert team.ours.json("fix", "--yes")["applied"]
    assert team.ours.git("rev-parse", team.ours.git("branch", "--show-current")) == later


def test_a_commit_that_has_a_branch_gets_no_second(team, at_risk):
    team.ours.git("switch", "-qc", "idea")
    assert "already on idea" in declined(team.ours)


@pytest.mark.parametrize("moves", [True, False])
def test_without_a_scene_only_an_unmoved_head_is_rescued(team, at_risk, moves):
    edit_scene()
    if moves:
        team.ours.git("switch", "-q", "--detach", "main")
        assert "git reflog" in declined(team.ours)
    else:
        assert team.ours.json("fix", "--yes")["applied"]
        assert "rescue/" in team.ours.git("branch", "--contains", at_risk)


@pytest.mark.parametrize("has_scene", [True, False])
@pytest.mark.parametrize("command", ["push", "push origin HEAD", "pull"])
def test_another_branch_is_never_rebased(team, command, has_scene):
    team.diverge()
    run(team.ours, "git", *command.split())
    if not has_scene:
        edit_scene()
    team.ours.git("switch", "-qc", "topic")
    team.ours.git("branch", "-qu", "origin/main")
    said = declined(team.ours, "--allow", "upstream-sync")
    assert "git pull --rebase" not in said
    if has_scene:
        assert "`git switch main`" in said
        team.ours.git("switch", "-q", "main")
        assert team.ours.json("fix", "--allow", "upstream-sync")["applied"]
        assert subjects(team.ours) == ["Ours", "Theirs", "Start"]


def test_the_rejected_branch_is_rebased_once_it_is_checked_out(team):
    team.diverge()
    team.ours.git("switch", "-qc", "topic")
    run(team.ours, "git", "push", "origin", "main")
    team.ours.git("switch", "-q", "main")
    assert team.ours.json("fix", "--allow", "upstream-sync")["applied"]


@pytest.mark.parametrize("has_scene", [True, False])
def test_a_later_merge_is_not_finished_for_an_earlier_one(project, has_scene):
    project.commit({"AUTHORS": "Ada\n"})
    for name in ("Bo", "Cy", "Di"):
        project.git("switch", "-qc", name, "main")
        project.commit({"AUTHORS": f"Ada\n{name}\n"})
    run(project, "git", "merge", "Bo")
    if not has_scene:
        edit_scene()
    assert project.detour("fix", "--dry-run").returncode == 0
    project.git("merge", "--abort")
    assert "--dismiss" in declined(project)
    project.call("git", "merge", "Cy")

    assert "`detour run -- git merge --continue`" in declined(project)
    assert run(project, "git", "merge", "--continue", yes=True)["status"] == "REPAIRED"
