"""Text from bytes, as people's editors and shells really save it."""

import codecs
from collections.abc import Iterator
from itertools import chain

# As a pattern. One that was cut off has no closing quote.
JSON_STRING = r'"(?:[^"\\]++|\\.|(?!))*+"?'
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


def mark_of(data: bytes) -> tuple[bytes, str]:
    """The BOM, and the encoding of what follows it. Without one, UTF-8."""
    return next((each for each in _MARKS if data.startswith(each[0])), (b"", "utf-8"))


def encoding_of(chunks: Iterator[bytes]) -> tuple[bytes, str]:
    """As `mark_of`, but Windows-1252 for what has no BOM and is not UTF-8."""
    mark, encoding = mark_of(first := next(chunks, b""))
    if not mark:
        try:
            all(codecs.iterdecode(chain([first], chunks), encoding))  # it yields no empty piece
        except UnicodeDecodeError:
            encoding = "cp1252"
    return mark, encoding


def decode_document(data: bytes) -> str:
    """Read a file that Detour never writes back."""
    mark, encoding = encoding_of(iter([data]))
    return data[len(mark) :].decode(encoding, "replace")
