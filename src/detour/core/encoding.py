"""Text from bytes, as people's editors and shells really save it."""

import codecs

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


def decode_document(data: bytes) -> str:
    """Read a file that Detour never writes back: by its BOM, else UTF-8, else Windows-1252."""
    mark, encoding = mark_of(data)
    if mark:
        return data[len(mark) :].decode(encoding, "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")
