"""No tool writes to the project, so an editor's save is never lost or taken for the fix."""

import os

import pytest

from detour.fix.linters import MAX_PIPED
from support import needs
from support.proposing import apply, propose

MANY = MAX_PIPED + 2
ESLINT = {"eslint.config.js": "module.exports = [{rules: {'prefer-const': 2}}];\n"}
# The command, its settings, a file's suffix, and the file before and after.
TOOLS = {
    "black": ("black --check .", {"pyproject.toml": "[tool.black]\nskip-string-normalization = true\n"}, "py", "x='é'\r\n", "x = 'é'\r\n"),
    "isort": ("isort --check-only .", {".isort.cfg": "[settings]\nforce_single_line = true\n"}, "py", "from a import c, b\n", "from a import b\nfrom a import c\n"),
    "ruff": ("ruff format --check .", {"my app/ruff.toml": "format.quote-style = 'single'\n"}, "py", "x='a'\n", "x = 'a'\n"),
    "prettier": ("prettier --check **/*.js", {".prettierrc": '{"overrides": [{"files": "my app/*", "options": {"semi": false}}]}'}, "js", "let a=1;\n", "let a = 1\n"),
    "eslint": ("eslint .", ESLINT, "js", "\ufefflet a = 1;\r\n", "\ufeffconst a = 1;\r\n"),
}  # fmt: skip


def wrap(project, monkeypatch, tool, before="", after=""):
    """Put a script around each call of a tool that works out a fix."""
    script = project.root.parent / "bin" / tool
    script.parent.mkdir()
    fixing = "*--fix-dry-run*" if tool == "eslint" else "*"
    script.write_text(
        f'#!/bin/sh\nreal() {{ "{needs(tool)}" "$@"; }}\ncd_project() {{ cd "{project.root}"; }}\n'
        f'case "$*" in *--check*) real "$@"; exit;; {fixing}) ;; *) real "$@"; exit;; esac\n'
        f'(cd_project; {before or ":"}); real "$@"; code=$?; (cd_project; {after or ":"}); exit $code\n'
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{script.parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("count", [1, MANY])
@pytest.mark.parametrize("tool", TOOLS)
def test_a_fix_is_worked_out_aside_with_the_projects_settings(project, monkeypatch, tool, count):
    command, settings, suffix, before, after = TOOLS[tool]
    names = [f"my app/m{n}.{suffix}" for n in range(count)]
    snapshot = project.write(settings | dict.fromkeys(names, before.encode())).snapshot()
    wrap(project, monkeypatch, tool, before="echo >> ../starts")
    fix = propose("lint-fix", project, command)
    assert project.snapshot() == snapshot
    assert len(project.read("../starts")) <= 2
    apply(fix)
    assert {project.read(name) for name in names} == {after}


@pytest.mark.parametrize("tool", TOOLS)
def test_a_save_meanwhile_is_neither_lost_nor_undone(project, monkeypatch, tool):
    command, settings, suffix, before, after = TOOLS[tool]
    names = [f"my app/m{n}.{suffix}" for n in range(MANY)]
    project.commit(settings | dict.fromkeys(names, before.encode()))
    wrap(project, monkeypatch, tool, f"mkdir ../once 2>&- && echo 'saved()' >> '{names[1]}'")
    assert project.json("run", "--", *command.split())["status"] == "REPAIRED"
    assert project.read(names[0]) == after
    assert "saved()" in project.read(names[1])
    project.detour("undo")
    assert [project.read(name) for name in names[:2]] == [before, f"{before}saved()\n"]


def test_what_eslint_read_of_a_save_that_was_taken_back_is_not_written(project, monkeypatch):
    project.write(ESLINT | {"a.js": "let a = 1;\n", "b.js": "let b = 1;\n"})
    wrap(project, monkeypatch, "eslint", "echo 'let c = 1;' > a.js", "echo 'let a = 1;' > a.js")
    apply(propose("lint-fix", project, "eslint a.js b.js"))
    assert (project.read("a.js"), project.read("b.js")) == ("const a = 1;\n", "const b = 1;\n")
