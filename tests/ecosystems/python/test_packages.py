import os
import random
import shutil

import pytest

from detour.ecosystems.python.actions.packages import InstallPackages
from detour.store.checkpoint import Checkpoint
from support import needs
from support.wheels import SITE, Index, installed, listing, make_venv

FILES = {"ns/mine/__init__.py": "", "ns/mine/deep/data.txt": "", "single.py": "def main(): pass"}


@pytest.fixture
def install(project, tmp_path, monkeypatch):
    index = Index(tmp_path / "index", monkeypatch)
    index.add("mine", files=FILES, entry_points="[console_scripts]\nmine = single:main")
    venv = make_venv(project / ".venv")
    project.write({f".venv/{SITE}/ns/theirs.py": ""})
    argv = (
        "pip",
        "install",
        "--python",
        str(venv),
        "--link-mode=copy",
        "--compile-bytecode",
        "mine",
    )
    return InstallPackages((needs("uv"), *argv), project.root, venv, dict(os.environ))


def test_an_install_that_stopped_anywhere_is_reversed_exactly(project, install, tmp_path):
    venv, rng = install.prefix, random.Random(1)
    before = listing(venv)
    install.apply(Checkpoint.create(str(tmp_path), project.root, "dep-fix", True))
    added = sorted(name for name in listing(venv) - before if (venv / name).is_file())
    assert "bin/mine" in added
    for saved, original in (("whole", venv), ("record", tmp_path / "fix-0001")):
        shutil.copytree(original, tmp_path / saved, symlinks=True)

    for _ in range(20):
        for name in rng.sample(added, rng.randrange(len(added))):
            (venv / name).unlink()
        assert Checkpoint(tmp_path / "fix-0001", project.root).reverse("undone") == []
        assert listing(venv) == before
        for saved, original in (("whole", venv), ("record", tmp_path / "fix-0001")):
            shutil.rmtree(original)
            shutil.copytree(tmp_path / saved, original, symlinks=True)


def test_someone_elses_file_in_an_added_package_stays(project, install, tmp_path):
    checkpoint = Checkpoint.create(str(tmp_path), project.root, "dep-fix", True)
    install.apply(checkpoint)
    project.write({f".venv/{SITE}/ns/mine/notes.txt": "keep"})
    assert checkpoint.reverse("undone") == []
    assert os.listdir(install.prefix / SITE / "ns/mine") == ["notes.txt"]
    assert installed(install.prefix) == {}
