"""Advice that names the exact command or version, and changes nothing."""

import os
import sys

import pytest

from detour.catalog.checkout import remarks
from detour.core.model import Failure, Step
from detour.diagnose import diagnose
from detour.ecosystems.python.dependencies.retired import retired
from detour.fix.proposal import Situation
from detour.git.worktree import Worktree
from support import needs
from support.drift import do, left, package
from support.wheels import make_venv

SYRUPY = """\
FAILED test_a.py::test_a - AssertionError: assert [+ received] == [- snapshot]
--------------------------- snapshot report summary ----------------------------
1 snapshot failed.
"""


def advice(project, command, output):
    failure, step = Failure(output, command, 1), Step("step", tuple(command.split()))
    diagnosis = diagnose(failure)
    situation = Situation(Worktree(project.root), project.root, step, failure, diagnosis.findings)
    return " ".join(map(str, remarks(situation, diagnosis.kind, (), 0)))


@pytest.mark.parametrize(
    ("program", "file", "text", "wanted"),
    [
        ("node", ".nvmrc", "\ufeffv99.1.0\r\n", "Node 99.1.0"),
        ("node", ".nvmrc", "lts/*\n", ""),
        ("node", ".node-version", "8\n", ""),
        ("node", "package.json", package(engines={"npm": "1", "node": ">=99"}), "Node 99"),
        ("node", "package.json", package(engines={"node": "<99"}), ""),
        ("node", "package.json", package(engines={"node": "^99 || >=8.1"}), ""),
        ("node", "package.json", package(engines={"node": "^99.1 || ^98 <99"}), "Node 98"),
        ("python", ".tool-versions", "nodejs 1\npython 3.99.0\n", "Python 3.99.0"),
        ("python", "pyproject.toml", '[project]\nrequires-python = ">=3.99"\n', "Python 3.99"),
        ("python", ".python-version", "{}.{}.99\n".format(*sys.version_info), ""),
        ("go", ".go-version", "1.99\n", "Go 1.99"),
        ("go", "go.mod", "module a\n\ngo 1.99.0\n", "Go 1.99.0"),
        ("cargo", "Cargo.toml", '[package]\nrust-version = "1.999"\n', "Rust 1.999"),
    ],
)
def test_a_toolchain_older_than_its_pin(project, monkeypatch, program, file, text, wanted):
    monkeypatch.setenv("RUSTUP_HOME", f"{needs(program).rpartition('/.cargo/')[0]}/.rustup")
    monkeypatch.setenv("GOTOOLCHAIN", "local")
    monkeypatch.chdir(project.write({file: text.encode()}).root)
    said = advice(project, f"{program} test", "it broke\n")
    assert said.partition(", and this is ")[0] == (f"{file} asks for {wanted}" if wanted else "")
    assert advice(project, f"{program} test", "AssertionError: 1 != 2\n") == ""


def test_the_command_for_a_snapshot_updates_only_that_file(project):
    modules = os.path.dirname(os.path.dirname(needs("jest")))
    (project.write({"web/package.json": package()}) / "web/node_modules").symlink_to(modules)
    test = "test('greets', () => expect('Hello').toMatchSnapshot());"
    stored = '// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`greets 1`] = `"Hi"`;\n'
    project.write({"web/a.test.js": test, "web/__snapshots__/a.test.js.snap": stored})

    handoff = left(project, "sh", "-c", "cd web && jest")

    assert "`cd web && npx jest a.test.js -u`" in handoff
    do(project, "sh", "-c", handoff.partition("update it: `")[2].partition("`")[0])
    assert "Hello" in project.read("web/__snapshots__/a.test.js.snap")


def test_syrupy(project):
    assert "test_a.py::test_a --snapshot-update`" in advice(project, "pytest -q", SYRUPY)


def test_a_generated_file_is_named_and_other_edits_are_not(project):
    needs("make")
    rules = (
        "check:\n\techo new > api.txt\n\tgit diff --quiet\nfresh:\n\techo new | diff -u api.txt -\n"
    )
    project.commit({"Makefile": rules, "api.txt": "old\n", "notes": ""})
    os.utime(project.write({"notes": "mine"}) / "notes", (1, 1))
    assert "api.txt differs from what this check" in left(project, "make", "fresh")
    assert "`git add api.txt`" in project.json("run", "--", "make", "check")["handoff"]


def test_a_retired_module_is_no_typo(project):
    python = make_venv(project / ".venv") / "bin/python"
    assert "importlib.metadata" in left(project, python, "-c", "import pkg_resources")
    assert (retired("imp", (3, 11)), "importlib" in retired("imp", (3, 12))) == (None, True)
    assert "`standard-aifc` still" in retired("aifc", (3, 13))
    assert str(retired("lib2to3.pytree", (3, 13))).endswith("3.13. Use libcst, parso.")
