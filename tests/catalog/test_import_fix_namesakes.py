"""One name, several things that it could mean; and aliases that no other file explains."""

import pytest

from support.proposing import apply, propose, reason

LINT = "ruff check --isolated --select F821 app.py"
SHIM = "def load():\n    from contextvars import ContextVar\n    return 1, ContextVar\n"


@pytest.mark.parametrize(
    ("files", "candidates"),
    [
        pytest.param(
            {
                "app.py": "from functools import partial\nwraps(print)",
                "a.py": "from functools import wraps",
                "b.py": "from tools import wraps",
                "c.py": "from tools import wraps",
                "tools.py": "def wraps(f): ...",
            },
            ["from functools import wraps", "from tools import wraps"],
            id="most files replace the standard one",
        ),
        pytest.param(
            {
                "app.py": "from models import Option\nContext()",
                "a.py": "from core import Context\nfrom models import Option",
                "b.py": "from core import Context",
                "c.py": "from models import Context",
                "core.py": "class Context: ...",
                "models.py": "class Context: ...\nclass Option: ...",
            },
            ["from core import Context", "from models import Context"],
            id="others draw on the module and mean its rival",
        ),
        pytest.param(
            {
                "app.py": "from http11 import GET\nfrom sides import CLIENT\nprint(SERVER)",
                "a.py": "from http11 import SERVER",
                "http11.py": "GET = 1\nSERVER = 'name'",
                "sides.py": "CLIENT, SERVER = range(2)",
            },
            ["from http11 import SERVER", "from sides import SERVER"],
            id="the file draws on both",
        ),
        pytest.param(
            {
                "app.py": "import pytest\ntry: pytest.main()\nexcept UsageError: pass",
                "a.py": "from errors import UsageError",
                "errors.py": "class UsageError(Exception): ...",
            },
            ["from errors import UsageError", "from pytest import UsageError"],
            id="a package of the file has that exception too",
        ),
        pytest.param(
            {"app.py": "ContextVar('a')", "shim.py": SHIM + "one, ContextVar = load()"},
            ["from contextvars import ContextVar", "from shim import ContextVar"],
            id="a shim is no witness against itself",
        ),
        pytest.param(
            {"app.py": "from cmath import phase\nprint(sqrt)"},
            ["from math import sqrt", "from cmath import sqrt"],
            id="a customary function that is only passed on",
        ),
        pytest.param(
            {"app.py": "urlencode({})", "common.py": "def urlencode(query): ..."},
            ["from common import urlencode", "from urllib.parse import urlencode"],
            id="the project's own is not the usual one",
        ),
        pytest.param(
            {
                "app.py": "reply.Reply()",
                "a.py": "from absent import reply",
                "reply.py": "Reply = 1",
            },
            ["from absent import reply", "import reply"],
            id="the one that others import is not installed",
        ),
    ],
)
def test_a_close_rival_is_named_and_nothing_is_added(project, files, candidates):
    words = reason(propose("import-fix", project.write(files), LINT))
    assert [each for each in candidates if f"`{each}`" not in words] == []


@pytest.mark.parametrize(
    ("files", "statement"),
    [
        pytest.param(
            {
                "app.py": "from ours import Refused as OurRefused\nfrom theirs import A\nRefused()",
                "a.py": "from ours import Refused",
                "ours.py": "class Refused: ...",
                "theirs.py": "class Refused: ...\nclass A: ...",
            },
            "from theirs import A, Refused",
            id="the file has the other under an alias",
        ),
        pytest.param(
            {"app.py": "from typing import Union\nT = Union[int, datetime]", "a.py": "import datetime"},
            "from datetime import datetime",
            id="a module is no type",
        ),
        pytest.param(
            {
                "app.py": "Reply(body=1, **{})",
                "a.py": "class Reply:\n    def __init__(self, body, status=0): ...",
                "b.py": "class Reply:\n    def __init__(self, sock): ...",
            },
            "from a import Reply",
            id="keywords count beside a spread",
        ),
        pytest.param(
            {
                "app.py": "import fields\nisinstance(fields, Mapping)",
                "a.py": "from collections.abc import Mapping",
                "fields.py": "class Mapping: ...",
            },
            "from collections.abc import Mapping",
            id="the other is reached through its module",
        ),
        pytest.param(
            {"app.py": "from codes import MSG_OPEN\nprint(MSG_QUIT)", "codes.py": "(\n MSG_OPEN,\n MSG_QUIT,\n) = 1, 2"},
            "from codes import MSG_OPEN, MSG_QUIT",
            id="one of many targets",
        ),
        pytest.param(
            {
                "app.py": "from ui import secho\nsecho()\necho()\necho()",
                "ui.py": "def secho(): ...\ndef echo(): ...",
            },
            "from ui import echo, secho",
            id="a slip is not made twice",
        ),
        pytest.param(
            {
                "app.py": "types.ModuleType",
                "a.py": "import types",
                "shop/__init__.py": "",
                "shop/types.py": "from types import ModuleType",
            },
            "import types",
            id="the project's module only borrows the attribute",
        ),
        ({"app.py": "import ast\ncast(int, ast)"}, "from typing import cast"),
        pytest.param(
            {
                "app.py": "from kinds import Scope\nGroup()",
                "kinds.py": "import typing\nScope = 1\nclass Group(typing.Protocol): ...",
                "groups.py": "class Group: ...",
            },
            "from groups import Group",
            id="a protocol is not called",
        ),
        ({"app.py": "from typing import Any\nx: re.Pattern[Any]"}, "import re"),
        pytest.param(
            {
                "app.py": "from git import Base\nGitError()",
                "git.py": "Base = 1\nclass Error: ...\nclass GitError: ...",
            },
            "from git import Base, GitError",
            id="the very name beats a possible alias",
        ),
        ({"app.py": "from inspect import Signature\nParameter('a', 1)"}, "from inspect import Parameter, Signature"),
        pytest.param(
            {
                "app.py": "sh_server.Server",
                "shop/__init__.py": "",
                "shop/server.py": "class Server: ...",
                "shop/testing.py": "import functools\n@functools.cache\ndef sh_server(): ...",
            },
            "from shop import server as sh_server",
            id="a function holds no class, and the package's name is cut short",
        ),
        ({"app.py": "html_escape('<')"}, "from html import escape as html_escape"),
        ({"app.py": "time_mod.sleep(0)"}, "import time as time_mod"),
        ({"app.py": "class A(datetime_): ..."}, "from datetime import datetime as datetime_"),
        (
            {"app.py": "try: pass\nexcept ConfigParserError: pass"},
            "from configparser import Error as ConfigParserError",
        ),
        (
            {"app.py": "PackagingVersion('1')", "requirements.txt": "packaging\n"},
            "from packaging.version import Version as PackagingVersion",
        ),
        (
            {"app.py": "print(shop_cli)", "shop/__init__.py": "", "shop/cli.py": "def cli(): ..."},
            "from shop.cli import cli as shop_cli",
        ),
    ],
)  # fmt: skip
def test_the_evidence_singles_one_out(project, files, statement):
    apply(propose("import-fix", project.write(files), LINT))
    assert statement in project.read("app.py").splitlines()
    assert project.call("python", "app.py").returncode == 0


TWINS = {
    **dict.fromkeys(["aio/__init__.py", "sync/__init__.py"], ""),
    **dict.fromkeys(["aio/server.py", "sync/server.py"], "class Server: ..."),
    "aio/app.py": "Server()\n",
}


def test_of_twin_packages_a_file_means_its_own(project):
    apply(propose("import-fix", project.write(TWINS), LINT.replace("app.py", "aio")))
    assert project.read("aio/app.py").startswith("from .server import Server\n")


def test_a_neighbour_that_takes_the_other_twin_leaves_it_open(project):
    project.write({**TWINS, "aio/other.py": "from sync.server import Server"})
    assert "could be any of" in reason(
        propose("import-fix", project, LINT.replace("app.py", "aio"))
    )


@pytest.mark.parametrize(
    "files",
    [
        {"app.py": "print(socket_timeout)"},
        {"app.py": "print(os_name)"},
        {
            "app.py": "raise Denied()",
            "face.py": "try:\n    from app import Denied\nexcept ImportError:\n    class Denied: ...",
        },
        {"app.py": "c('a')", "tools.py": "def compose(x): ..."},
        {"app.py": "edition('h2')", "built.py": "edition: str\nedition = '1'"},
        {"app.py": "from lint import run\nlint_json.dumps(1)", "lint.py": "import json\nrun = 1"},
    ],
)
def test_a_name_that_only_resembles_something_is_left(project, files):
    assert "`import ... as " in reason(propose("import-fix", project.write(files), LINT))
