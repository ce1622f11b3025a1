import os
import sys

from detour.ecosystems.python.annotations.checker import Checker, mypy_reports
from detour.git.worktree import Worktree


def test_imagined_files_of_one_size_are_told_apart_and_nothing_is_written(project, tmp_path):
    project.write({"app.py": "x: int = 123\n"})
    argv = (sys.executable, "-m", "mypy", "--junit-xml", "report.xml", "--install-types", "app.py")
    checker = Checker("mypy", argv, project.root, os.environ, Worktree(project.root))
    versions = (b"x: int = 123\n", b"x: int = 'a'\n", b"x: str = 'a'\n")
    found = [checker.imagine({project / "app.py": data}, tmp_path) for data in versions]
    assert [[report.code for report in each] for each in found] == [[], ["assignment"], []]
    assert sorted(path.name for path in project.root.iterdir()) == [".git", "app.py"]


def test_columns_and_endless_lines_do_not_confuse_the_reader(tmp_path):
    output = "a b.py:3:5:3:9: error: Bad [x]  [misc]\n" + "a.py:1" * 2_000_000 + "\nFound 1 error"
    [report] = mypy_reports(output, tmp_path)
    assert (report.path.name, *report[1:]) == ("a b.py", 3, True, "misc", "Bad [x]")
