import os

import pytest

from support.fleets import Fleet


@pytest.fixture(autouse=True)
def no_temporal_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("TEMPORAL_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


@pytest.fixture
def fleet(tmp_path, scratch):
    made = Fleet(tmp_path)
    yield made
    made.close()
