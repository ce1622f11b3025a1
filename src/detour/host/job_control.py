"""Detour's part in a shell's job control, in which it stands for the step."""

import contextlib
import os
import signal
import termios

from detour.host import machine, marks

_LOCAL_MODES = 3


def is_watched() -> bool:
    """Whether the parent, a shell or another Detour, would act on a stop. A script only waits."""
    with contextlib.suppress(OSError):
        return bool(marks.inherited()) or os.getpgid(os.getppid()) != os.getpgrp()
    return False


def stop_until_continued() -> bool:
    """False if the system did not stop us, as it does not where no shell could continue us."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT])
    handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    try:
        signal.raise_signal(signal.SIGTSTP)
        return signal.SIGCONT in signal.sigpending()
    finally:
        signal.signal(signal.SIGTSTP, handler)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def may_have_missed(pid: int) -> bool:
    """Whether a SIGTSTP that left the step running was perhaps sent to Detour alone.

    A step that handles Ctrl-Z must not get it twice, and only Linux tells whether it does.
    """
    for descriptor in (0, 1, 2):
        with contextlib.suppress(termios.error):
            can_be_typed = termios.tcgetattr(descriptor)[_LOCAL_MODES] & termios.ISIG
            return not (can_be_typed and machine.catches(pid, signal.SIGTSTP) is not False)
    return True
