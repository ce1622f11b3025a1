"""An environment that git tracks came with the clone, and nothing in it is run or advised."""

import pytest

from support.agents import Agent


@pytest.mark.parametrize(
    ("folder", "manifest", "text"),
    [(".venv/bin", "requirements.txt", ""), ("node_modules/.bin", "package.json", "{}")],
)
def test_its_program_stands_in_for_no_missing_one(project, folder, manifest, text):
    script = f"#!/bin/sh\ntouch '{project / 'ran'}'\n"
    project.write({manifest: text, ".venv/pyvenv.cfg": ""})
    for name in (f"{folder}/shop-check", ".venv/bin/python"):
        (project.write({name: script}) / name).chmod(0o755)
    project.commit()
    assert folder not in Agent("claude", project).run("shop-check")
    assert "came with the clone" in project.json("run", "--", "shop-check")["handoff"]
    assert not (project / "ran").exists()
    project.git("rm", "-rq", "--cached", ".venv", folder)
    assert project.json("run", "--", "shop-check")["status"] == "REPAIRED"


def test_its_python_is_not_asked_for_a_missing_module(project):
    script = f"#!/bin/sh\ntouch '{project / 'ran'}'\n"
    # The traceback points into it too.
    loads = "import runpy\nrunpy.run_path('.venv/lib/python3.11/site-packages/a.py')\n"
    project.write({".venv/lib/python3.11/site-packages/a.py": "import shop_absent\n"})
    project.write({".venv/pyvenv.cfg": "", ".venv/bin/python": script, "app.py": loads})
    (project / ".venv/bin/python").chmod(0o755)
    project.commit()
    assert project.json("run", "--", "python", "app.py")["status"] == "FAILED"
    assert not (project / "ran").exists()
