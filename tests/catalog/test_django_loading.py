"""Django's errors are traced to their cause, and `migrate` runs again only if it never began."""

from pathlib import Path

import pytest

from detour.core.django_loading import stopped_while_loading
from detour.core.model import Failure
from detour.diagnose import diagnose
from support import needs
from support.drift import MODEL, TITLE, django_migration, django_shop, left
from support.wheels import activate

CHECKS = "SystemCheckError: System check identified some issues:\n"
MIGRATE = ("python", "manage.py", "migrate")


@pytest.fixture
def shop(project, monkeypatch):
    activate(Path(needs("migration-tools")).resolve().parents[1], monkeypatch)
    return django_shop(project)


@pytest.mark.long
def test_migrate_goes_on_unasked_if_the_models_did_not_load(shop):
    shop.write({"shop/models.py": f"{MODEL}{TITLE}RATE = Decimal(1)\n"})
    assert shop.json("run", "--", *MIGRATE)["status"] == "REPAIRED"
    assert (shop.root / "db").stat().st_size


@pytest.mark.long
def test_a_migration_that_began_is_not_run_again(shop):
    step = "migrations.RunPython(lambda *_: (open('../ran', 'a').write('x'), Decimal(1)))"
    shop.write({"shop/migrations/0002_b.py": django_migration("0001_a", step)})
    result = shop.json("run", "--", *MIGRATE, "-v0")
    assert (result["status"], shop.read("../ran")) == ("FIX_APPLIED", "x")


def traceback(*frames):
    places = (
        each.split() for each in ("core/management/__init__.py execute_from_command_line", *frames)
    )
    return "".join(f'  File "/lib/django/{file}", line 1, in {name}\n' for file, name in places)


@pytest.mark.parametrize(
    ("line", "output", "wanted"),
    [
        ("uv run manage.py makemigrations", traceback("__init__.py setup"), True),
        ("python manage.py migrate", traceback("core/management/base.py check"), True),
        ("python manage.py migrate", CHECKS, True),
        ("python manage.py migrate -v0", CHECKS, False),
        ("python manage.py migrate", f"Operations to perform:\n{CHECKS}", False),
        (
            "python manage.py migrate",
            traceback("hook.py after", "core/management/base.py check"),
            False,
        ),
        (
            "python manage.py migrate",
            traceback("core/management/commands/migrate.py handle"),
            False,
        ),
        ("python manage.py migrate", "", False),
        ("python manage.py send_mail", traceback("__init__.py setup"), False),
        ("./backup.sh && python manage.py migrate", traceback("__init__.py setup"), False),
    ],
)
def test_whether_it_had_begun(line, output, wanted):
    assert stopped_while_loading(line, output) is wanted


@pytest.mark.long
def test_a_views_error_is_not_buried_by_a_broken_error_page(shop):
    settings = """
        INSTALLED_APPS, ROOT_URLCONF, SECRET_KEY = ["shop"], "urls", "s"
        MIDDLEWARE = ["django.middleware.common.CommonMiddleware"]
        TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": 1}]
    """
    test = "from django.test import SimpleTestCase\nclass T(SimpleTestCase):\n    def test_it(self): self.client.get('/')\n"
    urls = "from django.urls import path\nurlpatterns = [path('', lambda request: 1 / 0)]\n"
    shop.write({"settings.py": settings, "shop/tests.py": test, "urls.py": urls})
    assert "500 page" not in left(shop, "python", "manage.py", "test")
    shop.write({"shop/templates/500.html": "{% url 'absent' %}"})
    assert "What led there: urls.py:2: ZeroDivisionError" in left(
        shop, "python", "manage.py", "test"
    )


def test_an_image_field_needs_pillow():
    said = "shop.Book.cover: (fields.E210) Cannot use ImageField because Pillow is not installed.\n"
    [finding] = diagnose(
        Failure(f"{CHECKS}\nERRORS:\n{said}", "python manage.py check", 1)
    ).findings
    assert (finding.kind, finding.name) == ("missing-dependency", "PIL")


@pytest.mark.parametrize(
    ("test", "is_told"), [("class T: ...", True), ("def test_it(): ...", False)]
)
def test_djangos_runner_is_named_unless_a_test_needs_pytest(project, test, is_told):
    django_shop(project).write({"shop/tests.py": test, "requirements.txt": "django\n"})
    said = left(project, "env", "PATH=/absent", "pytest")
    assert ("python manage.py test`" in said) is is_told
