"""Each ecosystem is given its own findings, and no other's."""

import json

import pytest

from detour.core.kinds import KINDS
from detour.core.model import Failure, Finding, Step
from detour.core.tools import ECOSYSTEMS, TOOLS
from detour.diagnose import diagnose
from detour.ecosystems.parts import fixers, lock_tool
from detour.fix.proposal import Situation
from detour.git.worktree import Worktree
from detour.store import notices
from support import needs


def shares(project, detour_id, *findings):
    place = Worktree(project.root), project.root, Step("step", ())
    found = fixers(detour_id, Situation(*place, Failure(""), findings))
    return {fixer.__name__.split(".")[2]: share.findings for fixer, share in found}


def test_whatever_a_row_repairs_has_a_fixer_that_gets_the_finding(project):
    for name, row in TOOLS.items():
        for kind in row.repairs * (row.ecosystem in ECOSYSTEMS):
            finding = Finding(kind, name, "wrong")
            assert shares(project, KINDS[kind].detour, finding) == {row.ecosystem: (finding,)}


def test_findings_of_several_tools_are_shared_out(project):
    ruff, eslint, *others = (
        Finding("lint-errors", name, "wrong") for name in ("ruff", "eslint", "rubocop", "pylint")
    )
    given = shares(project, "lint-fix", *others, eslint, ruff)
    assert given == {"python": (ruff,), "node": (eslint,)}


@pytest.mark.parametrize(
    ("files", "owners"),
    [
        (["app.py"], ["python"]),
        (["app.ts"], ["node"]),
        (["pyproject.toml", "static/page.js"], ["python"]),
        (["package.json", "scripts/release.py"], ["node"]),
        (["Cargo.toml", "scripts/release.py"], []),
        (["main.go", "scripts/release.py"], []),
        (["package.json", "pyproject.toml"], []),
        (["main.rb"], []),
    ],
)
def test_a_finding_with_no_tool_or_file_needs_a_project_of_one_ecosystem(project, files, owners):
    project.write(dict.fromkeys(files, ""))
    assert [*shares(project, "lint-fix", Finding("lint-errors", "forensics", "lint #1"))] == owners


def test_a_module_that_rust_lacks_is_not_sought_among_pythons(project):
    project.commit({"src/main.rs": "", "requirements.txt": ""})
    failure = {"type": "ModuleNotFoundError", "module": "yaml", "file": "src/main.rs"}
    report = json.dumps({"test_failures": [failure]})
    result = project.json("fix", "--dry-run", "--from", "-", input=report)
    assert [each["outcome"] for each in result["detours"]] == ["handed-off"]
    assert project.json("explain", input=report)["routing"]["detour_id"] is None


def test_two_ecosystems_are_linted_in_one_attempt(project):
    needs("prettier")
    project.commit({"app.py": "x = f'a'\n", "app.js": "a  =  1\n"})
    line = "ruff check --select F541 app.py; r=$?; prettier --check app.js && exit $r"
    result = project.json("run", "--yes", "--", "sh", "-c", line)
    assert (result["status"], result["detour_attempts"]) == ("REPAIRED", {"lint-fix": 1})
    assert (project.read("app.py"), project.read("app.js")) == ("x = 'a'\n", "a = 1;\n")


@pytest.mark.parametrize(
    ("name", "text", "start"),
    [
        ("uv.lock", "", "uv lock"),
        ("poetry.lock", "", "poetry lock"),
        ("Cargo.lock", "", "cargo update --workspace"),
        ("npm-shrinkwrap.json", "", "npm install --package-lock-only"),
        ("yarn.lock", "# yarn lockfile v1\n", "yarn install --ignore-scripts"),
        ("yarn.lock", "\n__metadata:\n", "yarn install --mode=update-lockfile"),
    ],
)
def test_a_lock_file_has_its_tool(name, text, start):
    assert " ".join(lock_tool(name, text).argv).startswith(start)
    assert lock_tool(f"old-{name}", text) is None


@pytest.mark.parametrize(
    ("said", "is_offered"),
    [
        ("a.py:1:8: F401 [*] `os` imported but unused", True),
        ("a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.", False),
    ],
)
def test_status_offers_a_fix_only_where_an_ecosystem_has_one(project, said, is_offered):
    failure = Failure(said, "make lint", 1)
    found = diagnose(failure)
    notices.leave(str(project.root), str(project.root), failure, found.kind, found.findings)
    assert ("detour fix" in project.detour("status").stdout) is is_offered
