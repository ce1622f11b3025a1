"""A fix for a narrowed run leaves the project's own run no worse."""

import pytest

from detour.fix.linters import MAX_PIPED
from support import needs
from support.proposing import apply, propose, reason

NEEDED = "import json  # noqa: F401\n"
LONG = f"x = '{'a ' * 50}'  # noqa: E501\n"
ONLY_F = {"ruff.toml": "lint.select = ['F']\n"}


@pytest.mark.parametrize(
    ("files", "code", "options"),
    [
        (ONLY_F, NEEDED, "--select RUF100"),
        (ONLY_F, "# ruff: noqa: F401\nimport json\n", "--select RUF100"),
        ({"ruff.toml": "lint.select = ['E501']\n"}, LONG, "--isolated --extend-select RUF100"),
        (ONLY_F | {"other.toml": "lint.select = ['RUF100']\n"}, NEEDED, "--config other.toml"),
        (ONLY_F, NEEDED, "--extend-select RUF100 --ignore F401"),
        (ONLY_F | {"Makefile": b"lint:\n\t@ruff check --select E501 .\n"}, LONG, "--select RUF100"),
        (ONLY_F | {".flake8": "[flake8]\n"}, LONG, "--extend-select RUF100"),
    ],
)
def test_only_a_noqa_that_nothing_needs_is_removed(project, files, code, options):
    project.write(files | {"a.py": code, "b.py": "x = 1  # noqa: F401\n"})
    fix = apply(propose("lint-fix", project, f"ruff check {options}"))
    assert (project.read("a.py"), project.read("b.py")) == (code, "x = 1\n")
    assert "would report" in str(fix.leaves[0])


def test_the_other_fixes_of_that_file_are_made(project):
    project.write(ONLY_F | {"a.py": f"{NEEDED}x = f'a'\n"})
    apply(propose("lint-fix", project, "ruff check --select RUF100,F541"))
    assert project.read("a.py") == f"{NEEDED}x = 'a'\n"


def test_what_a_fix_leaves_for_the_projects_rules_is_fixed_too(project):
    project.write(ONLY_F | {"a.py": "from typing import List\n\nx: List[int] = []\n"})
    apply(propose("lint-fix", project, "ruff check --select UP006 --target-version py311"))
    assert project.read("a.py").lstrip() == "x: list[int] = []\n"


def test_a_formatter_does_not_impose_another_style_than_the_projects(project):
    project.write({"ruff.toml": "format.quote-style = 'single'\n", "a.py": "x = 'a'\n"})
    assert "accepts it" in reason(propose("lint-fix", project, "ruff format --isolated --check"))


@pytest.mark.parametrize(
    ("options", "count"),
    [("--rule no-undef:off", 1), ("-c bare.config.js", MAX_PIPED + 1)],
)
def test_only_an_eslint_directive_that_nothing_needs_is_removed(project, options, count):
    needs("eslint")
    directive = "// eslint-disable-next-line no-undef\n"
    files = {f"src/n{n}.js": f"{directive}missing();\n" for n in range(count)}
    own = "module.exports = [{files: ['src/*.js'], rules: {'no-undef': 2}}];\n"
    project.write(files | {"eslint.config.js": own, "bare.config.js": "module.exports = [{}];\n"})
    project.write({"src/stale.js": f"{directive}Math.abs(1);\n"})
    apply(propose("lint-fix", project, f"eslint {options} --report-unused-disable-directives src"))
    assert {name: project.read(name) for name in files} == files
    assert "eslint" not in project.read("src/stale.js")
