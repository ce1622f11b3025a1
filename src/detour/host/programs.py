"""Run a helper program (a linter, an installer, git) out of sight, within bounds."""

import contextlib
import os
import select
import signal
import subprocess
from collections.abc import Mapping, Sequence
from typing import IO, TYPE_CHECKING, NamedTuple

from detour.host.marks import marked

if TYPE_CHECKING:  # an agent's hook imports this module, and has a time budget
    from pathlib import Path

DEFAULT_TIMEOUT = 600.0
MAX_OUTPUT = 64 * 2**20


class Completed(NamedTuple):
    code: int  # 127 if the program is missing, 126 if it cannot start, 124 if it ran out of time
    stdout: bytes
    stderr: bytes
    timed_out: bool = False

    @property
    def ok(self) -> bool:
        return self.code == 0

    @property
    def text(self) -> str:
        """Stdout without its last line break, decoded so that file names survive."""
        return os.fsdecode(self.stdout).removesuffix("\n")

    @property
    def output(self) -> str:
        """Both streams, for a message or a diagnosis."""
        return (self.stdout + self.stderr).decode(errors="replace")


def run_tool(
    argv: "Sequence[str | Path]",
    cwd: "str | Path",
    *,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Completed:
    """Run without a terminal, in a process group that ends with the deadline or an interrupt.

    `env` is the whole environment. Output goes through files: a pipe would stay open for as long
    as any daemon that the tool starts.
    """
    env = marked(os.environ if env is None else env)
    with _scratch() as given, _scratch() as out, _scratch() as err:
        given.write(stdin)
        given.seek(0)
        try:
            child = subprocess.Popen(
                argv, cwd=cwd, env=env, stdin=given, stdout=out, stderr=err, start_new_session=True
            )
        except (OSError, ValueError) as error:
            code = 127 if isinstance(error, FileNotFoundError) else 126
            return Completed(code, b"", os.fsencode(str(error)))
        finished = _supervise(child, timeout)
        out.seek(0)
        err.seek(0)
        code = child.returncode if finished else 124
        return Completed(code, out.read(MAX_OUTPUT), err.read(MAX_OUTPUT), not finished)


def _scratch() -> IO[bytes]:
    if hasattr(os, "memfd_create"):  # works on a full disk, and with no writable temporary folder
        return open(os.memfd_create("detour"), "w+b")
    import tempfile

    return tempfile.TemporaryFile()


def _supervise(child: subprocess.Popen[bytes], timeout: float | None) -> bool:
    try:
        return _wait(child, timeout)
    finally:
        if child.returncode is None:
            _end_family(child)


def _wait(child: subprocess.Popen[bytes], timeout: float | None) -> bool:
    if timeout is not None:
        # With a deadline, Popen.wait polls, and notices the end up to 50 ms late.
        with contextlib.suppress(AttributeError, OSError), open(os.pidfd_open(child.pid)) as ended:
            watch = select.poll()
            watch.register(ended)
            timeout = None if watch.poll(timeout * 1000) else 0
    try:
        child.wait(timeout)
    except subprocess.TimeoutExpired:
        return False
    return True


def _end_family(child: subprocess.Popen[bytes]) -> None:
    """Returns when its helpers are gone too: git dies at once, while they remove their locks."""
    try:
        from detour.host import descendants

        descendants.end(lambda: descendants.family(child.pid))
    finally:  # also on a second interrupt, and where the system lists no processes
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
