"""`install --repair` and `install shell`. The real clients show that the functions arrive."""

import random
from pathlib import Path

import pytest

from detour import shell
from detour.agents.clients import agent_named
from detour.agents.health import installations
from detour.agents.installing import (
    plan_install,
    plan_uninstall,
    remove_unused_functions,
    settings_files,
)
from detour.agents.settings import MarkedLine
from detour.core.errors import DetourError
from detour.mcp.files import OffLimits
from detour.store.state import user_folder
from support import Project, needs
from support.agents import AGENTS

THEIRS = {
    ".bashrc": b"case $- in *i*) ;; *) return ;; esac\nalias qwen='qwen --mine'",
    ".zshrc": b"",
    ".codex/config.toml": b'model = "m"\r\n\r\n[shell_environment_policy]\r\ninherit = "all"\r\n',
    ".gemini/.env": b"\xef\xbb\xbfKEY=\xff\r\n",
    ".copilot/settings.json": b'// mine\n{"bashEnv": true}\n',
    ".config/opencode/opencode.jsonc": b'{\n  // mine\n  "model": "m"\n}\n',
}


@pytest.fixture
def home(isolated, monkeypatch):
    monkeypatch.setenv("SHELL", needs("bash"))
    return Project(isolated)


def install(name, project=None, repairs=True):
    plan = plan_install(agent_named(name), project, repairs=repairs)
    plan.carry_out()
    return plan


def uninstall(name, project=None):
    plan_uninstall(agent_named(name), project).carry_out()
    remove_unused_functions()


def complaints(project):
    found = (problem for each in installations(project.root) for problem in each.problems)
    return [str(text) for code, text in found if code != "hook-untrusted"]


@pytest.mark.parametrize("name", AGENTS)
@pytest.mark.parametrize(
    ("own_shell", "files"), [("bash", {}), ("bash", THEIRS), ("zsh", THEIRS), ("fish", {})]
)
def test_uninstall_gives_back_every_byte(project, home, monkeypatch, name, own_shell, files):
    monkeypatch.setenv("SHELL", own_shell)
    before = home.write(files).snapshot()
    install(name, repairs=False)
    advice_only = home.snapshot()
    assert not any(
        b"functions.sh" in data or b"--repair" in data for data, _ in advice_only.values()
    )
    assert install(name).files and not install(name).files
    install(name, repairs=False)
    remove_unused_functions()
    assert home.snapshot() == advice_only
    install(name)
    uninstall(name)
    assert home.snapshot() == before


@pytest.mark.parametrize(
    "text",
    [
        '[shell_environment_policy.set]\nA = "1"\n\n# below\n[tui]\na = 1\n',
        'shell_environment_policy.inherit = "all"\nmodel = "m"\n',
        '[shell_environment_policy]\nset = { A = "1" }\n',
        '[shell_environment_policy.set]\nA = "1"',
    ],
)
def test_codexs_own_variables_come_back_in_any_spelling(home, text):
    home.write({".codex/config.toml": text})
    install("codex")
    assert "BASH_ENV" in home.read(".codex/config.toml")
    uninstall("codex")
    assert home.read(".codex/config.toml") == text


def test_marked_lines_come_and_go_in_any_order_without_a_trace(tmp_path):
    chance, path = random.Random(5), tmp_path / "rc"
    pieces = [b"#!/bin/sh", b"\n", b"\r\n", b"a=1", b"\xff", b"\xef\xbb\xbf", b"# detour"]
    for _ in range(300):
        before = chance.choice([None, b"".join(chance.choices(pieces, k=chance.randrange(5)))])
        path.unlink(missing_ok=True) if before is None else path.write_bytes(before)
        for line in ("x=1", "x=2", None):
            for name in chance.sample(AGENTS[:3], 3):
                file = MarkedLine(str(path), agent_named(name))
                file.line = line
                path.unlink(missing_ok=True) if file.after is None else path.write_bytes(file.after)
        assert (path.read_bytes() if path.exists() else None) == before


def test_what_will_change_unasked_is_said_before_consent(project, home):
    before = home.snapshot()
    for words in (["claude", "--repair"], ["shell"]):
        done = project.detour("install", *words)
        assert done.returncode == 1 and str(shell.what_changes()) in done.stdout
    assert "unasked" not in project.json("install", "claude")
    assert home.snapshot() == before


def test_the_functions_stay_until_nothing_loads_them(project, home):
    before = home.snapshot()
    assert project.json("install", "shell", "--yes")["changed"]
    install("qwen")
    project.detour("uninstall", "shell", "--yes")
    assert shell.functions_file("bash").exists()
    project.detour("uninstall", "qwen", "--yes")
    assert home.snapshot() == before
    assert project.detour("install", "shell", "--project").returncode == 2


def test_a_persons_own_shell_gets_no_functions(project, home):
    for name in AGENTS:
        install(name)
    assert project.call("bash", "-ic", "type -t git qwen").stdout.split() == ["file", "function"]


@pytest.mark.parametrize("own_shell", ["bash", "zsh", "fish"])
def test_the_launcher_passes_on_arguments_and_the_variable(project, home, monkeypatch, own_shell):
    monkeypatch.setenv("SHELL", needs(own_shell))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "my data é"))
    home.write({"bin/qwen": '#!/bin/sh\nprintf "%s|" "$BASH_ENV" "$@"\n', ".zshrc": ""})
    (home / "bin/qwen").chmod(0o755)
    install("qwen")
    done = project.call(
        own_shell, "-ic", "qwen 'a b' c", env={"PATH": f"{home / 'bin'}:/usr/bin:/bin"}
    )
    assert done.stdout.endswith(f"{shell.functions_file('bash')}|a b|c|")
    assert complaints(project) == []


@pytest.mark.parametrize(
    ("name", "damage", "said"),
    [
        ("claude", lambda home: shell.functions_file("bash").unlink(), "not repaired"),
        ("opencode", lambda home: shell.functions_file("bash").write_text(""), "not repaired"),
        ("codex", lambda home: home.write({".bashrc": "# rewritten\n"}), ".bashrc lacks"),
        ("codex", lambda home: home.write({".bashrc": "return\n" + home.read(".bashrc")}), "not repaired"),
        ("qwen", lambda home: home.write({".bashrc": home.read(".bashrc") + "qwen() { :; }\n"}), "`qwen` is not"),
    ],
)  # fmt: skip
def test_doctor_starts_the_shell_to_see(project, home, name, damage, said):
    install(name)
    assert complaints(project) == []
    damage(home)
    [complaint] = complaints(project)
    assert said in complaint and f"`detour install {name} --repair`" in complaint


@pytest.mark.parametrize(
    ("name", "file", "text"),
    [
        ("codex", ".codex/config.toml", '[shell_environment_policy.set]\nBASH_ENV = "/mine.sh"\n'),
        ("codex", ".codex/config.toml", "shell_environment_policy = 1\n"),
        ("copilot", ".copilot/settings.json", '{"bashEnv": false}'),
    ],
)
def test_the_users_own_choice_is_not_overridden(home, name, file, text):
    before = home.write({file: text}).snapshot()
    with pytest.raises(DetourError, match=file):
        install(name)
    install(name, repairs=False)
    uninstall(name)
    assert home.snapshot() == before


def test_the_users_own_bash_env_is_not_replaced(home, monkeypatch):
    monkeypatch.setenv("BASH_ENV", "/etc/modules.sh")
    with pytest.raises(DetourError, match="modules"):
        install("qwen")
    assert install("claude").files


def test_geminis_variables_in_the_home_folder_are_not_hidden(home):
    home.write({".env": "KEY=1\n"})
    install("gemini")
    assert not (home / ".gemini/.env").exists() and home.read(".env") == "KEY=1\n"


@pytest.mark.parametrize("name", AGENTS)
def test_for_one_project_no_start_up_file_is_touched(project, home, name):
    if name in ("claude", "opencode"):
        install(name, str(project.root))
        assert complaints(project) == []
        uninstall(name, str(project.root))
    else:
        with pytest.raises(DetourError, match="without --project"):
            install(name, str(project.root))
    assert (set(home.snapshot()), project.snapshot()) == ({".gitconfig"}, {})


def test_the_diff_shows_none_of_the_users_keys(project, home):
    home.write({".gemini/.env": "GEMINI_API_KEY=abcd1234efgh5678ijkl\n"})
    shown = project.detour("install", "gemini", "--repair").stdout
    assert "+BASH_ENV=" in shown and "abcd1234" not in shown


def test_a_start_up_file_with_a_bom_is_still_read_to_its_end(project, home):
    home.write({".bashrc": b"\xef\xbb\xbf# mine\necho reached\n"})
    install("codex")
    assert project.call("bash", "-c", ". ~/.bashrc").stdout == "reached\n"


def test_the_file_tools_keep_away_from_whatever_a_shell_loads_or_detour_trusts(home):
    off_limits = OffLimits(*settings_files(str(home.root)))
    kept = [home / ".profile", home / ".config/fish/conf.d/a.fish", shell.functions_file("bash")]
    assert all(off_limits.hold(home.root, path) for path in [*kept, Path(user_folder(), "trust/a")])
    assert not off_limits.hold(home.root, home / "notes.txt")
