import pytest

from detour.ecosystems.python.dependencies.usage import Usage
from detour.git.worktree import Worktree

pytestmark = pytest.mark.quick

GUARDED = "try:\n    import yaml\nexcept ImportError:\n    {}\n"


def usage_of(project, files):
    return Usage(Worktree(project.write(files).root), project.root)


@pytest.mark.parametrize(
    ("files", "purpose"),
    [
        ({"shop/a.py": "def f():\n    from yaml import x", "tests/a.py": "import yaml"}, "runtime"),
        ({"shop/a.py": GUARDED.format("yaml = None"), "tests/a.py": "import yaml"}, "test"),
        ({"shop/a.py": GUARDED.format("raise SystemExit")}, "runtime"),
        ({"shop/a.py": "if TYPE_CHECKING:\n    import yaml"}, "dev"),
        ({"shop/__init__.py": GUARDED.format("pass"), "shop/plugin.py": "import yaml"}, "dev"),
        ({"scripts/a.py": "import yaml"}, "dev"),
        ({"docs/conf.py": "import yaml"}, "docs"),
        ({"shop/a.py": "import yamlish  # yaml\nfrom . import yaml"}, None),
    ],
)
def test_what_a_module_is_needed_for(project, files, purpose):
    assert usage_of(project, files).purpose_for("yaml") == purpose


def test_only_imports_that_are_sure_to_run_count_as_loaded(project):
    files = {
        "test_a.py": "import shop.a\nx = pytest.importorskip('b')\nimport skipped\n",
        "src/shop/__init__.py": "from . import b\nif WINDOWS:\n    import conditional\n",
        "src/shop/a.py": "import one\ndef f():\n    import lazy\n" + GUARDED.format("pass"),
        "src/shop/b.py": "from two import x\nimport shop\n",
        "src/shop/unused.py": "import never\n",
    }
    assert usage_of(project, files).loaded_from([project / "test_a.py"]).keys() == {"one", "two.x"}


def test_a_submodule_or_an_example_does_not_make_a_name_the_projects(project):
    files = {
        "shop/__init__.py": "",
        "shop/ext/redis.py": "",
        "examples/flask.py": "",
        "lib/util.py": "",
    }
    usage = usage_of(project, files)
    assert [bool(usage.own(name)) for name in ("redis", "flask", "util", "shop.x")] == [0, 0, 1, 1]
