"""A migration that only adds is written, two heads are merged, and no database is changed."""

from pathlib import Path

import pytest

from detour.ecosystems.python.migration_fix import may_run_again
from detour.ecosystems.python.migrations.alembic import may_choose_a_database
from detour.ecosystems.python.migrations.revisions import clashes, read_revision
from support import Project, needs
from support.agents import Agent
from support.drift import MODEL, TITLE, django_migration, django_shop, do, left, repaired, undo
from support.wheels import activate

CHECK = ("python", "manage.py", "makemigrations", "--check", "--noinput")


@pytest.fixture
def tools(monkeypatch):
    activate(Path(needs("migration-tools")).resolve().parents[1], monkeypatch)


@pytest.fixture
def shop(project, tools):
    return django_shop(project)


def test_django_adds_a_field_that_a_test_misses(shop):
    test = "from django.test import TestCase\nfrom shop.models import Book\nclass T(TestCase):\n    def test_it(self): Book.objects.create()\n"
    shop.write({"shop/models.py": f"{MODEL}{TITLE}    pages = models.IntegerField(null=True)\n"})
    before = shop.write({"shop/tests.py": test}).snapshot()

    [detour] = repaired(shop, "python", "manage.py", "test")["detours"]

    assert (detour["changed"], shop.read("db")) == (["shop/migrations/0002_book_pages.py"], "")
    assert "`python manage.py migrate`" in left(shop, "python", "manage.py", "dumpdata", "shop")
    undo(shop, before)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ("    heading = models.TextField(default='')\n", "could lose data (Remove field title"),
        (f"{TITLE}    pages = models.IntegerField()\n", "need a value for book.pages"),
        ("    title = models.CharField(max_length=3)\n", "more than add (Alter field title"),
    ],
)
def test_django_only_explains_what_does_more(shop, fields, reason):
    assert reason in left(shop.write({"shop/models.py": MODEL + fields}), *CHECK)


def test_django_merges_two_heads_and_leaves_migrate_to_the_user(shop):
    for name, field in (("b", "pages"), ("c", "pages"), ("c", "year")):
        adding = f"migrations.AddField('book', '{field}', models.IntegerField(null=True))"
        shop.write({f"shop/migrations/0002_{name}.py": django_migration("0001_a", adding)})
        if (name, field) == ("c", "pages"):
            assert "Both branches of the migrations change book.pages" in left(shop, *CHECK)

    # Nor may a later detour run it again, to judge its own work.
    shop.write({"detour.toml": '[fallback]\nagent = "touch notes"\n'})
    assert shop.detour("trust").returncode == 0
    result = shop.json("run", "--yes", "--", "python", "manage.py", "migrate")

    assert (result["status"], shop.read("db")) == ("FIX_APPLIED", "")
    assert "then run `python manage.py migrate`" in result["handoff"]
    assert "0002_c" in shop.read("shop/migrations/0003_merge_0002_b_0002_c.py")


@pytest.mark.long
def test_a_commit_is_told_to_take_the_new_migration(shop):
    shop.commit({".gitignore": "__pycache__\n"})
    shop.write({".git/hooks/pre-commit": f"#!/bin/sh\n{' '.join(CHECK)}\n"})
    (shop.root / ".git/hooks/pre-commit").chmod(0o755)
    shop.write({"shop/models.py": f"{MODEL}{TITLE}    pages = models.IntegerField(null=True)\n"})
    result = shop.json("run", "--yes", "--", "git", "commit", "-am", "Pages")
    assert "`git add shop/migrations/0002_book_pages.py`" in result["handoff"]


def revision(name, parent, *body):
    lines = "".join(f"    {line}\n" for line in body or ["pass"])
    return f"import sqlalchemy as sa\nfrom alembic import op\nrevision: str = {name!r}\ndown_revision = {parent!r}\ndef upgrade():\n{lines}"


def test_alembic_merges_and_adds_and_applies_nothing(project, tools):
    do(project, "alembic", "init", "db")
    ini = project.read("alembic.ini").replace(
        "driver://user:pass@localhost/dbname", "sqlite:///app.db"
    )
    tables = (
        "import sqlalchemy as sa; target_metadata = sa.MetaData(); exec(open('models.py').read())"
    )
    env = project.read("db/env.py").replace("target_metadata = None", tables)
    book = 'op.create_table("book", sa.Column("id", sa.Integer), sa.Column("title", sa.Text))'
    project.write({"alembic.ini": ini, "db/env.py": env, "models.py": ""})
    project.write({"db/versions/a.py": revision("a", None, book)})
    project.write({f"db/versions/{name}.py": revision(name, "a") for name in "bc"})

    assert "`alembic upgrade heads`" in project.json("run", "--", "alembic", "check")["handoff"]
    counting = project.json("run", "--", "sh", "-c", "alembic heads | wc -l | grep -x 1 || exit 3")
    assert counting["status"] == "NEEDS_CONFIRMATION"
    [merge] = repaired(project, "alembic", "upgrade", "head", "--sql")["detours"][0]["changed"]
    assert read_revision(project.read(merge)).parents == ("b", "c")
    do(project, "alembic", "upgrade", "head")

    model = "sa.Table('book', target_metadata, sa.Column('id', sa.Integer), {})"
    project.write({"models.py": model.format("")})
    assert "could lose data (drop column book.title)" in left(project, "alembic", "check")
    project.write(
        {"models.py": model.format("sa.Column('title', sa.Text), sa.Column('isbn', sa.Text)")}
    )
    assert "opened none" in left(project, "alembic", "-x", "db=test", "check")
    before = project.snapshot()
    result = project.json("run", "--yes", "--", "alembic", "check")
    [name] = project.snapshot().keys() - before.keys()
    assert (result["status"], project.snapshot()["app.db"]) == ("FIX_APPLIED", before["app.db"])
    assert [*map(str, read_revision(project.read(name)).operations)] == ["add_column book.isbn"]


@pytest.mark.parametrize(
    ("line", "told", "only_adds"),
    [
        ("op.add_column('t', sa.Column('c', sa.Text, nullable=False))", "add_column t.c", False),
        (
            "op.add_column('t', sa.Column('c', nullable=False, server_default=''))",
            "add_column t.c",
            True,
        ),
        ("op.create_index(op.f('ix'), 't', ['c'])", "create_index t.ix", True),
        ("with op.batch_alter_table('t') as b: b.drop_column('c')", "drop_column t.c", False),
        ("op.alter_column('t', 'c', type_=sa.Integer)", "alter_column t.c", False),
        ("for each in rows: op.drop_table(each)", "for", False),
    ],
)
def test_what_an_operation_does(line, told, only_adds):
    [operation] = read_revision(revision("a", None, line)).operations
    assert (str(operation), operation.only_adds) == (told, only_adds)


@pytest.mark.parametrize(
    ("theirs", "found"),
    [
        ("op.drop_table('t')", ["t.c"]),
        ("op.drop_column('t', 'c')", ["t.c"]),
        ("op.drop_column('t', 'd')", []),
        ("op.execute('update t set d = c')", []),
    ],
)
def test_branches_clash_on_one_column(theirs, found):
    texts = (
        revision("a", None),
        revision("b", "a", "op.alter_column('t', 'c')"),
        revision("c", "a", theirs),
    )
    assert clashes({each.id: each for each in map(read_revision, texts)}, "b", "c") == found


def test_sql_clashes_with_a_removal_on_the_other_branch():
    steps = {"b": "op.drop_column('t', 'c')", "c": "op.execute('update t set d = c')"}
    found = {name: read_revision(revision(name, "a", step)) for name, step in steps.items()}
    assert clashes(found, "b", "c") == clashes(found, "c", "b") == ["t.c"]


RECIPES = {
    "Makefile": """
        MANAGE = python manage.py
        check:
        \t@pip install --upgrade pip
        \t@$(MANAGE) makemigrations --check || echo "now migrate"
        test: schema check
        schema:
        \t@$(MANAGE) migrate -v0
        db: check
        lint-%:
        \t@$(MANAGE) migrate -v0
    """,
    "check.sh": "alembic upgrade head --sql",
    "test.sh": "sh bin/prepare; pytest",
    "bin/prepare": "alembic upgrade head 2>/dev/null",
    "check.py": "call_command('makemigrations', '--check')",
    "tests.py": "call_command('migrate'); call_command('test')",
}


@pytest.mark.parametrize(
    ("line", "echo", "answer"),
    [
        ("python manage.py makemigrations --check", "", True),
        ("cd api && python manage.py test", "", True),
        ("make check", "alembic upgrade head --sql", True),
        ("sh check.sh", "", True),
        ("python check.py", "", True),
        ("pytest tests.py", "", True),
        ("python manage.py migrate --check", "", True),
        ("make check", "cd api && python manage.py migrate", False),
        ("alembic upgrade head && alembic check", "", False),
        ("python manage.py makemigrations && ./deploy.sh", "", False),
        ("python manage.py makemigrations && ./deploy.sh --plan", "", False),
        ("make db", "", False),
        ("make test", "", False),
        ("make lint-all", "", False),
        ("sh test.sh", "", False),
        ("python tests.py", "", False),
        ("task check", "", False),
    ],
)
def test_a_step_that_might_apply_it_is_not_repeated(tmp_path, line, echo, answer):
    assert may_run_again(line, echo, Project(tmp_path).write(RECIPES).root) is answer


def test_a_silent_recipe_does_not_apply_it_and_a_linter_loads_no_code(shop):
    recipe = "check:\n\t@python manage.py migrate -v0\n\t@python manage.py makemigrations --check\n"
    shop.write({"shop/models.py": f"{MODEL}{TITLE}    pages = models.IntegerField(null=True)\n"})
    result = shop.write({"Makefile": recipe}).json("run", "--yes", "--", needs("make"), "check")
    assert (result["status"], "not run again" in result["handoff"]) == ("FIX_APPLIED", True)
    assert b"0001_a" in (shop / "db").read_bytes()
    assert b"pages" not in (shop / "db").read_bytes()

    shop.write({"manage.py": "open('ran', 'w')", "a.py": "print(nope, \"Migrations for 'a'\")\n"})
    left(shop, needs("ruff"), "check", "--no-cache", "a.py")


def test_django_keeps_to_the_app_that_was_named(shop):
    shop.write({"settings.py": shop.read("settings.py").replace('"shop"', '"shop", "blog"')})
    shop.write({"blog/migrations/__init__.py": "", "blog/models.py": MODEL + TITLE})
    shop.write({"shop/models.py": MODEL + "    pass\n"})
    [detour] = repaired(shop, *CHECK, "blog")["detours"]
    assert detour["changed"] == ["blog/migrations/0001_initial.py"]


@pytest.mark.parametrize(
    ("theirs", "name"),
    [
        ("migrations.RunSQL('update shop_book set id = title')", "book.title"),
        ("migrations.AddField('book', 'name', models.TextField(null=True))", "book.name"),
    ],
)
def test_django_joins_no_heads_whose_order_matters(shop, theirs, name):
    for file, step in (("b", "migrations.RenameField('book', 'title', 'name')"), ("c", theirs)):
        shop.write({f"shop/migrations/0002_{file}.py": django_migration("0001_a", step)})
    assert f"change {name}, so" in left(shop, *CHECK)


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("cd api && uv run alembic -c db.ini check | tail -n 3", False),
        ("DATABASE_URL=sqlite:///a alembic check", True),
        ("alembic -x db=test check", True),
        ("alembic -n test check", True),
        ("uv run --env-file test.env alembic check", True),
        (". ./test.env && alembic check", True),
        ("make check", True),
    ],
)
def test_a_line_may_choose_its_database(line, answer):
    assert may_choose_a_database(line) is answer


@pytest.mark.parametrize("command", [CHECK, CHECK[:3]])
def test_no_migration_is_written_for_a_model_that_django_rejects(shop, command):
    shop.write({"shop/models.py": f"{MODEL}{TITLE}    price = models.DecimalField(null=True)\n"})
    assert "migration-fix" not in left(shop, *command)


def test_a_question_of_djangos_is_explained_only_if_nobody_answered_it(shop):
    shop.write({"shop/models.py": f"{MODEL}{TITLE}    pages = models.IntegerField()\n"})
    line = "python manage.py makemigrations"
    assert "need a value for book.pages" in left(shop, "sh", "-c", f"{line} < /dev/null")
    assert "need a value" not in left(shop, "sh", "-c", f"echo 2 | {line}")


@pytest.mark.long
def test_a_later_migration_is_aimed_at_the_missing_column_beside_an_import(shop):
    tests = """
        from django.test import TestCase
        from shop.models import Book
        class T(TestCase):
            def test_column(self): Book.objects.create()
            def test_name(self): Decimal(1)
    """
    shop.write({"shop/models.py": f"{MODEL}{TITLE}    pages = models.IntegerField(null=True)\n"})
    shop.commit({"shop/tests.py": tests})
    Agent("claude", shop).run("python manage.py test")  # which leaves a notice
    said = shop.detour("fix", "--yes").stderr
    assert ("import-fix" in said, "migration-fix" in said, "Fixed." in said) == (True,) * 3, said
