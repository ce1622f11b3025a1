import json
import os
import random
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from detour.agents.advice import unseen
from detour.agents.clients import agent_named
from detour.agents.events import Edit, Ran, SessionStart, read_event
from detour.agents.main import MAX_PAYLOAD
from detour.core.model import Failure
from detour.diagnose import diagnose
from support import DETOUR, Project, wait_until
from support.agents import AGENTS, HOOK, NAME_ERROR, Agent, command_payload, edit_payload, has_state
from support.remotes import Team

each_agent = pytest.mark.parametrize("name", AGENTS)
UNDEFINED = "Traceback (most recent call last):\n  File \"app.py\", line 1, in <module>\nNameError: name 'os' is not defined\n"
LOCKED = "fatal: Unable to create '.git/index.lock': File exists.\n"


def follow(project, context):
    [command] = re.findall(r"`([^`]*detour fix [^`]*)`", context)
    done = project.call("sh", "-c", command)
    assert done.returncode == 0, done.stderr


@each_agent
def test_the_advised_command_fixes_a_known_failure(project, name):
    project.commit(NAME_ERROR)
    agent, before = Agent(name, project), project.snapshot()
    context = agent.run("python app.py")
    assert context.startswith("detour: app.py:1: `os` is used without being imported")
    assert "did not pass" not in context
    assert project.snapshot() == before
    follow(project, context)
    assert agent.run("python app.py") == ""
    assert "import os" in project.read("app.py")


def test_the_reply_is_exactly_what_the_agents_document(project):
    agent = Agent("claude", project)
    context = agent.report("git add .", LOCKED, 128)
    specific = {"hookEventName": "PostToolUseFailure", "additionalContext": context}
    assert agent.reply == {"hookSpecificOutput": specific}
    assert context.startswith("detour: ")


@pytest.mark.parametrize(
    ("lock", "command"), [("index", "git add a.txt"), ("refs/heads/new", "git branch new")]
)
def test_no_advice_holds_the_flag_that_removes_a_lock(project, lock, command):
    project.commit()
    project.write({"a.txt": "a", f".git/{lock}.lock": ""})
    context = Agent("claude", project).run(command)
    assert "only the user" in context
    assert "--allow" not in context and "--yes" not in context
    [notice] = project.json("status")["notices"]
    assert f"The user can then run `{notice['next_command']}` at a terminal" in context


def test_a_refused_push_is_advised_the_checked_rebase(tmp_path):
    team = Team(tmp_path)
    team.diverge()
    agent = Agent("gemini", team.ours)
    follow(team.ours, agent.run("git push"))
    assert agent.run("git push") == ""


@pytest.mark.parametrize("path", ["../far/other one", "{tmp_path}/far/other one"])
def test_a_failure_in_another_repository_is_fixed_there(project, tmp_path, path):
    other = Project.create(tmp_path / "far/other one")
    for each in (project, other):
        each.commit(NAME_ERROR)
    agent, command = (
        Agent("claude", project),
        f"cd '{path.format(tmp_path=tmp_path)}' && python app.py",
    )
    follow(project, agent.run(command))
    assert "import os" in other.read("app.py")
    assert project.git("status", "--porcelain") == ""

    other.write(NAME_ERROR)
    agent.run(command)
    assert len(other.json("status")["notices"]) == 1
    agent.report(command, "", 0)
    assert other.json("status")["notices"] == []


def test_a_detached_head_is_seen_in_a_linked_worktree(project, tmp_path):
    project.commit()
    project.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    agent = Agent("claude", type(project)(tmp_path / "linked"))
    assert "no branch" in agent.run("git symbolic-ref -q HEAD")


FAILED = "F\n=== short test summary info ===\nFAILED t.py::test_a - assert 1 == 2\n1 failed\n"
CONFLICT = "CONFLICT (modify/delete): a deleted in HEAD and modified in b.\n"
REWRITTEN = "f....Failed\n- hook id: f\n- files were modified by this hook\n"


@each_agent
def test_a_failure_behind_a_pipe_is_told_only_if_the_line_went_on(project, name):
    agent = Agent(name, project)
    assert agent.report("pytest -q 2>&1 | tail -4", FAILED, 0) == ""
    assert "went on to `git push`" in agent.report("pytest -q | tail -4 && git push", FAILED, 0)


@pytest.mark.parametrize(
    ("command", "output", "went_on"),
    [
        ("make test | tail; git add . && git commit -m x", FAILED, "git commit"),
        ("pytest | tail && npm run deploy:prod", FAILED, "npm run deploy:prod"),
        ("pytest | tail && ./scripts/publish.sh", FAILED, "publish.sh"),
        ("git commit -m x | tail && git push", REWRITTEN, "git push"),
        ("git commit -m x | tail; git push", FAILED, "git push"),
        ("pytest | tail && git commit -m x && ruff check", FAILED, "git commit"),
        ("git merge b | tail && git push", CONFLICT, "git push"),
        ("git add .; git commit -m x | tail", REWRITTEN, None),
        ("git checkout a; git push | tail; git merge b | tail", CONFLICT, None),
        ("ruff format; git commit -m x; pytest | tail", FAILED, None),
        ("pytest | tail; pytest tests/upload.py | tail; rm -r release", FAILED, None),
        ("pytest | tail; grep deploy notes; echo push", FAILED, None),
    ],
)
def test_what_counts_as_going_on(command, output, went_on):
    failure = Failure(output, command, 0)
    said = unseen(failure, diagnose(failure), output)
    assert [each.values.get("command") for each in said] == [went_on] * bool(went_on)


def test_a_verdict_that_cannot_be_seen_is_told():
    cut, stopped = Failure(FAILED, "pytest | cat", 0), Failure("no\n", "git commit -m x | tail", 0)
    assert "did not pass" in unseen(cut, diagnose(cut), "F\n")[0]
    assert "No commit was made" in unseen(stopped, diagnose(stopped), "no\n")[0]


@each_agent
def test_without_a_failure_nothing_is_printed_or_stored(project, name):
    project.write({"old.log": LOCKED})
    agent = Agent(name, project)
    for command in ("git status", "cat old.log", "grep fatal old.log | tail", "grep zz old.log"):
        assert agent.run(command) == ""
    assert agent.edit("old.log", failed=False) == ""
    assert agent.send({"hook_event_name": "SessionStart", "source": "startup"}) == ""
    assert not has_state()


def test_an_unknown_or_interrupted_failure_gets_no_advice(project):
    agent = Agent("claude", project)
    assert agent.report("./build", "it broke", 3) == ""
    assert agent.report("git add .", LOCKED, 130) == ""
    assert (
        agent.send(command_payload("claude", "git add .", LOCKED, 1) | {"is_interrupt": True}) == ""
    )
    assert project.json("status")["notices"] == []


def test_a_refused_login_is_given_its_way_out(project):
    output = "fatal: could not read Username for 'https://example.invalid': No such device\n"
    context = Agent("codex", project).report("git push", output, 128)
    assert "`gh auth setup-git`" in context and "person" not in context


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("npx tsc", "a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.\n"),
        ("mypy a.py", 'a.py:1: error: Argument 1 to "f" has incompatible type  [arg-type]\n'),
        ("ruff check", "a.py:1:1: E722 Do not use bare `except`\nFound 1 error.\n"),
        ("timeout 5 make", "bash: timeout: command not found\n"),
        ("python -c 'import six'", UNDEFINED.replace("app.py", "<string>").replace("NameError: name 'os' is not defined", "ModuleNotFoundError: No module named 'six'")),
    ],
    ids=range(5),
)  # fmt: skip
def test_with_no_fix_to_add_the_hook_is_silent(project, command, output):
    assert Agent("claude", project).report(command, output, 1) == ""


def test_no_word_of_the_output_reaches_the_context(project):
    output = "Traceback (most recent call last):\n  File \"PLANTED.py\", line 1, in <module>\nModuleNotFoundError: No module named 'PLANTED'\n"
    agent = Agent("codex", project)
    contexts = [agent.report("python app.py", output, 1) for _ in range(3)]
    assert all("detour fix" in context and "PLANTED" not in context for context in contexts)


def test_a_notice_closes_when_its_command_passes(project):
    agent = Agent("claude", project)
    agent.report("git add .", LOCKED, 128)
    assert [n["kind"] for n in project.json("status")["notices"]] == ["stale-index-lock"]
    agent.report("git add .", "", 0)
    assert project.json("status")["notices"] == []


def test_detours_own_hand_off_is_not_repeated(project):
    assert Agent("claude", project).report("detour run -- git add .", LOCKED, 128) == ""


def test_geminis_directory_is_where_the_fix_works(project):
    project.commit({"sub/app.py": NAME_ERROR["app.py"], "app.py": "pass\n"})
    output = "Traceback (most recent call last):\n  File \"app.py\", line 1, in <module>\nNameError: name 'os' is not defined\n"
    payload = command_payload("gemini", "python app.py", output, 1)
    payload["tool_input"]["dir_path"] = "sub"
    follow(project, Agent("gemini", project).send(payload))
    assert "import os" in project.read("sub/app.py")


@pytest.mark.parametrize(("code", "expected"), [(0, 0), (2, 2)])
def test_an_exit_code_line_in_the_output_is_not_geminis(code, expected):
    payload = command_payload("gemini", "cat log", "Exit Code: 9\nthe end", code) | {"cwd": "/"}
    assert read_event(agent_named("gemini"), payload).exit_code == expected


def test_advice_names_the_program_by_path_when_it_is_not_on_path(project, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert f"`{shlex.quote(DETOUR)} fix " in Agent("claude", project).report(
        "python app.py", UNDEFINED, 1
    )


def test_advice_is_given_in_the_users_language(project, monkeypatch):
    monkeypatch.setenv("DETOUR_LANG", "zh-HK")
    assert "復原" in Agent("claude", project).report("python app.py", UNDEFINED, 1)


def test_with_nowhere_to_keep_a_notice_only_a_plain_command_is_advised(project, monkeypatch):
    monkeypatch.setenv("DETOUR_STATE_DIR", "/dev/null/state")
    project.write({".detour": "in the way"})
    agent, output = Agent("claude", project), "zsh:1: no matches found: a[b]\n"
    assert agent.report("python app.py", UNDEFINED, 1) == ""
    assert "`pip install 'a[b]'`" in agent.report("pip install a[b]", output, 1)


@pytest.mark.parametrize(
    "data",
    [b"", b"{", b"[]", b"\xff\xfe\0", b"[" * 100_000, b'{"cwd": 3}', b'{"cwd": "a\\u0000"}'],
    ids=range(7),
)
def test_a_malformed_payload_is_ignored(project, data):
    assert Agent("gemini", project).send_bytes(data) == {}
    assert not has_state()


@pytest.mark.parametrize("arguments", [[], ["emacs"], ["--unknown"]])
def test_wrong_arguments_never_block_the_agent(arguments):
    done = subprocess.run([HOOK, *arguments], input=b"{}", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@each_agent
def test_a_huge_output_is_read_at_both_ends(project, name):
    output = "x" * 10_000_000 + "\n" + LOCKED
    assert "index is locked" in Agent(name, project).report("git add .", output, 128)


def test_a_payload_past_the_limit_is_drained_and_ignored(project):
    assert Agent("claude", project).report("git add .", LOCKED + "x" * MAX_PAYLOAD, 128) == ""


def test_a_byte_order_mark_and_stray_bytes_do_not_hide_a_failure(project):
    payload = command_payload("claude", "git add .", f"STRAY\n{LOCKED}", 128)
    data = (
        json.dumps(payload | {"cwd": str(project.root)}).encode().replace(b"STRAY", b"\xff\\ud800")
    )
    assert "is locked" in str(Agent("claude", project).send_bytes(b"\xef\xbb\xbf" + data))


def test_fields_of_any_type_never_break_a_reader():
    chance = random.Random(8)
    odd = [None, 1, True, "", "x", [], ["a", 1], {}, {"command": {}}]
    for _ in range(3000):
        name = chance.choice(AGENTS)
        payload = chance.choice(
            [command_payload(name, "ls", "a", 1), edit_payload(name, "a", True)]
        )
        payload["cwd"] = "/"
        table = chance.choice(
            [payload, *(v for v in payload.values() if isinstance(v, dict) and v)]
        )
        table[chance.choice(list(table))] = chance.choice(odd)
        assert isinstance(read_event(agent_named(name), payload), Ran | Edit | SessionStart | None)


def test_a_quiet_hook_imports_nothing_that_diagnoses_or_runs(project):
    payload = command_payload("claude", "pytest | tail", "1 passed", 0) | {"cwd": str(project.root)}
    done = project.call(sys.executable, "-Ximporttime", HOOK, "claude", input=json.dumps(payload))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "detour.agents.commands" in imported
    assert imported.isdisjoint({"subprocess", "argparse", "detour.diagnose.reading", "mcp"})


def test_a_known_failure_is_advised_without_the_slow_imports(project):
    output = "Traceback (most recent call last):\nNameError: name 'os' is not defined\n"
    payload = command_payload("claude", "python a.py", output, 1) | {"cwd": str(project.root)}
    done = project.call(sys.executable, "-Ximporttime", HOOK, "claude", input=json.dumps(payload))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert " fix " in done.stdout and "detour.store.scene" in imported
    assert imported.isdisjoint({"pathlib", "dataclasses", "psutil", "detour.diagnose.narrowing"})


def test_a_new_session_hears_of_an_interrupted_run_but_not_its_output(project):
    project.write({"job.sh": "echo PLANTED; touch started; exec sleep 60"})
    argv = [DETOUR, "run", "--", "sh", "job.sh"]
    with subprocess.Popen(argv, cwd=project.root, stdout=subprocess.DEVNULL) as run:
        wait_until(Path(project / "started").exists)
        start = {"hook_event_name": "SessionStart", "source": "resume"}
        assert Agent("claude", project).send(start) == ""
        os.kill(run.pid, signal.SIGKILL)
    [interrupted] = project.json("status")["interrupted"]
    for name in AGENTS:
        context = Agent(name, project).send(start)
        assert f"detour resume {interrupted['run_id']}" in context
        assert "PLANTED" not in context


def test_geminis_word_for_no_output_is_not_taken_for_a_commit_hooks(project):
    assert Agent("gemini", project).report("git commit -m x", "", 1) == ""


def test_an_undefined_name_that_ruff_reports_is_offered_its_fix(project):
    output = "app.py:1:7: F821 Undefined name `os`\nFound 1 error.\n"
    assert "`detour fix " in Agent("claude", project).report("ruff check", output, 1)


def test_output_that_the_agent_cut_is_read_from_its_saved_file(project, tmp_path):
    start = "noise\n" * 5000
    (saved := tmp_path / "saved.txt").write_text(start * 50 + UNDEFINED)
    payload = command_payload("claude", "python app.py | cat", start, 0)
    agent = Agent("claude", project)
    for path, is_advised in ((saved, True), (tmp_path / "gone", False), (tmp_path, False)):
        payload["tool_response"]["persistedOutputPath"] = str(path)
        assert ("detour fix" in agent.send(payload)) == is_advised


@pytest.mark.parametrize("length", [10, 300_000])
def test_codexs_exit_code_and_folder_are_in_its_transcript(tmp_path, length):
    items = [
        {"id": "call-1", "output": "x" * length, "exit_code": 3},
        {"id": "call-10", "exit_code": 0},
    ]
    rows = [{"payload": {"cwd": str(tmp_path)}}, *({"payload": {"item": item}} for item in items)]
    (transcript := tmp_path / "rollout.jsonl").write_text(
        "".join(f"{json.dumps(row)}\n" for row in rows) + '{"torn": "call-1'
    )
    payload = command_payload("codex", "make", "", 3) | {
        "cwd": "/",
        "transcript_path": str(transcript),
    }
    read = [
        read_event(agent_named("codex"), payload | {"tool_use_id": call})
        for call in ("call-1", "call-10", "call-2", "")
    ]
    assert [event.exit_code for event in read] == [3, 0, None, None]
    assert (read[0].cwd, read[0].directory) == (str(tmp_path), "/")


def test_copilots_payload_is_not_taken_for_a_pass_by_claudes_hook():
    payload = command_payload("copilot", "pytest", "1 failed", 1) | {"cwd": "/"}
    assert read_event(agent_named("claude"), payload) is None


def test_a_run_of_another_git_command_is_not_taken_for_the_agents(tmp_path):
    ours = Team(tmp_path).ours
    ours.git("switch", "-qc", "new")
    ours.detour("run", "--", "git", "push")
    assert Agent("claude", ours).run("git fetch") == ""


def test_a_push_whose_remote_was_cut_off_is_still_given_a_command(tmp_path):
    team = Team(tmp_path)
    team.ours.git("switch", "-qc", "new")
    [command] = re.findall("`(git .*)`", Agent("claude", team.ours).run("git push 2>&1 | tail -3"))
    assert team.ours.call("sh", "-c", command).returncode == 0
    assert team.remote.git("branch", "--list", "new")
