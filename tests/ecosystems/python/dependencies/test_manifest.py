import pytest

from detour.ecosystems.python.dependencies.manifest import Manifest
from detour.ecosystems.python.dependencies.places import places_for
from detour.ecosystems.python.project import oldest_python

pytestmark = pytest.mark.quick


def manifest_of(project, files):
    project.write(files)
    return Manifest(project.root, project.root)


@pytest.mark.parametrize(
    ("entry", "standard"),
    [
        ('"^1.2.3"', "a<2,>=1.2.3"),
        ('"^0.2"', "a<0.3,>=0.2"),
        ('"~1.2"', "a<1.3,>=1.2"),
        ('"1.*"', "a==1.*"),
        ('"*"', "a"),
        ('"^1 || ^2"', "a"),
        ('{version = ">= 1, <3", extras = ["x"]}', "a[x]<3,>=1"),
        ('{version = "1", python = "<3.8"}', 'a==1; python_full_version < "3.8"'),
    ],
)
def test_poetrys_constraints_are_read_as_standard_ones(project, entry, standard):
    manifest = manifest_of(
        project, {"pyproject.toml": f"[tool.poetry.dependencies]\na = {entry}\n"}
    )
    assert [str(each) for _, each in manifest.declarations("A")] == [standard]


def test_requirements_are_followed_through_includes_and_continuations(project):
    files = {
        "requirements.txt": "-r deps/x.txt\n-r ../outside.txt\nA_b==1 \\\n  --hash=sha256:00\n"
    }
    (project.root.parent / "outside.txt").write_text("outsider\n")
    manifest = manifest_of(project, {**files, "deps/x.txt": "-r ../requirements.txt\nc # why\n"})
    assert manifest.known_names == {"a-b", "c"}


def test_lists_that_are_kept_equal_both_get_a_declaration(project):
    files = {"pyproject.toml": '[project]\ndependencies = ["a"]\n', "requirements.txt": "a\n"}
    places = places_for(manifest_of(project, files), "runtime", {"b"})
    assert [group.path.name for group in places] == ["pyproject.toml", "requirements.txt"]


def test_tox_declares_only_where_the_project_has_no_list_of_its_own(project):
    assert manifest_of(project, {"tox.ini": "[testenv]\ndeps =\n  py39: a>1\n"}).declares(
        "a", "test"
    )
    assert not manifest_of(project, {"requirements-test.txt": "pytest\n"}).declares("a", "test")


def test_the_documentations_requirements_do_not_serve_the_code(project):
    manifest = manifest_of(project, {"docs/requirements.txt": "a\n"})
    assert manifest.declares("a", "docs")
    assert not manifest.declares("a", "runtime")


def test_a_pipfile_and_its_lock_are_read(project):
    lock = '{"default": {"a": {"version": "==1.5"}, "b": {"git": "x"}}}'
    manifest = manifest_of(project, {"Pipfile": '[packages]\na = "*"\n', "Pipfile.lock": lock})
    assert manifest.declares("a", "runtime")
    assert manifest.lock.pins() == {"a": ["a==1.5"]}
    assert "b" in manifest.not_from_an_index


@pytest.mark.parametrize(
    ("name", "text", "oldest"),
    [
        ("pyproject.toml", '[project]\nrequires-python = "<4, !=3.8.1, >= 3.10"', (3, 10)),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "~2.7 || ^3.6"', (2, 7)),
        ("setup.cfg", "[options]\npython_requires = ~=3.8\n", (3, 8)),
        ("setup.py", "setup(python_requires='>=3.9')", (3, 9)),
        ("pyproject.toml", "not toml", None),
    ],
)
def test_the_oldest_supported_python(project, name, text, oldest):
    assert oldest_python(project.write({name: text}).root) == oldest


def test_a_side_lists_index_serves_only_that_list(project):
    files = {"requirements.txt": "--no-index\na\n", "requirements-gpu.txt": "-i gpu-index\na\nb\n"}
    manifest = manifest_of(project, files)
    assert manifest.index_options == ("--no-index",)
    assert manifest.not_from_an_index & {"a", "b"} == {"b"}


def test_a_version_for_one_factor_of_tox_binds_no_other_environment(project):
    tox = "[testenv]\ndeps =\n  lowest: a==1.0\n  latest: a>=2\n  b<3\n"
    [group] = manifest_of(project, {"tox.ini": tox}).groups
    assert set(map(str, group.requirements)) == {"a", "b<3"}
