import pytest

from support import needs
from support.proposing import apply, propose, reason

RUFF = "ruff check --isolated --select F,I"
ESLINT = {"eslint.config.js": "module.exports = [{rules: {'prefer-const': 2, 'no-undef': 2}}];\n"}


def mend(project, files, command=RUFF):
    return apply(propose("lint-fix", project.write(files), command))


def test_only_reported_files_are_fixed_and_undo_restores_them(project):
    before = b"\xef\xbb\xbfimport os\r\nx = f'\xc3\xa9'\r\n"
    project.commit({"src/-my café.py": before, "draft.py": "import os\n"})
    result = project.json("run", "--", *RUFF.split(), "src")
    assert (result["status"], result["detours"][0]["changed"]) == ("REPAIRED", ["src/-my café.py"])
    assert (project / "src/-my café.py").read_bytes() == b"\xef\xbb\xbfx = '\xc3\xa9'\r\n"
    project.detour("undo")
    assert (project / "src/-my café.py").read_bytes() == before


def test_a_dry_run_shows_the_real_diff(project):
    project.commit({"app.py": "x = f'a'\n"})
    assert "+x = 'a'" in project.detour("run", "--dry-run", "--", *RUFF.split()).stderr
    assert project.read("app.py") == "x = f'a'\n"


def test_unsafe_fixes_stay_off_whatever_the_settings_say(project):
    settings = "unsafe-fixes = true\nlint.select = ['F', 'E7']"
    fix = mend(project, {"ruff.toml": settings, "app.py": "x = f'a', id == None\n"}, "ruff check")
    assert project.read("app.py") == "x = 'a', id == None\n"
    assert [finding.code for finding in fix.findings] == ["F541"]
    assert "no safe" in reason(propose("lint-fix", project, "ruff check"))


def test_the_commands_own_rules_are_the_ones_applied(project):
    files = {"ci.toml": "lint.select = ['F541']", "app.py": "import os\nx = f'a'\n"}
    mend(project, files, "ruff check --config ci.toml --output-format concise .")
    assert project.read("app.py") == "import os\nx = 'a'\n"


def test_rules_selected_behind_a_script_are_fixed_too(project):
    files = {"lint.sh": "ruff check --select W291 .", "app.py": "x = 1  \n"}
    mend(project, files, "sh lint.sh")
    assert project.read("app.py") == "x = 1\n"


@pytest.mark.parametrize(
    "files",
    [
        {"other.py": "from test_app import thing\nprint(thing)\n"},
        {"other.py": "import test_app as m\n\nprint(m.thing)\n"},
        {"other.py": "from unittest import mock\n\nmock.patch('test_app.thing')\n"},
        {"lib.py": "import pytest\n\n\n@pytest.fixture\ndef thing(): ...\n"},
    ],
    ids=["imported", "attribute", "patched", "fixture"],
)
def test_a_needed_import_is_spared_and_the_rest_is_fixed(project, files):
    code = "import os\n\nfrom lib import spare, thing\n\nx = f'a'\n"
    project.write({"lib.py": "thing = spare = 1\n", "test_app.py": code} | files)
    fix = apply(propose("lint-fix", project, f"{RUFF} test_app.py"))
    assert project.read("test_app.py").lstrip() == "from lib import thing\n\nx = 'a'\n"
    assert not any("thing" in finding.message for finding in fix.findings)
    assert "Kept `thing`" in reason(propose("lint-fix", project, f"{RUFF} test_app.py"))


@pytest.mark.parametrize(
    ("file", "code", "words"),
    [
        ("wsgi.py", "", "starts from it"),
        ("cli.py", "", "starts from it"),
        ("a.py", '''def f():\n    """\n    >>> app.run()\n    """\n''', "a doctest"),
        ("a.py", "x = []  # type: app.Items\n", "a type comment"),
        ("a.py", "x = eval('app.name')\n", "an evaluated string"),
    ],
)
def test_an_import_that_is_used_out_of_ruffs_sight_is_spared(project, file, code, words):
    scripts = "[project.scripts]\nshop = 'cli:app'\n"
    files = {"pyproject.toml": scripts, "core.py": "app = 1\n"}
    project.write({**files, file: f"from core import app\n{code}"})
    assert words in reason(propose("lint-fix", project, "ruff check --isolated --select F"))


def test_an_import_whose_use_is_misspelt_is_spared(project):
    project.write({"app.py": "import json\n\njsno.dumps(1)\n"})
    assert "`jsno`" in reason(propose("lint-fix", project, RUFF))


@pytest.mark.parametrize(
    ("statement", "module", "safety"),
    [
        ("import app.extra", "HANDLERS = []\nHANDLERS.append(print)\n", "confirm"),
        ("from app import extra", "import atexit\n\n\n@atexit.register\ndef f(): ...\n", "confirm"),
        (
            "from app.extra import User",
            "from db import Base\n\n\nclass User(Base): ...\n",
            "confirm",
        ),
        ("import readline", "", "confirm"),
        ("import some_plugin", "", "confirm"),
        ("import json  # registers the codec", "", "confirm"),
        ("from app import extra", "def f(): ...\n", None),
        ("import requests", "", None),
        ("import numpy as np", "", None),
    ],
)
def test_removing_an_import_that_may_act_needs_consent(project, statement, module, safety):
    project.write({"app/__init__.py": "", "app/extra.py": module, "main.py": f"{statement}\n"})
    assert propose("lint-fix", project, RUFF).safety == safety


def test_without_consent_such_an_import_stays(project):
    project.commit({"signals.py": "print('connected')\n", "main.py": "import signals\n"})
    assert project.json("run", "--", *RUFF.split())["status"] == "NEEDS_CONFIRMATION"
    assert project.read("main.py") == "import signals\n"


@pytest.mark.parametrize(
    ("command", "before", "after"),
    [
        ("ruff format --check .", "x=1\r\n", "x = 1\r\n"),
        ("black --check -S .", "x='a'\n", "x = 'a'\n"),
        ("isort --check-only --sl .", "from a import c, b\n", "from a import b\nfrom a import c\n"),
        ("flake8", "import os\nx = 1\n", "x = 1\n"),
        ("sh -c 'ruff check --select F . && ruff format --check .'", "x=f'a'\n", 'x = "a"\n'),
        ("ruff check --select F --statistics .", "x = f'a'\n", "x = 'a'\n"),
    ],
)
def test_each_python_tool_is_satisfied(project, command, before, after):
    mend(project, {"app.py": before.encode()}, command)
    assert project.read("app.py") == after


def test_a_report_with_only_counts_is_enough(project):
    project.commit({"app.py": "import os\n"})
    report = '{"forensics": {"lint": {"errors": 1, "fixable": 1}}}'
    assert project.detour("fix", "--from", "-", input=report).returncode == 0
    assert project.read("app.py") == ""


def test_the_check_notices_a_fix_that_was_not_made(project):
    fix = propose("lint-fix", project.write({"app.py": "import os\n"}), RUFF)
    assert "still reports" in str(fix.check())


def test_eslint_fixes_what_it_can_and_claims_no_more(project):
    needs("eslint")
    fix = mend(project, ESLINT | {"a.js": "let a = 1;\nmissing(a);\n"}, "eslint a.js")
    assert project.read("a.js") == "const a = 1;\nmissing(a);\n"
    assert [finding.code for finding in fix.findings] == ["prefer-const"]


def test_a_file_that_eslint_would_garble_is_left(project):
    needs("eslint")
    project.write(ESLINT | {"a.js": b"let a = '\xe9';\n"})
    assert "not UTF-8" in reason(propose("lint-fix", project, "eslint a.js"))


def test_prettier_gets_the_options_of_the_script_that_ran_it(project):
    needs("prettier")
    needs("npm")
    manifest = '{"scripts": {"style": "prettier --check --no-semi a.js"}}'
    project.commit({"package.json": manifest, "a.js": "let a=1;\n"})
    assert project.json("run", "--yes", "--", "npm", "run", "style")["status"] == "REPAIRED"
    assert project.read("a.js") == "let a = 1\n"


@pytest.mark.parametrize(
    ("committed", "status"), [('a = "a"\n', "REPAIRED"), ("a = 'a'\n", "FAILED")]
)
def test_a_declared_black_tidies_for_flake8_only_a_file_that_kept_to_it(project, committed, status):
    project.commit({"requirements-dev.txt": "black\nflake8\n", "app.py": committed})
    project.write({"app.py": f"{committed}print( a )\n"})
    assert project.json("run", "--", "flake8", "app.py")["status"] == status
    assert project.read("app.py").startswith(committed)


@pytest.mark.parametrize(
    ("name", "head", "is_left"),
    [
        ("shop_pb2.py", "# Generated by the protocol buffer compiler.  DO NOT EDIT!", True),
        ("client.py", '"""This file was automatically generated by a script."""', True),
        ("client.py", "# @generated", True),
        ("vendor/six.py", "", True),
        ("0002_book.py", "# Generated by Django 5.1 on 2026-01-01 10:00", False),  # then edited
        ("make.py", 'HEAD = "# Generated by make.py. DO NOT EDIT!"', False),
    ],
)
def test_what_people_do_not_edit_is_left(project, name, head, is_left):
    proposal = propose("lint-fix", project.write({name: f"{head}\nx = f'a'\n"}), RUFF)
    assert f"{name} is generated" in reason(proposal) if is_left else apply(proposal)


def test_a_generated_file_gains_no_import(project):
    project.write({"client.py": "# @generated\nx = os.sep\n"})
    assert "client.py is generated" in reason(propose("import-fix", project, RUFF))


@pytest.mark.parametrize(
    ("code", "said"), [("import os\n", "ruff is not installed"), ("l = 1\n", "no safe")]
)
def test_a_hooks_own_ruff_is_missed_only_if_it_has_a_fix(project, monkeypatch, code, said):
    monkeypatch.setattr("detour.ecosystems.python.linting.tools.find_tool", lambda *_: None)
    project.write({"app.py": code})
    assert said in reason(propose("lint-fix", project, "ruff check --isolated --select F,E7"))
