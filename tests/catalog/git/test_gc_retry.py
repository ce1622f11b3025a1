import pytest

from support.remotes import hook, run, subjects

NOTICE = "Auto packing the repository for optimum performance."


@pytest.fixture
def project(project):
    project.commit({}, "Start")
    return project


@pytest.mark.parametrize("line", [False, True])
def test_a_commit_that_did_not_happen_is_repeated_without_gc(project, line):
    hook(project, "pre-commit", f'[ "$(git config gc.auto)" = 0 ] || {{ echo {NOTICE}; exit 1; }}')
    config, words = project.read(".git/config"), "git commit --allow-empty -m Two"

    result = run(project, *([f"cd . && {words}"] if line else words.split()))

    assert (result["status"], subjects(project)) == ("REPAIRED", ["Two", "Start"])
    assert project.read(".git/config") == config


def test_a_commit_that_died_while_packing_is_not_made_twice(project):
    for name in "ab":
        project.commit({name: name}, name)
        project.git("repack", "-q")
    for key, value in {"gc.autoPackLimit": "1", "gc.autoDetach": "false"}.items():
        project.git("config", key, value)
    project.git("config", "maintenance.strategy", "gc")
    # The hook runs in the real housekeeping of the real commit, and ends that commit.
    hook(project, "pre-commit", "echo $PPID > .git/committer")
    hook(project, "pre-auto-gc", f"echo {NOTICE}; kill -ALRM $(cat .git/committer); exit 1")

    result = run(project, "cd . && git commit --allow-empty -m Two")

    assert (result["status"], subjects(project)) == ("REPAIRED", ["Two", "b", "a", "Start"])


def test_a_script_that_may_have_committed_is_not_repeated(project):
    hook(project, "save", f"git commit --allow-empty -m Two; echo {NOTICE}; exit 1", folder=".")
    assert run(project, "./save", yes=True)["status"] == "FAILED"
    assert subjects(project) == ["Two", "Start"]
