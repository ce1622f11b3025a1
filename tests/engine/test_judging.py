"""Whether a fix stays, with real tools. The decision itself is in tests/core/test_verdict.py."""

import pytest

from detour.diagnose.reading import MAX_FINDINGS
from support import needs

CASE = "import unittest\n\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        {}\n"
RUFF = "ruff check --isolated --select F,E501 --output-format concise"
LONG = f"x = 1  # {'word ' * 30}end\n"


def outcomes(project, line):
    result = project.json("run", "--yes", "--", "sh", "-c", line)
    return [each["outcome"] for each in result["detours"] if each["outcome"] != "handed-off"]


@pytest.mark.parametrize(
    "line",
    ["python -m unittest -f", "sh test.sh", "pytest -x", "pytest --maxfail=1", "pytest --sw"],
)
@pytest.mark.parametrize("other", ["assert re.I", "assert 1 == 2"])
def test_a_good_fix_stays_when_the_runner_stops_early(project, line, other):
    files = {"test_a.py": CASE.format("assert os.sep"), "test_b.py": CASE.format(other)}
    project.commit(files | {"test.sh": "python -m unittest --failfast"})
    assert set(outcomes(project, line)) == {"verified"}
    assert "import os" in project.read("test_a.py")


@pytest.mark.parametrize("line", ["python -m unittest", "python -m unittest -f"])
def test_a_fix_that_breaks_a_later_test_does_not(project, line):
    other = CASE.format("assert 'os' not in vars(__import__('test_a'))")
    project.commit({"test_a.py": CASE.format("assert os.sep"), "test_b.py": other})
    assert outcomes(project, line)[0] == "rolled-back"


def test_a_good_fix_stays_beside_more_findings_than_are_kept(project):
    backlog = {f"m{n}.py": LONG * 100 for n in range(MAX_FINDINGS // 100 + 1)}
    project.commit(backlog | {"a.py": "import os\n", "m0z.py": LONG * 99, "z/a.py": "import os\n"})
    assert outcomes(project, RUFF)[0] == "verified"
    assert project.read("a.py") == ""


@pytest.mark.parametrize(
    "script",
    [
        f"{RUFF} | head -1; exit 1",
        f"{RUFF} a.py && {RUFF} b.py",
        "flake8 | head -1; exit 1",
        f"{RUFF} a.py && mypy a.py",
    ],
)
def test_a_good_fix_stays_when_the_earlier_report_was_partial(project, script):
    project.commit({"lint.sh": script, "a.py": "x: int = f'a'\n", "b.py": LONG})
    assert outcomes(project, "sh lint.sh")[0] == "verified"
    assert project.read("a.py") == "x: int = 'a'\n"


@pytest.mark.parametrize(
    "line",
    [
        f"{RUFF} && pytest -q",
        f"cd . && {RUFF} && python -m unittest",
        f"pytest -q && {RUFF}",
        f"{RUFF} && make test",
    ],
)
@pytest.mark.parametrize("is_its_doing", [True, False])
def test_a_lint_fix_goes_only_if_the_steps_tests_pass_without_it(project, line, is_its_doing):
    needs("make")
    looks = CASE.format("assert 'o' + 's' in vars(__import__('app'))")
    files = {"app.py": "import os\n", "test_a.py": CASE.format("assert 1 == 2")}
    if is_its_doing:
        files["test_b.py" if line.endswith(("-q", "unittest")) else "test_a.py"] = looks
    elif line.startswith("pytest"):
        line = line.replace("&&", ";")
    project.commit(files | {"Makefile": b"test:\n\tpython -m unittest 2>/dev/null\n"})
    assert outcomes(project, line)[0] == ("rolled-back" if is_its_doing else "verified")
    assert project.read("app.py") == ("import os\n" if is_its_doing else "")
