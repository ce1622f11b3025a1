import pytest

from detour.ecosystems.python.dependencies.editing import declare
from detour.ecosystems.python.dependencies.manifest import Manifest
from detour.ecosystems.python.dependencies.places import installs_with_package, places_for

pytestmark = pytest.mark.quick

PACKAGE = '[build-system]\nrequires = []\n[project]\nname = "shop"\n'
DYNAMIC = PACKAGE + 'dynamic = ["dependencies"]\n'
TOOLS = {"requirements.txt": "pytest\nruff\n"}
READS = "setup(install_requires=read('requirements/prod.txt'))"


def manifest_of(project, files):
    return Manifest(project.write(files).root, project.root)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": PACKAGE, **TOOLS}, ["pyproject.toml"]),
        ({"pyproject.toml": PACKAGE + "dependencies = []\n", **TOOLS}, ["pyproject.toml"]),
        ({"pyproject.toml": PACKAGE, "requirements.txt": "a\n"}, ["pyproject.toml", "requirements.txt"]),
        ({"pyproject.toml": '[project]\nname = "app"\n', **TOOLS}, ["requirements.txt"]),
        ({"pyproject.toml": DYNAMIC, "requirements.txt": ""}, ["requirements.txt"]),
        ({"setup.py": "setup(name='shop')", **TOOLS}, ["setup.py"]),
        ({"setup.py": "setup(name='shop')", "Pipfile": "[packages]\n"}, ["setup.py"]),
        ({"setup.py": "setup()", "setup.cfg": "[metadata]\nname = shop\n", **TOOLS}, ["setup.cfg"]),
        ({"setup.py": "setup(pbr=True)", "setup.cfg": "[metadata]\nname = shop\n", "requirements.txt": ""}, ["requirements.txt"]),
        ({"setup.py": READS, "requirements/prod.txt": "", **TOOLS}, ["prod.txt"]),
        ({"setup.py": "r = []\nr = read()\nsetup(install_requires=r)", **TOOLS}, ["requirements.txt"]),
        ({"setup.py": "setup(**load())", **TOOLS}, ["requirements.txt"]),
    ],
)  # fmt: skip
def test_a_runtime_dependency_goes_where_the_build_reads_it(project, files, expected):
    places = places_for(manifest_of(project, files), "runtime", {"b"})
    assert [group.path.name for group in places] == expected


@pytest.mark.parametrize(
    "script",
    [
        "NEEDS = [{}]\nsetup(install_requires=NEEDS)",
        "BASE = [{}]\nsetup(install_requires=BASE + ['a'] + for_windows())",
        "settings = dict(install_requires=[{}])\nsetup(**settings)",
    ],
)
def test_a_list_is_found_behind_variables_sums_and_spread_settings(project, script):
    manifest = manifest_of(project, {"setup.py": script.format(""), **TOOLS})
    [group] = places_for(manifest, "runtime", {"b"})
    edited = declare(group.path.read_bytes(), group, "b", "").decode()
    assert edited.replace("'b'", '"b"') == script.format('"b"')


def test_tests_require_is_no_place_since_setuptools_ignores_it(project):
    manifest = manifest_of(project, {"setup.py": "setup(tests_require=['pytest'])"})
    assert places_for(manifest, "test", {"b"})[0].keys == ("extras_require", "dev")


@pytest.mark.parametrize(
    ("files", "reaches_users"),
    [
        ({"pyproject.toml": PACKAGE + 'dependencies = ["a"]'}, True),
        ({"pyproject.toml": PACKAGE + 'optional-dependencies.cli = ["a"]'}, True),
        ({"setup.py": READS, "requirements/prod.txt": "a"}, True),
        ({"pyproject.toml": PACKAGE + 'optional-dependencies.test = ["a"]'}, False),
        ({"pyproject.toml": PACKAGE, "requirements.txt": "a"}, False),
    ],
)
def test_what_only_developers_install_does_not_come_with_the_package(project, files, reaches_users):
    assert installs_with_package(manifest_of(project, files), "a") is reaches_users
