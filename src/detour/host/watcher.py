"""A process that outlives Detour, to act if Detour is killed.

It is only a shell blocked on a pipe, which costs a millisecond. A line on the pipe dismisses it;
if the pipe closes without one, the shell becomes `python -m detour.engine.aftermath`.
"""

import contextlib
import fcntl
import os
import subprocess
import sys

from detour.host import forks

WATCH_LOCK = "watch.lock"  # in the run's folder
_SCRIPT = 'read -r _ || exec "$@"'


class Watcher:
    def __init__(self, run_folder: str, root: str) -> None:
        argv = ["/bin/sh", "-c", _SCRIPT, "detour-watcher", sys.executable, "-P", "-m"]
        argv += ["detour.engine.aftermath", run_folder, root]
        # Its stdout is a lock, which makes readers of a dead run wait for its note.
        with open(os.path.join(run_folder, WATCH_LOCK), "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._process = subprocess.Popen(
                argv, cwd="/", stdin=subprocess.PIPE, stdout=lock, start_new_session=True
            )
        assert self._process.stdin is not None
        self._pipe = self._process.stdin.fileno()
        forks.private.add(self._pipe)

    def dismiss(self) -> None:
        forks.private.discard(self._pipe)
        with contextlib.suppress(OSError):
            self._process.communicate(b"\n")
