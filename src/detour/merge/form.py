"""How a file is saved, apart from what it says. Rules see only text with plain line ends."""

import codecs
from typing import NamedTuple

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class Form(NamedTuple):
    mark: bytes  # the byte order mark
    crlf: bool  # every line ends so; in a mixed file each line keeps its own ending
    unended: bool  # the last line has no line break

    def encode(self, text: str) -> bytes:
        text = text.removesuffix("\n") if self.unended else text
        text = text.replace("\n", "\r\n") if self.crlf else text
        return self.mark + text.encode(_MARKS.get(self.mark, "utf-8"), "surrogateescape")


class Document(NamedTuple):
    text: str
    form: Form


def decode(data: bytes) -> Document | None:
    """None for a binary file. Bytes of a legacy encoding pass through as surrogates."""
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    encoding = _MARKS.get(mark, "utf-8")
    try:
        errors = "surrogateescape" if encoding == "utf-8" else "strict"
        text = data[len(mark) :].decode(encoding, errors)
    except UnicodeDecodeError:
        return None
    if "\0" in text:
        return None
    crlf = 0 < text.count("\n") == text.count("\r\n")
    text = text.replace("\r\n", "\n") if crlf else text
    unended = text[-1:] not in ("", "\n")
    return Document(text + "\n" * unended, Form(mark, crlf, unended))


def merge_forms(base: Form, ours: Form, theirs: Form) -> Form:
    """Each property as the side that changed it has it."""
    return Form(
        theirs.mark if ours.mark == base.mark else ours.mark,
        theirs.crlf if ours.crlf == base.crlf else ours.crlf,
        theirs.unended if ours.unended == base.unended else ours.unended,
    )
