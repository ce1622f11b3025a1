"""What was guessed wrong is answered with what the project has, and with nothing far-fetched."""

from pathlib import Path

import pytest

from detour.catalog.checkout import remarks
from detour.core.model import Failure, Step
from detour.core.slips import near_names
from detour.diagnose import diagnose
from detour.fix.proposal import Situation
from detour.git.worktree import Worktree
from support import needs
from support.drift import django_shop
from support.toolchains import module, use_go
from support.wheels import activate

SHOP = """
    class Cart:
        def __init__(self, *, max_items: int = 5):
            self.line_items = []
    def total(cart, /, rate=1): ...
"""
CART = (
    "package shop\n\ntype Cart struct {\n\tLineItems, spare int\n}\n\nfunc (c *Cart) Total() {}\n"
)


def advice(project, line, output=None):
    if output is None:
        done = project.call("sh", "-c", f"{line} 2>&1")
        assert done.returncode, done.stdout
        output = done.stdout
    failure, step = Failure(output, line, 1), Step("step", ("sh", "-c", line))
    diagnosis = diagnose(failure)
    situation = Situation(Worktree(project.root), project.root, step, failure, diagnosis.findings)
    return " ".join(map(str, remarks(situation, diagnosis.kind, (), 0)))


def assert_says(said, wanted):
    assert wanted in said if wanted else said == ""


@pytest.mark.parametrize(
    ("name", "names", "near"),
    [
        ("created_at", "book created rating", "created"),
        ("review-list", "reviews books renew-book", "reviews"),
        ("userID", "userid user_ids", "userid"),
        ("teh", "the", "the"),
        ("stars", "rating status_line", ""),
        ("total", "total totals", ""),
        ("total", "", ""),
        ("get_totl", "get_total set_total", "get_total"),
        ("get_total", "set_total", ""),
        ("min_size", "max_size", ""),
        ("is_invalid", "is_valid", ""),
        ("is_not_ready", "is_ready", ""),
        ("fix-124", "fix-123", ""),
        ("feature/logout", "feature/login feature/layouts", ""),
    ],
)
def test_near_names(name, names, near):
    assert near_names(name, names.split()) == near.split()


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("python tests/test_string.py", "has: tests/test_strings.py."),
        ("python tests/unit/test_dates.py", "has: tests/test_dates.py."),
        ("python tests/test_rates_of_tax.py", ""),
        ("git checkout master", "The nearest: `main`."),
        ("git switch feature/login", "The nearest: `feature/log-in`."),
        ("git merge feature/login", "The nearest: `feature/log-in`."),
        ("git rebase master", "The nearest: `main`."),
        ("git push . master", "The nearest: `main`."),
        ("git push . feature/log_in", "The nearest: `feature/log-in`."),
        ("git pull --rebase origin master", "last seen on origin: `main`."),
        ("git fetch origin feature/login", "last seen on origin: `feature/log-in`."),
        ("git fetch origin release", ""),
        ("git checkout -- master", ""),
        ("git switch release", ""),
    ],
)
def test_a_path_or_a_branch(project, line, wanted):
    project.commit({"tests/test_strings.py": "", "tests/test_dates.py": ""})
    project.git("branch", "feature/log-in")
    if "origin" in line:
        project.git("remote", "add", "-f", "origin", str(project.root))
    assert_says(advice(project, line), wanted)


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("Cart(limit=1)", "shop.py:2 defines `Cart.__init__(self, *, max_items: int=5)`."),
        ("total(1, 2, 3)", "shop.py:4 defines `total(cart, /, rate=1)`."),
        ("Cart().weight", ""),
        ("from json import JSONDecoder; JSONDecoder(limit=1)", ""),
        ("import json\ndef load(path): json.load(1, 2)\nload(1)", ""),
    ],
)
def test_a_python_call(project, code, wanted):
    project.write({"shop.py": SHOP, "app.py": f"from shop import Cart, total\n{code}\n"})
    assert_says(advice(project, "python app.py"), wanted)


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("test_a.py::test_totals", "has: `test_a.py::test_total`."),
        ("test_a.py::test_empty", "has: `test_a.py::TestCart::test_empty`."),
        ("test_a.py::test_tax", "has: `test_b.py::test_tax`."),
        ("test_a.py::test_weight", ""),
        ("-o python_functions=check test_a.py::test_total", ""),
    ],
)
def test_a_test_that_pytest_cannot_find(project, typed, wanted):
    tests = "def test_total(): ...\nclass TestCart:\n    def test_empty(self): ...\n"
    project.write({"test_a.py": tests, "test_b.py": "def test_tax(): ...\n"})
    assert_says(advice(project, f"pytest -q {typed}"), wanted)


def test_an_attribute_unless_python_has_named_it(project):
    test = "from shop import Cart\ndef test_it():\n    Cart().lineitems\n"
    project.write({"shop.py": SHOP, "test_it.py": test})
    assert "`Cart` (shop.py:1) has: `line_items`." in advice(project, "pytest -q")
    assert advice(project, "python -c 'import test_it; test_it.test_it()'") == ""


def test_a_packages_class_is_not_taken_for_the_projects_own(project):
    test = "import argparse\ndef test_it():\n    argparse.Namespace().level\n"
    project.write({"own.py": "class Namespace:\n    levels = 1\n", "test_it.py": test})
    assert advice(project, "pytest -q") == ""


def test_what_django_cannot_find(project, monkeypatch):
    activate(Path(needs("migration-tools")).resolve().parents[1], monkeypatch)
    settings = """
        INSTALLED_APPS = ["shop", "django.contrib.staticfiles"]
        ROOT_URLCONF, STATIC_URL, STATIC_ROOT = "urls", "/s/", "collected"
        TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": 1}]
        STORAGES = {"staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.ManifestStaticFilesStorage"}}
    """
    tests = """
        from django.template.loader import get_template
        from django.templatetags.static import static
        from django.test import SimpleTestCase
        from django.urls import reverse
        class T(SimpleTestCase):
            def test_static(self): static("shop.css")
            def test_url(self): reverse("books")
            def test_template(self): get_template("shop/book.html")
    """
    paths = "from django.urls import include, path\nurlpatterns = [path('', {})]\n"
    django_shop(project).write({"settings.py": settings, "shop/tests.py": tests})
    project.write({"shop/static/shop.css": "", "shop/templates/book.html": ""})
    project.write({"urls.py": paths.format("include('shop.urls')")})
    project.write({"shop/urls.py": paths.format("print, name='books'") + "app_name = 'shop'\n"})
    said = advice(project, "python manage.py test")
    assert "`shop:books` (shop/urls.py)" in said
    assert "shop/templates/book.html, which Django knows as `book.html`" in said
    command = said.partition("Run `")[2].partition("`")[0]
    assert project.call("sh", "-c", command).returncode == 0
    assert project.call("python", "manage.py", "test", "-k", "static").returncode == 0


@pytest.mark.parametrize(
    ("output", "wanted"),
    [
        ("ValueError: Missing staticfiles manifest entry for 'absent.css'", ""),
        ("django.template.exceptions.TemplateDoesNotExist: absent.html", ""),
        ("django.template.exceptions.TemplateDoesNotExist: book.html", "INSTALLED_APPS"),
        ("django.template.exceptions.TemplateDoesNotExist: blog/list.html", ""),
        ("django.template.exceptions.TemplateDoesNotExist: blog/index.html", ""),
        ("django.urls.exceptions.NoReverseMatch: Reverse for 'books' not found. ", ""),
        (
            "<class 'shop.admin.A'>: (admin.E108) The value of 'list_display[0]' refers to 'titles', "
            "which is not a callable or attribute of 'A', or an attribute, method, or field on 'shop.Book'.",
            "`Book` (shop/models.py:2) has: `title`.",
        ),
    ],
)
def test_djangos_other_words(project, output, wanted):
    django_shop(project).write({"shop/templates/book.html": "", "docs/index.html": ""})
    project.write({"shop/templates/shop/list.html": "", "shop/urls.py": "path(name='books')"})
    assert_says(advice(project, "python manage.py test", output), wanted)


@pytest.mark.parametrize(
    ("listed", "label", "wanted"),
    [
        ("[]", "notes", "the app notes/, but INSTALLED_APPS (settings.py:2) does not list it."),
        ("['notes.apps.Config']", "notes", ""),
        ("[]", "blog", ""),
    ],
)
def test_an_app_that_is_not_installed(project, listed, label, wanted):
    project.write({"notes/apps.py": "", "settings.py": f"DEBUG = 1\nINSTALLED_APPS = {listed}\n"})
    output = f"No installed app with label '{label}'.\n"
    assert_says(advice(project, f"python manage.py makemigrations {label}", output), wanted)


@pytest.mark.parametrize(
    ("files", "line", "wanted"),
    [
        ({}, "pytest -q", "`python manage.py test`"),
        ({}, "pytest -q absent.py", ""),
        ({"shop/tests.py": "def test_it(): ...\n"}, "pytest -q", ""),
    ],
)
def test_pytest_finds_none_of_djangos_tests(project, files, line, wanted):
    tests = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): ...\n"
    project.write({"manage.py": "import django\n", "shop/tests.py": tests, **files})
    assert_says(advice(project, line), wanted)


def test_a_go_function_that_is_yet_to_be_written_is_not_its_own_test(project, monkeypatch):
    use_go(monkeypatch)
    test = (
        'package shop\nimport "testing"\nfunc TestParseAllSizes(t *testing.T) { ParseAllSizes() }\n'
    )
    project.write({"go.mod": module(), "a.go": CART, "a_test.go": test})
    assert advice(project, "go vet ./...") == ""


@pytest.mark.parametrize(
    ("code", "line", "wanted"),
    [
        ("var _ = shop.Cart{}.Items", "go build ./...", ""),
        ("var _ = shop.Cart{}.LineItem", "go build ./...", "`Cart` (a.go:3) has: `LineItems`."),
        ("var _ = new(shop.Cart).GetTotal", "go build ./...", "has: `Total`."),
        ("var _ = shop.Cart{}.Spares", "go build ./...", ""),
        ("var _ shop.Cart\nfunc A() { for range 3 {} }", "go vet ./...", "`go 1.21` in go.mod"),
        ("var _ shop.Cart\nfunc A() { for range 3 {} }", "go build ./...", ""),  # it says so itself
        ("", "go build till", "The folder is `./till`."),
        ("", "go build tills", ""),
        ("var _ = shop.Rates", "go build ./...", "package `shop` has: `Rate`."),
        ("var _ = shop.Samples", "go build ./...", ""),  # only its tests have `Sample`
        ("var _ = shop.Totals", "go build ./...", ""),  # a method
        ('import "shop"', "go build ./...", 'write `"example.com/shop"`.'),
        ('import "store/till"', "go build ./...", 'write `"example.com/shop/till"`.'),
        ('import "strngs"', "go build ./...", ""),
        ("var _ shop.Cart = Drawer", "go build till/b.go", "Give it the folder, `./till`."),
        ("var _ shop.Cart = Absent", "go build till/b.go", ""),
        ("var _ shop.Cart = Drawers", "go build ./...", "`Drawers` in this package: `Drawer`."),
        ("var _ shop.Cart = Fakes", "go build ./...", ""),  # only its tests have `Fake`
        ("var _ shop.Cart = drawer.Open()", "go build ./...", ""),
        ("var _ shop.Cart = Fake", "go build ./...", "till/b_test.go, which only the tests"),
        ("", "golangci-lint run", "`golangci-lint migrate --skip-validation`"),
    ],
)
def test_go(project, monkeypatch, code, line, wanted):
    use_go(monkeypatch)
    needs(line.split()[0])
    project.write({"go.mod": module().replace("1.22", "1.21"), ".golangci.yml": "linters: {}\n"})
    project.write({"a_test.go": "package shop\nvar Sample int\n"})
    project.write({"rate.go": "package shop\nconst (\n\tTax = 1\n\n\tRate = 2\n)\n"})
    project.write({"till/c.go": "package till\nvar Drawer int\n"})
    project.write({"till/b_test.go": "package till\nvar Fake int\n"})
    project.write({"a.go": CART, "till/b.go": f'package till\nimport "example.com/shop"\n{code}\n'})
    assert_says(advice(project, line), wanted)
