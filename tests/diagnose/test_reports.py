"""A tool's JSON gives the findings that its text does."""

import shlex

import pytest

from detour.core.model import Failure
from detour.diagnose import diagnose
from support import needs

FILES = {
    "a.py": "import os\n\nx: int = ''\nprint(sys.argv)\n",
    "a.js": "var x = 1;\n",
    "eslint.config.js": "module.exports = [{rules: {'no-unused-vars': 'error'}}];\n",
}


def read(project, command):
    program, *arguments = shlex.split(command)
    done = project.call(needs(program), *arguments)
    diagnosis = diagnose(Failure(done.stdout, command, done.returncode))
    return diagnosis.kind, sorted(
        (each.kind, each.tool, project / each.path, each.line, each.name, each.fixable)
        for each in diagnosis.findings
    )


@pytest.mark.parametrize(
    ("command", "option", "kind"),
    [
        ("ruff check --select F a.py", "--output-format=json", "lint-errors"),
        ("ruff check --select F a.py", "--output-format=json-lines", "lint-errors"),
        ("eslint a.js", "--format=json", "lint-errors"),
        ("mypy a.py", "--output=json", "type-errors"),
        ("pyright a.py", "--outputjson", "type-errors"),
    ],
)
def test_json_reads_like_text(project, command, option, kind):
    text = read(project.write(FILES), command)
    assert text[0] == kind
    assert read(project, f"{command} {option}") == text


@pytest.mark.parametrize(
    "output",
    [
        '[{"cell": null, "noqa_row": 1, "fix": ',
        '[{"filePath": 7, "messages": [3, {"ruleId": null, "severity": 1}]}]',
        '____ test_it ____\nE   assert 0\n--- Captured stdout call ---\n{"cell": 1, "noqa_row": 1}',
    ],
)
def test_a_broken_harmless_or_quoted_report_names_nothing(output):
    assert diagnose(Failure(output, "make", 1)).kind == "unknown"
