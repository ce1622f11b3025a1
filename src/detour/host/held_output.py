"""Output that is held back, so that a reader gets only the run that stands in the end."""

import os
import time

from detour.light import TYPE_CHECKING, signal

if TYPE_CHECKING:
    from detour.host.streams import Relay

MAX_BYTES = 2**20  # of one run
SECONDS = 10.0  # from a run's first output
SECONDS_FOR_A_FIX = 30.0  # between two runs
SECONDS_FOR_A_PROMPT = 0.3  # of silence
_ASKS = rb"(?s).*(?:[?:]\Z|[?:)>\]] \Z|\x1b\[\?1049h)"  # a question, or an editor's screen


class HeldOutput:
    """Of the runs of one step. A run that outgrows a limit is passed on, and streams from then."""

    def __init__(self, *, holds: bool = True) -> None:
        self.holds = holds
        self.has_begun = self.is_holding = False
        self.is_mid_line = False  # on stderr, after what was released
        self.let_failure_out = False  # that of a run which another has since replaced
        self.last_status: int | None = None
        self._ended: list[tuple[object, list[tuple[Relay, bytearray]]]] = []
        self._chunks: list[tuple[Relay, bytearray]] = []
        self._size, self._since, self._heard = 0, 0.0, 0.0

    def begin(self) -> None:
        self._set_alarm(0)
        self.let_failure_out |= bool(self.holds and self.last_status and not self.is_holding)
        self.has_begun, self.is_holding = True, self.holds
        self._chunks, self._size, self.is_mid_line = [], 0, False

    def add(self, relay: "Relay", chunk: bytes) -> None:
        if not self._chunks:
            self._since = time.monotonic()
        if not self._chunks or self._chunks[-1][0] is not relay:
            self._chunks.append((relay, bytearray()))
        self._chunks[-1][1].extend(chunk)
        self._size, self._heard = self._size + len(chunk), time.monotonic()

    @property
    def is_due(self) -> bool:
        is_old = bool(self._chunks) and time.monotonic() - self._since >= SECONDS
        return self.is_holding and (is_old or self._size > MAX_BYTES or self._is_asking())

    def _is_asking(self) -> bool:
        """Someone who could answer has to see the question, as behind `2>&1 | tee log`."""
        is_quiet = bool(self._chunks) and time.monotonic() - self._heard >= SECONDS_FOR_A_PROMPT
        if not (is_quiet and os.isatty(0)):
            return False
        import re

        return bool(re.match(_ASKS, self._chunks[-1][1]))

    def end(self, execution: object, status: int) -> None:
        self.last_status = status
        self._ended.append((execution, self._chunks))
        if status and self.is_holding:
            signal.signal(signal.SIGALRM, lambda *_: self.release())
            self._set_alarm(SECONDS_FOR_A_FIX)

    def settle_on(self, execution: object) -> None:
        """After a fix was rolled back, that is the run before it."""
        self._chunks = next((chunks for each, chunks in self._ended if each is execution), [])

    def release(self) -> str:
        """Pass on the latest run, and forget the others. Returns why it could not be written."""
        self._set_alarm(0)
        chunks, self._chunks, self._ended, self.is_holding = self._chunks, [], [], False
        gone: set[Relay] = set()
        for relay, chunk in chunks:
            if relay not in gone and not relay.deliver(bytes(chunk)):
                gone.add(relay)
                relay.close()
        if chunks:
            relay, chunk = chunks[-1]
            self.is_mid_line = relay.reaches_stderr and not chunk.endswith(b"\n")
        return next((relay.write_error for relay in gone if relay.write_error), "")

    def _set_alarm(self, seconds: float) -> None:
        if self.is_holding:
            signal.setitimer(signal.ITIMER_REAL, seconds)
