import importlib

import pytest

from detour.core.model import Failure, Reach
from detour.diagnose import diagnose, reading
from detour.diagnose.narrowing import only_tests
from detour.diagnose.narrowing import testing_part as part_that_tests
from detour.diagnose.screen import CUES
from support import needs

CASE = "import unittest\nclass T(unittest.TestCase):\n"
CASE += "".join(f"    def test_{n}(self): assert {n} == 0\n" for n in range(3))
JS = "test('a', () => { expect(1).toBe(2) });\ntest('b', () => {});\n"
FILES = {"test_a.py": CASE, "m.py": "import os\nimport re\nx: int = ''\n", "package.json": "{}"}
FILES |= {"a.test.js": JS, "b.test.js": JS}
RUFF = "ruff check --select F --output-format concise m.py"


@pytest.mark.parametrize(
    ("line", "tool", "reach"),
    [
        ("pytest -q", "pytest", (3, True)),
        ("pytest -x", "pytest", (2, False)),
        ("pytest -q | tail -2", "pytest", (3, False)),
        ("pytest -k test_0 && flake8 m.py", "pytest", (1, True)),
        ("python -m unittest", "python", (3, True)),
        ("python -m unittest -f", "python", (2, True)),
        ("jest -i", "node", (4, True)),
        ("jest -i --bail", "node", (2, False)),
        ("vitest run --globals", "node", (4, True)),
        ("vitest run --globals --bail 1 --no-file-parallelism", "node", (1, False)),
        (RUFF, "ruff", (1, True)),
        (f"{RUFF} | head -1", "ruff", (0, False)),
        (f"{RUFF} | tail -3", "ruff", (1, False)),
        (f"{RUFF}; {RUFF}", "ruff", (2, True)),
        ("flake8 m.py", "flake8", (0, True)),
        ("flake8 m.py | head -1", "flake8", (0, False)),
        ("mypy m.py", "mypy", (1, True)),
        ("black --check .", "black", (1, True)),
        ("ruff format --check .", "ruff-format", (1, True)),
    ],
)
def test_how_far_a_real_tool_got(project, line, tool, reach):
    needs(line.split()[0])
    done = project.write(FILES).call("sh", "-c", f"exec 2>&1; {line}")
    assert diagnose(Failure(done.stdout, line, 1)).reach[tool] == reach


def test_a_report_that_is_too_long_to_keep_is_not_whole():
    count = reading.MAX_FINDINGS + 1
    output = "".join(f"m.py:{n}:1: F401 `os` unused\n" for n in range(count))
    diagnosis = diagnose(Failure(f"{output}Found {count} errors.\n", "ruff check", 1))
    assert diagnosis.reach == {"ruff": Reach(1, False)}


@pytest.mark.parametrize("reader", sorted(CUES.keys() - {"mypy", "verdicts"}))
def test_a_broken_reader_costs_only_its_own_findings(monkeypatch, reader):
    def read(out):
        yield from ()
        raise RecursionError

    monkeypatch.setattr(importlib.import_module(f"detour.diagnose.tools.{reader}"), "read", read)
    output = f"{CUES[reader][0]}x\nm.py:1: error: Bad  [misc]\n"
    diagnosis = diagnose(Failure(output, "make check", 2))
    assert [finding.tool for finding in diagnosis.findings] == ["mypy"]
    assert diagnosis.broken == (f"{reader}: RecursionError",)


@pytest.mark.parametrize("part", ["tools.python.read", "reading.weigh", "reading.Transcript"])
def test_the_exit_code_survives_a_fault_in_reading(project, part):
    module, _, name = f"detour.diagnose.{part}".rpartition(".")
    start = f"import {module} as m, runpy; m.{name} = None; runpy.run_module('detour', None, '__main__')"
    step = ("sh", "-c", "echo 'NameError: x'; exit 7")
    done = project.call("python", "-c", start, "run", "--", *step)
    assert (done.returncode, "Traceback" in done.stderr) == (7, False)


@pytest.mark.parametrize(
    ("line", "part"),
    [
        ("ruff check . && pytest -q && ./deploy", "pytest -q t.py::a"),
        ("cd 'my app' && A='1 2' && black --check . && B=2 npm test", "cd 'my app' && A='1 2' && B=2 npm test"),
        ("eslint .; node --test | tail", "node --test"),
        ("npm test", None),
        ("ruff check && make deploy", None),
        ("ruff check && pytest a && pytest b", None),
        ("ruff check || pytest", None),
        ("ruff check && pytest $TESTS", None),
        ("ruff check && (cd a && pytest)", None),
        ("ruff check && env A=1 sh -c 'pytest'", None),
    ],
)  # fmt: skip
def test_the_part_of_a_line_that_runs_tests(line, part):
    assert part_that_tests(("sh", "-c", line), ["t.py::a"]) == (part and ("sh", "-c", part))


def test_unittest_is_narrowed_only_where_its_names_can_be_imported():
    start = ("python", "-m", "unittest")
    assert only_tests((*start, "-f"), ["t.T.a"]) == (*start, "t.T.a")
    assert only_tests((*start, "discover", "-s", "tests"), ["t.T.a"]) is None
    assert only_tests(start, ["--help"]) is None
