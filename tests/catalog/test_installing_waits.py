"""An index hears nothing until a fix is within its limit and has consent."""

import json

import pytest

from support import needs
from support.registry import Registry
from support.runs import trusted
from support.wheels import Index, activate, make_venv

FIXTURE_TEST = "def test_it(mocker):\n    assert mocker\n"
MOCKER = "import pytest\n\n@pytest.fixture\ndef mocker():\n    return 1\n"
PYTHON = ("python", "app.py")
# The files, the command, and what the outline says.
CASES = {
    "a well-known module": ({"app.py": "import yaml\n", "requirements.txt": ""}, PYTHON, "+PyYAML"),
    "a module that only a wheel shows": (
        {"app.py": "import rocket\n", "requirements.txt": "acme-tools\n"},
        PYTHON,
        "look for rocket in acme-tools",
    ),
    "a declared program": ({"requirements.txt": "acme-tools\n"}, ("acme-tools",), "acme-tools"),
    "a fixture": (
        {"test_a.py": FIXTURE_TEST, "requirements.txt": "pytest-mock\n"},
        ("python", "-m", "pytest"),
        "pytest-mock",
    ),
    "a Node package": (
        {"app.js": "require('ms')", "package.json": "{}\n"},
        ("node", "app.js"),
        '+    "ms": "latest"',
    ),
    "a Node program": (
        {"package.json": json.dumps({"devDependencies": {"checker": "1"}})},
        ("checker",),
        "$ npm install",
    ),
}


@pytest.fixture
def requests(project, tmp_path, monkeypatch):
    needs("uv"), needs("npm")
    index, registry = (
        Index(tmp_path / "index", monkeypatch),
        Registry(tmp_path / "npm", monkeypatch),
    )
    index.add("PyYAML", "6.0", {"yaml/__init__.py": ""})
    script = "[console_scripts]\nacme-tools = rocket:main\n"
    index.add("acme-tools", "1.0", {"rocket.py": "def main(): pass\n"}, entry_points=script)
    index.add("pytest-mock", "1.0", {"mocks.py": MOCKER}, entry_points="[pytest11]\nmock = mocks\n")
    registry.add("ms")
    registry.add("checker", code="#!/usr/bin/env node\n", bin={"checker": "index.js"})
    activate(make_venv(project / ".venv", "pytest"), monkeypatch)
    registry.hear = index.requests.append
    return index.requests


@pytest.mark.parametrize("case", CASES)
def test_nothing_is_asked_in_a_dry_run_or_without_consent(project, requests, case):
    files, command, outline = CASES[case]
    project.commit(files)
    assert outline in project.detour("run", "--yes", "--dry-run", "--", *command).stderr
    assert project.json("run", "--", *command)["status"] == "NEEDS_CONFIRMATION"
    assert requests == []
    result = project.json("run", "--yes", "--", *command)
    assert (result["status"], bool(requests)) == ("REPAIRED", True), result["handoff"]


@pytest.mark.parametrize(
    ("files", "line", "wanted"),
    [
        (
            {"app.py": "for name in 'yaml', 'rocket':\n    __import__(name)\n"}
            | {"requirements.txt": "acme-tools\n"},
            "python app.py",
            "acme",
        ),
        (
            {"app.js": "for (const name of ['ms', 'kleur']) require(name)", "package.json": "{}"},
            "node app.js",
            "kleur",
        ),
    ],
)
def test_nothing_is_asked_at_the_limit(project, requests, files, line, wanted):
    project.commit(files)
    trusted(project, f'[[steps]]\nid = "app"\nrun = "{line}"\nmax_attempts = 1\n')
    assert project.json("run", "--yes")["status"] == "LIMIT_REACHED"
    assert requests
    assert [path for path in requests if wanted in path] == []
