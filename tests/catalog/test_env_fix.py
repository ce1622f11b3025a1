import os
import shutil
import sys

import pytest

from support import needs
from support.wheels import SITE, Index, activate, installed, make_venv

SYSTEM_PYTHON = sys._base_executable
PYPROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\n'
BACKEND = """
import os, zipfile

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    os.makedirs("src/shop.egg-info", exist_ok=True)
    files = {
        "shop.pth": os.path.abspath("src"),
        "shop-1.dist-info/METADATA": "Metadata-Version: 2.1\\nName: shop\\nVersion: 1\\n",
        "shop-1.dist-info/WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n",
        "shop-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(f"{wheel_directory}/shop-1-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    return "shop-1-py3-none-any.whl"
"""


@pytest.fixture
def index(tmp_path, monkeypatch):
    needs("uv")
    index = Index(tmp_path / "index", monkeypatch)
    index.add("pyfiglet")
    return index


def program(path, script="exit 0"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def repaired(project, *args, **options):
    result = project.json("run", *args, **options)
    assert result["status"] == "REPAIRED", result["handoff"]
    return result


def test_an_inactive_environment_is_used_and_named(project):
    venv = make_venv(project / ".venv", "pytest")
    (venv / SITE / "only_here.py").write_text("")
    project.commit({"test_a.py": "import only_here\ndef test(): pass\n"})
    done = project.detour("run", "--", "pytest")
    assert done.returncode == 0
    assert "source .venv/bin/activate" in done.stderr


def test_a_script_is_not_run_twice_without_consent(project):
    (make_venv(project / "venv") / SITE / "only_here.py").write_text("")
    project.commit({"app.py": "import only_here\n"})
    assert project.json("run", "--", SYSTEM_PYTHON, "app.py")["status"] == "NEEDS_CONFIRMATION"
    repaired(project, "--yes", "--", SYSTEM_PYTHON, "app.py")


@pytest.mark.parametrize("folder", [".venv/bin", "node_modules/.bin"])
def test_the_projects_own_program_is_used(project, folder):
    make_venv(project / ".venv")
    project.commit({"package.json": "{}", "sub/file": ""})
    program(project / folder / "only-here")
    repaired(project, "--", "only-here", cwd="sub")


@pytest.mark.parametrize("command", [("python", "-V"), ("sh", "check.sh")])
def test_python3_stands_in_for_python(project, tmp_path, command):
    project.commit({"check.sh": "python -V\n"})
    program(tmp_path / "bin/python3")
    for name in ("git", "sh"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    repaired(project, "--yes", "--", *command, env={"PATH": str(tmp_path / "bin")})
    assert project.git("status", "--short") == ""


def test_a_system_program_is_named_and_not_installed(project):
    result = project.json("run", "--yes", "--", "no-such-program")
    assert (result["status"], result["exit_code"]) == ("FAILED", 127)
    assert "no-such-program is not on PATH" in result["handoff"]


def test_a_script_that_pnpm_lacks_is_no_system_program(project):
    project.commit({"package.json": '{"scripts": {"build": "true"}}'})
    handoff = project.json("run", "--", needs("pnpm"), "lint")["handoff"]
    assert "are: build." in handoff
    assert "system program" not in handoff


def test_a_fresh_worktree_gets_its_locked_environment(project, index):
    index.add(
        "checker",
        files={"checker.py": "def main(): import pyfiglet"},
        entry_points="[console_scripts]\nchecker = checker:main",
    )
    lists = 'dependencies = ["pyfiglet"]\n[project.optional-dependencies]\ntest = ["checker"]\n'
    project.commit({"pyproject.toml": PYPROJECT + lists})
    assert project.call("uv", "lock").returncode == 0
    before = project.snapshot()
    assert project.json("run", "--", "checker")["status"] == "NEEDS_CONFIRMATION"

    repaired(project, "--yes", "--", "checker")

    assert installed(project / ".venv") == {"checker": "1.0", "pyfiglet": "1.0"}
    assert project.detour("undo").returncode == 0
    assert project.snapshot() == before


def test_a_fresh_environment_then_gets_an_undeclared_package(project, index):
    project.commit({"pyproject.toml": PYPROJECT, "app.py": "import pyfiglet\n"})
    assert project.call("uv", "lock").returncode == 0
    result = repaired(project, "--yes", "--", SYSTEM_PYTHON, "app.py")
    assert result["detour_attempts"] == {"env-fix": 1, "dep-fix": 1}


@pytest.mark.parametrize("keeps_an_empty_one", ["false", "true"])
def test_poetry_makes_the_environment_of_its_lock(project, index, keeps_an_empty_one):
    needs("poetry")
    poetry = f'[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]\nname = "a"\nurl = "{index.url}"\n'
    project.commit(
        {
            "pyproject.toml": f'{PYPROJECT}dependencies = ["pyfiglet"]\n{poetry}',
            "app.py": "import pyfiglet",
        }
    )
    creating = {"POETRY_VIRTUALENVS_CREATE": keeps_an_empty_one}
    assert project.call("poetry", "lock", env=creating).returncode == 0
    repaired(project, "--yes", "--", SYSTEM_PYTHON, "app.py")
    assert "pyfiglet" in installed(project / ".venv")


def test_the_project_itself_is_installed_and_uninstalled(project, index, monkeypatch):
    venv = make_venv(project / ".venv", "pytest")
    activate(venv, monkeypatch)
    build = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    files = {"src/shop/__init__.py": "", "tests/test_a.py": "import shop\ndef test(): pass\n"}
    project.commit({"pyproject.toml": PYPROJECT + build, "backend.py": BACKEND, **files})

    repaired(project, "--yes", "--", "pytest")

    assert "shop" in installed(venv)
    assert project.detour("undo").returncode == 0
    assert "shop" not in installed(venv)
    assert os.listdir(project / "src") == ["shop"]


def test_a_project_that_is_no_package_is_put_on_the_path(project):
    project.commit({"src/shop.py": "", "tests/test_a.py": "import shop\ndef test(): pass\n"})
    done = project.detour("run", "--yes", "--", "pytest")
    assert done.returncode == 0
    assert "PYTHONPATH=src" in done.stderr


@pytest.mark.parametrize(
    ("cwd", "command"),
    [
        (".", ("python", "app.py")),
        ("api/deep", ("python", "app.py")),
        (".", ("pytest", "test_a.py")),
        (".", ("make", "check")),
        (".", ("npm", "test")),
        (".", ("sh", "-c", "./tool.sh")),
        (".", ("sh", "-c", "cd deep && true")),
        ("api/deep", ("python", "-m", "app")),
    ],
)
def test_a_command_one_directory_off_is_run_where_it_fits(project, cwd, command):
    needs(command[0])
    files = {
        "app.py": "",
        "test_a.py": "def test(): pass",
        "Makefile": "check:\n\ttrue\n",
        "deep/file": "",
    }
    files |= {"package.json": '{"scripts": {"test": "true"}}', "requirements.txt": ""}
    program(project / "api/tool.sh")
    project.commit({f"api/{name}": text for name, text in files.items()})
    assert project.json("run", "--", *command, cwd=cwd)["status"] == "NEEDS_CONFIRMATION"
    repaired(project, "--yes", "--", *command, cwd=cwd)


def test_two_fitting_directories_are_both_named(project):
    project.commit({"api/app.py": "", "web/app.py": ""})
    assert "api, web" in project.json("run", "--yes", "--", "python", "app.py")["handoff"]


def test_another_projects_active_environment_gives_way_to_the_lock(
    project, index, tmp_path, monkeypatch
):
    theirs = make_venv(tmp_path / "other/.venv")
    (theirs.parent / "pyproject.toml").write_text("")
    activate(theirs, monkeypatch)
    project.commit(
        {"pyproject.toml": PYPROJECT + 'dependencies = ["pyfiglet"]', "app.py": "import pyfiglet"}
    )
    assert project.call("uv", "lock").returncode == 0
    repaired(project, "--yes", "--", "python", "app.py")
    assert (installed(theirs), installed(project / ".venv")) == ({}, {"pyfiglet": "1.0"})


def test_a_declared_tool_is_installed_into_the_projects_environment(project, index):
    index.add(
        "checker",
        files={"checker.py": "def main(): pass"},
        entry_points="[console_scripts]\nchecker = checker:main",
    )
    venv = make_venv(project / ".venv")
    project.commit({"requirements-dev.txt": "checker\n"})
    repaired(project, "--yes", "--", "checker")
    assert installed(venv) == {"checker": "1.0"}


def test_a_workspaces_environment_has_what_its_members_need(project, index):
    member = PYPROJECT.replace("shop", "till") + 'dependencies = ["pyfiglet"]\n'
    root = PYPROJECT + '[tool.uv.workspace]\nmembers = ["till"]\n'
    project.commit({"pyproject.toml": root, "till/pyproject.toml": member})
    project.commit({"app.py": "import pyfiglet\n"})
    assert project.call("uv", "lock").returncode == 0
    result = repaired(project, "--yes", "--", SYSTEM_PYTHON, "app.py")
    assert result["detour_attempts"] == {"env-fix": 1}


def test_dep_fix_gives_no_contrary_advice_about_a_missing_environment(project, index):
    project.commit({"pyproject.toml": PYPROJECT, "app.py": "import pyfiglet\n"})
    assert project.call("uv", "lock").returncode == 0
    handoff = project.json("run", "--dry-run", "--", SYSTEM_PYTHON, "app.py")["handoff"]
    assert "create .venv from uv.lock" in handoff
    assert "dep-fix" not in handoff


def test_an_environment_on_offer_is_not_also_to_be_made_by_hand(project):
    project.commit({"requirements.txt": "pyfiglet\n", "app.py": "import pyfiglet\n"})
    result = project.json("run", "--", SYSTEM_PYTHON, "app.py")
    assert [each["outcome"] for each in result["detours"]] == ["needs-confirmation"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("tidier check .", "`pre-commit run tidier-check --all-files`"),
        ("tidier .", "`pre-commit run tidier --all-files`"),
        ("neatener .", "neatener is not on PATH"),
    ],
)
def test_a_tool_that_only_pre_commit_installs_is_the_projects(project, line, said):
    hooks = """
        repos:
        - repo: https://example.com/tidier
          hooks:
          - id: tidier
          - id: tidier-check
        - repo: local
          hooks:
          - id: neatener
            language: system
    """
    project.commit({"pyproject.toml": PYPROJECT, ".pre-commit-config.yaml": hooks})
    assert said in project.json("run", "--", *line.split())["handoff"]
