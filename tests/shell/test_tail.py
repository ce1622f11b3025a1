"""Behind `2>&1 | tail`, a cause that is cut off is told, and nothing is told twice."""

import os

import pytest

from detour.shell.tail import count_in

needs_proc = pytest.mark.skipif(not os.path.exists("/proc/self/fd"), reason="needs /proc")
ERROR = "a.py:3: error: Unsupported operand types for +  [operator]"


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ("", 10),
        ("-5", 5),
        ("-n 20", 20),
        ("-n7", 7),
        ("--lines=3", 3),
        ("-n +2", None),
        ("-c 9", None),
    ],
)
def test_how_many_lines_tail_keeps(options, count):
    assert count_in(options.split()) == count


@needs_proc
def test_a_cause_is_told_only_if_tail_cuts_it_off(bourne):
    bourne.program("mypy", f"echo '{ERROR}'; seq 3; exit 1")
    done = bourne("mypy 2>&1 | tail -3; mypy 2>&1 | tail -4; mypy 2>&1 | tail -1 >/dev/null")
    assert done.stdout == f"1\n2\n3\n{ERROR}\n1\n2\n3\n"
    [said] = done.stderr.splitlines()
    assert said.startswith("detour: `tail` cuts this off: a.py:3: ") and "Unsupported" in said


@needs_proc
def test_a_change_is_named_once_where_tail_shows_it(bash, project):
    project.commit({"a.py": "x=1\n", "b.py": "x=1\n"})
    done = bash("ruff format --check a.py 2>&1 | tail")
    assert (done.stdout.count("changed a.py"), done.stderr) == (1, "")
    assert "changed b.py" in bash("ruff format --check b.py 2>&1 | tail | grep already").stderr


@needs_proc
def test_detours_lines_do_not_take_all_that_tail_keeps(bash, project):
    project.commit({"a.py": "x=1\n", "b.py": "x=1\n"})
    done = bash("ruff format --check a.py 2>&1 | tail -1")
    assert (done.stdout, done.stderr.count("changed a.py")) == ("1 file already formatted\n", 1)
    unheard = bash("exec 2>/dev/null; ruff format --check b.py 2>&1 | tail -1")
    assert "changed b.py" in unheard.stdout
