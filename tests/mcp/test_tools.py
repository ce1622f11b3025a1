"""A server takes a second to start, so each test takes one connection through a whole story."""

import jsonschema
import psutil
import pytest
from mcp.types import ElicitResult

from support import wait_until
from support.agents import NAME_ERROR
from support.mcp_client import PROTOCOLS, YES, connect
from support.remotes import Team, subjects
from support.terminal import Terminal

pytestmark = pytest.mark.parametrize("mode", PROTOCOLS)
FLOWS = """
    [[steps]]
    id = "app"
    run = "python app.py"
    [[steps]]
    id = "noisy"
    run = "cat; echo not-json; echo ran >> ran.txt"
    [[flows.stage.steps]]
    run = "git add -A"
"""
LOCK = ".git/index.lock"
# What clients rely on. Each tool's arguments (required with "!") and results may only gain names.
RAN = "run_id status action exit_code handoff log detours consent_command"
WRITTEN = "hash files run_id warnings sync"
SURFACE = {
    "explain": (
        "output! command exit_code",
        "kind safety hidden explanation next_step findings routing",
    ),
    "status": ("", "running interrupted notices"),
    "run": ("flow step timeout", RAN),
    "fix": ("notice", f"{RAN} applied"),
    "undo": ("run_id", "run_id undone restored left complete"),
    "sync": ("message paths", "status message"),
    "read_file": ("path!", "path content hash sync"),
    "safe_patch": ("edit! path base_hash", WRITTEN),
    "write_file": ("path! content! base_hash", WRITTEN),
}


def edit(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"


def surface(tool):
    given, required = tool.input_schema["properties"], tool.input_schema.get("required", ())
    arguments = (name + "!" * (name in required) for name in given)
    return " ".join(arguments), " ".join(tool.output_schema["properties"])


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_trusted_flow_is_run_repaired_and_undone(project, mode):
    project.commit({"detour.toml": FLOWS, **NAME_ERROR})
    with connect(project, mode) as server:
        tools = server.tools()
        assert {name: surface(tool) for name, tool in tools.items()} == SURFACE
        assert all(tool.description for tool in tools.values())
        reading = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
        assert reading == {"explain", "status", "read_file"}
        for wrong in ({"timeout": -1}, {"timeout": "soon"}):
            assert "`timeout`" in server.refusal("run", **wrong)["message"]
        assert server.refusal("read_file")["error_type"] == "USAGE"

        assert "detour trust" in server.refusal("run")["message"]
        project.detour("trust")
        assert "--allow-commands" in server.refusal("run", command="touch ran.txt")["message"]
        assert server.refusal("run", flow="nope")["error_type"] == "NO_SUCH_FLOW"
        repaired = server.call("run", step="app")
        assert (repaired["status"], repaired["consent_command"]) == ("REPAIRED", None)
        wait_until(lambda: any("import-fix" in message for message in server.progress))
        assert not (project / "ran.txt").exists()
        assert server.call("run")["status"] == "PASSED"
        assert project.read("ran.txt") == "ran\n"

        assert server.call("undo", run_id=repaired["run_id"])["restored"] == ["app.py"]
        assert project.read("app.py") == NAME_ERROR["app.py"]
        assert server.refusal("undo")["error_type"] == "NOTHING_TO_UNDO"

        server.call("write_file", path="detour.toml", content='[[steps]]\nrun = "touch mine"\n')
        assert server.refusal("run")["error_type"] == "UNTRUSTED"
        assert server.questions == []


def test_explain_and_the_fallback_from_patching_to_writing(project, mode):
    project.write({"a.txt": b"one\r\ntwo\r\n"})
    with connect(project, mode) as server:
        output = "x\n" * 50_000 + "a.py:1:8: F401 [*] `os` imported but unused\nFound 1 error.\n"
        explained = server.call("explain", output=output, command="ruff check | tail", exit_code=0)
        assert (explained["kind"], explained["hidden"]) == ("lint-errors", True)
        assert len(str(explained)) < 5000
        leaky = f"fatal: no https://me:{'Zq9' * 12}@example.invalid\n{'.' * 960}"
        assert "Zq9" not in str(server.call("explain", output=leaky))

        first = server.call("read_file", path="a.txt")["hash"]
        second = server.call("safe_patch", path="a.txt", edit=edit("one", "1"), base_hash=first)
        stale = server.refusal("write_file", path="a.txt", content="x", base_hash=first)
        assert (stale["error_type"], stale["hash"]) == ("HASH_MISMATCH", second["hash"])

        wrong = {"path": "a.txt", "edit": edit("absent", "x")}
        assert "write_file" not in server.refusal("safe_patch", **wrong)["message"]
        limit = server.refusal("safe_patch", **wrong)
        assert limit["error_type"] == "INVALID_PATCH_LIMIT_EXCEEDED"
        assert "write_file" in limit["message"]
        server.call("write_file", path="a.txt", content="1\n2\n", base_hash=limit["hash"])
        assert project.read("a.txt") == "1\r\n2\r\n"

        server.call("write_file", path="b.json", content='{"a": null}')
        assert project.read("b.json").strip() == '{"a": null}'
        for path in ("../outside", ".git/config"):
            assert server.refusal("write_file", path=path, content="x")["error_type"] == "BAD_PATH"


def test_only_the_persons_yes_applies_a_fix(project, mode):
    project.write({LOCK: "", "detour.toml": FLOWS}).detour("trust")
    with connect(project, mode) as server:
        server.answer = lambda: ElicitResult(action="cancel")
        assert server.call("run", flow="stage")["status"] == "NEEDS_CONFIRMATION"
        assert "index.lock" in server.questions[0]
        [notice] = server.call("status")["notices"]
        assert server.refusal("fix", notice=notice["id"], yes=True)["error_type"] == "USAGE"
        for no in (
            ElicitResult(action="decline"),
            ElicitResult(action="accept", content={"approve": False}),
        ):
            server.answer = lambda no=no: no
            assert not server.call("fix", notice=notice["id"])["applied"]
        assert (project / LOCK).exists()

        server.answer = lambda: YES
        assert server.call("fix", notice=notice["id"])["applied"]
        assert not (project / LOCK).exists()
        assert len(server.questions) == 4


def test_a_yes_does_not_pass_to_a_fix_that_was_not_shown(project, mode):
    project.write({LOCK: ""}).detour("run", "--", "git", "add", "-A")
    with connect(project, mode) as server:

        def replace_the_lock():
            (project / LOCK).rename(project / "first.lock")
            project.write({LOCK: "another git's"})
            return YES

        server.answer = replace_the_lock
        assert not server.call("fix")["applied"]
        assert project.read(LOCK) == "another git's"


def test_a_client_that_cannot_ask_gets_a_command_for_the_person(project, mode):
    project.write({LOCK: "", "a.txt": ""})
    with connect(project, mode, "--allow-commands", can_ask=False) as server:
        assert server.call("run", command="sleep 60", timeout=0.2)["exit_code"] == 124
        waiting = server.call("run", command="git add 'a.txt'")
        assert waiting["status"] == "NEEDS_CONFIRMATION"
        fix = server.call("fix")
        assert "detour fix " in fix["consent_command"]
        assert "--allow" not in f"{waiting} {fix} {server.call('status')}"
    assert (project / LOCK).exists()
    with Terminal(["sh", "-c", waiting["consent_command"]], "/") as person:
        person.expect("[y/N]")
        person.type("y\n")
        assert person.finish() == 0
    assert project.git("ls-files") == "a.txt"


def test_no_file_tool_reaches_an_agents_settings(project, mode):
    project.commit(
        {"conf/settings.json": "{}\n", ".mcp.json": "{}\n", "a.txt": "a\n", "claude.md": ""}
    )
    (project / ".gemini").symlink_to("conf")
    (project / "alias").symlink_to(".mcp.json")
    before = project.snapshot()
    named = (
        ".claude/settings.json",
        "sub/.CODEX/hooks.json",
        "sub/../opencode.json",
        ".github/hooks/a.json",
    )
    rename = "diff --git a/a.txt b/.qwen/settings.json\nrename from a.txt\nrename to .qwen/settings.json\n"
    with connect(project, mode) as server:
        for path in (*named, ".gemini/new", "conf/settings.json", "alias"):
            assert "own settings" in server.refusal("write_file", path=path, content="x")["message"]
        assert server.refusal("read_file", path=".mcp.json")["error_type"] == "BAD_PATH"
        assert server.refusal("safe_patch", edit=rename)["error_type"] == "BAD_PATH"
        assert project.snapshot() == before
        server.call("write_file", path="claude.md", content="x")
    with connect(project, mode, "--no-file-tools") as server:
        assert SURFACE.keys() - server.tools().keys() == {"read_file", "safe_patch", "write_file"}


def test_a_refusal_fits_the_schema_of_its_tool(project, mode):
    with connect(project.write({"a.txt": "a"}), mode) as server:
        stale = server.refusal("write_file", path="gone", content="b", base_hash="0" * 64)
        tools = server.tools()
        jsonschema.validate(stale, tools["write_file"].output_schema)
        for name, tool in tools.items():
            jsonschema.validate(server.refusal(name, unknown=1), tool.output_schema)
            with pytest.raises(jsonschema.ValidationError):
                jsonschema.validate({}, tool.output_schema)


def start_sleeping(project, server, name, prelude=""):
    """The call, and the process ids of its worker, its step and the step's child."""
    line = f"{prelude} sleep 600 & echo $PPID $$ $! > {name}.tmp; mv {name}.tmp {name}; wait"
    call = server.start("run", command=line)
    wait_until((project / name).exists, 90)
    return call, [int(pid) for pid in project.read(name).split()]


def test_cancelling_or_leaving_ends_the_step_and_its_children(project, mode):
    with connect(project, mode, "--allow-commands") as server:
        call, pids = start_sleeping(project, server, "stubborn", "trap '' INT TERM;")
        assert len(server.call("status")["running"]) == 1
        call.cancel()
        wait_until(lambda: not any(map(is_running, pids)))
        wait_until(lambda: not server.call("status")["running"])
        assert server.call("status")["interrupted"] == []
        _, pids = start_sleeping(project, server, "left")
    wait_until(lambda: not any(map(is_running, pids)))


def test_a_killed_server_leaves_no_process(project, mode):
    with connect(project, mode, "--allow-commands") as server:
        _, pids = start_sleeping(project, server, "stubborn", "trap '' INT TERM;")
        psutil.Process(pids[0]).parent().kill()
        wait_until(lambda: not any(map(is_running, pids)))
    assert project.json("status")["interrupted"] == []


def test_a_synced_folder_stays_usable_while_its_remote_is_away(tmp_path, mode):
    team = Team(tmp_path)
    ours = team.ours.write({"private.txt": "not for the remote"})
    with connect(ours, mode, "--sync") as server:
        assert not server.tools()["read_file"].annotations.read_only_hint
        team.they_push({"notes.txt": "theirs\n"})
        assert server.call("read_file", path="notes.txt")["content"] == "theirs\n"
        diff = "--- a/notes.txt\n+++ b/notes.txt\n@@ -1 +1 @@\n-theirs\n+ours\n"
        assert server.call("safe_patch", edit=diff)["sync"]["status"] == "SYNCED"
        assert subjects(team.remote, "main")[0] == "Update notes.txt"

        team.remote.root.rename(tmp_path / "away")
        read = server.call("read_file", path="notes.txt")
        assert (read["content"], read["sync"]["status"]) == ("ours\n", "LOCAL")
        assert server.call("write_file", path="new.txt", content="a\n")["sync"]["status"] == "LOCAL"
        assert (
            server.refusal("write_file", path="new.txt", content="b\n")["error_type"]
            == "SYNC_FAILED"
        )
        assert server.call("sync")["status"] == "FAILED"

        (tmp_path / "away").rename(team.remote.root)
        assert server.call("sync")["status"] == "SYNCED"
        assert team.remote.git("show", "main:new.txt") == "a"
        assert "private.txt" not in team.remote.git("ls-tree", "main")
        assert server.refusal("sync", message="All")["error_type"] == "USAGE"
        assert server.call("sync", message="Share", paths=["private.txt"])["status"] == "SYNCED"
        assert subjects(team.remote, "main")[0] == "Share"
