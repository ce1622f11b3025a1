"""A file's bytes as lines, and back, keeping its encoding, BOM and every line's ending."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from detour.core.encoding import decode_document, mark_of
from detour.core.errors import DetourError
from detour.patch.model import Change
from detour.text import say

MAX_BYTES = 16 * 2**20
MAX_LINES = 1_000_000  # the search gives each distinct line a code point
BOM = "\ufeff"


class Document(NamedTuple):
    lines: list[str]
    endings: list[str]  # one per line; an unterminated last line has the one it would get
    terminated: bool = True
    encoding: str = "utf-8"
    mark: bytes = b""

    @property
    def text(self) -> str:
        text = "".join(map(str.__add__, self.lines, self.endings))
        return text if self.terminated or not text else text.removesuffix(self.endings[-1])

    def encode(self) -> bytes:
        try:
            return self.mark + self.text.encode(self.encoding)
        except UnicodeEncodeError as error:
            character = f"U+{ord(error.object[error.start]):04X}"
            message = say("patch.unencodable", character=character, encoding=self.encoding)
            raise DetourError(message, "ENCODING") from None

    def changed(self, changes: Iterable[Change]) -> "Document":
        """Make changes that are in order and apart. A new line ends like its neighbour."""
        lines: list[str] = []
        endings: list[str] = []
        done = 0
        for start, end, added in changes:
            beside = start if end > start else max(start - 1, 0)
            usual = self.endings[beside] if self.endings else "\n"
            lines += self.lines[done:start] + [row.text for row in added]
            endings += self.endings[done:start] + [row.ending or usual for row in added]
            done = end
        return self._replace(lines=lines + self.lines[done:], endings=endings + self.endings[done:])

    def rewritten(self, content: str) -> "Document":
        """Other content, saved the way this file is."""
        new = _split(content.removeprefix(BOM) if self.lines or self.mark else content)
        if self.terminated + len(self.lines) > 1:  # it has a line ending to go by
            usual = Counter(self.endings).most_common(1)[0][0]
            known: dict[str, list[str]] = {}
            for line, ending in zip(reversed(self.lines), reversed(self.endings), strict=True):
                known.setdefault(line, []).append(ending)
            endings = [known[line].pop() if known.get(line) else usual for line in new.lines]
            new = new._replace(endings=endings)
        return new._replace(encoding=self.encoding, mark=self.mark)


def read_document(data: bytes) -> Document:
    mark, encoding = mark_of(data)
    for each in [encoding] if mark else ["utf-8", "cp1252", "latin-1"]:
        try:
            text = data[len(mark) :].decode(each)
        except UnicodeDecodeError:
            continue
        return _split(text)._replace(encoding=each, mark=mark)
    raise DetourError(say("patch.binary"), "BINARY_FILE")


def decode_input(data: bytes) -> str:
    """Decode an edit or new content. One diff can hold lines of files in different encodings."""
    check_size(len(data))
    if mark_of(data)[0]:
        return decode_document(data)
    try:
        return data.decode()
    except UnicodeDecodeError:
        check_size(len(data), data.count(b"\n"))
        return "\n".join(map(decode_document, data.split(b"\n")))


def check_size(size: int, lines: int = 0) -> None:
    if size > MAX_BYTES or lines > MAX_LINES:
        message = say("patch.too_large", megabytes=MAX_BYTES >> 20, lines=f"{MAX_LINES:,}")
        raise DetourError(message, "TOO_LARGE")


def split_lines(text: str) -> tuple[list[str], str]:
    """Split at line feeds, or at carriage returns if there are none; say which it was."""
    if "\0" in text:
        raise DetourError(say("patch.binary"), "BINARY_FILE")
    separator = "\r" if "\r" in text and "\n" not in text else "\n"
    check_size(len(text), text.count(separator))
    return text.split(separator), separator


def _split(text: str) -> Document:
    lines, separator = split_lines(text)
    last = lines.pop()
    endings = [separator] * len(lines)
    if "\r\n" in text:
        endings = ["\r\n" if line.endswith("\r") else "\n" for line in lines]
        lines = [line.removesuffix("\r") for line in lines]
    if last:
        lines.append(last)
        endings.append(endings[-1] if endings else "\n")
    return Document(lines, endings, terminated=not last)
