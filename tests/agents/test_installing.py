import json
import os
import pty
import shlex
import subprocess
import sys
import tomllib

import pytest

from detour.agents import installing
from detour.agents.clients import agent_named
from detour.agents.health import installations
from detour.core.errors import FileChangedError
from support import DETOUR, Project
from support.agents import HOOK, Agent

FILES = {
    "claude": (".claude/settings.json", ".claude.json"),
    "codex": (".codex/hooks.json", ".codex/config.toml"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json"),
}
THEIRS = """{
    "permissions": {"allow": ["Bash(ls)", "Read"]},
    "name": "Zoë \\u00e9",
    "hooks": {
        "SessionStart": [{"hooks": [{"type": "command", "command": "echo detour-hook"}]}]
    },
    "mcpServers": {"other": {"command": "other"}}
}
"""
THEIR_TOML = '# mine\nmodel = "m"  # kept\n\n[mcp_servers.other]\ncommand = "other"\n'
LOCKED = "fatal: Unable to create '.git/index.lock': File exists.\n"
each_agent = pytest.mark.parametrize("name", FILES)


@pytest.fixture
def home(isolated):
    return Project(isolated)


def load(path):
    text = path.read_text("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)


def commands(path):
    groups = [group for groups in load(path)["hooks"].values() for group in groups]
    return [handler["command"] for group in groups for handler in group["hooks"]]


def servers(path):
    return load(path)["mcp_servers" if path.suffix == ".toml" else "mcpServers"]


def codes(project):
    return [code for each in installations(project.root) for code, _ in each.problems]


@each_agent
def test_one_command_sets_up_a_hook_that_works_and_the_server(project, home, name):
    done = project.detour("install", name, "--yes")
    assert done.returncode == 0
    assert f'+            "command": "{shlex.quote(HOOK)} {name} || true",' in done.stdout
    hooks, server_file = (home / each for each in FILES[name])
    entry = servers(server_file)["detour"]
    assert [entry["command"], *entry["args"]] == [DETOUR, "mcp"]
    assert [(i.settings, i.last_fired) for i in installations(project.root)] == [(str(hooks), None)]
    assert codes(project) == ["hook-untrusted"] * (name == "codex")
    [command] = set(commands(hooks))
    assert "is locked" in Agent(name, project, hook=command).report("git add .", LOCKED, 128)
    assert installations(project.root)[0].last_fired


@each_agent
@pytest.mark.parametrize("saved", ["plain", "windows"])
def test_install_is_idempotent_and_uninstall_restores_every_byte(project, home, name, saved):
    for file in FILES[name]:
        text = THEIR_TOML if file.endswith(".toml") else THEIRS
        text = "\ufeff" + text.replace("\n", "\r\n") if saved == "windows" else text
        home.write({file: text.encode()})
        (home / file).chmod(0o640)
    before = home.snapshot()
    reply = project.json("install", name, "--yes")
    assert reply["changed"] and set(reply) == {"agent", "files", "diff", "changed", "message"}
    installed = home.snapshot()
    assert "echo detour-hook" in commands(home / FILES[name][0])
    assert set(servers(home / FILES[name][1])) == {"other", "detour"}
    for file in FILES[name]:
        assert home.read(file).count("\r\n") in (0, home.read(file).count("\n"))
    assert not project.json("install", name)["changed"]
    assert home.snapshot() == installed
    assert project.json("uninstall", name, "--yes")["changed"]
    assert home.snapshot() == before


@each_agent
def test_project_scope_writes_only_in_the_project(project, home, name):
    before = home.snapshot()
    project.write({"sub/file": ""}).detour("install", name, "--project", "--yes", cwd="sub")
    assert set(project.snapshot()) == {
        "sub/file",
        FILES[name][0],
        FILES[name][1].replace(".claude.json", ".mcp.json"),
    }
    project.detour("uninstall", name, "--project", "--yes")
    assert not any(b"detour" in data for data, _ in project.snapshot().values())
    assert home.snapshot() == before


def test_without_consent_the_diff_is_shown_and_nothing_is_written(project, home):
    done = project.detour("install", "claude")
    assert done.returncode == 1
    assert f"{shlex.quote(HOOK)} claude" in done.stdout
    assert "--yes" in done.stdout
    assert not (home / ".claude").exists()


@pytest.mark.parametrize(("typed", "written"), [(b"y\n", True), (b"\n", False)])
def test_at_a_terminal_the_user_is_asked(home, typed, written):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed)
    subprocess.run([DETOUR, "install", "gemini"], stdin=terminal, stderr=terminal, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert (home / FILES["gemini"][0]).exists() == written


@pytest.mark.parametrize(
    ("file", "content"),
    [
        (".codex/hooks.json", b'{"a": 1,}'),
        (".codex/hooks.json", b'// mine\n{"a": 1}'),
        (".codex/hooks.json", b"[]"),
        (".codex/hooks.json", b'{"a": NaN}'),
        (".codex/hooks.json", b'{"a": 1, "a": 2}'),
        (".codex/hooks.json", b'{"hooks": []}'),
        (".codex/hooks.json", b'{"hooks": {"PostToolUse": {}}}'),
        (".codex/hooks.json", "{}".encode("utf-16")),
        (".codex/config.toml", b"a = "),
        (".codex/config.toml", b"mcp_servers = 1"),
    ],
)
def test_a_file_that_cannot_be_read_stops_every_write(project, home, file, content):
    before = home.write({file: content}).snapshot()
    refusal = project.json("install", "codex", "--yes")
    assert refusal["error_type"] == "BAD_SETTINGS"
    assert file in refusal["message"]
    assert home.snapshot() == before


@pytest.mark.parametrize(
    "text",
    ['mcp_servers = { other = { command = "o" } }\n', 'mcp_servers.other.command = "o"\nmodel = "m"\n',
     '[mcp_servers.other]\ncommand = "o"\n[tui]\na = 1\n[mcp_servers.last]\ncommand = "l"'],
)  # fmt: skip
def test_every_spelling_of_a_toml_table_keeps_its_meaning(project, home, text):
    file = home.write({".codex/config.toml": text}) / ".codex/config.toml"
    project.detour("install", "codex", "--yes")
    after = load(file)
    assert after["mcp_servers"].pop("detour")["args"] == ["mcp"]
    assert after == tomllib.loads(text)
    project.detour("uninstall", "codex", "--yes")
    assert load(file) == tomllib.loads(text)


def test_installing_again_mends_paths_and_keeps_the_users_changes(project, home):
    file = home / FILES["gemini"][0]
    project.detour("install", "gemini", "--yes")
    data = json.loads(file.read_text().replace(os.path.dirname(HOOK), "/gone"))
    data["mcpServers"]["detour"]["args"].append("--sync")
    data["hooks"]["AfterTool"][0]["hooks"].append({"type": "command", "command": "mine"})
    del data["hooks"]["SessionStart"]
    file.write_text(json.dumps(data))
    assert codes(project) == ["hook-program-missing", "hook-outdated", "mcp-program-missing"]
    project.detour("install", "gemini", "--yes", "--stop-loops")
    ours = f"{shlex.quote(HOOK)} gemini --stop-loops || true"
    assert (commands(file), codes(project)) == ([ours, "mine", ours], [])
    assert servers(file)["detour"]["args"] == ["mcp", "--sync"]
    project.detour("uninstall", "gemini", "--yes")
    assert commands(file) == ["mine"]


def test_someone_elses_server_of_the_same_name_is_left_alone(project, home):
    theirs = '{"mcpServers": {"detour": {"command": "maps"}}}'
    home.write({".claude.json": theirs})
    assert "another MCP server" in project.detour("install", "claude", "--yes").stdout
    project.detour("uninstall", "claude", "--yes")
    assert home.read(".claude.json") == theirs


def test_a_users_linked_file_stays_linked_but_a_projects_may_not_lead_out(project, home):
    home.write({"dotfiles/settings.json": "{}"})
    for owner in (home, project):
        (owner / ".gemini").mkdir()
        (owner / FILES["gemini"][0]).symlink_to(home / "dotfiles/settings.json")
    assert project.json("install", "gemini", "--project", "--yes")["error_type"] == "BAD_PATH"
    project.detour("install", "gemini", "--yes")
    assert commands(home / "dotfiles/settings.json")


def test_a_moved_settings_folder_is_followed(project, tmp_path):
    project.detour("install", "claude", "--yes", env={"CLAUDE_CONFIG_DIR": str(tmp_path / "c")})
    assert sorted(os.listdir(tmp_path / "c")) == [".claude.json", "settings.json"]


def test_the_diff_shows_no_secret_that_stands_nearby(project, home):
    home.write({".claude.json": '{\n  "apiKey": "hunter2hunter2"\n}'})
    assert "hunter2" not in project.detour("install", "claude").stdout
    assert "hunter2" not in project.json("install", "claude")["diff"]


def test_a_file_that_changed_while_the_user_read_the_diff_is_kept(home):
    plan = installing.plan_install(agent_named("claude"), None)
    home.write({".claude.json": '{"new": 1}'})
    with pytest.raises(FileChangedError):
        plan.carry_out()
    assert home.read(".claude.json") == '{"new": 1}'
    assert not (home / ".claude").exists()


def test_codex_cannot_be_stopped(project):
    assert project.detour("install", "codex", "--yes", "--stop-loops").returncode == 2


def test_health_finds_hooks_that_are_off_doubled_or_unreadable(project, home):
    project.detour("install", "codex", "--yes")
    project.detour("install", "codex", "--yes", "--project")
    home.write({".codex/config.toml": "[features]\nhooks = false\n", ".claude/settings.json": "{"})
    assert [code for code in codes(project) if code != "hook-untrusted"] == [
        "hooks-disabled",
        "mcp-not-registered",
        "hook-installed-twice",
    ]
    home.write({".codex/hooks.json": home.read(".codex/hooks.json") + "}"})
    assert codes(project)[0] == "agent-settings-unreadable"


def test_codexs_entry_is_mended_and_removed_without_the_comments_below_it(project, home):
    below = '\n# my other server\n[mcp_servers.last]\ncommand = "l"\n'
    file = home.write({".codex/config.toml": THEIR_TOML}) / ".codex/config.toml"
    project.detour("install", "codex", "--yes")
    installed = file.read_text() + below
    file.write_text(installed.replace(DETOUR, "/gone/detour"))
    project.detour("install", "codex", "--yes")
    assert file.read_text() == installed
    project.detour("uninstall", "codex", "--yes")
    assert file.read_text() == THEIR_TOML + below


def test_without_the_extra_only_the_hook_is_installed(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    plan = installing.plan_install(agent_named("claude"), None)
    assert [file.path for file in plan.files] == [home / FILES["claude"][0]]
    assert "`mcp` extra" in str(plan.notes[0])


def test_geminis_comments_are_kept(project, home):
    file = FILES["gemini"][0]
    text = (
        '// top\n{\n  // "x": 1,\n  "a": "//", /* b */\n  "hooks": { /**/ "B": [] },\n  "c": 1\n}\n'
    )
    home.write({file: text})
    assert project.json("install", "gemini", "--yes")["changed"]
    assert [each.problems for each in installations(project.root)] == [()]
    project.detour("uninstall", "gemini", "--yes")
    assert home.read(file) == text

    home.write({file: '{"hooks": { /* later */ }}'})
    assert project.json("install", "gemini", "--yes")["error_type"] == "BAD_SETTINGS"


@pytest.mark.parametrize("text", [b"a = 1\r\nb = 2\nc = 3\r\n", b"a = 1\nb = 2", b"a = 1\r\nb = 2"])
def test_odd_line_endings_come_back_exactly(project, home, text):
    config = home.write({".codex/config.toml": text}) / ".codex/config.toml"
    project.detour("install", "codex", "--yes")
    assert config.read_bytes().startswith(text)
    assert "detour" in load(config)["mcp_servers"]
    project.detour("uninstall", "codex", "--yes")
    assert config.read_bytes() == text


def test_an_older_server_entry_gains_the_variables_and_keeps_the_users(project, home):
    old = f'[mcp_servers.detour]\ncommand = "{DETOUR}"\nargs = ["mcp"]\nenv_vars = ["MINE", "SSH_AUTH_SOCK"]\n'
    file = home.write({".codex/config.toml": old}) / ".codex/config.toml"
    project.detour("install", "codex", "--yes")
    named = servers(file)["detour"]["env_vars"]
    assert named[:2] == ["MINE", "SSH_AUTH_SOCK"] and len(named) == len(set(named))
    assert {"PIP_INDEX_URL", "UV_DEFAULT_INDEX", "NO_PROXY", "CONDA_PREFIX"} <= set(named)


@pytest.mark.parametrize(
    ("name", "file", "text", "restricts"),
    [
        ("claude", ".claude/settings.json", '{"permissions": {"deny": ["Read(./.env)"]}}', True),
        ("claude", ".claude/settings.local.json", '{"permissions": {"ask": ["Edit"]}}', True),
        ("claude", ".claude/settings.json", '{"sandbox": {"enabled": true}}', True),
        ("claude", ".claude/settings.json", '{"permissions": {"deny": ["Bash(rm:*)"], "allow": ["Read"]}}', False),
        ("claude", ".claude/settings.json", '{"permissions": {"deny": 3}}', False),
        ("codex", ".codex/config.toml", 'sandbox_mode = "read-only"', True),
        ("codex", ".codex/config.toml", 'sandbox_mode = "workspace-write"', False),
        ("gemini", ".gemini/settings.json", '{"tools": {"exclude": ["write_file"]}}', True),
        ("gemini", ".gemini/policies/a.toml", '[[rule]]\ntoolName = ["replace"]\ndecision = "deny"', True),
        ("gemini", ".gemini/policies/a.toml", '[[rule]]\ntoolName = "replace"\ndecision = "allow"', False),
        ("qwen", ".qwen/settings.json", '{"permissions": {"deny": ["Read(.env)"]}}', True),
        ("opencode", "opencode.json", '{"permission": {"edit": {"*": "allow", "*.pem": "deny"}}}', True),
        ("opencode", "opencode.json", '{"permission": {"bash": "ask", "edit": "allow"}}', False),
        ("copilot", ".github/copilot/settings.json", '{"sandbox": {"enabled": true}}', True),
    ],
)  # fmt: skip
def test_which_settings_restrict_files(project, name, file, text, restricts):
    found = installing.file_rules(agent_named(name), str(project.write({file: text}).root))
    assert found == (str(project / file) if restricts else None)


def test_rules_on_files_turn_the_file_tools_off_and_the_reason_is_given(project, home):
    project.detour("install", "claude", "--yes")
    project.write({".claude/settings.json": '{"permissions": {"deny": ["Read(./.env)"]}}'})
    assert codes(project) == ["mcp-file-tools-on"]
    said = project.detour("install", "claude", "--yes").stdout
    assert f"{project / '.claude/settings.json'} limits" in said
    assert servers(home / ".claude.json")["detour"]["args"] == ["mcp", "--no-file-tools"]
    assert codes(project) == []


def test_qwens_sandbox_gets_no_server_since_it_would_not_start(project, home):
    project.detour("install", "qwen", "--yes")
    file = home / ".qwen/settings.json"
    file.write_text(json.dumps(load(file) | {"tools": {"executionSandbox": {"network": "open"}}}))
    assert codes(project) == ["mcp-server-refused"]
    assert "does not start" in project.detour("install", "qwen", "--yes").stdout
    assert "mcpServers" not in load(file) and codes(project) == []


def test_opencodes_plug_in_is_renewed_but_a_strangers_file_is_left(project, home):
    file = ".config/opencode/plugins/detour.js"
    project.detour("install", "opencode", "--yes")
    current = home.read(file)
    home.write({file: current.replace("shell.env", "older.name")})
    assert codes(project) == ["hook-outdated"]
    project.detour("install", "opencode", "--yes")
    assert home.read(file) == current
    home.write({file: "export const Mine = 1\n"})
    assert project.json("install", "opencode", "--yes")["error_type"] == "BAD_SETTINGS"
