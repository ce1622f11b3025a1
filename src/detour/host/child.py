"""Start a process without importing `subprocess`, which is a tenth of Detour's start-up time.

`os.posix_spawn` will not do: under glibc it leaves two signals ignored.
"""

import contextlib
import errno
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import NoReturn


class Child:
    """`streams` are stdin, stdout and stderr. Other descriptors are inherited, as from a shell."""

    def __init__(
        self,
        argv: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        streams: tuple[int, int, int],
        *,
        own_session: bool,
    ) -> None:
        self.argv, self.cwd, self.env = argv, cwd, env
        self.streams, self.own_session = streams, own_session
        self.returncode: int | None = None
        # Then it costs nothing more, and there may be threads, among which a fork is unsafe.
        is_loaded = "subprocess" in sys.modules or "threading" in sys.modules
        self.pid = _with_subprocess(self) if is_loaded else _forked(self)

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


def _with_subprocess(child: Child) -> int:
    import subprocess

    started = subprocess.Popen(
        child.argv,
        cwd=child.cwd or None,
        env=child.env,
        stdin=child.streams[0],
        stdout=child.streams[1],
        stderr=child.streams[2],
        close_fds=False,
        start_new_session=child.own_session,
    )
    started.returncode = 0  # so that it leaves the waiting to us
    return started.pid


def _forked(child: Child) -> int:
    program = child.argv[0]
    folders = [""] if "/" in program else child.env.get("PATH", os.defpath).split(os.pathsep)
    paths = [os.path.join(folder, program) for folder in folders]
    # A failed exec costs as much as copying the environment, so look first where that is sure.
    paths = [path for path in paths if not os.path.isabs(path) or os.path.lexists(path)]
    reader, writer = os.pipe()
    with open(reader, "rb", 0) as complaints:
        try:
            pid = os.fork() or _become(child, paths, writer)
        finally:
            os.close(writer)
        complaint = complaints.read(2)  # nothing, once the program has started
    if complaint:
        os.waitpid(pid, 0)
        number, is_of_program = complaint
        raise OSError(number, os.strerror(number), program if is_of_program else child.cwd)
    return pid


def _become(child: Child, paths: list[str], complaints: int) -> NoReturn:
    number, is_of_program = errno.ENOENT, False
    try:
        if child.own_session:
            os.setsid()
        for standard, descriptor in enumerate(child.streams):
            os.dup2(descriptor, standard)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.chdir(child.cwd or ".")
        is_of_program = True
        for path in paths:
            try:
                os.execve(path, [*child.argv], child.env)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except PermissionError:  # a later folder may hold one that can be run
                number = errno.EACCES
    except OSError as error:
        number = error.errno or number
    finally:
        os.write(complaints, bytes((number, is_of_program)))
        os._exit(127)
