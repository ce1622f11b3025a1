"""Flows, and what happens when they die."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import detour
from detour.engine.options import Options
from detour.engine.resume import resume
from detour.engine.status import status
from detour.host import machine
from detour.store.history import StoredRun
from support import wait_until
from support.runs import events, flow, is_alive, pid_in, start, trusted, watcher_of

FIRST = {"id": "first", "run": "echo first >> ran"}
LAST = {"id": "last", "run": "echo last >> ran"}
HANGS_ONCE = {
    "id": "slow",
    "type": "build",
    "run": "[ -e pid ] || { echo halfway; setsid sleep 60 & echo $! > pid; sleep 60; }",
}


def codes(project, *flags):
    return [issue["code"] for issue in project.json("doctor", *flags)["issues"]]


def killed(project, *, with_watcher=False):
    """Run the flow until a step writes `pid`, then kill Detour. Returns what it last said."""
    process = start(project, "run", stderr=subprocess.PIPE)
    pid_in(project / "pid")
    log = Path(project.json("status")["running"][0]["log"])
    wait_until(log.exists)
    if with_watcher:
        watcher_of(process).kill()
    process.kill()
    return process.communicate(timeout=60)[1].decode()


def test_steps_run_in_order_from_the_configs_folder(project):
    project.write({"detour.toml": flow(FIRST, LAST), "sub/keep": ""})
    done = project.detour("run", cwd="sub")
    assert (done.returncode, done.stdout, project.read("ran")) == (0, "", "first\nlast\n")
    assert "[2/2] last" in done.stderr
    assert "The flow passed" in done.stderr


def test_a_failed_flow_stops_and_resumes_at_its_step(project):
    project.write({"detour.toml": flow(FIRST, {"id": "gate", "run": ["cat", "ok"]}, LAST)})
    assert project.json("run")["status"] == "FAILED"
    project.write({"ok": ""})
    assert project.json("resume")["status"] == "PASSED"
    assert project.read("ran") == "first\nlast\n"
    assert project.json("resume")["error_type"] == "NOTHING_TO_RESUME"


@pytest.mark.parametrize(
    ("on_limit", "action", "code"),
    [("escalate", "ESCALATE", 1), ("advance", "ADVANCE_WITH_WARNINGS", 0)],
)
def test_at_the_limit(project, on_limit, action, code):
    config = '[detours.mend]\nmatch = "stale"\nfix = "echo x >> ../tries"\nsafety = "auto"\n'
    stale = {"id": "gen", "run": "echo stale; false", "on_limit": on_limit}
    result = trusted(project, flow(stale, LAST, extra=config)).json("run")
    assert (result["status"], result["action"]) == ("LIMIT_REACHED", action)
    assert (result["exit_code"], (project / "ran").exists()) == (code, code == 0)
    project.json("resume")
    assert project.read("../tries") == "x\nx\n"  # the attempts survive a resume
    assert "limit_reached" in [each["code"] for each in project.json("forensics")["anomalies"]]


def test_a_step_that_dies_of_a_signal_is_told_at_once_and_recorded_first(project):
    dies = {"id": "train", "type": "job", "run": "kill -SEGV $$"}
    trusted(project, flow(dies, extra='notify = "cat > told; echo $DETOUR_UNIT_ID >> told; false"'))
    done = project.detour("run")
    assert done.returncode == 128 + signal.SIGSEGV
    assert "job train crashed: killed by SIGSEGV" in done.stderr
    assert project.read("told").endswith("\ntrain\n")
    note, end = events(project, "crash-note", "unit-end")
    assert (note["event"], end["status"]) == ("crash-note", "cancelled")
    assert end["summary"] == "killed by SIGSEGV"
    assert len(project.json("status")["interrupted"]) == 1


def test_when_detour_is_killed_the_watcher_ends_its_children_and_tells(project):
    trusted(project, flow(FIRST, HANGS_ONCE, LAST, extra='notify = "cat > told"'))
    said = killed(project)
    assert "interrupted in build slow" in said
    assert "interrupted in build slow" in project.read("told")
    assert not is_alive(pid_in(project / "pid"))
    assert [each["unit_id"] for each in events(project, "crash-note")] == ["slow"]
    assert [each["unit_id"] for each in events(project, "unit-end")] == ["first"]

    report = project.detour("run", "--", "true").stderr
    for part in ("build slow", "PID", "| halfway", "output.log", "detour resume", "killed"):
        assert part in report
    assert project.detour("run", "--", "true").stderr == ""
    assert [each["unit_id"] for each in project.json("status")["interrupted"]] == ["slow"]
    assert [each["code"] for each in project.json("forensics")["anomalies"]] == [
        "start_without_end",
        "crash",
    ]
    assert project.json("resume")["status"] == "PASSED"
    assert project.read("ran") == "first\nlast\n"
    assert project.json("status")["interrupted"] == []


def test_a_report_does_not_quote_an_earlier_steps_output(project):
    steps = {"id": "lint", "run": "echo all clean"}, {"id": "migrate", "run": "kill -9 $PPID"}
    project.write({"detour.toml": flow(*steps)}).detour("run")
    [report] = project.json("status")["interrupted"]
    assert (report["unit_id"], report["last_output"]) == ("migrate", "")


def test_without_the_watcher_resume_and_doctor_find_the_survivors(project, monkeypatch):
    project.write({"detour.toml": flow(HANGS_ONCE)})
    killed(project, with_watcher=True)
    assert "left running" in project.json("resume")["message"]
    assert codes(project) == ["surviving_children", "stale_crash_lock"]
    assert codes(project, "--fix") == codes(project) == []
    assert not is_alive(pid_in(project / "pid"))
    monkeypatch.setattr(machine, "boot_id", lambda: "another boot")
    assert str(status(str(project.root)).interrupted[0].cause) == "the machine restarted"
    assert project.detour("status", "--dismiss", "all").returncode == 0
    assert project.json("status")["interrupted"] == []


def test_resume_notices_a_changed_config_and_a_step_that_must_not_repeat(project):
    project.write({"detour.toml": flow(HANGS_ONCE | {"repeat": False})})
    killed(project)
    project.write({"detour.toml": flow(HANGS_ONCE | {"repeat": False}, LAST)})
    assert "has changed" in project.json("resume")["message"]
    assert "--allow repeat" in project.json("resume", "--yes")["message"]
    assert project.json("resume", "--yes", "--allow", "repeat")["status"] == "PASSED"
    assert project.read("ran") == "last\n"


def test_a_half_applied_fix_is_reported_and_rolled_back(project):
    fix = "[ -e pid ] || { echo half > gen; echo new > extra; echo $$ > pid; sleep 60; }"
    config = f'[detours.regen]\nmatch = "stale"\nfix = "{fix}"\nsafety = "auto"\n'
    project.commit({"gen": "old\n", ".gitignore": "pid\n"})
    trusted(project, flow({"id": "check", "run": "echo stale; false"}, extra=config))
    assert "Half-applied fix: regen" in killed(project)
    assert "half_applied_fix" in codes(project)
    assert "Rolled back the half-applied regen" in project.detour("resume").stderr
    assert (project.read("gen"), (project / "extra").exists()) == ("old\n", False)


def test_ctrl_c_is_no_crash_and_a_live_run_is_never_called_dead(project):
    project.write({"detour.toml": flow({"id": "slow", "run": "echo $$ > pid; exec sleep 60"})})
    process = start(project, "run")
    pid_in(project / "pid")
    process.send_signal(signal.SIGSTOP)
    found = project.json("status")
    assert ([run["unit_id"] for run in found["running"]], found["interrupted"]) == (["slow"], [])
    assert codes(project) == []
    process.send_signal(signal.SIGCONT)
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == -signal.SIGINT
    assert events(project, "crash-note") == project.json("status")["interrupted"] == []


def test_a_unit_of_ones_own_records_before_it_tells_and_never_hides_the_error(project):
    told = []

    def notify(text):
        told.append((text, [each["event"] for each in events(project, "crash-note", "unit-end")]))
        raise OSError("the notifier is down")

    unit = detour.unit("plan-slice", "M008/S09", notify=notify, cwd=project.root)
    with pytest.raises(ValueError, match="no plan"), unit:
        raise ValueError("no plan")
    [(text, recorded)] = told
    assert "plan-slice M008/S09 crashed: ValueError: no plan" in text
    assert recorded == ["crash-note", "unit-end"]


def test_a_unit_may_have_a_number_for_its_id(project):
    with pytest.raises(ValueError), detour.unit("job", 42, cwd=project.root):
        raise ValueError
    assert [each["unit_id"] for each in events(project, "crash-note")] == ["42"]


def test_a_full_disk_does_not_hide_a_units_error(project):
    code = (
        "import detour, resource, signal\n"
        "with detour.unit('job', 'one'):\n"
        "    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))\n"
        "    raise KeyError('the original')"
    )
    said = project.call(sys.executable, "-c", code).stderr
    assert "job one crashed" in said
    assert said.endswith("KeyError: 'the original'\n")


def test_a_killed_program_of_ones_own_is_reported(project):
    code = "import detour, os\nwith detour.unit('plan-slice', 'S1'): os.kill(os.getpid(), 9)"
    assert "interrupted in plan-slice S1" in project.call(sys.executable, "-c", code).stderr
    assert project.json("status")["interrupted"][0]["unit_type"] == "plan-slice"


REGENERATE = """
[detours.regen]
match = "stale"
fix = "echo new > a; sleep 0.02; echo new > b"
changes = ["a", "b"]
safety = "auto"
"""
STEPS = {
    "one": "sleep 0.02",
    "two": "grep -q new a || { echo stale; false; }",
    "three": "sleep 0.02",
}


def kill_at(project, delay):
    """Returns the ids of Detour's descendants at that moment, or None if it had already ended."""
    process = start(project, "run", stderr=subprocess.DEVNULL)
    wait_until((project / "ran").exists)
    time.sleep(delay)
    process.send_signal(signal.SIGSTOP)
    family = psutil.Process(process.pid).children(recursive=True) if process.poll() is None else []
    process.kill()
    return family if process.wait() else None


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.long
def test_a_flow_killed_at_200_random_moments_always_recovers(project, seed):
    steps = ({"id": name, "run": f"echo {name} >> ran; {line}"} for name, line in STEPS.items())
    trusted(project, flow(*steps, extra=REGENERATE))
    project.write({"a": "old\n", "b": "old\n", ".gitignore": "ran\n"})
    rng, root, kills, span = random.Random(seed), str(project.root), 0, 0.3
    while kills < 25:
        project.write({"a": "old\n", "b": "old\n"})
        (project / "ran").unlink(missing_ok=True)
        family = kill_at(project, rng.uniform(0, span))
        wait_until(lambda: not status(root).running)  # a child between fork and exec has its lock
        found = status(root).interrupted  # waits for the watcher
        span *= 1.05 if found else 0.8  # so that the moments cover the flow on any machine
        if not found:
            continue
        kills += 1
        [report] = found
        assert not [each for each in family if _is_step(each)]
        journal = [each.stored for each in StoredRun(os.path.dirname(report.log)).events]
        finished = [each["unit_id"] for each in journal if each["event"] == "unit-end"]
        assert report.unit_id == [*STEPS, "three"][len(finished)]
        started = project.read("ran").split()
        assert [*STEPS].index(report.unit_id) - [*STEPS].index(started[-1]) in (0, 1)
        if all(each["event"] != "run-end" for each in journal):
            assert resume(None, root, Options()).exit_code == 0
        else:
            project.detour("status", "--dismiss", "all")
        assert not set(project.read("ran").split()[len(started) :]) & set(finished)
        assert (project.read("a"), project.read("b")) == ("new\n", "new\n")


def _is_step(process):
    try:
        return is_alive(process.pid) and process.name() in ("sh", "sleep", "grep")
    except psutil.Error:
        return False


@pytest.mark.parametrize("changes", ["", 'changes = ["gen", "new*"]'])
def test_work_done_after_a_reboot_is_never_taken_for_the_fixs(project, changes):
    fix = "echo half > gen; echo half > new1; echo $$ > pid; exec sleep 60"
    config = f'[detours.regen]\nmatch = "stale"\nfix = "{fix}"\nsafety = "auto"\n{changes}\n'
    project.commit({"gen": "old\n", "other": "old\n", ".gitignore": "pid\n"})
    trusted(project, flow({"id": "check", "run": "echo stale; false"}, extra=config))
    killed(project, with_watcher=True)
    os.kill(pid_in(project / "pid"), signal.SIGKILL)
    time.sleep(1)
    head = project.write({"gen": "mine\n", "new2": "mine\n"}).commit({"other": "mine\n"})

    assert "changed after Detour died" in project.detour("doctor", "--fix").stderr

    assert [project.read(name) for name in ("gen", "new2", "other")] == ["mine\n"] * 3
    assert project.git("rev-parse", "HEAD") == head
    assert not (project / "new1").exists()


def test_a_command_that_was_fed_input_is_not_resumed_without_it(project):
    project.detour("run", "--", "sh", "-c", "cat > out; kill -9 $PPID", input="rows\n")
    assert project.json("resume")["error_type"] == "CANNOT_RESUME"
    assert project.read("out") == "rows\n"


def test_resume_asks_when_the_flow_has_passed_since(project):
    killed(project.write({"detour.toml": flow(HANGS_ONCE)}))
    assert project.json("run")["status"] == "PASSED"
    assert "has passed since" in project.json("resume")["message"]


def test_a_forked_child_does_not_keep_a_dead_unit_alive(project):
    code = (
        "import detour, os, time\n"
        "with detour.unit('plan', 'M1'):\n"
        "    if os.fork(): os.kill(os.getpid(), 9)\n"
        "    print(os.getpid(), file=open('pid', 'w'), flush=True); time.sleep(60)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=project.root, stderr=subprocess.DEVNULL)
    child = pid_in(project / "pid")
    try:
        assert [each["unit_id"] for each in project.json("status")["interrupted"]] == ["M1"]
    finally:
        os.kill(child, signal.SIGKILL)


def test_advance_also_passes_a_step_of_which_only_part_can_be_fixed(project):
    lint = {"id": "lint", "run": "ruff check --select F541,E741 a.py", "on_limit": "advance"}
    project.commit({"a.py": "l = f'x'\n", "detour.toml": flow(lint, LAST)})
    assert project.json("run")["action"] == "ADVANCE_WITH_WARNINGS"
    assert (project.read("a.py"), project.read("ran")) == ("l = 'x'\n", "last\n")
