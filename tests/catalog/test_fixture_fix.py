import pytest

from support.wheels import Index, activate, installed, make_venv

USER = "import pytest\n\n\n@pytest.fixture\ndef user():\n    return 'ada'\n"
OPTIONAL = "import pytest\n{}\n@pytest.fixture\ndef user():\n    return json\n"
ASKS = "def test_user(user):\n    assert user == 'ada'\n"


def repaired(project, files):
    project.write(files)
    run = project.json("run", "--yes", "--", "pytest", "-q")
    assert run["status"] == "REPAIRED", run["handoff"]
    return run


def left_alone(project, files):
    before = project.write(files).snapshot()
    run = project.json("run", "--yes", "--", "pytest", "-q")
    assert (run["status"], project.snapshot()) == ("FAILED", before)
    return run["handoff"]


def test_a_fixture_moves_with_its_imports_helpers_and_other_fixtures(project):
    project.write(
        {
            "tests/a/test_home.py": """
                import json
                import os

                import pytest

                NAME = "ada"


                @pytest.fixture
                def record():
                    return json.dumps({"name": NAME})


                # Parsed afresh for each test.
                @pytest.fixture(name="user")
                def user_fixture(record, tmp_path):
                    return json.loads(record)["name"]


                def test_home(user):
                    assert user != os.sep
            """,
            "tests/b/test_away.py": ASKS,
        }
    )
    before = project.snapshot()
    repaired(project, {})
    assert project.read("tests/a/test_home.py") == (
        "import os\n\n\ndef test_home(user):\n    assert user != os.sep\n"
    )
    conftest = project.read("tests/conftest.py")
    assert conftest.startswith(
        'import json\n\nimport pytest\n\nNAME = "ada"\n\n\n@pytest.fixture\n'
    )
    assert "\n\n\n# Parsed afresh for each test.\n@pytest.fixture(name=" in conftest
    assert project.detour("undo").returncode == 0
    assert project.snapshot() == before


def test_nothing_moves_without_consent(project):
    before = project.write({"test_a.py": USER, "test_b.py": ASKS}).snapshot()
    assert project.json("run", "--", "pytest")["status"] == "NEEDS_CONFIRMATION"
    assert project.snapshot() == before
    assert project.detour("fix", "--yes").returncode == 0
    assert project.read("conftest.py") == USER
    assert not (project / "test_a.py").exists()


def test_a_move_up_respells_relative_imports_and_keeps_line_endings(project):
    files = dict.fromkeys(("tests/__init__.py", "tests/unit/__init__.py"), "")
    files |= {
        "tests/unit/data.py": "NAME = 'ada'\n",
        "tests/unit/conftest.py": """
            from __future__ import annotations

            from typing import TYPE_CHECKING

            import pytest

            from .data import NAME

            if TYPE_CHECKING:
                from pathlib import Path


            @pytest.fixture
            def user(tmp_path: Path):
                return NAME
        """,
        "tests/conftest.py": b"import pytest\r\n\r\npytest.register_assert_rewrite('x')",
        "tests/test_away.py": ASKS,
    }
    repaired(project, files)
    conftest = project.read("tests/conftest.py")
    assert "unit.data import NAME\r\n" in conftest
    assert "if TYPE_CHECKING:\r\n    from pathlib import Path\r\n" in conftest
    assert "\n" not in conftest.replace("\r\n", "")
    assert project.call("ruff", "check", "--select", "F").returncode == 0


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"test_a.py": USER, "test_c.py": USER}, "test_a.py:5, test_c.py:5"),
        ({"test_a.py": USER.replace("fixture", "fixture(autouse=True)")}, "autouse"),
        (
            {"test_a.py": USER.replace("'ada'", "N") + "N = 'ada'\ndef test_n(): assert N\n"},
            "depends on N",
        ),
        ({"test_a.py": USER, "test_c.py": "from test_a import user\n"}, "test_c.py imports it"),
        ({"shop/pytest_plugin.py": USER}, "is a plugin"),
        (
            {"tests/users.py": USER, "other/all.py": "pytest_plugins = ['tests.users']\n"},
            "is a plugin",
        ),
        ({"test_a.py": OPTIONAL.format("json = pytest.importorskip('json')")}, "importorskip"),
        (
            {"test_a.py": OPTIONAL.format("pytest.importorskip('json')\nimport json")},
            "importorskip",
        ),
        ({"test_a.py": USER, "conftest.py": "user = 1\n"}, "already has another user"),
        (
            {"test_a.py": "import pytest\nclass TestA:\n @pytest.fixture\n def user(self): ...\n"},
            "belongs to a class",
        ),
    ],
)
def test_a_move_that_could_do_harm_is_handed_off(project, files, reason):
    assert reason in left_alone(project, {**files, "test_b.py": ASKS})


def test_misspellings_are_corrected_wherever_they_are_asked_for(project):
    code = """
        import pytest


        @pytest.fixture
        def folder(tmp_pth):
            return f"{tmp_pth}"


        def test_one(folder):
            assert folder


        def test_two(usre):
            assert user == "ada"


        @pytest.mark.usefixtures("capsy")
        def test_three():
            usre = "only a variable"
            assert usre
    """
    before = project.write({"conftest.py": USER, "test_a.py": code}).read("test_a.py")
    repaired(project, {})
    expected = before.replace("tmp_pth", "tmp_path").replace("(usre)", "(user)")
    assert project.read("test_a.py") == expected.replace("capsy", "capsys")


@pytest.mark.parametrize(("asked", "known"), [("users", "user"), ("mock_set", "mock_get")])
def test_a_name_that_may_be_another_fixture_is_not_corrected(project, asked, known):
    files = {"conftest.py": USER.replace("user", known), "test_a.py": ASKS.replace("user", asked)}
    assert f"looks like {known}" in left_alone(project, files)


def test_a_fixture_brings_what_it_needs_from_the_conftest_beside_it(project):
    files = {
        "tests/a/conftest.py": USER.replace("user", "name"),
        "tests/a/test_a.py": USER.replace("user()", "user(name)").replace("'ada'", "name"),
        "tests/b/test_b.py": ASKS,
    }
    assert repaired(project, files)["detour_attempts"] == {"fixture-fix": 1}


def test_one_attempt_finds_the_fixtures_that_pytest_did_not_get_to(project):
    code = """
        from unittest import mock

        import pytest

        def test_one(usre, tmp_pth): ...
        def test_two(name): ...

        @pytest.mark.parametrize("capsis", [1])
        def test_three(capsis): ...

        @mock.patch("os.getcwd")
        def test_four(caplg): ...
    """
    project.write(
        {"conftest.py": USER, "test_a.py": code, "test_z.py": USER.replace("user", "name")}
    )
    before = project.read("test_a.py")
    run = project.json("run", "--yes", "--", "pytest", "-x")
    assert (run["status"], run["detour_attempts"]) == ("REPAIRED", {"fixture-fix": 1})
    assert project.read("test_a.py") == before.replace("usre, tmp_pth", "user, tmp_path")


def test_two_close_matches_are_both_named(project):
    conftest = USER + USER.replace("user", "users")
    handoff = left_alone(
        project, {"conftest.py": conftest, "test_a.py": "def test_a(userz): ...\n"}
    )
    assert "user, users" in handoff


def test_tests_that_agree_are_not_renamed_to_a_misspelt_definition(project):
    files = {"conftest.py": USER.replace("user", "usre"), "test_a.py": ASKS, "test_b.py": ASKS}
    assert "looks like usre" in left_alone(project, files)


def test_an_unknown_fixture_gets_a_skeleton_and_no_code(project):
    code = "def test_a(db_session):\n    db_session.add(1)\n    assert db_session.count == 1\n"
    handoff = left_alone(project, {"tests/conftest.py": "", "tests/unit/test_a.py": code})
    assert "tests/conftest.py" in handoff
    assert "def db_session():" in handoff
    assert "db_session.add(1); db_session.count == 1" in handoff


def test_a_template_is_used_only_once_trusted(project):
    files = {
        "detour.toml": '''
            [fixtures.db_session]
            template = """
            import sqlite3

            @pytest.fixture
            def db_session():
                connection = sqlite3.connect(":memory:")
                yield connection
                connection.close()
            """
        ''',
        "tests/test_a.py": "def test_a(db_session):\n    assert db_session.execute('select 1')\n",
    }
    left_alone(project, files)
    assert project.detour("trust").returncode == 0
    repaired(project, {})
    assert project.read("tests/conftest.py").startswith("import sqlite3\n\nimport pytest\n\n\n@")


def test_a_template_that_defines_something_else_is_refused(project):
    project.write({"detour.toml": '[fixtures.user]\ntemplate = "user = 1"\n'}).detour("trust")
    assert "defines no such fixture" in left_alone(project, {"test_a.py": ASKS})


def test_an_everyday_name_does_not_install_a_plugin(project):
    assert "def client():" in left_alone(project, {"test_a.py": "def test_a(client): ...\n"})


@pytest.mark.parametrize("first", ["def test_a(mocker): ...\n", ""], ids=["named", "hidden"])
def test_a_plugin_is_installed_in_the_same_fix_as_a_correction(
    project, tmp_path, monkeypatch, first
):
    plugin = {"pytest_mock.py": USER.replace("user", "mocker")}
    index = Index(tmp_path / "index", monkeypatch)
    index.add("pytest-mock", files=plugin, entry_points="[pytest11]\nmock = pytest_mock\n")
    activate(make_venv(project / ".venv", "pytest"), monkeypatch)
    files = {
        "pyproject.toml": '[project]\nname = "app"\nversion = "1"\n',
        "tests/test_a.py": f"{first}def test_b(tmp_pth, mocker): ...\n",
    }
    assert repaired(project, files)["detour_attempts"] == {"fixture-fix": 1}
    assert "pytest-mock" in installed(project / ".venv")
    assert "pytest-mock" in project.read("pyproject.toml")


SENDS = "def test_send({}):\n    open('sent', 'w')\n"
IN_CLASS = "class Base:\n    def test_send(self, user):\n        open('sent', 'w')\n"
VIA = "import pytest\n\n\n@pytest.fixture\ndef session(user): ...\n"


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"test_z.py": "from mail import test_send\n"}, ()),
        ({"test_z.py": "from mail import *\n"}, ("--tb=line",)),
        ({"test_z.py": "from mail import test_send\n", "test_b.py": ASKS}, ("-x",)),
        ({"mail.py": "def go(user): open('sent', 'w')", "test_z.py": "from mail import go as test_go"}, ()),
        ({"mail.py": IN_CLASS, "test_b.py": ASKS, "test_z.py": "import mail\nclass TestZ(mail.Base): ..."}, ("-x",)),
        ({"mail.py": SENDS.format("session"), "conftest.py": VIA, "test_z.py": "from mail import test_send"}, ()),
        ({}, ("mail.py",)),
    ],
    ids=["imported", "star", "not reached", "renamed", "inherited", "through a fixture", "named"],
)  # fmt: skip
def test_application_code_is_not_made_to_run_as_a_test(project, files, options):
    project.write({"mail.py": SENDS.format("user"), "a/test_a.py": f"{USER}\n\n{ASKS}"} | files)
    before = project.snapshot()
    run = project.json("run", "--yes", "--", "python", "-m", "pytest", *options)
    assert (run["status"], project.snapshot()) == ("FAILED", before)
    assert "not in a test module" in run["handoff"]


@pytest.mark.parametrize(
    "files",
    [
        {"shared.py": f"import pytest\n{ASKS}", "test_b.py": "from shared import test_user\n"},
        {"pytest.ini": "[pytest]\npython_files = *_spec.py\n", "b_spec.py": ASKS},
        {"mail.py": SENDS.format("user"), "test_b.py": f"import mail\n{ASKS}"},
    ],
    ids=["shared tests", "another pattern", "not collected"],
)
def test_tests_in_unusual_places_still_get_their_fixture(project, files):
    repaired(project, {"a/test_a.py": USER} | files)
    assert not (project / "sent").exists()


@pytest.mark.parametrize("name", ["self", "cls"])
def test_a_methods_first_parameter_is_no_fixture(project, name):
    handoff = left_alone(project, {"test_a.py": f"def test_a({name}):\n    assert True\n"})
    assert "put the test in its class" in handoff
    assert f"def {name}" not in handoff


def test_a_generated_file_is_left_alone(project):
    test = "# @generated\ndef test_it(tmp_pth):\n    assert tmp_pth\n"
    assert "test_a.py is generated" in left_alone(project, {"test_a.py": test})
