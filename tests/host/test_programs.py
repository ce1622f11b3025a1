import shlex
import sys

import pytest

from detour.host import descendants, programs
from support.runs import is_alive, pid_in

HELPER = """
import os, signal, time

def tidy(*_):
    time.sleep(0.2)
    open("tidied", "w").close()
    os._exit(0)

signal.signal(signal.SIGTERM, {handler})
print(os.getpid(), file=open("pid", "w"), flush=True)
time.sleep(600)
"""


def interrupt_a_tool_with_a_helper(project, monkeypatch, handler):
    """The tool itself dies at once of a TERM, as git does; its helper takes longer."""
    project.write({"helper.py": HELPER.format(handler=handler)})
    wait = programs._wait

    def interrupt(*_):
        monkeypatch.setattr(programs, "_wait", wait)
        pid_in(project / "pid")
        raise KeyboardInterrupt

    monkeypatch.setattr(programs, "_wait", interrupt)
    with pytest.raises(KeyboardInterrupt):
        programs.run_tool(
            ["sh", "-c", f"{shlex.quote(sys.executable)} helper.py & wait"], project.root
        )
    return pid_in(project / "pid")


def test_a_tool_s_helper_gets_time_to_tidy_up(project, monkeypatch):
    monkeypatch.setattr(descendants, "GRACE", 60)
    helper = interrupt_a_tool_with_a_helper(project, monkeypatch, "tidy")

    assert not is_alive(helper)
    assert (project / "tidied").exists()


def test_a_helper_that_ignores_the_request_is_gone_too(project, monkeypatch):
    assert not is_alive(interrupt_a_tool_with_a_helper(project, monkeypatch, "signal.SIG_IGN"))
