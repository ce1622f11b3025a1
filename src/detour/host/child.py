"""Start a process without importing `subprocess`, which is a tenth of Detour's start-up time.

Under glibc, `posix_spawn` leaves ignored the two signals that the C library keeps for itself, as
it does for the children of make. No program can use them, and the library sets them up again.
"""

import contextlib
import os
from collections.abc import Mapping, Sequence

from detour.light import signal


class Child:
    """`streams` are its stdin, stdout and stderr. It inherits other descriptors as from a shell."""

    def __init__(
        self,
        argv: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        streams: tuple[int, int, int],
        *,
        own_session: bool,
    ) -> None:
        self.returncode: int | None = None
        # posix_spawnp cannot change the folder, and searches our PATH and not that of `env`.
        with contextlib.suppress(NotImplementedError):
            if (not cwd or _is_here(cwd)) and env.get("PATH") == os.environ.get("PATH", ""):
                moves = [(os.POSIX_SPAWN_DUP2, s, to) for to, s in enumerate(streams) if s != to]
                self.pid = os.posix_spawnp(
                    argv[0],
                    [*argv],
                    env,
                    file_actions=moves,
                    setsid=own_session,
                    setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # which Python ignores
                )
                return
        import subprocess

        started = subprocess.Popen(
            argv,
            cwd=cwd or None,
            env=env,
            stdin=streams[0] or None,
            stdout=streams[1],
            stderr=streams[2],
            close_fds=False,
            start_new_session=own_session,
        )
        self.pid, started.returncode = started.pid, 0  # so that it leaves the waiting to us

    def poll(self) -> int | None:
        return self.wait(os.WNOHANG)

    def wait(self, options: int = 0) -> int | None:
        if self.returncode is None:
            try:
                pid, status = os.waitpid(self.pid, options)
                self.returncode = os.waitstatus_to_exitcode(status) if pid else None
            except ChildProcessError:  # SIGCHLD is ignored, or psutil has waited for it
                self.returncode = 0
        return self.returncode

    def send_signal(self, number: int) -> None:
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)


def _is_here(folder: str) -> bool:
    try:
        return os.path.samefile(folder, ".")
    except OSError:
        return False
