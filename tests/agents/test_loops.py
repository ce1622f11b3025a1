import shutil

import pytest

from support.agents import AGENTS, Agent, command_payload
from support.remotes import hook

FAILED = "FAILED t.py::test_a - assert 1 == 2\n1 failed in 0.{}s\n"
LOOP = "3 times in a row"


@pytest.fixture
def agent(project):
    project.commit({"a.py": "a\n", ".gitignore": "build/\n"})
    return Agent(
        "claude", project.write({"docs/new.txt": "new\n", "docs/other.txt": "", "top.txt": ""})
    )


def fail(agent, times=1, command="pytest"):
    return [agent.report(command, FAILED.format(n), 1) for n in range(times)][-1]


@pytest.mark.parametrize("name", AGENTS)
def test_the_third_equal_failure_is_a_loop_and_the_agent_goes_on(project, name):
    agent = Agent(name, project)
    assert fail(agent, 2) == ""
    context = fail(agent)
    assert f"`pytest` has failed in the same way {LOOP}" in context
    assert "2 unchanged repeats" in context
    assert "continue" not in agent.reply


CHANGES = {
    "edit": lambda project: project.write({"a.py": "b\n"}),
    "edit untracked": lambda project: project.write({"docs/new.txt": "NEW\n"}),
    "delete": lambda project: (project / "a.py").unlink(),
    "delete untracked": lambda project: (project / "docs/new.txt").unlink(),
    "delete untracked at the top": lambda project: (project / "top.txt").unlink(),
    "commit": lambda project: project.git("commit", "--allow-empty", "-qm", "x"),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("after", [1, 2])
def test_a_change_to_the_tree_starts_the_count_again(agent, change, after):
    fail(agent, after)
    CHANGES[change](agent.project)
    assert fail(agent, 2) == ""
    assert LOOP in fail(agent)


def test_ignored_files_and_caches_are_no_change(agent):
    for _ in range(2):
        agent.project.write({"build/out": "x", "__pycache__/a.pyc": "x"})
        fail(agent)
    agent.project.write({"build/out": "y", "__pycache__/a.pyc": "y"}).git("status")
    assert LOOP in fail(agent)


def test_outside_git_the_files_are_walked(agent):
    shutil.rmtree(agent.project / ".git")
    fail(agent, 2)
    agent.project.write({"docs/new.txt": "NEW\n"})
    assert fail(agent, 2) == ""
    assert LOOP in fail(agent)


def test_another_failure_a_pass_or_another_session_is_no_repeat(agent):
    fail(agent, 2)
    assert fail(Agent("claude", agent.project, session="s2")) == ""
    assert agent.report("pytest", "FAILED t.py::test_b - KeyError\n", 1) == ""
    fail(agent, 2)
    agent.report("pytest", "1 passed", 0)
    assert fail(agent, 2) == ""


@pytest.mark.parametrize(
    "command", ["sleep 5 && pytest", "curl -f localhost:1", "gh pr checks 7", "grep -q up log"]
)
def test_polling_is_exempt(agent, command):
    assert [agent.report(command, "", 1) for _ in range(3)] == [""] * 3


def test_a_wait_between_the_tries_is_polling(agent):
    fail(agent, 2)
    agent.report("sleep 30", "", 0)
    assert fail(agent) == ""


def test_the_loop_names_the_fix_that_was_tried(project):
    agent = Agent("claude", project.write({".git/index.lock": "", "a": ""}))
    agent.run("git add a")
    assert project.detour("fix").returncode == 1
    agent.run("git add a")
    assert "lock-removal (needs-confirmation)" in agent.run("git add a")


def test_stopping_is_opt_in_and_then_counts_afresh(project):
    agent = Agent("gemini", project, "--stop-loops")
    fail(agent, 3)
    assert agent.reply["continue"] is False
    assert LOOP in agent.reply["stopReason"]
    assert fail(agent) == ""


def test_claude_is_stopped_by_the_first_event_that_can_stop_it(project):
    agent, batch = Agent("claude", project, "--stop-loops"), {"hook_event_name": "PostToolBatch"}
    for stops in (False, False, True, False):
        fail(agent)
        agent.send(batch)
        assert (agent.reply.get("continue") is False) == stops


def test_a_sandboxs_passing_stand_ins_are_no_change(agent):
    for _ in range(2):
        fail(agent)
        (agent.project / ".bashrc").touch()
        (agent.project / ".bashrc").unlink()
    assert LOOP in fail(agent)


def test_a_secret_in_the_command_is_neither_repeated_nor_stored(agent, isolated):
    secret = "ghp_" + "a1" * 18
    assert secret not in fail(agent, 3, f"TOKEN={secret} pytest")
    stored = [path for path in (isolated / "state").rglob("*") if path.is_file()]
    assert stored
    assert not any(secret.encode() in path.read_bytes() for path in stored)


def test_looking_at_the_tree_runs_none_of_the_repositorys_programs(agent, tmp_path):
    project = agent.project
    hook(project, "spy", f"touch {tmp_path}/ran; cat")
    project.write({".gitattributes": "* filter=spy\n", "a.py": "c\n"})
    for key in ("core.fsmonitor", "filter.spy.clean"):
        project.git("config", key, project / ".git/hooks/spy")
    assert LOOP in fail(agent, 3)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", AGENTS)
def test_the_second_failed_edit_in_a_row_is_advised_to_write_the_whole_file(project, name):
    agent = Agent(name, project)
    assert agent.edit("a.py") == agent.edit("b.py") == ""
    assert agent.edit("b.py", failed=False) == agent.edit("b.py") == ""
    context = agent.edit(str(project / "a.py"))
    assert " on a.py" in context
    assert "write the whole file" in context


@pytest.mark.parametrize("error", ["Exit code 143\nCommand timed out", "Command timed out"])
def test_a_command_that_keeps_timing_out_is_a_loop(agent, error):
    payload = command_payload("claude", "make", "", 1) | {"error": error}
    assert LOOP in [agent.send(payload) for _ in range(3)][-1]
