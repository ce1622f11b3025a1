import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import detour
from detour.core.errors import UsageError
from detour.engine.sync import clone as module
from detour.engine.sync.clone import Clone
from detour.git import remote
from support import Project, needs
from support.remotes import Team, closed_port, hook, silent_server, state, subjects

READER = """
import sys
from detour.engine.sync.clone import Clone
from detour.git import remote
remote.DEADLINE = 2
with Clone(sys.argv[1]).read() as result:
    print(result.status, result.error is not None)
"""


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def offline(team):
    """Cuts our clone off, and gives the function that connects it again."""
    with closed_port() as port:
        team.ours.git("remote", "set-url", "origin", f"http://127.0.0.1:{port}/a.git")
        yield lambda: team.ours.git("remote", "set-url", "origin", team.remote.root)


def read(project):
    with Clone(project.root).read() as result:
        return result


def write(project, files, message="Write"):
    with Clone(project.root).write(message) as result:
        project.write(files)
    return result


def test_a_read_and_a_write_see_the_remotes_latest(team):
    team.they_push({"count": "1"})
    assert (read(team.ours).status, team.ours.read("count")) == ("SYNCED", "1")

    team.they_push({"count": "2"})
    with Clone(team.ours.root).write("Count") as result:
        team.ours.write({"count": str(int(team.ours.read("count")) + 1)})

    assert (result.status, team.remote.git("show", "main:count")) == ("SYNCED", "3")


def test_eight_readers_of_a_silent_remote_share_one_fetch(team, monkeypatch):
    monkeypatch.setattr(remote, "DEADLINE", 2)
    argv = [sys.executable, "-c", READER, team.ours.root]
    with silent_server() as (port, connections), ThreadPoolExecutor(8) as pool:
        team.ours.git("remote", "set-url", "origin", f"http://127.0.0.1:{port}/a.git")
        processes = [pool.submit(subprocess.check_output, argv, text=True) for _ in range(4)]
        threads = [pool.submit(read, team.ours) for _ in range(4)]
        outcomes = [each.result().strip() for each in processes]
        outcomes += [f"{r.status} {r.error is not None}" for r in (t.result() for t in threads)]

        assert sorted(outcomes) == ["LOCAL False"] * 7 + ["LOCAL True"]  # one met the deadline
        assert len(connections) <= 1  # on a busy machine, the deadline may come first


@pytest.mark.parametrize("own_clones", [True, False])
@pytest.mark.long
def test_eight_writers_lose_no_write(team, own_clones):
    writers = [team.clone(f"w{n}") if own_clones else team.ours for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda n: write(writers[n], {f"data/{n}": "x"}), range(8)))

    assert [(each.status, each.error) for each in results] == [("SYNCED", None)] * 8
    assert team.remote.git("ls-tree", "--name-only", "main:data").split() == list("01234567")


def test_reads_back_off_for_a_while_but_writes_always_fetch(team, offline, monkeypatch):
    assert isinstance(read(team.ours).error, remote.RemoteUnreachableError)
    offline()
    assert read(team.ours).status == "LOCAL"
    with monkeypatch.context() as later:
        later.setattr(module, "BACKOFF", 0)
        assert read(team.ours).status == "SYNCED"


def test_one_offline_write_is_kept_for_the_next_sync_and_a_second_fails(team, offline):
    assert write(team.ours, {"one": "1"}, "One").status == "LOCAL"
    assert write(team.ours, {"two": "2"}, "Two").status == "FAILED"
    assert team.ours.git("status", "--short") == "?? two"

    team.they_push({"theirs": "x"})
    offline()

    assert Clone(team.ours.root).sync().status == "SYNCED"
    assert subjects(team.remote) == ["One", "Theirs", "Start"]
    assert team.ours.read("two") == "2"


def test_a_write_fetches_while_reads_back_off(team, offline):
    read(team.ours)
    offline()
    assert write(team.ours, {"one": "1"}).status == "SYNCED"
    assert read(team.ours).status == "SYNCED"


def test_a_plain_sync_publishes_no_commit_that_is_not_a_write(team):
    team.diverge()
    assert team.ours.json("sync")["status"] == "SYNCED"
    assert subjects(team.ours) == ["Ours", "Theirs", "Start"]
    assert subjects(team.remote) == ["Theirs", "Start"]


def test_a_block_that_raises_commits_nothing(team):
    with pytest.raises(KeyError), Clone(team.ours.root).write("Half"):
        team.ours.write({"half": "1"})
        raise KeyError
    assert team.ours.git("status", "--short") == "?? half"


def test_a_write_that_conflicts_at_its_push_keeps_its_commit(team):
    with Clone(team.ours.root).write("Ours") as result:
        team.ours.write({"notes.txt": "ours\n"})
        team.they_push({"notes.txt": "theirs\n"})

    assert result.status == "FAILED"
    assert "notes.txt" in result.message
    assert (subjects(team.ours), team.ours.read("notes.txt")) == (["Ours", "Start"], "ours\n")


def test_a_refusing_hook_leaves_the_index_as_it_was(team):
    hook(team.ours, "pre-commit", "exit 1")
    files = {"new": "1", "notes.txt": "edited"}
    before = state(team.ours.write(files))
    assert write(team.ours, files).status == "FAILED"
    assert state(team.ours) == before


def test_nesting_never_deadlocks(team):
    with Clone(team.ours.root).write("Outer"):
        assert read(team.ours).status == "LOCAL"
        with pytest.raises(UsageError):
            write(team.ours, {})


def test_the_first_writes_to_an_empty_remote(tmp_path):
    for words in ("init --bare remote", "clone remote a", "clone remote b"):
        Project(tmp_path).git(*words.split())
    assert write(Project(tmp_path / "a"), {"a": "1"}, "A").status == "SYNCED"
    assert write(Project(tmp_path / "b"), {"b": "2"}, "B").status == "SYNCED"
    assert subjects(Project(tmp_path / "remote")) == ["B", "A"]


def test_the_command_commits_only_its_paths(team):
    team.they_push({"theirs": "x"})
    team.ours.write({"sub/-é *.txt": "1", "sub/-é b.txt": "2", "staged": "3"}).git("add", "staged")
    team.ours.git("rm", "-q", "notes.txt")

    done = team.ours.json("sync", "--message", "Some", "--", "-é *.txt", "../notes.txt", cwd="sub")

    assert done["status"] == "SYNCED"
    files = team.remote.git("ls-tree", "-rz", "--name-only", "main").split("\0")[:-1]
    assert files == ["shared.txt", "sub/-é *.txt", "theirs"]
    assert team.ours.git("diff", "--cached", "--name-only") == "staged"


@pytest.mark.parametrize(
    ("args", "code", "error_type"),
    [
        (["--message", "Text"], 2, "USAGE"),
        (["notes.txt"], 2, "USAGE"),
        (["--message", " ", "notes.txt"], 2, "USAGE"),
        (["--message", "Text", "../theirs"], 2, "USAGE"),
        (["--message", "Text", "missing"], 1, "NO_SUCH_FILE"),
    ],
)
def test_the_command_refuses_bad_arguments(team, args, code, error_type):
    done = team.ours.detour("sync", "--json", *args)
    assert (done.returncode, json.loads(done.stdout)["error_type"]) == (code, error_type)


def test_the_command_offline(team, offline):
    assert team.ours.detour("sync").returncode == 1
    done = team.ours.detour("sync", "--read", "--json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (0, "LOCAL")


def test_a_write_that_was_pushed_by_hand_lets_no_later_commit_out(team, offline):
    assert write(team.ours, {"a": "1"}).status == "LOCAL"
    offline()
    team.ours.git("push", "-q")
    team.ours.commit({"draft": "not yet"}, "Draft")

    assert "1 commit of your own" in Clone(team.ours.root).sync().message
    assert "no change to commit" in write(team.ours, {}).message

    assert subjects(team.remote) == ["Write", "Start"]


def test_a_write_that_was_rebased_by_hand_is_still_pushed(team, offline):
    write(team.ours, {"a": "1"})
    offline()
    team.they_push({"b": "2"})
    team.ours.git("pull", "-q", "--rebase")
    assert Clone(team.ours.root).sync().status == "SYNCED"
    assert subjects(team.remote) == ["Write", "Theirs", "Start"]


def test_a_write_that_was_killed_once_committed_is_pushed_by_the_next_sync(team):
    hook(team.ours, "post-commit", "kill -9 $(ps -o ppid= -p $PPID)")
    assert team.ours.write({"a": "1"}).detour("sync", "-m", "Write", "a").returncode == -9
    assert team.ours.json("sync")["status"] == "SYNCED"
    assert subjects(team.remote) == ["Write", "Start"]


def test_the_result_of_a_block_that_raised_does_not_claim_success(team):
    with pytest.raises(KeyError), Clone(team.ours.root).write("Write") as result:
        raise KeyError
    assert "FAILED" in repr(result)


def test_a_missing_remote_is_reported_in_one_line(team):
    team.ours.git("remote", "set-url", "origin", team.folder / "gone")
    assert team.ours.json("sync")["message"].endswith("does not appear to be a git repository")


def test_a_commit_that_the_block_makes_is_pushed(team):
    with Clone(team.ours.root).write("Write"):
        team.ours.commit({"a": "1"}, "By the block")
    assert subjects(team.remote) == ["By the block", "Start"]


def test_a_write_never_takes_back_someones_update_of_a_submodule(team):
    library = Project.create(team.folder / "library")
    library.commit({"a": "1"})
    submodule = ("-c", "protocol.file.allow=always", "submodule", "--quiet")
    team.theirs.git(*submodule, "add", library.root, "library")
    team.they_push({})
    team.ours.git("pull", "-q")
    team.ours.git(*submodule, "update", "--init")
    updated = Project(team.theirs / "library").commit({"a": "2"})
    team.they_push({})

    assert write(team.ours, {"mine": "1"}).status == "SYNCED"
    assert team.remote.git("rev-parse", "main:library") == updated

    named = Project(team.ours / "library").commit({"a": "3"})
    assert team.ours.json("sync", "-m", "Update", "library")["status"] == "SYNCED"
    assert team.remote.git("rev-parse", "main:library") == named


@pytest.mark.parametrize(
    "setting",
    ["remote.pushDefault fork", "branch.main.merge refs/pull/1/head", "branch.main.remote ../x"],
)
def test_a_write_goes_nowhere_but_to_a_branch_that_it_both_follows_and_pushes_to(team, setting):
    team.ours.git("remote", "add", "fork", team.theirs.root)
    team.ours.git("config", *setting.split())
    before = team.remote.git("for-each-ref")
    assert write(team.ours, {"a": "1"}).error.error_type == "NO_UPSTREAM"
    assert (team.remote.git("for-each-ref"), subjects(team.ours)) == (before, ["Start"])


def test_what_a_formatting_hook_stages_leaves_the_clone_clean(team):
    hook(team.ours, "pre-commit", "echo formatted > a && git add a")
    assert write(team.ours, {"a": "1"}).status == "SYNCED"
    assert (team.remote.git("show", "main:a"), team.ours.git("status", "-s")) == ("formatted", "")


def test_a_refused_push_gives_the_remotes_reason(team):
    hook(team.remote, "pre-receive", "echo protected branch; exit 1", folder="hooks")
    result = write(team.ours, {"a": "1"})
    assert result.status == "FAILED"
    assert "origin/main was refused" in result.message
    assert "protected branch" in result.message


def test_paths_may_stand_on_both_sides_of_the_message(team):
    team.ours.write({"a": "1", "b": "2", "-c": "3"})
    assert team.ours.json("sync", "a", "-m", "Add", "b", "--", "-c")["status"] == "SYNCED"
    assert team.ours.git("status", "--short") == ""


def signalled_midway(team, number):
    """Sync, with the signal sent once the files have moved and before the branch has."""
    team.they_push({f"new/{n}": "theirs\n" for n in range(20)})
    before = state(team.ours.write({"notes.txt": "mine\n"}))
    script = f'case "$*" in *--index-info*) kill -{number} $PPID; exit;; esac; exec "{needs("git")}" "$@"'
    hook(team.remote, "git", script, folder="bin")
    done = team.ours.detour("sync", env={"PATH": f"{team.remote / 'bin'}:{os.environ['PATH']}"})
    assert done.returncode == -number
    return before


def test_a_sync_that_is_told_to_stop_puts_the_files_back_and_leaves_a_record(team):
    assert signalled_midway(team, signal.SIGTERM) == state(team.ours)
    assert "SIGTERM" in team.ours.detour("log").stdout


def test_a_lock_that_a_killed_sync_held_is_freed_by_the_next(team):
    signalled_midway(team, signal.SIGKILL)
    team.ours.detour("status")  # waits for the watcher, which a kill of the whole tree leaves out
    team.ours.git("reset", "-q", "--hard", "origin/main")
    team.ours.write({".git/index.lock": "Detour holds this lock.\n"})
    assert team.ours.json("sync")["status"] == "SYNCED"
    assert not (team.ours / ".git/index.lock").exists()


def test_half_of_a_killed_sync_is_not_committed_as_the_next_writes_work(team):
    assert signalled_midway(team, signal.SIGKILL) != state(team.ours)
    assert [run["unit_type"] for run in team.ours.json("status")["interrupted"]] == ["sync"]

    with detour.Clone(team.ours.root).write("Mine") as result:
        pass

    assert result.status == "SYNCED"
    assert team.remote.git("show", "--name-only", "--format=", "main") == "notes.txt"
    assert team.ours.json("status")["interrupted"] == []
    assert team.ours.json("undo")["error_type"] == "NOTHING_TO_UNDO"
