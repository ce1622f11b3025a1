"""With nothing to fix, `detour run` is the bare command."""

import os
import re
import signal
import socket
import subprocess
import sys
import termios
import time
from pathlib import Path

import psutil
import pytest

from support import DETOUR, needs, wait_until
from support.runs import is_alive, pid_in, start
from support.terminal import Terminal

RUN = [DETOUR, "run", "--"]


def both_ways(argv, **options):
    runs = [subprocess.run([*prefix, *argv], timeout=60, **options) for prefix in ([], RUN)]
    return [(done.returncode, done.stdout, done.stderr) for done in runs]


@pytest.mark.parametrize(
    "line",
    [
        "echo out; echo err >&2",
        r"printf 'a\0b\377\r\n\033[31mred'",
        "cat",
        "yes | head -1",
        "locale",
        "head -c 3000000 /dev/zero",
    ],
)
def test_the_same_bytes_come_out(line):
    env = {**os.environ, "LANG": "C"}
    bare, ours = both_ways(["sh", "-c", line], input=b"typed\n", capture_output=True, env=env)
    assert ours == bare


def test_a_shared_destination_keeps_the_order():
    line = "for i in $(seq 300); do echo out$i; echo err$i >&2; done"
    bare, ours = both_ways(["sh", "-c", line], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert ours == bare


def test_extra_descriptors_reach_the_step(project):
    done = project.call("bash", "-c", f"'{DETOUR}' run -- cat <(echo passed on)")
    assert done.stdout == "passed on\n"


def test_the_exit_code_is_the_steps_and_one_line_is_added(project):
    done = project.detour("run", "--", "sh", "-c", "echo oops >&2; exit 42")
    assert (done.returncode, done.stdout) == (42, "")
    assert done.stderr == "oops\ndetour: No known fix for this failure (exit code 42).\n"


def test_programs_that_cannot_start_exit_as_in_a_shell(project):
    project.write({"plain.txt": "x", "script": "echo no shebang"})
    (project / "script").chmod(0o755)
    assert project.detour("run", "--", "no-such-program-here").returncode == 127
    assert project.detour("run", "--", "./plain.txt").returncode == 126
    assert project.detour("run", "--", "./script").stdout == "no shebang\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_reaches_the_step_and_detour_dies_by_it_silently(project, number):
    line = "echo 'NameError: name os is not defined'; echo $$ > pid; exec sleep 60"
    process = start(project, "run", "--", "sh", "-c", line, stderr=subprocess.PIPE)
    child = pid_in(project / "pid")
    process.send_signal(number)
    assert process.communicate(timeout=30)[1] == b""
    assert process.returncode == -number
    assert not is_alive(child)
    assert project.json("status") == {"running": [], "interrupted": [], "notices": []}


def test_a_step_that_handles_a_signal_keeps_its_own_status(project):
    line = "trap 'exit 7' TERM; echo $$ > pid; sleep 60 & wait"
    process = start(project, "run", "--", "sh", "-c", line)
    pid_in(project / "pid")
    process.terminate()
    assert process.wait(30) == 7


def test_a_reader_that_leaves_ends_the_step(project):
    done = project.call("bash", "-c", f"'{DETOUR}' run -- yes | head -1; echo ${{PIPESTATUS[0]}}")
    assert (done.stdout, done.stderr) == ("y\n141\n", "")


def test_a_background_process_neither_holds_detour_nor_loses_its_output(project):
    line = "(while [ ! -e go ]; do sleep 0.02; done; echo late) & echo early"
    with open(project / "out", "w") as out:
        assert start(project, "run", "--", "sh", "-c", line, stdout=out).wait(30) == 0
    project.write({"go": ""})
    wait_until(lambda: project.read("out") == "early\nlate\n")


def test_a_timeout_ends_every_descendant(project):
    line = "setsid sh -c 'trap \"\" TERM; echo $$ > far; exec sleep 60' & echo $$ > near; sleep 60"
    result = project.json("run", "--timeout", "1.5", "--", "sh", "-c", line)
    assert (result["status"], result["exit_code"]) == ("FAILED", 124)
    assert "time limit of 1.5 s" in result["handoff"]
    assert not any(is_alive(pid_in(project / name)) for name in ("near", "far"))


@pytest.mark.parametrize(
    ("code", "guess"),
    [
        ("print('Password: ', end='', flush=True); time.sleep(60)", 'the prompt "Password:"'),
        ("s = socket.create_server(('127.0.0.1', 0)); print(1); s.accept()", "serving on port"),
    ],
)
def test_an_idle_timeout_says_what_the_step_waited_for(project, code, guess):
    argv = (sys.executable, "-uc", f"import socket, time; {code}")
    result = project.json("run", "--idle-timeout", "2", "--", *argv)
    assert result["exit_code"] == 124
    assert guess in result["handoff"]


def test_output_keeps_an_idle_timeout_away(project):
    line = "for i in 1 2 3 4 5 6 7 8 9 10 11 12; do echo $i; sleep 0.2; done"
    assert project.detour("run", "--idle-timeout", "2", "--", "sh", "-c", line).returncode == 0


def test_unattended_git_does_not_wait_for_an_editor(project):
    project.commit({"a": "1"})
    project.git("config", "core.editor", "sleep 600; :")
    done = project.detour("run", "--", "git", "commit", "--amend", timeout=60)
    assert done.returncode == 0


def test_at_a_terminal_the_step_has_one_of_the_same_size(project):
    code = "import os; print([*map(os.isatty, (0, 1, 2))], os.get_terminal_size(1), input('? '))"
    screens = []
    for prefix in ([], RUN):
        with Terminal([*prefix, sys.executable, "-c", code], project.root) as terminal:
            terminal.expect("? ")
            terminal.type("hello\n")
            assert terminal.finish() == 0
            screens.append(terminal.screen)
    assert screens[0] == screens[1]
    assert b"[True, True, True] os.terminal_size(columns=90" in screens[1]


def test_ctrl_c_reaches_the_step_once(project):
    code = (
        "import signal, time; n = []; signal.signal(2, lambda *a: n.append(1)); print('ready')\n"
        "while not n: time.sleep(0.01)\n"
        "time.sleep(0.5); print('count', len(n))"
    )
    with Terminal([*RUN, sys.executable, "-c", code], project.root) as terminal:
        terminal.expect("ready")
        terminal.type("\x03")
        assert terminal.finish() == 0
        assert b"count 1" in terminal.screen


def test_a_full_screen_program_gets_single_keys_and_the_terminal_is_restored(project):
    code = (
        "import curses; print('got', curses.wrapper(lambda s: (s.addstr('ready'), s.getkey())[1]))"
    )
    with Terminal([*RUN, sys.executable, "-c", code], project.root) as terminal:
        terminal.expect("ready")
        terminal.type("x")
        terminal.expect("got x")
        assert terminal.finish() == 0
        assert termios.tcgetattr(terminal.master)[3] & termios.ICANON


def test_a_pager_gets_its_keys(project):
    with Terminal([*RUN, "sh", "-c", f"seq 500 | {needs('less')}"], project.root) as terminal:
        terminal.expect("23")
        terminal.type("G")
        terminal.expect("500")
        terminal.type("q")
        assert terminal.finish() == 0


def test_output_that_cannot_be_written_is_a_failure(project):
    with open("/dev/full", "w") as full:
        process = start(
            project, "run", "--", "echo", "precious", stdout=full, stderr=subprocess.PIPE
        )
        assert b"No space left on device" in process.communicate(timeout=30)[1]
    assert process.returncode == 1


def test_a_timeout_fires_while_the_reader_is_stalled(project):
    process = start(project, "run", "--timeout", "0.5", "--", "yes", stdout=subprocess.PIPE)
    assert process.wait(30) == 124
    process.stdout.close()


def test_with_stdout_closed_output_does_not_land_in_a_file_of_detours(project):
    project.call("sh", "-c", f"'{DETOUR}' run -- echo hi >&-")
    [lock] = Path(os.environ["DETOUR_STATE_DIR"]).rglob("lock")
    assert lock.read_bytes() == b""


def test_ctrl_z_lets_a_full_screen_program_tidy_up_first(project):
    code = (
        "import curses; print('got', curses.wrapper(lambda s: (s.addstr('ready'), s.getkey())[1]))"
    )
    project.write({"screen.py": code})
    with Terminal(["bash", "--norc"], project.root) as terminal:
        terminal.type("detour run -- python screen.py\n")
        terminal.expect("ready")
        terminal.type("\x1a")
        terminal.expect("Stopped")
        assert b"\x1b[?1049l" in terminal.screen.partition(b"Stopped")[0]
        terminal.screen = b""
        terminal.type("fg\n")
        terminal.expect("ready")
        terminal.type("x")
        terminal.expect("got x")


RAW = """
    import os, signal, sys, tty
    side = int(sys.argv[2])
    signal.signal(signal.SIGCONT, lambda *_: (tty.setraw(side), os.write(1, b"back\\r\\n")))
    tty.setraw(side)
    os.write(1, b"ready %d %d.\\r\\n" % (os.getpid(), os.getppid()))
    while (key := os.read(0, 1)) != b"x":
        os.kill(os.getpid(), getattr(signal, sys.argv[1]))
    os.write(1, b"got x\\r\\n")
"""


def stops_and_goes_on(terminal):
    terminal.expect("Stopped")
    terminal.screen = b""
    terminal.type("fg\n")
    terminal.expect("back")
    wait_until(lambda: not termios.tcgetattr(terminal.master)[3] & termios.ICANON)
    terminal.type("x")
    terminal.expect("got x")


@pytest.mark.parametrize(
    "line",
    [
        "python raw.py SIGTSTP 0",
        "python raw.py SIGSTOP 0",
        "python raw.py SIGTSTP 1",
        "detour run -- python raw.py SIGTSTP 0",
        "sh -c 'python raw.py SIGTSTP 0; true'",
    ],
)
def test_a_program_that_stops_itself_gives_the_shell_back(project, line):
    project.write({"raw.py": RAW})
    with Terminal(["bash", "--norc"], project.root) as terminal:
        terminal.type(f"detour run -- {line}\n")
        terminal.expect("ready")
        terminal.type("z")
        stops_and_goes_on(terminal)


@pytest.mark.parametrize(("whom", "number"), [(1, signal.SIGSTOP), (2, signal.SIGTSTP)])
def test_a_stop_from_outside_reaches_both_the_step_and_detour(project, whom, number):
    project.write({"raw.py": RAW})
    with Terminal(["bash", "--norc"], project.root) as terminal:
        terminal.type("detour run -- python raw.py SIGTSTP 0\n")
        terminal.expect(".\r")
        pids = re.search(rb"ready (\d+) (\d+)", terminal.screen)
        os.kill(int(pids[whom]), number)
        terminal.expect("Stopped")
        assert psutil.Process(int(pids[1])).status() == psutil.STATUS_STOPPED
        stops_and_goes_on(terminal)


def test_ctrl_z_at_a_node_prompt(project):
    with Terminal(["bash", "--norc"], project.root) as terminal:
        terminal.type(f"detour run -- {needs('node')}\n")
        terminal.expect("> ")
        terminal.type("\x1a")
        terminal.expect("Stopped")
        terminal.screen = b""
        terminal.type("fg\n")
        terminal.expect("> ")
        terminal.type("111 * 3\r")
        terminal.expect("333")
        terminal.type("\x04")


def test_a_program_that_turns_ctrl_z_down_keeps_the_terminal(project):
    code = """
        import signal, time
        seen = []
        signal.signal(signal.SIGTSTP, lambda *_: seen.append(1))
        print("ready")
        while not seen:
            time.sleep(0.01)
        time.sleep(1)
        print("count", len(seen))
    """
    project.write({"busy.py": code})
    with Terminal(["bash", "--norc"], project.root) as terminal:
        terminal.type("detour run -- python busy.py\n")
        terminal.expect("ready")
        terminal.type("\x1a")
        terminal.expect("count 1")
        assert b"Stopped" not in terminal.screen


def test_with_no_shell_to_return_to_a_stopped_step_can_be_continued(project):
    line = "echo $$ > pid; kill -STOP $$; echo carried on"
    with Terminal([*RUN, "sh", "-c", line], project.root) as terminal:
        step = psutil.Process(pid_in(project / "pid"))
        wait_until(lambda: step.status() == psutil.STATUS_STOPPED)
        time.sleep(0.6)
        assert step.status() == psutil.STATUS_STOPPED
        step.resume()
        terminal.expect("carried on")
        assert terminal.finish() == 0


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
@pytest.mark.parametrize("channel", [os.pipe, lambda: [s.detach() for s in socket.socketpair()]])
def test_the_first_write_after_the_reader_left_ends_the_step(project, stream, channel):
    reading, writing = channel()
    to = ">&2" * (stream == "stderr")
    line = f"echo one {to}; until [ -e left ]; do sleep .05; done; sleep .3; echo two {to}; >late"
    process = start(project, "run", "--", "sh", "-c", line, **{stream: writing})
    os.close(writing)
    assert os.read(reading, 4) == b"one\n"
    os.close(reading)
    project.write({"left": ""})
    assert process.wait(30) == -signal.SIGPIPE
    assert not (project / "late").exists()


@pytest.mark.parametrize(("line", "status"), [("echo one; >late", -signal.SIGPIPE), ("true", 0)])
def test_a_reader_that_left_before_the_start(project, line, status):
    reading, writing = os.pipe()
    os.close(reading)
    process = start(project, "run", "--", "sh", "-c", line, stdout=writing)
    os.close(writing)
    assert process.wait(30) == status
    assert not (project / "late").exists()


@pytest.mark.parametrize("line", ["true", "exit 3", "kill -SEGV $$"])
def test_the_log_of_a_silent_step_exists(project, line):
    assert Path(project.json("run", "--", "sh", "-c", line)["log"]).read_bytes() == b""


def test_a_crash_report_names_only_a_log_with_something_in_it(project):
    project.detour("run", "--", "sh", "-c", "kill -KILL $PPID")
    [report] = project.json("status")["interrupted"]
    assert "Log:" not in report["message"]

    Path(report["log"]).write_text("last words\n")
    assert f"Log: {report['log']}" in project.json("status")["interrupted"][0]["message"]

    Path(report["log"]).unlink()
    assert project.json("status")["interrupted"][0]["log"] is None
