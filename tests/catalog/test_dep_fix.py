import re
import sys

import pytest

from detour.engine.options import Options
from detour.engine.steps import run_command
from support import needs
from support.wheels import SITE, Index, activate, installed, killing, listing, make_venv

# A floor is declared only if the running Python is the oldest that the project supports.
PYTHON = "{}.{}".format(*sys.version_info)
PYPROJECT = f"""
[project]
name = "shop"
version = "1"
requires-python = ">={PYTHON}"
dependencies = [
{{}}]
"""
POETRY = """
[tool.poetry]
package-mode = false

[tool.poetry.dependencies]
python = "^3.11"
six = "^1.0"  # kept

[[tool.poetry.source]]
name = "loopback"
url = "{}"
"""


@pytest.fixture
def index(tmp_path, monkeypatch):
    needs("uv")
    index = Index(tmp_path / "index", monkeypatch)
    index.add("six")
    index.add("PyYAML", "6.0", {"yaml/__init__.py": ""})
    index.add("python-dateutil", "2.9", {"dateutil/__init__.py": ""}, requires=["six"])
    return index


@pytest.fixture
def venv(project, index, monkeypatch):
    folder = make_venv(project / ".venv", "pytest")
    activate(folder, monkeypatch)
    return folder


def pyproject(*dependencies):
    return PYPROJECT.format("".join(f'    "{each}",\n' for each in dependencies))


def run(project, *command):
    return project.json("run", "--yes", "--", *(command or ("python", "app.py")))


def repaired(project, *command):
    result = run(project, *command)
    assert result["status"] == "REPAIRED", result["handoff"]
    return result


def declined(project, *command):
    """The hand-off of a run that must change nothing."""
    before = project.snapshot()
    result = run(project, *command)
    assert result["status"] != "REPAIRED"
    assert changes(before, project.snapshot()) == set()
    return result["handoff"]


def changes(before, after):
    return {name for name, _ in before.items() ^ after.items()} - {".venv/.lock"}


def test_declares_installs_and_undoes_everything_that_the_step_loads(project, venv):
    files = {"app.py": "import store, dateutil\n", "store.py": "import yaml\n"}
    project.commit({**files, "pyproject.toml": pyproject()})
    before, entries = project.snapshot(), listing(venv)

    result = repaired(project)

    assert result["detour_attempts"] == {"dep-fix": 1}
    assert installed(venv).keys() >= {"pyyaml", "python-dateutil", "six"}
    assert '    "python-dateutil>=2.9",\n    "PyYAML>=6.0",\n]' in project.read("pyproject.toml")
    assert result["detours"][0]["changed"] == ["pyproject.toml"]
    assert project.detour("undo").returncode == 0
    assert (changes(before, project.snapshot()), listing(venv)) == (set(), entries)


def test_a_package_that_is_installed_while_the_question_waits_ends_the_fix(project, venv):
    project.commit({"app.py": "import yaml\n", "pyproject.toml": pyproject()})

    def install_and_agree(_question):
        return project.call("uv", "pip", "install", "--python", venv, "PyYAML").returncode == 0

    result = run_command(["python", "app.py"], str(project.root), Options(ask=install_and_agree))
    assert [(e.outcome, str(e.detail)) for e in result.detours] == [
        ("declined", "yaml can be imported now.")
    ]
    assert project.git("status", "--short", "-uno") == ""


def test_nothing_is_installed_without_consent(project, venv):
    project.commit({"app.py": "import yaml\n", "pyproject.toml": pyproject()})
    assert project.json("run", "--", "python", "app.py")["status"] == "NEEDS_CONFIRMATION"
    dry = project.detour("run", "--dry-run", "--", "python", "app.py")
    assert '+    "PyYAML",' in dry.stderr
    assert "install pyyaml into .venv" in dry.stderr
    assert "pyyaml" not in installed(venv)


@pytest.mark.long
def test_pip_installs_the_declared_version_outside_the_repository(
    project, index, tmp_path, monkeypatch
):
    index.add("PyYAML", "5.1", {"yaml/__init__.py": ""})
    venv = make_venv(tmp_path / "élan env", "pip")
    activate(venv, monkeypatch)
    project.commit({"app.py": "import yaml\n", "requirements.txt": "pyyaml<6  # old\n"})
    entries = listing(venv)

    assert repaired(project)["detours"][0]["changed"] == []

    assert (venv / SITE / "pyyaml-5.1.dist-info/INSTALLER").read_text() == "pip\n"
    assert project.detour("undo").returncode == 0
    assert listing(venv) == entries


def test_a_declared_package_is_found_by_what_its_wheel_holds(project, index, venv):
    index.add("acme-client", files={"roadrunner/__init__.py": ""})
    index.add("acme-other")
    project.commit(
        {"app.py": "import roadrunner\n", "pyproject.toml": pyproject("acme-other", "acme-client")}
    )
    repaired(project)
    assert installed(venv).keys() & {"acme-client", "acme-other"} == {"acme-client"}


def test_a_namespace_is_completed_from_the_import(project, index, venv):
    index.add("protobuf", files={"google/protobuf/__init__.py": "message = 1"})
    index.add("google")
    project.commit({"app.py": "from google.protobuf import message\n", "requirements.txt": ""})
    repaired(project)
    assert project.read("requirements.txt") == "protobuf>=1.0\n"


def test_an_import_of_the_tests_goes_to_a_development_group(project, venv):
    project.commit(
        {"tests/test_a.py": "import yaml\ndef test(): pass\n", "pyproject.toml": pyproject()}
    )
    repaired(project, "pytest")
    assert project.read("pyproject.toml").endswith('[dependency-groups]\ndev = ["PyYAML>=6.0"]\n')


def test_a_pytest_option_brings_its_plugin(project, index, venv):
    code = "def pytest_addoption(parser):\n    parser.addoption('--cov', action='store_true')\n"
    index.add(
        "pytest-cov", files={"pytest_cov.py": code}, entry_points="[pytest11]\ncov = pytest_cov"
    )
    project.commit({"test_a.py": "def test(): pass\n", "requirements-dev.txt": "pytest\n"})
    repaired(project, "pytest", "--cov")
    assert project.read("requirements-dev.txt") == "pytest\npytest-cov\n"


def test_mypy_gets_its_stubs(project, index, monkeypatch):
    index.add("types-PyYAML", files={"yaml-stubs/__init__.pyi": ""})
    activate(make_venv(project / ".venv", "mypy"), monkeypatch)
    project.commit({"app.py": "import yaml\n", "pyproject.toml": pyproject("PyYAML")})
    repaired(project, "mypy", "app.py")
    assert 'dev = ["types-PyYAML>=1.0"]' in project.read("pyproject.toml")


@pytest.mark.long
def test_mypys_cache_hides_neither_an_untyped_package_nor_its_removal(project, index, monkeypatch):
    index.add("ply", files={"ply/__init__.py": ""})
    activate(make_venv(project / ".venv", "mypy"), monkeypatch)
    project.commit({"app.py": "import ply\n", "pyproject.toml": pyproject("ply")})
    check = ("mypy", "--disable-error-code", "import-untyped", "app.py")
    repaired(project, *check)
    assert project.json("undo")["complete"]
    assert "import-not-found" in project.call(*check).stdout


def test_what_an_installed_package_requires_is_not_declared(project, index, venv):
    index.add("helper", files={"helper.py": "import six"}, requires=["six"])
    project.call("uv", "pip", "install", "--python", venv, "--no-deps", "helper")
    project.commit({"app.py": "import helper\n", "pyproject.toml": pyproject("helper")})
    assert repaired(project)["detours"][0]["changed"] == []


def test_a_name_is_never_guessed_until_the_trusted_config_gives_it(project, index, venv):
    index.add("ledger-rules")
    project.commit({"app.py": "import ledger_rules\n", "pyproject.toml": pyproject()})
    project.commit({"detour.toml": '[packages]\nledger_rules = "ledger-rules"\n'})
    assert "does not guess" in declined(project)
    project.detour("trust")
    repaired(project)


def test_two_candidates_are_both_named(project, venv):
    project.commit({"app.py": "import magic\n", "pyproject.toml": pyproject()})
    assert "python-magic, file-magic" in declined(project)


def test_the_projects_own_module_is_not_fetched(project, venv):
    project.commit(
        {"app.py": "import yaml\n", "a/yaml.py": "", "b/yaml.py": "", "requirements.txt": ""}
    )
    assert "own (a/yaml.py)" in declined(project)


def test_a_package_from_a_repository_is_not_replaced_by_its_namesake(project, venv):
    project.commit({"app.py": "import six\n", "requirements.txt": "-e ./vendor/x#egg=six\n"})
    assert "from a path" in declined(project)


def test_nothing_installed_is_upgraded(project, index, venv):
    project.call("uv", "pip", "install", "--python", venv, "six")
    index.add("six", "2.0")
    index.add("arrow", requires=["six>=2"])
    project.commit({"app.py": "import arrow\n", "pyproject.toml": pyproject()})
    assert "six 1.0 -> 2.0" in declined(project)


def test_no_installed_file_is_overwritten(project, index, venv):
    (venv / SITE / "shared.py").write_text("mine = 1")
    index.add("arrow", files={"arrow.py": "", "shared.py": "theirs = 1"})
    project.commit({"app.py": "import arrow\n", "pyproject.toml": pyproject()})
    assert "would overwrite" in declined(project)


def test_a_source_distribution_is_never_built(project, index, venv):
    (index.folder / "arrow").mkdir()
    (index.folder / "arrow/arrow-1.0.tar.gz").write_bytes(b"")
    index.refresh(index.folder / "arrow")
    project.commit({"app.py": "import arrow\n", "pyproject.toml": pyproject()})
    assert "no usable wheels" in declined(project)


def test_a_package_that_does_not_help_is_rolled_back(project, index, venv):
    index.add("arrow", files={"something_else.py": ""}, requires=["six"])
    project.commit({"app.py": "import arrow\n", "pyproject.toml": pyproject()})
    assert "Still missing" in declined(project)


def test_a_system_python_is_left_alone(project, index):
    project.commit({"app.py": "import pyfiglet\n", "pyproject.toml": pyproject()})
    assert "system Python" in declined(project, sys._base_executable, "app.py")


def test_a_tox_environment_is_left_to_tox(project, index):
    venv = make_venv(project / ".tox/py")
    project.commit({"app.py": "import yaml\n", "tox.ini": "[testenv]\n"})
    assert "PyYAML to its list in tox.ini" in declined(project, venv / "bin/python", "app.py")


def test_a_script_with_its_own_list_is_sent_to_that_list(project, venv):
    script = "# /// script\n# dependencies = []\n# ///\nimport yaml\n"
    project.commit({"app.py": script, "pyproject.toml": pyproject()})
    assert "Add PyYAML to its list in app.py" in declined(project, "uv", "run", "app.py")


def test_an_environment_whose_python_is_gone_is_named(project):
    project.commit({"app.py": "import pyfiglet\n", ".venv/pyvenv.cfg": ""})
    assert ".venv/bin/python does not start" in declined(project, sys._base_executable, "app.py")


def test_an_inactive_environment_gets_the_package_and_the_step(project, index):
    index.add("pyfiglet")
    venv = make_venv(project / ".venv")
    project.commit({"app.py": "import pyfiglet\n", "pyproject.toml": pyproject()})
    repaired(project, sys._base_executable, "app.py")
    assert installed(venv) == {"pyfiglet": "1.0"}


def test_a_uv_lock_gives_the_version_and_stays_consistent(project, index, venv):
    project.commit({"app.py": "import six, yaml\n", "pyproject.toml": pyproject("six>=1")})
    assert project.call("uv", "lock").returncode == 0
    index.add("six", "2.0")
    before = project.snapshot()

    assert set(repaired(project)["detours"][0]["changed"]) == {"pyproject.toml", "uv.lock"}

    assert installed(venv)["six"] == "1.0"
    assert project.call("uv", "lock", "--check").returncode == 0
    assert project.detour("undo").returncode == 0
    assert changes(before, project.snapshot()) == set()


def test_a_workspace_member_declares_and_the_workspace_locks(project, venv):
    workspace = '[tool.uv.workspace]\nmembers = ["libs/*"]\n'
    project.commit(
        {
            "pyproject.toml": workspace,
            "libs/a/pyproject.toml": pyproject(),
            "libs/a/app.py": "import yaml",
        }
    )
    assert project.call("uv", "lock").returncode == 0
    result = repaired(project, "python", "libs/a/app.py")
    assert set(result["detours"][0]["changed"]) == {"libs/a/pyproject.toml", "uv.lock"}
    assert project.call("uv", "lock", "--check").returncode == 0


@pytest.mark.long
def test_poetry_locks_and_installs_from_its_own_source(project, index, venv):
    needs("poetry")
    project.commit({"app.py": "import yaml\n", "pyproject.toml": POETRY.format(index.url)})
    assert project.call("poetry", "lock").returncode == 0
    before = project.snapshot()

    repaired(project)

    assert 'six = "^1.0"  # kept\nPyYAML = "^6.0"\n' in project.read("pyproject.toml")
    assert "Poetry" in (venv / SITE / "pyyaml-6.0.dist-info/INSTALLER").read_text()
    assert project.call("poetry", "check", "--lock").returncode == 0
    assert project.detour("undo").returncode == 0
    assert changes(before, project.snapshot()) == set()


def test_compiled_requirements_read_as_their_compiler_would_write_them(project, index, venv):
    index.add("attrs")
    index.add("zipp")
    project.commit({"app.py": "import dateutil\n", "requirements/base.in": "attrs\nzipp\n"})
    compile_ = ("uv", "pip", "compile", "requirements/base.in", "-o", "requirements/base.txt")
    project.call(*compile_)

    repaired(project)

    assert project.read("requirements/base.in") == "attrs\npython-dateutil\nzipp\n"
    ours = project.read("requirements/base.txt")
    assert project.call(*compile_).returncode == 0
    assert project.read("requirements/base.txt") == ours


def test_the_index_of_a_requirements_file_is_used(project, index, venv, monkeypatch):
    monkeypatch.delenv("UV_DEFAULT_INDEX")
    project.commit(
        {"app.py": "import six\n", "requirements.txt": f"--index-url {index.url}\nsix\n"}
    )
    repaired(project)
    assert installed(venv)["six"] == "1.0"


def test_undo_spares_a_package_that_a_later_one_needs(project, venv):
    project.commit({"app.py": "import six\n", "pyproject.toml": pyproject()})
    repaired(project)
    project.call("uv", "pip", "install", "--python", venv, "python-dateutil")

    undo = project.detour("undo")

    assert undo.returncode == 1
    assert "python-dateutil, installed since, needs six" in undo.stdout + undo.stderr
    assert "six" in installed(venv)
    assert "six" in project.read("pyproject.toml")


def test_undo_works_after_a_kill_during_the_install(project, venv, tmp_path):
    project.commit({"app.py": "import dateutil\n", "pyproject.toml": pyproject()})
    before, env = project.snapshot(), killing("uv", tmp_path)

    assert project.detour("run", "--yes", "--", "python", "app.py", env=env).returncode == -9

    assert "six" in installed(venv)
    assert project.detour("undo").returncode == 0
    assert changes(before, project.snapshot()) == set()


def test_a_mere_warning_about_a_plugins_setting_installs_nothing(project, index, venv):
    index.add("pytest-timeout")
    project.commit({"test_a.py": "def test(): assert 0\n", "pytest.ini": "[pytest]\ntimeout = 5\n"})
    declined(project, "pytest")
    assert "pytest-timeout" not in installed(venv)


def test_a_badly_imported_submodule_is_not_fetched(project, index, venv):
    index.add("validators")
    files = {"shop/__init__.py": "", "shop/validators.py": "def is_sku(): pass"}
    project.commit({**files, "app.py": "from validators import is_sku", "requirements.txt": ""})
    assert "own (shop/validators.py)" in declined(project)


def test_a_stray_namesake_does_not_hide_a_declared_package(project, venv):
    project.commit({"deploy/yaml.py": "", "app.py": "import yaml", "requirements.txt": "pyyaml"})
    assert repaired(project)["detour_attempts"] == {"dep-fix": 1}


@pytest.mark.parametrize(("importer", "is_declared"), [("__init__", True), ("extra", False)])
def test_what_a_package_cannot_load_without_is_declared_for_its_users(
    project, venv, importer, is_declared
):
    files = {"shop/__init__.py": "", f"shop/{importer}.py": "import yaml\n"}
    manifest = "[build-system]\nrequires = []\n" + pyproject()
    project.commit({**files, "pyproject.toml": manifest, "dev-requirements.txt": "PyYAML\n"})
    repaired(project, "python", "-m", f"shop.{importer}")
    assert ("PyYAML" in project.read("pyproject.toml")) is is_declared


def test_under_tox_a_runtime_dependency_is_sent_to_the_packages_own_list(project):
    python = make_venv(project / ".tox/py") / "bin/python"
    files = {"setup.py": "setup(install_requires=[])", "tox.ini": "[testenv]\n"}
    project.commit({**files, "app.py": "import yaml\n"})
    assert "Add PyYAML to its list in setup.py" in declined(project, str(python), "app.py")


def test_a_long_install_is_summed_up_with_the_wanted_package_first(project, index, venv):
    parts = [f"part{n}" for n in range(9)]
    for name in parts:
        index.add(name)
    index.add("requests", requires=parts)
    project.write({"requirements.txt": "requests\n", "app.py": "import requests\n"})
    said = project.detour("run", "--yes", "--", "python", "app.py").stderr
    assert re.search(r"install requests \S+ (part\d \S+ ){7}\.\.\. into", said)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("test_review", "shop/tests has no module `test_review`. The nearest: `test_reviews`."),
        ("test_tax", "shop/tests has no module `test_tax`.\n"),
        ("_version", "or install the project"),
    ],
)
def test_a_module_that_the_projects_package_lacks_is_named(project, venv, name, words):
    files = ("shop/__init__.py", "shop/tests/test_reviews.py", "requirements.txt")
    project.commit(dict.fromkeys(files, "") | {"app.py": f"import shop.tests.{name}\n"})
    assert words in declined(project) + "\n"
