"""Trust, and the user's own config."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest

from detour.core.config import UserConfig
from detour.core.errors import ConfigError
from detour.engine.project_config import trust
from detour.store.config_file import load_config, load_user_config, user_config_path

pytestmark = pytest.mark.quick

DETOURS = '[detours.again]\nmatch = "stale"\nfix = "make"\n'
STEPS = '[[steps]]\nrun = "true"\n'
WHOLLY, ALL_BUT_STEPS, NOT = (True, True), (True, False), (False, False)


def standing(folder, text=None):
    """Whether its detours count, and whether its flows may run over MCP."""
    if text:
        (folder / "detour.toml").write_text(text)
    config = load_config(folder / "detour.toml").config
    return bool(config.detours), config.trusted


@pytest.fixture
def other(project):
    project.commit({"detour.toml": DETOURS + STEPS})
    project.git("worktree", "add", "-q", "--detach", "../autre arbre é")
    return project.root.with_name("autre arbre é")


def test_trust_follows_the_repository_into_its_worktrees_and_no_further(project, other):
    clone, impostor = other.with_name("clone"), other.with_name("impostor")
    project.git("clone", "-q", ".", clone)
    shutil.copytree(other, impostor)
    trust(str(other))
    assert [*map(standing, (project.root, other, clone, impostor))] == [WHOLLY, WHOLLY, NOT, NOT]
    trust(str(project.root), revoke=True)
    assert [*map(standing, (project.root, other))] == [NOT, NOT]


def test_trust_survives_an_edit_of_the_steps_alone(project, other):
    trust(str(project.root))
    assert standing(other, DETOURS + STEPS.replace("true", "deploy")) == ALL_BUT_STEPS
    assert standing(other, DETOURS.replace("make", "deploy") + STEPS) == NOT
    assert standing(other, 'notify = "x"\n' + DETOURS + STEPS) == NOT


def test_each_worktree_keeps_the_version_that_was_last_trusted_in_it(project, other):
    trust(str(project.root))
    for command in ("first", "second"):
        standing(other, DETOURS.replace("make", command))
        trust(str(other))
    assert [*map(standing, (project.root, other))] == [WHOLLY, WHOLLY]
    assert standing(other, DETOURS.replace("make", "first")) == NOT


def test_a_record_of_the_first_release_gains_all_this(project, other):
    path = project / "detour.toml"
    record = Path(os.environ["DETOUR_STATE_DIR"], "trust", hashlib.sha256(bytes(path)).hexdigest())
    record.parent.mkdir(parents=True)
    record.write_text(hashlib.sha256(path.read_bytes()).hexdigest())
    assert standing(other) == WHOLLY
    assert standing(project.root, DETOURS) == ALL_BUT_STEPS
    trust(str(other), revoke=True)
    assert standing(project.root, DETOURS + STEPS) == NOT


def user_config(data):
    user_config_path().parent.mkdir(parents=True)
    user_config_path().write_bytes(data)
    return load_user_config()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_users_config_is_read_as_editors_save_it(encoding, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    text = 'yes = true # é\r\nallow = ["dep-fix"]\r\nwatch = ["g++"]\r\nunwatch = ["git"]'
    found = user_config(text.encode(encoding))
    assert found == UserConfig(True, frozenset({"dep-fix"}), ("g++",), ("git",))
    assert user_config_path() == tmp_path / "detour/config.toml"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('yes = "true"', "`yes` must be true or false"),
        ('allow = "dep-fix"', "`allow` must be a list of names"),
        ('watch = ["a; b"]', "`watch` cannot hold `a; b`"),
        ('watch = ["read"]', "`watch` cannot hold `read`"),
        (STEPS, "`steps` is not a known key"),
        ("[detours.a]\nfix = 'x'", "`detours.a.match` or `regex` must be given"),
        ("allow = [", "is not valid TOML"),
    ],
)
def test_a_mistake_in_it_names_the_file_and_the_key(text, said):
    with pytest.raises(ConfigError) as raised:
        user_config(text.encode())
    assert str(user_config_path()) in str(raised.value)
    assert said in str(raised.value)
