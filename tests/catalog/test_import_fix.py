import pytest

from support.proposing import apply, propose, reason

LINT = "ruff check --isolated --select F821"
PACKAGE = {"shop/__init__.py": ""}


def mend(project, files, command=LINT):
    return apply(propose("import-fix", project.write(files), command))


def refusal(project, files, command=LINT):
    return reason(propose("import-fix", project.write(files), command))


@pytest.mark.parametrize(
    ("code", "statement"),
    [
        ("os.getcwd()", "import os"),
        ("Path('.')", "from pathlib import Path"),
        ("datetime.now()", "from datetime import datetime"),
        ("datetime.datetime.now()", "import datetime"),
        ("datetime.date(2020, 1, 1)", "import datetime"),
        ("time.time()", "import time"),
        ("time()", "from time import time"),
        ("time(12, 30)", "from datetime import time"),
        ("sleep(0)", "from time import sleep"),
        ("async def f(): await sleep(0)", "from asyncio import sleep"),
        ("Counter('abc')", "from collections import Counter"),
        ("x: Iterator[int]", "from collections.abc import Iterator"),
        ("x: deque[float] = []", "from collections import deque"),
        ("x: t.Any", "import typing as t"),
        ("_json.dumps(1)", "import json as _json"),
        ("importlib.util.find_spec('os')", "import importlib.util"),
        ("xml.etree.ElementTree.XML('<a/>')", "import xml.etree.ElementTree"),
        ("logging.info, logging.handlers", "import logging\nimport logging.handlers"),
        ("pytest.approx(1)", "import pytest"),
        ("isinstance(1, (timedelta, int))", "from datetime import timedelta"),
    ],
)
def test_a_name_is_imported_by_how_it_is_used(project, code, statement):
    mend(project, {"app.py": f"{code}\n"})
    assert project.read("app.py").partition("\n\n")[0] == statement
    assert project.call("python", "app.py").returncode == 0


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"app.py": "def f(timer): return time.sleep(1)"}, "typo for `timer`"),
        ({"app.py": "def f(pickler): return pickle.dumps(1)"}, "typo for `pickler`"),
        ({"app.py": "def parse_date(): ...\nparse_data()", "io2.py": "def parse_data(): ..."}, "typo for"),
        ({"app.py": "class A:\n def copy(s, x): ...\n def f(s): copy(1)"}, "`self.copy`"),
        ({"app.py": "def f(thread): return threading.current_thread"}, "typo for `thread`"),
        ({"app.py": "json.frobnicate()"}, "no `frobnicate`"),
        ({"app.py": "def f(): return token, count"}, "never set"),
        ({"app.py": "def f(): return parse(1)"}, "nothing in the project"),
        ({"app.py": "this.s"}, "nothing in the project"),
        ({"app.py": "Queue()"}, "`from queue import Queue`"),
        ({"app.py": "tf.constant(1)"}, "Install the package"),
        ({"app.py": "go(1)", "a.py": "def go(x): ...", "b.py": "def go(y): ..."}, "`from a import go`, `from b import go`"),
        ({"app.py": "go()", "tests/tools.py": "def go(): ..."}, "nothing in the project"),
        ({"app.py": "go()", "job.py": "def go(): ...\ngo()"}, "nothing in the project"),
        ({"app.py": "log.info(1)", "b.py": "import logging\nlog = logging.getLogger(__name__)"}, "nothing in"),
        ({"app.py": "def a(): b()", "lib.py": "from app import a\ndef b(): ..."}, "circular"),
        ({"app.py": "x: Self", "pyproject.toml": "[project]\nrequires-python = '>=3.9'"}, "nothing in"),
    ],
)  # fmt: skip
def test_a_doubtful_name_is_left_with_a_reason(project, files, words):
    assert words in refusal(project, files)


@pytest.mark.parametrize("module", [".money", "shop.money"])
def test_own_symbols_are_imported_as_the_project_writes_them(project, module):
    files = {
        "shop/money.py": "def total(): ...\ndef tax(): ...",
        "shop/report.py": f"from {module} import tax\n",
        "shop/cart.py": "total()\n",
    }
    mend(project, PACKAGE | files)
    assert project.read("shop/cart.py") == f"from {module} import total\n\ntotal()\n"


def test_a_file_that_uses_dots_only_for_siblings_stays_so(project):
    cart = "from shop.money import tax\n\nfrom .a import one\nfrom .b import two\n"
    files = {
        "shop/money.py": "def tax(): ...\ndef total(): ...",
        "shop/dates.py": "def due(): ...",
        **{f"shop/web/{name}.py": "one = two = 1" for name in ("__init__", "a", "b")},
        "shop/web/cart.py": f"{cart}\ntotal(), due()\n",
    }
    mend(project, PACKAGE | files)
    added = "from shop.dates import due\n" + cart.replace("tax", "tax, total")
    assert project.read("shop/web/cart.py").startswith(added)


def test_a_test_imports_from_the_public_face_of_a_src_layout(project):
    files = {
        "src/shop/__init__.py": "from ._money import Money\n",
        "src/shop/_money.py": "class Money: ...",
        "tests/test_money.py": "Money()\n",
    }
    mend(project, files)
    assert project.read("tests/test_money.py").startswith("from shop import Money\n")


def test_a_folder_without_an_init_is_named_as_other_files_name_it(project):
    files = {
        "app/tools.py": "def go(): ...",
        "app/main.py": "go()\n",
        "run.py": "import app.main\n",
    }
    mend(project, files, "python run.py")
    assert project.call("python", "run.py").returncode == 0


def test_the_arguments_choose_between_namesakes(project):
    mend(project, {"app.py": "go(1, 2)\n", "a.py": "def go(x): ...", "b.py": "def go(x, y): ..."})
    assert project.read("app.py").startswith("from b import go\n")


def test_another_files_import_outranks_custom_and_teaches_aliases(project):
    other = "import shutil as files\nfrom multiprocessing import Queue\n"
    mend(project, {"app.py": "files.which('x'), Queue()\n", "other.py": other})
    assert project.read("app.py").startswith(other)


def test_the_files_history_settles_a_tie(project):
    namesakes = {"a.py": "def go(): ...", "b.py": "def go(): ..."}
    project.commit(namesakes | {"app.py": "from b import go\n\ngo()\n"})
    project.commit({"app.py": "go()\n"})
    mend(project, {})
    assert project.read("app.py") == "from b import go\n\ngo()\n"


def test_a_declared_package_is_searched(project):
    mend(project, {"app.py": "SpecifierSet('>1')\n", "requirements.txt": "packaging>=20\n"})
    assert project.read("app.py").startswith("from packaging.specifiers import SpecifierSet\n")


def test_an_annotation_that_would_close_a_cycle_is_imported_for_checkers(project):
    files = {"a.py": "def f(x: 'Order'): ...\n", "b.py": "from a import f\nclass Order: ..."}
    mend(project, files)
    assert "if TYPE_CHECKING:\n    from b import Order\n" in project.read("a.py")
    assert project.call("python", "-c", "import b, a").returncode == 0


def test_a_package_that_loads_the_file_is_no_cycle(project):
    files = {
        "shop/__init__.py": "from .cart import add\nfrom .money import total\n",
        "shop/money.py": "def total(): ...",
        "shop/cart.py": "def add(): total()\n",
        "main.py": "import shop\nshop.add()\n",
    }
    mend(project, files, "python main.py")
    assert project.read("shop/cart.py").startswith("from .money import total\n")


def test_one_attempt_mends_every_file_that_the_step_loads_and_no_other(project):
    files = {
        "main.py": "import lib\nos.sep, sys.argv\nlib.f()\n",
        "lib.py": "def f(): return json.dumps(1)\ntry: Path\nexcept NameError: pass\n",
        "draft.py": "os.sep\n",
    }
    fix = mend(project, files, "python main.py")
    assert {action.path.name for action in fix.actions} == {"main.py", "lib.py"}
    assert "pathlib" not in project.read("lib.py")
    assert project.call("python", "main.py").returncode == 0


def test_only_what_was_fixed_is_claimed(project):
    fix = mend(project, {"app.py": "os.sep\nnonsense()\n"})
    assert [finding.name for finding in fix.findings] == ["os"]
    assert "`nonsense`" in str(fix.leaves[0])


def test_the_check_notices_a_name_that_is_still_undefined(project):
    fix = propose("import-fix", project.write({"app.py": "os.sep\n"}), LINT)
    assert "still undefined" in str(fix.check())


@pytest.mark.parametrize(
    "settings",
    [
        {"ruff.toml": "lint.select = ['I', 'F']\nlint.isort.force-single-line = true"},
        {".isort.cfg": "[settings]\nforce_single_line = true"},
    ],
)
def test_the_projects_sorter_has_the_last_word(project, settings):
    code = b"\xef\xbb\xbffrom typing import Any\r\n\r\nx: Dict[str, Any]\r\n"
    mend(project, settings | {"app.py": code}, "ruff check --select F821")
    expected = code.replace(b"Any\r\n", b"Any\r\nfrom typing import Dict\r\n")
    assert (project / "app.py").read_bytes() == expected


def test_imports_that_were_out_of_order_are_not_sorted_on_the_way(project):
    mend(
        project,
        {"ruff.toml": "lint.select = ['I']", "app.py": "import sys\nimport abc\n\nos.sep\n"},
    )
    assert project.read("app.py").replace("import os\n", "") == "import sys\nimport abc\n\nos.sep\n"


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("os.sep\nimport os\n", "not before it is used"),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n import os\nos.sep\n", "only under"),
        (
            "try:\n import absent as json\nexcept ImportError: pass\njson.dumps\n",
            "that import failed",
        ),
        ("import urllib\nurllib.nonsense\n", "has no `nonsense`"),
    ],
)
def test_a_name_that_no_import_would_mend_is_explained(project, code, words):
    assert words in refusal(project, {"app.py": code}, "python app.py")


def test_a_submodule_that_its_package_does_not_load_is_imported(project):
    mend(project, {"app.py": "import xml\n\nxml.sax.parse\n"}, "python app.py")
    assert project.read("app.py") == "import xml\nimport xml.sax\n\nxml.sax.parse\n"


def test_a_name_that_moved_is_followed_in_every_file(project):
    files = {
        "shop/old.py": "def stay(): ...",
        "shop/new.py": "def total(): ...",
        "shop/cart.py": "def f():\n    from .old import stay, total as t\n",
        "main.py": "from shop.old import stay, total\nimport shop.cart\nshop.cart.f()\n",
    }
    mend(project, PACKAGE | files, "python main.py")
    assert "from shop.new import total\nfrom shop.old import stay\n" in project.read("main.py")
    assert "    from .new import total as t\n    from .old import stay\n" in project.read(
        "shop/cart.py"
    )
    assert project.call("python", "main.py").returncode == 0


def test_a_name_that_python_moved_is_followed(project):
    mend(project, {"app.py": "from collections import Mapping, deque\n"}, "python app.py")
    assert (
        project.read("app.py")
        == "from collections import deque\nfrom collections.abc import Mapping\n"
    )


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"old.py": ""}, "no other module"),
        (
            {"old.py": "def totals(): ...", "a.py": "def total(): ..."},
            "The nearest that it has: `totals`.",
        ),
        ({"old.py": "", "a.py": "def total(): ...", "b.py": "total = 1"}, "a.py, b.py"),
        ({"main.py": "from json import total"}, "The installed `json`"),
    ],
)
def test_a_name_that_cannot_be_followed_is_explained(project, files, words):
    assert words in refusal(
        project, {"main.py": "from old import total\n"} | files, "python main.py"
    )


def test_a_run_is_repaired_byte_for_byte_and_undone(project):
    before = "# coding: latin-1\r\nimport sys\r\n\r\nprint(os.sep, 'é')".encode("latin-1")
    project.commit({"-my café.py": before})
    result = project.json("run", "--yes", "--", "python", "./-my café.py")
    assert result["status"] == "REPAIRED"
    assert (project / "-my café.py").read_bytes() == before.replace(
        b"import", b"import os\r\nimport"
    )
    project.detour("undo")
    assert (project / "-my café.py").read_bytes() == before


def test_mypys_undefined_name_in_a_type_comment_is_repaired(project):
    project.commit({"app.py": "x = 1  # type: Hashable\n"})
    assert project.json("run", "--", "mypy", "app.py")["status"] == "REPAIRED"


def test_a_report_that_names_no_file_is_enough(project):
    project.commit({"app.py": "print(os.sep)\n", "fine.py": "import os\n"})
    report = '{"test_failures": [{"type": "ImportError", "module": "os"}]}'
    assert project.detour("fix", "--from", "-", input=report).returncode == 0
    assert project.read("app.py") == "import os\n\nprint(os.sep)\n"


def test_a_re_export_is_not_copied_as_an_alias(project):
    files = {
        "shop/__init__.py": "from .a import A as A\n",
        "shop/a.py": "class A: ...",
        "shop/b.py": "A()\n",
    }
    mend(project, files)
    assert project.read("shop/b.py") == "from .a import A\n\nA()\n"


@pytest.mark.parametrize(("user", "indent"), [("", "    "), ("from app import Decimal", "")])
def test_an_annotation_joins_type_checking_unless_others_import_it_from_there(
    project, user, indent
):
    code = "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    import abc\n\nx: 'Decimal'\n"
    mend(project, {"app.py": code, "user.py": user})
    assert f"{indent}from decimal import Decimal" in project.read("app.py").splitlines()


@pytest.mark.parametrize("use", ["current_task()", "Version('1')"])
def test_no_guess_is_made_while_a_package_that_the_file_uses_is_absent(project, use):
    code = f"from asyncio import run\nfrom absent_loop import spawn\n\n{use}\n"
    files = {"app.py": code, "other.py": "from packaging.version import Version"}
    assert "nothing in the project" in refusal(project, files)


def test_a_standard_module_is_imported_beside_a_package_that_is_absent(project):
    mend(project, {"app.py": "from absent_loop import spawn\n\nre.compile('')\n"})
    assert project.read("app.py").startswith("import re\n")


def test_a_package_and_its_namesake_module_are_a_tie(project):
    files = {
        "shop/__init__.py": "from .shop import Shop\n",
        "shop/shop.py": "class Shop: ...",
        "app.py": "from shop import Shop\n\nshop.Shop()\n",
    }
    assert "`import shop`" in refusal(project, files)


def test_a_name_from_an_ignored_module_comes_through_its_package(project):
    files = {
        ".gitignore": "_version.py",
        "shop/__init__.py": "from ._version import __version__\n",
        "shop/_version.py": "__version__ = '1'",
        "app.py": "print(__version__)\n",
    }
    mend(project, files)
    assert project.read("app.py").startswith("from shop import __version__\n")


def test_a_notebook_is_left_alone(project):
    cell = '{"cell_type": "code", "metadata": {}, "outputs": [], "source": ["os.sep"]}'
    notebook = f'{{"cells": [{cell}], "metadata": {{}}, "nbformat": 4, "nbformat_minor": 4}}'
    assert "notebooks" in refusal(project, {"a.ipynb": notebook})


def test_a_compatibility_module_wins_over_its_own_fallbacks(project):
    shim = "try:\n    from json import loads\nexcept ImportError:\n    from pickle import loads\n"
    mend(project, {"compat.py": shim, "b.py": "from compat import loads", "app.py": "loads('1')\n"})
    assert project.read("app.py").startswith("from compat import loads\n")


def test_a_module_that_the_file_draws_on_settles_a_customary_name(project):
    mend(project, {"app.py": "from queue import Empty\n\nQueue()\n"})
    assert project.read("app.py").startswith("from queue import Empty, Queue\n")


def test_an_own_namesake_of_a_well_known_function_is_a_tie_when_both_are_in_use(project):
    files = {
        "tools.py": "def unquote(x): ...\ndef other(): ...",
        "a.py": "from tools import unquote",
        "b.py": "from urllib.parse import unquote",
        "app.py": "from tools import other\n\nunquote('')\n",
    }
    assert "`from urllib.parse import unquote`" in refusal(project, files)


@pytest.mark.parametrize(
    ("code", "statement"),
    [
        ("class A:\n    default_serializer = json", "import json"),
        ("def dump(value, using=json): return using.dumps(value)", "import json"),
        ("def codec(): return pickle", "import pickle"),
    ],
)
def test_a_module_that_is_passed_whole_is_imported(project, code, statement):
    mend(project, {"app.py": f"{code}\n"})
    assert project.read("app.py").startswith(statement)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def send(post): post(json=json)", "may be a variable that was never set"),
        ("SECRET = token", "may be a variable that was never set"),
        ("def f(path): return ntpath", "typo for `path`"),
    ],
)
def test_a_bare_name_that_may_be_a_variable_is_left(project, code, words):
    assert words in refusal(project, {"app.py": f"{code}\n"})


@pytest.mark.parametrize(
    "files",
    [
        {"shop/a.py": "from absentlib import Engine\nEngine, Session()"},
        {"shop/a.py": "Session()", "shop/b.py": "def f():\n    from absentlib import Session"},
        {
            "shop/a.py": "absentlib.load()",
            "shop/absentlib.py": "def load(): ...",
            "pyproject.toml": '[project]\ndependencies = ["absentlib"]',
        },
    ],
)
def test_a_namesake_does_not_win_because_a_package_is_not_installed(project, files):
    namesake = {**PACKAGE, "shop/web.py": "class Session: ..."}
    assert "package that is not installed" in refusal(project, namesake | files)


def test_projects_that_share_a_namespace_import_each_other_by_it(project):
    files = {
        "libs/money/pyproject.toml": "",
        "libs/money/acme/money/__init__.py": "def total(): ...\n",
        "libs/money/tests/test_it.py": "from acme.money import total\n",
        "apps/till/pyproject.toml": "",
        "apps/till/acme/till/__init__.py": "total()\n",
    }
    mend(project, files)
    assert project.read("apps/till/acme/till/__init__.py").startswith(
        "from acme.money import total"
    )


def test_a_module_imported_a_name_to_a_line_stays_so(project):
    imports = "from os import getcwd\nfrom os import getpid\n"
    mend(project, {"app.py": f"{imports}from sys import argv, path\n\nlistdir()\n"})
    assert project.read("app.py").startswith(f"{imports}from os import listdir\n")


def test_an_alias_that_says_whose_name_it_is_is_found_in_that_module(project):
    output = "class Level: ...\nclass Type:\n    RAW = 1\n"
    app = "from shop.output import Level\n\nLevel, OutputType.RAW\n"
    mend(project, {**PACKAGE, "shop/output.py": output, "app.py": app})
    assert "Type as OutputType" in project.read("app.py")
    assert project.call("python", "app.py").returncode == 0


@pytest.mark.parametrize("was_there", [False, True])
def test_a_missing_export_is_not_bypassed_through_a_private_module(project, was_there):
    project.commit({"shop/__init__.py": "def total(): ...\n" * was_there})
    files = {"shop/__init__.py": "", "shop/_sums.py": "def total(): ..."}
    said = refusal(project, files | {"main.py": "from shop import total\n"}, "python main.py")
    assert "`from ._sums import total`" in said and "shop/__init__.py" in said
