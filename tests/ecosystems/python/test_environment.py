import os
import sys

import pytest

from detour.core.model import Failure, Finding, Step
from detour.ecosystems.python.environment import find_environment, find_tool
from detour.fix.proposal import Situation
from detour.git.worktree import Worktree
from support.wheels import SITE, make_venv

pytestmark = pytest.mark.quick


def failed(project, line, interpreter="", **env):
    finding = Finding("missing-dependency", "python", "", interpreter=str(interpreter))
    step = Step("step", ("sh", "-c", line), env=env)
    return Situation(Worktree(project.root), project.root, step, Failure("", line), (finding,))


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)


@pytest.mark.parametrize(
    "line",
    [
        "venv/bin/python app.py",
        "timeout 5 venv/bin/python -m x",
        ". venv/bin/activate && python a.py",
        "PATH=venv/bin:$PATH python a.py",
        "uv run pytest",
        "",
    ],
)
def test_the_command_tells_the_interpreter(project, line):
    venv = make_venv(project / "venv")
    environment = find_environment(failed(project, line))
    assert (environment.prefix, environment.kind) == (venv, "venv")


@pytest.mark.parametrize(
    "head",
    [
        '#!/bin/sh\n\'\'\'exec\' "{}/bin/python" "$0" "$@"\n',
        '#!/bin/sh\n\'\'\'exec\' "$(dirname -- "$(realpath -- "$0")")"/\'python\' "$0" "$@"\n',
        "\x7fELF",
    ],
)
def test_a_linked_tool_tells_the_interpreter(project, tmp_path, head):
    venv = make_venv(tmp_path / "an env")
    script(venv / "bin/tool", head.format(venv))
    (project / "tool").symlink_to(venv / "bin/tool")
    assert find_environment(failed(project, "./tool")).prefix == venv


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        (f"{sys._base_executable} a.py", "system"),
        ("tox -e py", "tox"),
        ("uv run --with x a.py", "isolated"),
        ("conda run python a.py", "conda"),
        ("pytest", "foreign"),
    ],
)
def test_environments_that_are_not_the_projects(project, line, kind):
    assert find_environment(failed(project, line)).kind == kind


def test_output_can_point_at_the_projects_environment_but_adopts_no_other(project, tmp_path):
    ours, theirs = make_venv(project / "build/env"), make_venv(tmp_path / "theirs")
    assert find_environment(failed(project, "make", ours / SITE))[:2] == (
        ours / "bin/python",
        "venv",
    )
    assert find_environment(failed(project, "make", theirs / SITE)).kind == "foreign"
    assert find_environment(failed(project, "make", "/elsewhere/bin/python")).prefix.exists()


def test_a_tool_is_the_projects_and_never_detours_own(project):
    venv = make_venv(project / ".venv")
    situation = failed(project, "make lint", PATH=os.devnull)
    assert find_tool(situation, "ruff") is None
    script(venv / "bin/ruff", "")
    assert find_tool(situation, "ruff") == (str(venv / "bin/ruff"),)


def test_a_probe_imports_nothing_from_the_working_directory(project):
    make_venv(project.write({"json.py": "raise SystemExit(1)"}) / ".venv")
    environment = find_environment(failed(project, ""))
    assert environment.probe("import json; print('noise'); print(json.load(sys.stdin) + 1)", 1) == 2
    assert environment.probe("raise SystemExit(1)") is None


@pytest.mark.parametrize(
    ("place", "active", "has_venv", "kind"),
    [
        ("conda", True, False, "system"),
        ("conda/envs/shop", True, True, "conda"),
        ("conda/envs/shop", False, False, "conda"),
        ("conda/envs/shop", False, True, "system"),
        ("python", False, False, "system"),
    ],
)
def test_a_conda_python_that_nobody_chose_is_a_system_one(
    project, tmp_path, place, active, has_venv, kind
):
    prefix = tmp_path / place
    for folder in (tmp_path / "conda/condabin", prefix / "conda-meta", prefix / "bin"):
        folder.mkdir(parents=True)
    script(prefix / "bin/python", "")
    if has_venv:
        make_venv(project / ".venv")
    step = failed(project, f"{prefix}/bin/python a.py", CONDA_PREFIX=str(prefix) * active)
    assert find_environment(step).kind == kind


@pytest.mark.parametrize("line", ["uv add x", "uv pip install x", "poetry lock"])
def test_a_package_manager_does_not_work_on_the_environment_that_holds_it(project, tmp_path, line):
    holder, name = make_venv(tmp_path / "tools"), line.split()[0]
    script(holder / "bin" / name, "\x7fELF")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / name).symlink_to(holder / "bin" / name)
    path = str(tmp_path / "bin")
    assert find_environment(failed(project, line, PATH=path)) is None
    own = make_venv(project / ".venv")
    assert find_environment(failed(project, line, PATH=path)).prefix == own
    active = find_environment(failed(project, line, PATH=path, VIRTUAL_ENV=str(holder)))
    assert active.prefix == (own if line == "uv add x" else holder)
