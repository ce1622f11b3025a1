"""A document that is too long to decode at once: one emoji makes 60 MB take 240."""

import codecs
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from detour.core.encoding import encoding_of


class LongDocument:
    """It is kept compressed, and reads as `decode_document` would read it."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        """The first chunk has to hold the BOM, if there is one."""
        self._packed = [zlib.compress(chunk, 1) for chunk in chunks]
        self._mark, self._encoding = encoding_of(map(zlib.decompress, self._packed))

    def __iter__(self) -> Iterator[str]:
        chunks = map(zlib.decompress, self._packed)
        first = next(chunks, b"").removeprefix(self._mark)
        return codecs.iterdecode(chain([first], chunks), self._encoding, "replace")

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
