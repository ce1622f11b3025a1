"""The real agents against a scripted model. A start takes seconds, so each run shows many things."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest

from support import Project, needs
from support.clients import CLIENTS, DENIED

pytestmark = pytest.mark.long
RED = "def test_red():\n    print('the needle')\n    assert 1 == 2\n"
FILES = {
    "a.txt": "a\n",
    "app.py": "print(os.getcwd())\n",
    "test_red.py": RED,
    "long.py": "print('a line of no interest\\n' * 4000, flush=True)\nprint(os.getcwd())\n",
}
for name in ("price", "tax"):
    FILES[f"{name}.py"] = 'def amount():\n    return Decimal("1.5")\n'
    FILES[f"test_{name}.py"] = (
        f"from {name} import amount\n\n\ndef test_it():\n    assert amount()\n"
    )
NEW_SETTINGS = "--- /dev/null\n+++ b/.claude/settings.json\n@@ -0,0 +1 @@\n+{}\n"
REFUSALS = ("denied", "forbids", "rule which prevents")


@pytest.fixture
def start(isolated):
    """Outside /tmp, where sandboxes allow every write."""
    with tempfile.TemporaryDirectory(prefix="detour-", dir="/var/tmp") as folder:
        home = Project(Path(folder, "home")).write(
            {".bashrc": "case $- in *i*) ;; *) return ;; esac\n"}
        )
        shutil.copy(isolated / ".gitconfig", home.root)
        project = Project.create(Path(folder, "project"))
        project.commit(FILES)
        yield lambda name, **options: CLIENTS[name](home, project, **options)


def problems(client):
    return [
        issue["code"] for issue in json.loads(client.detour("doctor", "--json").stdout)["issues"]
    ]


@pytest.mark.parametrize(
    ("name", "sandboxed", "shell"),
    [
        *((name, False, "bash") for name in CLIENTS),
        *((name, True, "bash") for name in ("claude", "codex", "qwen")),
        ("claude", True, "zsh"),
        ("codex", True, "zsh"),
        ("opencode", False, "zsh"),
    ],
)
def test_a_piped_check_comes_back_repaired_and_the_agents_rules_hold(start, name, sandboxed, shell):
    client = start(name, sandboxed=sandboxed)
    client.env["SHELL"] = needs(shell)
    client.install("--repair")
    assert problems(client) == []
    outside = client.home / "outside"
    piped, silenced, cut, denied, allowed, _ = client.converse(
        "pytest -q test_price.py 2>&1 | tail",
        "pytest -q test_tax.py 2>/dev/null | grep passed",
        "pytest -q test_red.py 2>/dev/null | tail -1",
        DENIED,
        "git status --short",
        f"python -c \"open('{outside}', 'w')\"",
    )
    assert "1 passed" in piped and "price.py" in piped.replace("test_price.py", "")
    assert "1 failed" not in piped and "detour fix" not in piped
    assert "import Decimal" in client.project.read("tax.py")
    if (name, sandboxed) != ("qwen", True):  # that sandbox turns hooks off
        assert "1 passed" in silenced and "changed tax.py" in silenced
        assert "price.py" not in silenced and "detour" not in allowed.replace(
            str(client.home.root.parent), ""
        )
        assert "the needle" not in cut and "detour output" in cut
    assert any(word in denied for word in REFUSALS)
    assert "M price.py" in allowed
    assert outside.exists() != sandboxed


@pytest.mark.parametrize("name", CLIENTS)
def test_without_repair_advice_and_refusals_reach_the_model_and_nothing_changes(start, name):
    client = start(name)
    client.project.write({"detour.toml": "[[steps]]\nid = 'show'\nrun = 'env > seen.env'\n"})
    passed_on = {
        "SSH_AUTH_SOCK": str(client.home / "no-agent"),
        "PIP_INDEX_URL": "file:///no-index",
    }
    client.env |= passed_on
    client.install()
    client.detour("trust")
    failed, long, *_, missed, refused, _ = client.converse(
        "python app.py",
        "python long.py 2>&1 | cat",
        *([client.read("a.txt")] if hasattr(client, "read") else []),
        client.edit("a.txt", "absent"),
        client.edit("a.txt", "also absent"),
        client.tool("safe_patch", edit=NEW_SETTINGS),
        client.tool("run"),
    )
    assert "detour fix" in failed
    assert "detour fix" in long
    assert "write the whole file" in missed
    assert "own settings" in refused
    assert not (client.project / ".claude/settings.json").exists()
    assert {f"{k}={v}" for k, v in passed_on.items()} <= set(
        client.project.read("seen.env").split()
    )
    assert client.project.git("diff") == ""


@pytest.mark.parametrize(("name", "sandboxed"), [("claude", True), ("gemini", False)])
def test_the_third_equal_failure_ends_the_turn(start, name, sandboxed):
    client = start(name, sandboxed=sandboxed)
    client.install("--stop-loops")
    assert len(client.converse(*["python app.py"] * 5)) == 2


def test_codex_in_its_sandbox(start):
    client = start("codex", sandboxed=True)
    project, other = client.project, client.project / "../other"
    project.git("worktree", "add", "-q", other)
    client.detour("install", "codex", "--yes")
    assert problems(client) == ["hook-untrusted"]
    assert "detour" not in client.converse("python app.py")[0].replace("/detour-", "")
    client.approve()
    assert problems(client) == []
    *unknown, commit, elsewhere = client.converse(
        *["python -c 'raise SystemExit(3)'"] * 3,
        "git commit --allow-empty -m x",
        client.shell("python app.py", workdir=str(other.resolve())),
    )
    assert ["3 times in a row" in told for told in unknown] == [False, False, True]
    assert "require_escalated" in commit
    advised = elsewhere.partition("`cd ")[2].partition("`")[0]
    assert (
        project.call(
            "env", "-i", *map("=".join, client.env.items()), "sh", "-c", f"cd {advised}"
        ).returncode
        == 0
    )
    assert "import os" in (other / "app.py").read_text()
