"""The time of the installed hook, as a multiple of `python -c pass`. Cases take turns."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from measuring import TOOLS, aim, options, own_place

ROUNDS = options(__doc__).pick(1, 20, 100)
HOOK = [str(TOOLS / "detour-hook"), "claude"]
LOCKED = "Exit code 128\nfatal: Unable to create '.git/index.lock': File exists.\n"
NAME_ERROR = """Exit code 1
Traceback (most recent call last):
  File "app.py", line 1, in <module>
NameError: name 'os' is not defined
"""
PASSED = {"stdout": "....\n4 passed in 0.02s\n", "stderr": "", "interrupted": False}
CLEAN = PASSED | {"stdout": "On branch main\nnothing to commit, working tree clean\n"}
WARNED = PASSED | {"stdout": "a.py::test_error PASSED\n  a.py:3: UserWarning: old\n1 passed in 1s"}
# Name: the target, the command, what the agent reports, and whether the session goes on.
CASES = {
    "nothing to say": (2.5, "pytest -q | tail", {"tool_response": PASSED}, False),
    "nothing to say, git": (2.5, "git commit -am x && git status", {"tool_response": CLEAN}, False),
    "nothing to say, a warning": (2.5, "pytest -v | tail", {"tool_response": WARNED}, False),
    "nothing to say, a batch": (2.5, "", {"hook_event_name": "PostToolBatch"}, False),
    "known failure, git": (5, "git add .", {"error": LOCKED}, False),
    "known failure, Python": (5, "python app.py", {"error": NAME_ERROR}, False),
    "known failure in a loop": (5, "git add -A", {"error": LOCKED}, True),
}


def payload(cwd: str, session: str, command: str, report: dict[str, object]) -> bytes:
    event = "PostToolUseFailure" if "error" in report else "PostToolUse"
    fields = {"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": command}}
    return json.dumps({"cwd": cwd, "session_id": session, **fields, **report}).encode()


def timed(argv: list[str], stdin: bytes) -> tuple[float, bytes]:
    start = time.perf_counter()
    done = subprocess.run(argv, input=stdin, stdout=subprocess.PIPE, check=True)
    return time.perf_counter() - start, done.stdout


def measure(folder: str) -> dict[str, float]:
    project = f"{folder}/project"
    subprocess.run(["git", "init", "-q", project], check=True)
    for number in range(200):
        Path(project, f"module_{number}.py").touch()
    times: dict[str, list[float]] = {name: [] for name in ("bare", *CASES)}
    for number in range(ROUNDS + 1):
        times["bare"].append(timed([sys.executable, "-c", "pass"], b"")[0])
        for name, (_, command, report, goes_on) in CASES.items():
            session = "one" if goes_on else str(number)
            seconds, reply = timed(HOOK, payload(project, session, command, report))
            if (b"detour: " in reply) != ("error" in report):
                sys.exit(f"{name}: unexpected reply {reply!r}")
            times[name].append(seconds)
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def main() -> None:
    with own_place() as folder:
        medians = measure(str(folder))
    bare = medians.pop("bare")
    print(f"{'python -c pass':<25}{bare * 1000:6.1f} ms  (median of {ROUNDS})")
    for name, seconds in medians.items():
        verdict = aim(seconds / bare, CASES[name][0], "x")
        print(f"{name:<25}{seconds * 1000:6.1f} ms  {seconds / bare:.2f}x  {verdict}")


if __name__ == "__main__":
    main()
