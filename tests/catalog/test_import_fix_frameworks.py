"""Names as web frameworks offer them: passed on, set late, or behind a proxy."""

import pytest

from support.proposing import apply, propose, reason

LINT = "ruff check --isolated --select F821 app.py"
INSTALLED = {
    "engine/__init__.py": "class WebRequest: ...\nclass JSONReply: ...",
    "web/__init__.py": "from engine import WebRequest as WebRequest\nfrom engine import codes as codes\ndef route(): ...",
    "web/replies.py": "import os\nfrom engine import JSONReply as JSONReply",
    "engine/codes.py": "OK = 200",
    "web/signing.py": "import os\ndef dumps(value): ...",
    "web/mail.py": "",
    "web/utils/__init__.py": "",
    "web/utils/timezone.py": "import os\ndef now(): ...",
    "web/utils/clock.py": "import os\ndef tick(): ...",
    "web/other/__init__.py": "",
    "web/other/clock.py": "import os\ndef tick(): ...",
    "portal/__init__.py": "class Router: ...\nclass Reply: ...",
    "post/__init__.py": "",
    "post/reply.py": "import os\nclass Reply: ...\ndef text_lazy(): ...",
    "web/text.py": "def lazy(): return lambda: 1\ntext_lazy = lazy()",
    "web/models.py": "import os\nclass Group: objects = 1",
    "django/__init__.py": "def setup(): ...",
    "django/conf.py": """
        class LazySettings:
            def configure(self, **options): self.ready = True
        settings = LazySettings()
    """,
    "django/views.py": """
        from django.conf import settings
        class ImproperlyConfigured(Exception): ...
        if not hasattr(settings, "ready"): raise ImproperlyConfigured
        class ListView: ...
    """,
    "web/sql.py": "class Column: ...\nclass Enum: ...",
    "web/conf.py": """
        class Lazy:
            def __getattr__(self, name): raise RuntimeError("not configured")
        settings = Lazy()
    """,
}


@pytest.fixture(autouse=True)
def installed(project, tmp_path, monkeypatch):
    type(project)(tmp_path / "site").write(INSTALLED)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))


@pytest.mark.parametrize(
    ("code", "others", "statement"),
    [
        ("from web import route\nWebRequest()", {}, "from web import WebRequest, route"),
        ("import web\nJSONReply()", {"a.py": "import engine"}, "from web.replies import JSONReply"),
        ("mail.outbox", {"a.py": "from web import mail\nmail.outbox"}, "from web import mail"),
        ("from web.sql import Column\nclass A(str, Enum): ...", {}, "from enum import Enum"),
        (
            "settings.DEBUG",
            {"a.py": "from web.conf import settings", "settings.py": "DEBUG = 1"},
            "from web.conf import settings",
        ),
        ("import django\nListView()", {}, "from django.views import ListView"),
        (
            "import web\nGroup.objects",
            {"a.py": "class Base: ...\nclass Group(Base): ..."},
            "from web.models import Group",
        ),
        (
            "import web\nGroup.objects",
            {"a.py": "class Base: objects = 2\nclass Group(Base): ..."},
            "from a import Group",
        ),
        ("from web import route\ncodes.OK", {}, "from web import codes, route"),
        ("import web\ntimezone.now()", {}, "from web.utils import timezone"),
        ("import web\ntimezone.utc", {}, "from datetime import timezone"),
        ("lock: Lock", {"a.py": "from threading import Lock"}, "from threading import Lock"),
        (
            "route()",
            {
                "own.py": "def route(): ...",
                **{f"v{n}.py": "from web import route" for n in range(10)},
            },
            "from web import route",
        ),
        ("def first[T: Decimal](x: T): ...", {}, "from decimal import Decimal"),
    ],
)
def test_a_name_comes_from_where_its_users_take_it(project, code, others, statement):
    project.write({"app.py": f"{code}\n", **others})
    apply(propose("import-fix", project, f"{LINT} --target-version py312"))
    assert statement in project.read("app.py").splitlines()


@pytest.mark.parametrize(
    "code",
    [
        "timezone.now()",  # the file does not use the package
        "import web\nclock.tick()",  # two modules fit
        "import web\ndef a(timezone): return timezone\ndef b(): timezone.now()",
    ],
)
def test_a_doubtful_module_deep_in_a_package_is_left(project, code):
    project.write({"app.py": f"{code}\n", "a.py": "import web\n"})
    assert reason(propose("import-fix", project, LINT))


def test_a_name_is_not_taken_through_another_project_that_only_uses_it(project):
    project.write(
        {
            "core/pyproject.toml": "",
            "core/core/__init__.py": "from tools import one\ndef two(): ...",
            "tools/pyproject.toml": "",
            "tools/tools/__init__.py": "def one(): ...",
            "app.py": "from core import two\none()\n",
        }
    )
    apply(propose("import-fix", project, LINT))
    assert "from tools import one" in project.read("app.py")


def test_an_everyday_name_deep_in_one_package_does_not_beat_the_top_of_another(project):
    project.write({"app.py": "Reply()\n", "a.py": "import post\nimport portal\n"})
    said = reason(propose("import-fix", project, LINT))
    assert "`from post.reply import Reply`, `from portal import Reply`" in said


def test_an_everyday_name_deep_in_a_package_does_not_beat_the_standard_one(project):
    project.write({"app.py": "import web\ndumps(1)\n", "a.py": "import json\n"})
    said = reason(propose("import-fix", project, LINT))
    assert "`from web.signing import dumps`, `from json import dumps`" in said


def test_a_function_that_another_makes_is_a_rival_too(project):
    project.write({"app.py": "import web\ntext_lazy()\n", "a.py": "import post\n"})
    said = reason(propose("import-fix", project, LINT))
    assert "`from web.text import text_lazy`, `from post.reply import text_lazy`" in said
