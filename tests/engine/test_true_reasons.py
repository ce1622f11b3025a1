"""Hand-offs that once gave a wrong reason, or none."""

import pytest

from detour.core.model import Finding
from detour.core.repeating import is_repeatable
from detour.store.state import find_root
from support import DETOUR, needs
from support.agents import NAME_ERROR, Agent
from support.remotes import hook
from support.toolchains import crate, use_rust

HELPER = "def _load_user(n):\n    return n\n\n\n"
PUBLIC = "def load_user(n):\n    return abs(_load_user(n))\n"
RENAMED = PUBLIC.replace("def load_user", "def load_user_by_id")
NOT_FOUND = "Traceback (most recent call last):\n  File \"app.py\", line 1, in <module>\nModuleNotFoundError: No module named '{}'\n"


@pytest.mark.parametrize(
    ("now", "script", "said"),
    [
        (RENAMED, "app.py", "renamed `load_user` to `load_user_by_id`"),
        (RENAMED, "lib.py", "renamed `load_user` to `load_user_by_id`"),
        (RENAMED.replace("abs", "int"), "app.py", "`load_user_by_id`, `_load_user`"),
    ],
)
def test_a_look_alike_is_never_the_only_answer_to_a_rename(project, now, script, said):
    use = "\n\nload_user(1)\n" * (script == "lib.py")
    project.commit({"lib.py": HELPER + PUBLIC + use, "app.py": "from lib import load_user\n"})
    project.write({"lib.py": HELPER + now + use})
    assert said in project.json("run", "--yes", "--", "python", script)["handoff"]


def test_a_standard_module_is_no_typo_of_a_variable(project):
    project.commit({"a.py": 'def f(text):\n    res = []\n    return res, re.search("a", text)\n'})
    assert project.json("run", "--", "ruff", "check", "--select=F821")["status"] == "REPAIRED"
    assert "import re" in project.read("a.py")


@pytest.mark.parametrize(("files", "status"), [(["--all-files"], "REPAIRED"), ([], "FAILED")])
def test_hooks_that_rewrite_files_with_no_commit(project, files, status):
    hook = "{id: f, name: f, entry: ruff format, language: system, types: [python]}"
    project.commit({".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{hook}]}}]\n"})
    project.write({"a.py": "x=1\n"}).git("add", "a.py")
    result = project.json("run", "--", needs("pre-commit"), "run", *files)
    assert result["status"] == status and "commit stopped" not in (result["handoff"] or "")
    assert project.git("status", "--short") == "AM a.py"


def test_what_a_detour_in_gits_hook_has_repaired_is_not_explained_again(project):
    project.commit({"test_a.py": "def test_a():\n    assert os.sep\n"})
    hook(project, "pre-commit", "detour run --fail-on-fix -- pytest")
    project.write({"other": ""}).git("add", "other")
    result = project.json("run", "--", "git", "commit", "-m", "Other")
    assert "import os" in project.read("test_a.py") and result["exit_code"] == 1
    assert "import-fix" not in [each["routing"]["detour_id"] for each in result["detours"]]
    assert "missing-import" not in [each["kind"] for each in project.json("status")["notices"]]


def test_undo_does_not_say_that_it_restored_a_file_which_it_removed(project):
    project.commit()
    project.detour("patch", "new.py", "--write", input="x = 1\n")
    assert project.detour("undo").stdout.endswith("\nRemoved new.py, which that run had made.\n")


@pytest.mark.parametrize(
    ("output", "why"),
    [(NOT_FOUND.format("psutil"), "psutil can be imported now"), (None, "app.py changed after")],
    ids=["installed", "imported"],
)
def test_a_notice_that_someone_else_has_fixed_is_closed(project, output, why):
    project.commit({"app.py": "import psutil\n"} if output else NAME_ERROR)
    agent = Agent("claude", project)
    agent.report("python app.py", output, 1) if output else agent.run("python app.py")
    if not output:
        project.write({"app.py": "import os\n" + NAME_ERROR["app.py"]})
    assert why in project.detour("fix", "--yes").stderr
    assert project.json("status")["notices"] == []


@pytest.mark.parametrize(
    ("manifest", "text", "output"),
    [
        ("pyproject.toml", '[project]\ndependencies = ["attrs"\n', NOT_FOUND.format("flask")),
        ("package.json", '{"dependencies": {,}', "Error: Cannot find module 'lodash'\n"),
    ],
    ids=["python", "node"],
)
def test_an_unparsable_manifest_is_called_that(project, manifest, text, output):
    project.commit({manifest: text, "app.py": "import flask\n", "out.log": output})
    before = project.snapshot()
    said = project.detour("fix", "--yes", "--from", "out.log").stderr
    assert f"{manifest} cannot be parsed" in said and project.snapshot() == before


@pytest.mark.parametrize(
    ("line", "is_repeated"),
    [("tox -e py311 -- tests/test_shop.py -k cart", True), ("tox -e release -- tests", False)],
)
def test_what_tox_passes_on_is_no_target(line, is_repeated):
    assert is_repeatable(line, [Finding("missing-import", "pytest", "", test="t")]) == is_repeated


def test_a_command_that_is_not_repeated_is_told_why(project):
    project.commit(NAME_ERROR)
    assert "Only checks" in project.json("run", "--", "python", "app.py")["handoff"]


@pytest.mark.parametrize("make", ["mkdir", "touch"])
def test_an_empty_git_entry_above_is_no_repository(tmp_path, make):
    getattr(tmp_path / ".git", make)()
    (tmp_path / "tool/src").mkdir(parents=True)
    (tmp_path / "tool/pyproject.toml").touch()
    assert find_root(tmp_path / "tool/src") == str(tmp_path / "tool")


@pytest.mark.parametrize(
    ("rest", "said"), [("", "Fixed."), ("a = 1\nprint(a == None)\n", "no fix was aimed at a.py:3")]
)
def test_a_later_fix_of_part_of_a_failure_is_not_called_fixed(project, rest, said):
    project.commit({"a.py": f"import os\n{rest}", "ruff.toml": "lint.select = ['F', 'E711']\n"})
    project.write({"../log": project.call("ruff", "check").stdout})
    assert said in project.call(DETOUR, "fix", "--from", "../log", "--yes").stderr


def test_a_later_fix_that_adds_a_crate_leaves_no_name_of_it_unfixed(project, monkeypatch):
    use_rust(monkeypatch)
    files = {"Cargo.toml": '[workspace]\nmembers = ["app", "lib"]\nresolver = "2"\n'}
    files |= {"app/Cargo.toml": crate("app"), "app/src/lib.rs": "pub fn f() {\n    own::g()\n}\n"}
    project.commit(files | {"lib/Cargo.toml": crate("own"), "lib/src/lib.rs": "pub fn g() {}\n"})
    project.detour("run", "--", "cargo", "check")
    assert "Fixed." in project.detour("fix", "--yes").stderr
