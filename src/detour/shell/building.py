"""`go run` may start a server, so only its build goes through the loop. The shell runs the rest.

Go keeps what it has built, so the command itself has little left to do.
"""

import os
import subprocess
from collections.abc import Sequence


def failing_build(argv: Sequence[str]) -> list[str] | None:
    """The command with `true` in the place of its program, if that stops at the code."""
    if any(word.startswith(("-exec", "--exec")) for word in argv):  # a later one would win
        return None
    at = argv.index("run") + 1
    build = [*argv[:at], "-exec", "true", *argv[at:]]
    env = {**os.environ, "GOPROXY": "off"}  # a download would be slow, and unseen
    done = subprocess.run(build, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    return build if done.returncode and b".go:" in done.stderr else None
