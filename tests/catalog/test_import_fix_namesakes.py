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
        ({"app.py": "class A(datetime_): ..."}, "from datetime import datetime as datetime_"),
    ],
)  # fmt: skip
def test_the_evidence_singles_one_out(project, files, statement):
    apply(propose("import-fix", project.write(files), LINT))
    assert statement in project.read("app.py").splitlines()
    assert project.call("python", "app.py").returncode == 0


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
