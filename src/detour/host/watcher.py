"""A process that outlives Detour, to act if Detour is killed.

It is only a shell blocked on a pipe, which costs a millisecond. A line on the pipe dismisses it;
if the pipe closes without one, the shell becomes `python -m detour.engine.aftermath`.
"""

import contextlib
import fcntl
import os
import sys

from detour.host import forks
from detour.host.child import Child

WATCH_LOCK = "watch.lock"  # in the run's folder
_SCRIPT = 'cd /; read -r _ || exec "$@"'


class Watcher:
    def __init__(self, run_folder: str, root: str) -> None:
        argv = ["/bin/sh", "-c", _SCRIPT, "detour-watcher", sys.executable, "-P", "-m"]
        argv += ["detour.engine.aftermath", run_folder, root]
        # Its stdout is a lock, which makes readers of a dead run wait for its note.
        with open(os.path.join(run_folder, WATCH_LOCK), "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            reader, self._pipe = os.pipe()
            try:
                streams = (reader, lock.fileno(), 2)
                self._process = Child(argv, "", os.environ, streams, own_session=True)
            except OSError:
                os.close(self._pipe)
                raise
            finally:
                os.close(reader)
        forks.private.add(self._pipe)

    def dismiss(self) -> None:
        forks.private.discard(self._pipe)
        with contextlib.suppress(OSError):
            os.write(self._pipe, b"\n")
        os.close(self._pipe)
        self._process.wait()
