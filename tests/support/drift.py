"""Small projects whose derived state can fall behind."""

import json

MODEL = "from django.db import models\nclass Book(models.Model):\n"
TITLE = "    title = models.TextField()\n"


def pyproject(*dependencies, name="shop", more=""):
    head = f'[project]\nname = "{name}"\nversion = "1"\nrequires-python = ">=3.11"\n'
    return f"{head}dependencies = {json.dumps(dependencies, indent=4)}\n{more}"


def package(name="shop", **fields):
    return json.dumps({"name": name, "version": "1.0.0", **fields}, indent=2) + "\n"


def do(project, *argv, **options):
    done = project.call(*argv, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def repaired(project, *argv, allow=(), **options):
    result = project.json("run", "--yes", *allow, "--", *argv, **options)
    assert result["status"] == "REPAIRED", result["handoff"]
    return result


def left(project, *argv, allow=(), **options):
    """The hand-off of a run that must change nothing."""
    before = project.snapshot()
    result = project.json("run", "--yes", *allow, "--", *argv, **options)
    assert result["status"] in ("FAILED", "LIMIT_REACHED"), result["handoff"]
    assert project.snapshot() == before
    return result["handoff"]


def unit_test(imports, body):
    return f"import unittest\n{imports}\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        {body}\n"


def undo(project, before):
    done = project.detour("undo")
    assert (done.returncode, project.snapshot()) == (0, before), done.stderr


def django_migration(parent, *operations):
    head = "from django.db import migrations, models\nclass Migration(migrations.Migration):\n"
    return f"{head}    dependencies = {[('shop', parent)] if parent else []}\n    operations = [{', '.join(operations)}]\n"


def django_shop(project):
    fields = "[('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')), ('title', models.TextField())]"
    return project.write(
        {
            "manage.py": """
                import os
                from django.core.management import execute_from_command_line
                os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
                execute_from_command_line()
            """,
            "settings.py": """
                INSTALLED_APPS, DEFAULT_AUTO_FIELD = ["shop"], "django.db.models.AutoField"
                DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db"}}
            """,
            "db": "",
            "shop/__init__.py": "",
            "shop/models.py": MODEL + TITLE,
            "shop/migrations/__init__.py": "",
            "shop/migrations/0001_a.py": django_migration(
                "", f"migrations.CreateModel('Book', {fields})"
            ),
        }
    )
