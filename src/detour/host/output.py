"""Keep the start and the end of any amount of output, in memory and in a run's log."""

import contextlib
import os
import time
from collections import deque

from detour.core.redaction import redact

KEPT_HEAD, KEPT_TAIL = 2**20, 3 * 2**20
MAX_LOG = 8 * 2**20
FLUSH_INTERVAL = 0.1
GAP = b"\n[...]\n"
_MAX_OPEN_LINE = 16 * 1024


def size_of(path: str | None) -> int:
    try:
        return os.path.getsize(path or "")
    except OSError:
        return 0


class Clip:
    """The first and the last bytes of a stream."""

    def __init__(self, head: int = KEPT_HEAD, tail: int = KEPT_TAIL) -> None:
        self.size = 0
        self._head, self._head_limit = bytearray(), head
        self._tail: deque[bytes] = deque()
        self._tail_size, self._tail_limit = 0, tail

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        if len(self._head) < self._head_limit:
            self._head += chunk
            return
        if self._tail and len(self._tail[-1]) + len(chunk) < 4096:
            self._tail[-1] += chunk  # a million tiny writes must not become a million objects
        else:
            self._tail.append(chunk)
        self._tail_size += len(chunk)
        while self._tail_size - len(self._tail[0]) >= self._tail_limit:
            self._tail_size -= len(self._tail.popleft())

    def __bytes__(self) -> bytes:
        head, tail = bytes(self._head), b"".join(self._tail)
        return head + tail if len(head) + len(tail) == self.size else _join(head, tail)


def _join(head: bytes, tail: bytes) -> bytes:
    """Drop the torn lines beside a gap: half a secret would pass the redaction."""
    return head[: head.rfind(b"\n", -_MAX_OPEN_LINE)] + GAP + tail[_line_end(tail) :]


def _line_end(data: bytes) -> int:
    return data.find(b"\n", 0, _MAX_OPEN_LINE) + 1


class Log:
    """A redacted, capped file that is never more than a moment behind the output."""

    def __init__(self, path: str | None) -> None:
        self.path = path
        if path:  # results and reports name it, however silent the run
            try:
                os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
            except OSError:
                self.path = None
        self._pending = self._empty()
        self._flushed_at = 0.0
        # A line that has not ended is written, then written again whole, to be redacted whole.
        self._open_line, self._open_size = b"", 0

    @staticmethod
    def _empty() -> Clip:
        return Clip(KEPT_HEAD // 2, KEPT_HEAD)

    @property
    def is_behind(self) -> bool:
        return self._pending.size > 0

    def add(self, chunk: bytes) -> None:
        self._pending.add(chunk)
        if time.monotonic() - self._flushed_at >= FLUSH_INTERVAL:
            self.flush()

    def flush(self) -> None:
        pending, self._pending = self._pending, self._empty()
        if self.path and pending.size:
            with contextlib.suppress(OSError):
                self._write(self.path, self._open_line + bytes(pending))
        self._flushed_at = time.monotonic()

    def _write(self, path: str, data: bytes) -> None:
        cut = data.rfind(b"\n") + 1
        if (key := data.rfind(b"-----BEGIN")) > data.rfind(b"-----END"):
            cut = min(cut, key)  # a private key is one secret over many lines
        if len(data) - cut > _MAX_OPEN_LINE:
            cut = len(data)
        whole, rest = _redacted(data[:cut]), _redacted(data[cut:])
        with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
            end = max(0, file.seek(0, os.SEEK_END) - self._open_size)
            if end + len(whole) > MAX_LOG:
                head = os.pread(file.fileno(), KEPT_HEAD, 0)
                whole = _join(head, os.pread(file.fileno(), KEPT_HEAD, end - KEPT_HEAD)) + whole
                end = 0
            file.seek(end)
            file.write(whole + rest)
            file.truncate()
        self._open_line, self._open_size = data[cut:], len(rest)


def _redacted(data: bytes) -> bytes:
    return redact(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")
