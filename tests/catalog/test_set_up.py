"""A fresh clone or worktree is set up, and a declared package is found by comparison."""

import os
import shutil
import sys

import pytest

from detour.fix.other_worktree import warning
from support import DETOUR, Project, needs
from support.drift import do, left, package, pyproject, repaired, undo, unit_test
from support.registry import Registry
from support.wheels import SITE, Index, activate, installed, make_venv


@pytest.fixture
def index(tmp_path, monkeypatch):
    needs("uv")
    index = Index(tmp_path / "index", monkeypatch)
    for name in ("six", "idna", "toolz", "gunicorn"):
        index.add(name)
    return index


@pytest.mark.parametrize("has_venv", [False, True])
def test_requirements_are_installed_whole_in_one_attempt(project, index, has_venv):
    lists = {"base": "six\nidna\n", "dev": "-r base.txt\ntoolz\n", "prod": "gunicorn\n"}
    project.write({f"requirements/{name}.txt": text for name, text in lists.items()})
    project.commit({"test_it.py": unit_test("", "[*map(__import__, ['six', 'idna', 'toolz'])]")})
    python = (
        make_venv(project / ".venv") / "bin/python"
        if has_venv
        else os.path.realpath(sys.executable)
    )
    before = project.snapshot()

    result = repaired(project, python, "-B", "-m", "unittest")

    assert (len(result["detours"]), sorted(installed(project / ".venv"))) == (
        1,
        ["idna", "six", "toolz"],
    )
    assert project.detour("undo").returncode == 0
    assert project.snapshot().keys() - {".venv/.lock"} == before.keys()


def test_a_submodule_comes_at_its_recorded_commit(project, tmp_path):
    project.git("config", "--global", "protocol.file.allow", "always")
    units = Project.create(tmp_path / "units")
    units.commit({"mile": "1609"})
    for path in ("vendor/units", "themes", "vendor/json"):
        project.git("submodule", "add", units.root, path)
    project.commit()
    units.commit({"mile": "1610"})
    project.git("clone", "-q", ".", "../clone")
    clone = Project(tmp_path / "clone")
    clone.git("config", "submodule.vendor/units.ignore", "dirty")
    before, check = (
        (clone.snapshot(), clone.read(".git/config")),
        ("sh", "-c", "cat vendor/units/mile"),
    )

    assert "set-up" not in left(clone, "sh", "-c", "python -c 'import json; json.load(0)'")
    for _ in range(2):
        repaired(clone, "sh", "-c", "python -c \"open('vendor/units/mile')\"")
        assert (do(clone, *check), os.listdir(clone / "themes")) == ("1609", [])
        clone.write({"vendor/units/mine": ""})
        assert clone.detour("undo").returncode != 0
        (clone / "vendor/units/mine").unlink()
        undo(clone, before[0])
        assert clone.read(".git/config") == before[1]


def test_only_the_script_that_was_refused_gets_its_bit(project):
    project.write(
        {"my bin/test.sh": "#!/bin/sh\n", "other.sh": "#!/bin/sh\n./data\n", "data": "1\n"}
    )
    before = project.snapshot()
    assert "set-up" not in left(project, "sh", "other.sh")
    for command in (["my bin/test.sh"], ["sh", "-c", "'./my bin/test.sh'"]):
        assert repaired(project, *command)["detours"][0]["changed"] == ["my bin/test.sh"]
        undo(project, before)


def test_a_workspace_package_is_built_after_those_it_needs(project):
    needs("npm")

    def member(name, **fields):
        scripts = {"build": "mkdir lib && cp src.js lib/index.js && node lib"}
        return package(f"@acme/{name}", exports="./lib/index.js", scripts=scripts, **fields)

    project.write(
        {"package.json": package(workspaces=["libs/*"]), "app.js": "require('@acme/core')"}
    )
    project.write({"libs/core/package.json": member("core", dependencies={"@acme/util": "1"})})
    project.write({f"libs/{name}/package.json": member(name) for name in ("util", "unused")})
    project.write({"libs/core/src.js": "require('@acme/util')", "libs/util/src.js": ""})
    (project / "node_modules/@acme").mkdir(parents=True)
    for name in ("core", "util", "unused"):
        (project / f"node_modules/@acme/{name}").symlink_to(f"../../libs/{name}")
    project.commit({".gitignore": "node_modules\nlib\n"})
    before = project.snapshot()

    [detour] = repaired(project, "node", "app.js")["detours"]

    assert detour["changed"] == ["libs/util/lib/index.js", "libs/core/lib/index.js"]
    undo(project, before)


def test_a_member_is_built_again_only_for_a_name_that_its_source_has(project):
    needs("npm")
    scripts = {"build": "cp src.mjs lib/index.mjs && echo made > [api].md"}
    files = {"libs/core/package.json": package("core", exports="./lib/index.mjs", scripts=scripts)}
    files |= {"libs/core/lib/index.mjs": "", "libs/core/src.mjs": "export const fresh = 1;\n"}
    project.write(files | {"package.json": package(workspaces=["libs/*"])})
    project.write({f"{name}.mjs": f"import {{ {name} }} from 'core';" for name in ("fresh", "odd")})
    (project / "node_modules").mkdir()
    (project / "node_modules/core").symlink_to("../libs/core")
    project.commit({".gitignore": "node_modules\nlib\n"})
    project.write({"libs/core/[api].md": "by hand\n"})
    before = project.snapshot()

    assert "set-up" not in left(project, "node", "odd.mjs")
    [detour] = repaired(project, "node", "fresh.mjs")["detours"]

    assert detour["changed"] == ["libs/core/[api].md", "libs/core/lib/index.mjs"]
    undo(project, before)

    project.write({"libs/core/lib/index.mjs": "// built since, and without it\n"})
    assert "set-up" not in left(project, "node", "fresh.mjs")
    project.write({"libs/core/lib/index.d.ts": "export * from '../src/index.ts';\n"})
    (project / "libs/core/src.mjs").touch()
    assert "set-up" not in left(project, "node", "fresh.mjs")


@pytest.fixture
def side(project, tmp_path, monkeypatch):
    """A second worktree, with the first one's environment active."""
    test = unit_test("import shop", "shop.RATE")
    project.commit({"pyproject.toml": pyproject(), "src/shop.py": "RATE = 1\n", "test_it.py": test})
    activate(make_venv(project / ".venv"), monkeypatch)
    project.write({f".venv/{SITE}/_shop.pth": str(project / "src")})
    project.git("worktree", "add", "-qb", "side", tmp_path / "côté b")
    return Project(tmp_path / "côté b")


def test_tests_that_pass_on_another_worktree_get_one_warning(project, side):
    def said(place, *argv, **env):
        done = place.detour("run", "--", *argv, env=env)
        assert done.returncode == 0
        return [line for line in done.stderr.splitlines() if line.startswith("detour:")]

    test = ("python", "-m", "unittest")
    [line] = said(side, *test)
    assert str(project / "src") in line
    assert line.endswith("PYTHONPATH=src")
    assert said(side, *test, PYTHONPATH="src") == said(side, "test", "-d", "src") == []

    timed = project.call(
        sys.executable, "-X", "importtime", DETOUR, "run", "--", "test", "-d", "src"
    )
    assert said(project, *test) == []
    assert "detour.fix" not in timed.stderr

    finder = f"MAPPING: dict[str, str] = {{'shop': '{project.root}/src/shop'}}\n"
    side.write({"src/shop/__init__.py": "", "test_it.py": unit_test("", "pass")})
    project.write(
        {f".venv/{SITE}/_shop.pth": "", f".venv/{SITE}/__editable___shop_finder.py": finder}
    )
    assert len(said(side, *test)) == 1


@pytest.mark.parametrize(
    ("recipe", "is_warned"),
    [
        ("\tpytest", True),
        ("\t.venv/bin/pytest", True),
        ("\truff check", False),
        ("\tuv run pytest", False),
        ("\tPYTHONPATH=src pytest", False),
        ("\tpytest\nexport PYTHONPATH = src", False),
        ("\town/bin/pytest", False),
    ],
)
def test_the_warning_goes_by_what_a_recipe_runs(tmp_path, recipe, is_warned):
    Project(tmp_path).write({"Makefile": f"check:\n{recipe}\n", "own/pyvenv.cfg": ""})
    (tmp_path / ".venv").symlink_to("own")
    sources = {f"{tmp_path}/src": "/other/src"}
    assert bool(warning(sources, "make check", str(tmp_path), {})) is is_warned


def test_a_failure_there_is_run_again_on_its_own_source(side):
    side.write(
        {"src/shop.py": "FEE = 2\n", "test_it.py": unit_test("from shop import FEE", "pass")}
    )
    result = repaired(side, "python", "-m", "unittest")
    assert [(each["routing"]["detour_id"], each["changed"]) for each in result["detours"]] == [
        ("set-up", [])
    ]


def test_a_moved_environment_is_named_with_a_command_that_works(project, index, tmp_path):
    index.add(
        "tool",
        files={"tool.py": "def main(): pass"},
        entry_points="[console_scripts]\ntool = tool:main",
    )
    project.commit({"requirements.txt": "tool\n"})
    do(project, "sh", "-c", "uv venv -q && uv pip install -p .venv tool")
    moved = Project(project.root.rename(tmp_path / "elsewhere"))
    for program in (".venv/bin/tool", "tool"):
        handoff = left(moved, program)
        assert f"was made at {project.root}/.venv" in handoff
    do(
        moved,
        "sh",
        "-c",
        handoff.partition("Rebuild it: `")[2].partition("`")[0] + " && .venv/bin/tool",
    )


def test_a_declared_back_end_or_extra_is_installed_and_no_other(project, index, monkeypatch):
    code = "import importlib.util as u\nif not u.find_spec('idna'): raise LookupError('soup has no parser')"
    index.add("soup", files={"soup.py": code}, requires=["idna; extra == 'fast'"])
    activate(make_venv(project / ".venv"), monkeypatch)
    do(project, "uv", "pip", "install", "-p", ".venv", "soup")
    project.commit({"pyproject.toml": pyproject("soup[fast]", "toolz"), "app.py": "1 / 0\n"})
    assert "dep-fix" not in left(project, "python", "app.py")

    for text in ("import soup\n", "__import__('idna')\n"):
        project.commit({"app.py": text})
        repaired(project, "python", "app.py")
        assert sorted(installed(project / ".venv")) == ["idna", "soup"]
        assert project.git("status", "--porcelain") == ""
        assert project.detour("undo").returncode == 0


def test_a_declared_plug_in_of_pytest_is_installed(project, index, monkeypatch):
    plugin = "import pytest\n@pytest.fixture\ndef till(): pass\n"
    index.add(
        "pytest-shop",
        files={"pytest_shop.py": plugin},
        entry_points="[pytest11]\nshop = pytest_shop",
    )
    activate(make_venv(project / ".venv", "pytest"), monkeypatch)
    project.commit(
        {"pyproject.toml": pyproject("pytest-shop"), "test_it.py": "def test_it(till): pass\n"}
    )
    repaired(project, "pytest", "-q")


def test_a_plug_in_declared_by_hand_is_locked_and_installed(project, tmp_path, monkeypatch):
    registry = Registry(tmp_path / "registry", monkeypatch)
    registry.add("lint-plugin-promise")
    project.write({"package.json": package(), ".gitignore": "node_modules\n"})
    do(project, needs("yarn"), "install")
    script = "try { require('lint-plugin-promise') } catch { console.log('No plug-in \"promise\"'); process.exit(2) }"
    project.commit(
        {"package.json": package(devDependencies={"lint-plugin-promise": "1"}), "lint.js": script}
    )
    assert repaired(project, "node", "lint.js")["detours"][0]["changed"] == ["yarn.lock"]


def test_a_hook_finds_pre_commit_in_the_projects_environment(project):
    (make_venv(project / ".venv") / "bin/pre-commit").symlink_to(shutil.which("true"))
    message = "`pre-commit` not found.  Did you forget to activate your virtualenv?"
    hook = f"#!/bin/sh\ncommand -v pre-commit || {{ echo '{message}' >&2; exit 1; }}\n"
    (project.write({".git/hooks/pre-commit": hook}) / ".git/hooks/pre-commit").chmod(0o755)
    repaired(
        project, "git", "commit", "--allow-empty", "-m", "Start", env={"PATH": "/usr/bin:/bin"}
    )


def test_an_environment_that_the_line_activates_is_made(project, index):
    project.commit({"requirements.txt": "six\n"})
    repaired(project, "sh", "-c", ". venv/bin/activate && python -c 'import six'")
    assert installed(project / "venv") == {"six": "1.0"}
