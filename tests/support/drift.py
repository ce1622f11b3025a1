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
    assert (result["status"], project.snapshot()) == ("FAILED", before), result["handoff"]
    return result["handoff"]
