import re
import subprocess

import psutil
import pytest

from detour.catalog.git import lock_removal
from detour.core.errors import DetourError
from detour.core.model import Failure, Step
from detour.diagnose import diagnose
from detour.fix.proposal import Situation
from detour.git import lock_owner
from detour.git.lock_owner import find_owner
from detour.git.worktree import Worktree
from detour.store.checkpoint import Checkpoint
from support import DETOUR, Project, needs, wait_until
from support.conflicts import DISPUTE, MERGE, diverge, stop_at
from support.remotes import hook, run, subjects


@pytest.fixture
def lock(project):
    project.commit({"a.txt": "one\n"}, "Start")
    project.write({"a.txt": "two\n", ".git/index.lock": "half an index"})
    return project / ".git/index.lock"


@pytest.fixture
def propose(project, monkeypatch):
    """Provoke the failure now; the function that this returns asks for a fix later."""
    monkeypatch.setattr(lock_removal, "PATIENCE", 0)

    def provoke(output=None):
        failure = Failure(output or project.call("git", "add", ".").stderr, "git add .", 128)
        step, findings = Step("add", ("git", "add", ".")), diagnose(failure).findings
        situation = Situation(Worktree(project.root), project.root, step, failure, findings)
        return lambda: lock_removal.propose(situation)

    return provoke


def test_a_stale_lock_is_removed_and_the_line_commits_once(project, lock):
    result = run(project, "git add . && git commit -m Two && touch done", allow="stale-index-lock")

    assert result["status"] == "REPAIRED"
    assert subjects(project) == ["Two", "Start"]
    assert (project / "done").exists()

    assert project.detour("undo").returncode == 0
    assert lock.read_text() == "half an index"


def test_yes_is_not_enough_and_fix_applies_the_notice(project, lock):
    assert run(project, "git", "add", ".", yes=True)["status"] == "NEEDS_CONFIRMATION"
    assert lock.exists()

    assert project.detour("fix", "--allow", "stale-index-lock").returncode == 0
    assert not lock.exists()
    assert project.git("diff", "--cached") == ""


def test_a_ref_lock_is_removed_from_a_linked_worktree(project):
    project.commit()
    project.git("worktree", "add", "-q", "../topic")
    project.write({".git/refs/heads/topic.lock": ""})
    linked = Project(project / "../topic")

    result = run(linked, "git", "commit", "--allow-empty", "-m", "Two", allow="stale-ref-lock")

    assert (result["status"], subjects(linked)) == ("REPAIRED", ["Two", "Change"])


def test_the_closed_lock_of_a_commit_in_its_hook_is_live(project, lock):
    lock.unlink()
    hook(project, "pre-commit", "touch .git/waiting; until [ -e .git/go ]; do sleep 0.1; done")
    with subprocess.Popen(["git", "commit", "-qam", "Slow"], cwd=project.root) as slow:
        try:
            wait_until((project / ".git/waiting").exists)
            result = run(project, "git", "add", ".", allow="stale-index-lock")
        finally:
            (project / ".git/go").touch()

    assert result["status"] == "FAILED"
    assert f"process {slow.pid}" in result["handoff"]
    assert subjects(project) == ["Slow", "Start"]


def test_a_lock_that_cleared_needs_no_consent(lock, propose):
    later = propose()
    lock.unlink()
    fix = later()
    assert (fix.actions, fix.safety, fix.warning) == ((), "auto", None)


def test_the_probe_runs_again_after_consent(project, lock, propose, tmp_path):
    (action,) = propose()().actions
    with lock.open(), pytest.raises(DetourError, match="has it open"):
        action.apply(Checkpoint(tmp_path, project.root))
    assert lock.exists()


def test_a_newer_lock_of_the_same_name_stays(project, lock, propose, tmp_path):
    (action,) = propose()().actions
    (project.write({"newer": ""}) / "newer").replace(lock)
    with pytest.raises(DetourError, match="another process"):
        action.apply(Checkpoint(tmp_path, project.root))
    assert lock.exists()


@pytest.mark.parametrize("path", ["index.lock", "../other/.git/index.lock", ".git/../refs/a.lock"])
def test_output_cannot_point_at_a_file_outside_the_git_directory(project, lock, propose, path):
    project.write({path: ""})
    proposal = propose(f"fatal: Unable to create '{project / path}': File exists.\n")()
    assert "not one of this repository's" in str(proposal.reason)


@pytest.mark.parametrize(
    ("words", "cwd", "owns"),
    [
        ("cat-file --batch", ".", False),
        ("hash-object --stdin", ".", True),
        ("hash-object --stdin", "..", False),
        ("--git-dir project/.git hash-object --stdin", "..", True),
    ],
)
def test_which_git_processes_count(project, lock, words, cwd, owns):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["git", *words.split()], cwd=project / cwd, **pipes) as process:
        wait_until(lambda: psutil.Process(process.pid).name() == "git")
        owner = find_owner(lock, project.root)
        process.communicate()
    assert (owner is not None) == owns


@pytest.mark.parametrize("ends", [True, False])
def test_a_git_that_shows_no_folder_counts_unless_it_is_ending(project, lock, monkeypatch, ends):
    monkeypatch.setattr(lock_owner, "_LOOKS", 2)
    monkeypatch.chdir(project.root)
    with subprocess.Popen(["git", "stripspace"], stdin=subprocess.PIPE) as child:
        process = psutil.Process(child.pid)
        wait_until(lambda: process.name() == "git" and process.cmdline())

        def no_folder(_):
            if ends:
                child.communicate()
            return ""

        monkeypatch.setattr(psutil, "process_iter", lambda: [process])
        monkeypatch.setattr(psutil.Process, "cwd", no_folder)
        monkeypatch.setattr(psutil.Process, "environ", lambda _: {})
        owner = find_owner(lock, project.root)
    assert owner is None if ends else "cannot see" in str(owner)


@pytest.fixture(params=["-rpf --mount-proc", "-rpf", "-r"])
def sandbox(request, project):
    argv = [needs("unshare"), *request.param.split(), "sh", "-c", '"$@"; exit', "sh"]
    if project.call(*argv, "true").returncode:
        pytest.skip("this system allows no namespaces")
    return argv


@pytest.mark.parametrize(
    "words",
    [
        "run --allow lock-removal -- git add .",
        "fix --allow lock-removal",
        "doctor --fix --allow lock-removal",
    ],
)
def test_a_sandbox_cannot_tell_so_the_lock_stays(project, lock, sandbox, words):
    if words.startswith("fix"):
        run(project, "git", "add", ".")
    with lock.open():
        done = project.call(*sandbox, DETOUR, *words.split())
    assert done.returncode and lock.exists()
    assert f"rm {lock}" in done.stdout + done.stderr


def test_a_hidden_process_list_is_a_doubt(project, lock, monkeypatch):
    def hidden(process):
        raise psutil.AccessDenied(process.pid)

    assert find_owner(lock, project.root) is None
    monkeypatch.setattr(psutil.Process, "name", hidden)
    assert "cannot see" in str(find_owner(lock, project.root))


def merge_stopped_by_a_lock(project):
    """As git 2.39 leaves it."""
    project.commit({"base": "1\n"})
    project.git("switch", "-qc", "topic")
    project.commit({"feature": "theirs\n"})
    project.git("switch", "-q", "main")
    head = project.commit({"mine": "1\n"})
    project.git("merge", "--no-commit", "--strategy=ours", "topic")
    return head


@pytest.mark.parametrize(
    "line", ["git commit --no-edit", "git merge --continue", "git add -A && git commit -m Work"]
)
def test_a_merge_that_the_lock_stopped_is_called_off_and_not_committed_empty(project, line):
    head = merge_stopped_by_a_lock(project)
    project.write({".git/index.lock": "", "mine": "2\n"})

    result = run(project, line, allow="lock-removal")

    assert (result["status"], project.git("rev-parse", "HEAD")) == ("FIX_APPLIED", head)
    assert "called off" in result["handoff"]
    assert not (project / ".git/MERGE_HEAD").exists()
    project.detour("undo")
    assert project.git("rev-parse", "MERGE_HEAD") == project.git("rev-parse", "topic")


def test_a_merge_that_meets_a_lock_is_made_whole(project):
    merge_stopped_by_a_lock(project)
    project.git("merge", "--quit")
    project.write({".git/index.lock": ""})
    assert run(project, "git merge --no-edit topic", allow="lock-removal")["status"] == "REPAIRED"
    assert project.git("show", "HEAD:feature") == "theirs"


def test_no_other_fix_commits_such_a_merge_either(project):
    head = merge_stopped_by_a_lock(project)
    hook(project, "pre-commit", "ruff check --select F401 a.py")
    project.write({"a.py": "import os\n"}).git("add", "a.py")
    assert "holds none of" in run(project, "git commit --no-edit")["handoff"]
    assert project.git("rev-parse", "HEAD") == head


def test_a_merge_resolved_wholly_for_our_side_is_committed(project):
    diverge(project, {"app.py": DISPUTE})
    stop_at(project, *MERGE)
    project.write({"app.py": DISPUTE[1]}).git("add", "app.py")
    project.write({".git/index.lock": ""})
    assert run(project, "git commit --no-edit", allow="lock-removal")["status"] == "REPAIRED"


def three_to_pick(project):
    project.commit({"base": "1\n"})
    project.git("switch", "-qc", "topic")
    for name in "abc":
        project.commit({name: "1\n"}, name)
    project.git("switch", "-q", "main")
    project.commit({"mine": "1\n"})


def test_a_range_of_picks_that_meets_a_lock_skips_nothing(project):
    three_to_pick(project)
    project.write({".git/index.lock": ""})
    assert run(project, "git cherry-pick main..topic", allow="lock-removal")["exit_code"] == 0
    assert project.git("log", "-3", "--format=%s").split() == ["c", "b", "a"]


def test_one_that_a_lock_stopped_midway_is_not_continued_and_the_advice_works(project):
    three_to_pick(project)
    hook(project, "post-commit", 'rm "$0"; touch .git/index.lock')

    result = run(project, "git cherry-pick main..topic", allow="lock-removal")

    for command in re.findall(r"`git (cherry-pick \S+)`", result["steps"][0]["notes"][0]):
        project.git(*command.split())
    assert project.git("log", "-3", "--format=%s").split() == ["c", "b", "a"]


@pytest.mark.parametrize(("lock", "said"), [("pre", "called off"), ("post", "may skip")])
def test_going_on_with_picks_that_a_lock_stopped_is_not_repeated(project, lock, said):
    three_to_pick(project)
    if lock == "pre":
        project.write({".git/index.lock": ""})
    hook(project, "post-commit", 'rm "$0"; touch .git/index.lock')
    project.call("git", "cherry-pick", "main..topic")
    assert said in run(project, "git cherry-pick --continue", allow="lock-removal")["handoff"]
    assert not (project / "c").exists()


def test_a_squash_that_meets_a_lock_is_made_whole(project):
    three_to_pick(project)
    project.write({".git/index.lock": ""})
    assert run(project, "git merge --squash topic", allow="lock-removal")["status"] == "REPAIRED"
    assert project.git("diff", "--cached", "--name-only").split() == ["a", "b", "c"]
