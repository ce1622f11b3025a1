"""A process that works for another, and leaves nothing running once that one stops or is killed.

Its input is the lifeline: a thread reads it to the end, and then calls `interrupt`. The main
thread rolls back what it was doing, and calls `end_the_rest`.
"""

import os
import signal
import threading
import time

from detour.host import marks

GRACE = 1.0  # seconds for a step to end by itself at Ctrl-C


def new_mark() -> tuple[str, dict[str, str]]:
    """A mark for such a process and all that it starts, and the variable that gives it one."""
    mark = f"lifeline.{os.urandom(6).hex()}"
    return mark, {marks.VARIABLE: " ".join([*marks.inherited(), mark])}


def interrupt() -> None:
    """Ctrl-C for the main thread, which passes it on to its step. What outlasts that is ended."""
    from detour.host import descendants

    # Only these: what the main thread starts from now on is its rollback.
    running = descendants.family(os.getpid(), marks.inherited()[-1])
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    time.sleep(GRACE)
    descendants.end(lambda: list(filter(descendants.is_alive, running)))


def end_the_rest() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from detour.host import descendants

    descendants.end(lambda: descendants.family(os.getpid(), marks.inherited()[-1]))
