"""A pseudo-terminal that stands in for one of Detour's outputs, so that the step keeps its colours.

The step keeps the real terminal as its input and its controlling terminal. Full-screen programs
set modes on their output, so those are copied to the real one; a pager also reads keys from it.
"""

import contextlib
import os
import termios

from detour.light import Any

_OUTPUT = 1  # the index of the output flags


class StandIn:
    def __init__(self, real: int) -> None:
        self.real = real
        self.master, self.slave = os.openpty()
        self._original = termios.tcgetattr(real)
        modes = termios.tcgetattr(real)
        modes[_OUTPUT] &= ~termios.OPOST  # the real terminal does that, once
        termios.tcsetattr(self.slave, termios.TCSANOW, modes)
        self._resting = self._seen = termios.tcgetattr(self.slave)
        self._feeds_pager = False
        self.resize()

    @property
    def is_taken_over(self) -> bool:
        return self._seen != self._resting

    @property
    def keyboard(self) -> int | None:
        """The descriptor whose input should be passed on, while a pager is reading."""
        return self.real if self._feeds_pager else None

    def resize(self) -> None:
        with contextlib.suppress(termios.error):
            termios.tcsetwinsize(self.master, termios.tcgetwinsize(self.real))

    def follow(self, pid: int) -> None:
        """Copy to the real terminal any change of mode that the step has made."""
        try:
            modes = termios.tcgetattr(self.master)
        except termios.error:
            return
        if modes != self._seen:
            self._seen = modes
            self._feeds_pager = self.is_taken_over and _has_pager(pid)
            self._set(modes if self.is_taken_over else self._original)

    def pass_keys(self) -> None:
        with contextlib.suppress(OSError):
            keys = os.read(self.real, 1024)
            self._feeds_pager = bool(keys)
            os.write(self.master, keys)

    def restore(self) -> None:
        if self.is_taken_over:
            self._set(self._original)

    def take_up_again(self) -> None:
        """After a stop: the shell has set its own modes, and the window may have changed."""
        self._seen, self._feeds_pager = self._resting, False
        self.resize()

    def _set(self, modes: list[Any]) -> None:
        modes = list(modes)
        modes[_OUTPUT] |= self._original[_OUTPUT] & termios.OPOST
        with contextlib.suppress(termios.error):
            termios.tcsetattr(self.real, termios.TCSANOW, modes)


def _has_pager(pid: int) -> bool:
    import psutil

    from detour.host.descendants import family
    from detour.host.unattended import PAGERS

    try:
        return any(process.name() in PAGERS for process in family(pid))
    except psutil.Error:
        return False
