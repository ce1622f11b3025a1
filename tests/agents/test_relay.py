"""What the hook says after a command that had Detour's functions inside it."""

import json
import re
import sys

import pytest

from detour import shell
from support import Project
from support.agents import HOOK, Agent, command_payload

BROKEN = {
    "price.py": 'def amount():\n    return Decimal("1.5")\n',
    "test_price.py": "from price import amount\n\n\ndef test_it():\n    assert amount()\n",
}
RED = {"test_red.py": "def test_red():\n    print('the needle')\n    assert 1 == 2\n"}


@pytest.fixture
def agent(project):
    shell.write_functions()
    return Agent("claude", project)


def execute(project, command):
    line = f"exec 2>&1; . '{shell.functions_file('bash')}'; {command}"
    return project.call("bash", "-c", line)


def run(agent, command):
    done = execute(agent.project, command)
    return agent.report(command, done.stdout, done.returncode)


def follow(project, context, verb):
    [command] = re.findall(rf"`([^`]*detour {verb} [^`]*)`", context)
    done = project.call("sh", "-c", command)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_change_that_the_agent_could_not_see_is_told_once(agent):
    agent.project.commit(BROKEN)
    execute(agent.project, "pytest -q")
    context = agent.report("pytest -q 2>/dev/null | grep passed", "1 passed", 0)
    assert "changed price.py" in context
    assert agent.report("ls", "", 0) == ""
    follow(agent.project, context, "undo")
    assert agent.project.git("diff") == ""
    assert agent.report("ls", "", 0) == ""


def test_it_is_told_beside_a_secret_too(agent):
    agent.project.commit(BROKEN)
    command = "pytest -q -o password=hunter22 >/dev/null 2>&1"
    assert "changed price.py" in run(agent, command)


def test_a_change_that_the_output_names_is_not_repeated(agent):
    agent.project.commit(BROKEN)
    assert run(agent, "pytest -q | tail") == ""


def test_a_fix_that_was_made_is_not_advised_though_its_failure_is_in_the_output(agent):
    agent.project.commit(BROKEN)
    failed = execute(agent.project, "DETOUR_OFF=1 pytest -q").stdout
    repaired = execute(agent.project, "pytest -q").stdout
    assert agent.report("pytest -q | cat", failed + repaired, 0) == ""
    assert agent.project.json("status")["notices"] == []


def test_what_changed_before_the_session_is_no_news(agent):
    execute(agent.project.write(BROKEN), "pytest -q")
    agent.send({"hook_event_name": "SessionStart"})
    assert agent.report("pytest -q", "1 passed", 0) == ""


@pytest.mark.parametrize("folder", ["other", "other one"])
def test_a_change_in_another_repository_is_told_with_its_place(agent, tmp_path, folder):
    other = Project.create(tmp_path / folder)
    other.commit(BROKEN)
    execute(other, "pytest -q")
    context = agent.report(
        f"cd '../{folder}' && pytest -q >/dev/null 2>&1".replace("'../other'", "../other"), "", 0
    )
    assert str(other / "price.py") in context
    follow(agent.project, context, "undo")
    assert other.git("diff") == ""


def test_kept_output_is_mentioned_only_when_the_failure_was_cut(agent):
    agent.project.commit(RED)
    assert run(agent, "pytest -q | tail -30") == ""
    context = run(agent, "pytest -q 2>&1 | head -1")
    assert "did not pass" in context and "detour fix" not in context
    assert "the needle" in follow(agent.project, context, "output")
    assert "detour output" not in run(agent, "DETOUR_OFF=1 pytest -q | tail -1")


def test_a_lock_inside_the_command_gets_no_flag_either(agent):
    agent.project.write({"a": "", ".git/index.lock": ""})
    context = run(agent, "git add a 2>/dev/null")
    assert "only the user" in context and "--allow" not in context


def test_a_watched_command_that_passed_keeps_the_hook_quiet_and_quick(agent):
    project = agent.project.write({"test_a.py": "def test_a():\n    pass\n"})
    execute(project, "pytest -q")
    payload = command_payload("claude", "pytest -q", "1 passed", 0) | {"cwd": str(project.root)}
    done = project.call(sys.executable, "-Ximporttime", HOOK, "claude", input=json.dumps(payload))
    assert done.stdout == "" and "detour.agents.news" in done.stderr
    assert "detour.agents.relay" not in done.stderr and " typing\n" not in done.stderr


def test_a_fix_that_only_the_checkout_showed_is_offered_too(agent):
    agent.project.commit({"Makefile": "test:\n\t./run\n", "run": "#!/bin/sh\n"})
    follow(agent.project, run(agent, "make test >/dev/null 2>&1"), "fix")
    assert execute(agent.project, "DETOUR_OFF=1 make test").returncode == 0
