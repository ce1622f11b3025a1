import pytest

from detour.core.model import Step
from detour.core.shell import directory_of
from detour.engine.commit_gate import unstaged_files
from detour.git.commit_command import split_arguments
from support import needs
from support.remotes import hook, run, subjects
from support.runs import trusted

PRE_COMMIT = """
repos:
- repo: local
  hooks:
  - {id: format, name: format, entry: ruff format, language: system, types: [python]}
"""


@pytest.fixture
def hooked(project):
    project.commit({".pre-commit-config.yaml": PRE_COMMIT, "a.py": "", "b.py": ""}, "Start")
    assert project.call(needs("pre-commit"), "install").returncode == 0
    return project.write({"a.py": "x=1\n", "b.py": "y = 2\n"})


@pytest.mark.parametrize(
    ("line", "committed"),
    [
        ("git add a.py && git commit -m Two", "a.py"),
        ("git commit -m Two a.py", "a.py"),
        ("cd ../project && git add a.py && git commit -m Two && git log", "a.py"),
        ("git commit -am Two", "a.py\nb.py"),
    ],
)
def test_what_pre_commit_rewrote_is_committed_once(hooked, line, committed):
    assert run(hooked, line)["status"] == "REPAIRED"
    assert subjects(hooked) == ["Two", "Start"]
    assert hooked.git("show", "HEAD:a.py") == "x = 1"
    assert hooked.git("show", "--name-only", "--format=") == committed


def test_one_hooks_changes_are_staged_though_another_hook_wants_a_fix(hooked):
    check = "  - {id: check, name: check, entry: ruff check --select F, language: system, types: [python]}\n"
    hooked.write({".pre-commit-config.yaml": PRE_COMMIT + check, "b.py": 'y = f"b"\n'})
    hooked.git("add", ".")

    assert run(hooked, "git", "commit", "-m", "Two")["status"] == "REPAIRED"
    assert [hooked.git("show", f"HEAD:{name}.py") for name in "ab"] == ["x = 1", 'y = "b"']
    assert (subjects(hooked), hooked.git("status", "--short")) == (["Two", "Start"], "")


def test_a_partly_staged_file_is_left_to_its_author(hooked):
    hooked.write({"a.py": "x=1\n" + "pass\n" * 9}).git("add", "a.py")
    hooked.write({"a.py": hooked.read("a.py") + "private = 1\n"})

    result = run(hooked, "git", "commit", "-m", "Two", yes=True)

    assert (result["status"], subjects(hooked)) == ("FAILED", ["Start"])
    assert "git add --patch -- a.py" in result["handoff"]
    assert "private" not in hooked.git("show", ":a.py")


def test_a_file_that_lint_staged_refuses_is_fixed_and_committed_once(project):
    project.commit({".lintstagedrc.json": '{"*.py": "ruff format --check"}'}, "Start")
    hook(project, "pre-commit", f"exec '{needs('lint-staged')}'")
    project.write({"a.py": "x=1\n"}).git("add", "a.py")

    assert run(project, "git", "commit", "-m", "Two")["status"] == "REPAIRED"
    assert (subjects(project), project.git("show", "HEAD:a.py")) == (["Two", "Start"], "x = 1")


def test_a_lint_fix_reaches_the_commit_and_not_only_the_file(project):
    project.commit({}, "Start")
    hook(project, "pre-commit", "ruff check --select F .")
    project.write({"sub dir/é.py": "x = f'a'\n"}).git("add", ".")

    assert run(project, "git", "commit", "-m", "Two", cwd="sub dir")["status"] == "REPAIRED"
    assert project.git("show", "HEAD:sub dir/é.py") == "x = 'a'"


def test_undo_restores_the_index_while_nothing_is_committed(hooked):
    hook(hooked, "commit-msg", "echo 'error: no ticket'; exit 1")
    hooked.git("add", "a.py")
    assert run(hooked, "git", "commit", "-m", "Two")["status"] == "FAILED"
    hooked.detour("undo")
    assert (hooked.git("show", ":a.py"), hooked.read("a.py")) == ("x=1", "x = 1\n")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git log --grep commit", None),
        ("git commit", {"part", "sub/loose"}),
        ("git add part && git commit", {"sub/loose"}),
        ("cd sub && git add . && git commit", {"part"}),
        ("git add -p part && git commit", {"part", "sub/loose"}),
        ("git add -A; git -C sub commit", set()),
        ("./edit && git commit", {"part", "whole", "sub/loose"}),
    ],
)
def test_which_files_will_not_be_wholly_staged(project, line, expected):
    project.commit({"part": "1", "whole": "1", "sub/loose": "1"})
    project.write({"part": "22", "whole": "22"}).git("add", ".")
    project.write({"part": "333", "sub/loose": "333"})

    found = unstaged_files(Step("step", ("sh", "-c", line)), project / directory_of(line))

    assert found == (expected and {project / name for name in expected})


@pytest.mark.parametrize(
    ("words", "everything", "paths"),
    [
        ("-am text", True, ()),
        ("-mabc file", False, ("file",)),
        ("-m -a", False, ()),
        ("--author a -Sabc -- -a", False, ("-a",)),
    ],
)
def test_option_values_are_neither_options_nor_paths(words, everything, paths):
    flags, found = split_arguments(("commit", *words.split()))
    assert ("a" in flags, found) == (everything, paths)


def test_a_test_before_the_commit_is_not_skipped_after_its_fix(project):
    project.commit({"test_a.py": "def test_a():\n    assert os.sep == 'no'\n"}, "Start")
    result = run(project, "pytest -q && git commit --allow-empty -am Two")
    assert (result["exit_code"], subjects(project)) == (1, ["Start"])


def test_an_add_that_a_lock_refused_is_not_skipped(project):
    project.commit({"a": "1", "b": "1"}, "Start")
    project.write({"a": "2"}).git("add", "a")
    project.write({"b": "2", ".git/index.lock": ""})
    line = "git add -A && git commit -m Two && git tag two"
    assert run(project, line, allow="lock-removal")["status"] == "REPAIRED"
    assert project.git("show", "--name-only", "--format=", "two") == "a\nb"


def test_hooks_that_the_line_runs_itself_are_not_skipped(hooked):
    assert hooked.call("pre-commit", "uninstall").returncode == 0
    refusal = "  - {id: refuse, name: refuse, entry: refused, language: fail}\n"
    hooked.write({".pre-commit-config.yaml": PRE_COMMIT + refusal}).git("add", "-A")
    result = run(hooked, "pre-commit run && git commit -m Two")
    assert (result["exit_code"], subjects(hooked)) == (1, ["Start"])


@pytest.mark.parametrize(
    ("meanwhile", "said"),
    [("git add other.txt", "other.txt was staged"), ("echo 'saved = 1' >> a.py", "a.py changed")],
)
def test_nothing_done_while_a_fix_is_checked_joins_the_commit(project, meanwhile, said):
    head = project.commit({"other.txt": "old\n"})
    hook(project, "pre-commit", "! grep broken a.py")
    config = f'[detours.own]\nmatch = "broken"\nfix = "echo > a.py"\nverify = "{meanwhile}"\n'
    trusted(project, config + 'changes = ["a.py"]\n')
    project.write({"a.py": "broken\n", "other.txt": "not yet\n"}).git("add", "a.py")

    result = run(project, "git commit -m Work", yes=True)

    assert said in result["handoff"]
    assert project.git("rev-parse", "HEAD") == head
