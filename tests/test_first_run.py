"""The suite's own rules, on a small suite that has the same configuration."""

import shutil
import sys

import pytest

from support import REPOSITORY

SUITE = """
    import signal, subprocess, pytest

    @pytest.mark.long
    def test_marked(): pass

    @pytest.mark.parametrize("case", range(3))
    def test_table(tmp_path, case): pass

    def test_story(tmp_path): pass

    @pytest.mark.quick
    def test_cheap(tmp_path): pass

    @pytest.mark.parametrize("name", ["INT", "HUP"])
    def test_signal(name):
        assert subprocess.call(["sh", "-c", f"kill -{name} $$"]) == -signal.Signals[f"SIG{name}"]
"""


@pytest.fixture
def run(project):
    project.write({"tests/test_a.py": SUITE})
    shutil.copytree(REPOSITORY / "tests/support", project / "tests/support")
    for name in ("pyproject.toml", "tests/conftest.py"):
        shutil.copy(REPOSITORY / name, project / name)

    def run(*arguments, ci=""):
        ignoring = ["sh", "-c", 'trap "" INT HUP; exec "$@"', "sh"]  # as `nohup ... &` does
        argv = [*ignoring, sys.executable, "-m", "pytest", "-v", *arguments]
        # With the usual temporary folder, it would delete those of earlier runs, for minutes.
        options = "-p no:anyio --basetemp ../inner"
        done = project.call(*argv, env={"CI": ci, "PYTEST_ADDOPTS": options})
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_a_first_run_keeps_a_few_of_each_file_and_counts_the_rest(run):
    printed = run("--numprocesses", "1")
    assert "6 passed" in printed
    assert "test_story" in printed and "test_cheap" in printed
    assert "test_marked" not in printed and "test_table[2]" not in printed
    assert (
        printed.splitlines()[-2] == "Long tests left out: 2. To run them too: scripts/test --long"
    )


@pytest.mark.long
@pytest.mark.parametrize(
    ("arguments", "ci", "passed"),
    [
        (["--long"], "", 8),
        ([], "true", 8),
        (["--numprocesses", "1", "tests/test_a.py"], "", 8),
        (["tests/test_a.py::test_marked"], "", 1),
        (["-k", "marked"], "", 1),
    ],
)
def test_nothing_is_left_out_in_ci_or_when_asked_for(run, arguments, ci, passed):
    printed = run(*arguments, ci=ci)
    assert f" {passed} passed" in printed and "left out" not in printed
