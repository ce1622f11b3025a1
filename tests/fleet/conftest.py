import pytest

from support.fleets import Fleet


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
