"""The repair benchmark can build its project from this Python's packages. Nothing is timed."""

import subprocess
import sys

import pytest

from support import REPOSITORY


@pytest.mark.long
def test_the_repair_benchmark_runs_where_python_lists_package_folders_that_are_absent():
    """Debian's Python does so in every virtual environment."""
    argv = [sys.executable, "-B", REPOSITORY / "benchmarks/repair.py", "--smoke", "lint-fix"]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[-1].startswith("lint-fix ")
