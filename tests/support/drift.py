"""Small projects whose derived state can fall behind."""

import json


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
