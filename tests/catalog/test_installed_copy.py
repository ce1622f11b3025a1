import pytest

from support.wheels import SITE, make_venv

OLD = "def total():\n    return os.sep\n"


def with_copy(project, venv, app):
    """A project that has gained a function and a module since it was installed."""
    python = make_venv(project / venv) / "bin/python"
    project.write({f"{venv}/{SITE}/shop/__init__.py": "", f"{venv}/{SITE}/shop/money.py": OLD})
    own = {"__init__.py": "", "money.py": f"{OLD}def tax(): ...\n", "cart.py": ""}
    project.commit(
        {"pyproject.toml": "", "app.py": app, **{f"src/shop/{n}": text for n, text in own.items()}}
    )
    return python


@pytest.mark.parametrize(
    "app", ["import shop.cart", "from shop.money import tax", "import shop.money as m; m.total()"]
)
def test_the_project_is_run_in_place_of_its_installed_copy(project, app):
    python = with_copy(project, ".venv", app)
    handoff = project.json("run", "--", python, "app.py")["handoff"]
    assert "an installed copy hides the project's shop" in handoff
    assert "dep-fix" not in handoff

    done = project.detour("run", "--yes", "--", python, "app.py")

    assert done.returncode == 0, done.stderr
    assert "pip install -e" in done.stderr
    assert project.read(f".venv/{SITE}/shop/money.py") == OLD


def test_a_module_that_the_project_lacks_too_is_not_blamed_on_the_copy(project):
    python = with_copy(project, ".venv", "import shop.till")
    assert "installed copy" not in project.json("run", "--", python, "app.py")["handoff"]


def test_under_tox_the_source_of_the_installed_file_is_mended(project):
    python = with_copy(project, ".tox/py", "import shop.money as m; m.total()")
    script = f"cp src/shop/* .tox/py/{SITE}/shop/ && {python} -B app.py"
    assert project.json("run", "--yes", "--", "sh", "-c", script)["status"] == "REPAIRED"
    assert project.read("src/shop/money.py").startswith("import os\n")
