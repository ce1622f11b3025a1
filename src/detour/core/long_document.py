"""A document that is too long to decode at once: one emoji makes 60 MB take 240."""

import codecs
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from detour.core.encoding import mark_of


class LongDocument:
    """It is kept compressed, and reads as `decode_document` would read it."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        """The first chunk has to hold the BOM, if there is one."""
        self._packed: list[bytes] = []
        self._encoding, mark = "utf-8", b""
        check = codecs.getincrementaldecoder("utf-8")()
        for chunk in chain(chunks, [b""]):
            if not self._packed:
                mark, self._encoding = mark_of(chunk)
                chunk = chunk[len(mark) :]
            self._packed.append(zlib.compress(chunk, 1))
            if not mark and self._encoding == "utf-8":
                try:
                    check.decode(chunk, final=not chunk)
                except UnicodeDecodeError:
                    self._encoding = "cp1252"

    def __iter__(self) -> Iterator[str]:
        packed = map(zlib.decompress, self._packed)
        return codecs.iterdecode(packed, self._encoding, "replace")

    def ends(self, size: int) -> str:
        """All of it, or else over `size` characters of its start, and as many of its end."""
        head: list[str] = []
        tail: deque[str] = deque()
        in_head = in_tail = 0
        for piece in self:
            if in_head <= size:
                head.append(piece)
                in_head += len(piece)
                continue
            tail.append(piece)
            in_tail += len(piece)
            while in_tail - len(tail[0]) > size:
                in_tail -= len(tail.popleft())
        return "".join([*head, *tail])
