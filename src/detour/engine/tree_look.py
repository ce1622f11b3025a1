"""Look at the project's files while a command runs, so that nobody waits for that."""

import _thread
import contextlib

from detour.light import TYPE_CHECKING, signal

if TYPE_CHECKING:
    from detour.git.contents import Contents

_DELAY = 0.05  # seconds; what ends sooner ran no tests, and so pays nothing for this
_RUNNERS = ("tests", "runtime", "tasks", "sessions")


class TreeLook:
    def __init__(self, root: str, command: str) -> None:
        self.contents: Contents | None = None
        self._running, self._looking = _thread.allocate_lock(), _thread.allocate_lock()
        self._running.acquire()
        self._looking.acquire()
        # The thread inherits the mask, so that signals still interrupt the one that handles them.
        earlier = signal.pthread_sigmask(signal.SIG_BLOCK, range(1, 32))
        try:
            _thread.start_new_thread(self._look, (root, command))
        except RuntimeError:  # no more threads
            self._looking.release()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, earlier)

    def _look(self, root: str, command: str) -> None:
        with contextlib.suppress(Exception):  # it is only a look: files may vanish under it
            if not self._running.acquire(timeout=_DELAY) and _may_run_tests(command):
                from pathlib import Path

                import detour.engine.earlier_runs  # noqa: F401 (ready for when the command ends)
                from detour.git.contents import contents_of

                self.contents = contents_of(Path(root))
        self._looking.release()

    def command_ended(self) -> None:
        self._running.release()

    def wait(self, seconds: float) -> None:
        if self._looking.acquire(timeout=seconds):
            self._looking.release()


def is_named_a_test(command: str) -> bool:
    return "test" in command or "check" in command


def _may_run_tests(command: str) -> bool:
    from detour.core.tools import tool

    roles = {tool(word.rpartition("/")[2]).role for word in command.split()}
    is_runner = not roles.isdisjoint(_RUNNERS)
    return not command.startswith("git ") and (is_runner or is_named_a_test(command))
