"""Read a list of repositories, as people write them."""

import os
import re
import unicodedata

from detour.core.encoding import decode_document
from detour.core.errors import DetourError
from detour.core.redaction import redact
from detour.fleet.model import Target
from detour.fleet.sources import is_url, on_disk, split_secret
from detour.text import Message, say

MAX_BYTES = 4 * 2**20
MAX_REPOSITORIES = 20_000
MAX_LINE = 4096
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))
_QUOTED = r"""["'\u201c\u2018](.+?)["'\u201d\u2019][\s,;]*+(?:#|$)"""


def read_list(file: str) -> list[Target]:
    """In the file's order, each repository once."""
    folder = os.path.dirname(os.path.abspath(file))
    targets: dict[str, Target] = {}
    for number, line in enumerate(_text(file).translate(_INVISIBLE).splitlines(), 1):
        if not (line := line.strip()) or line.startswith("#"):
            continue
        if len(line) > MAX_LINE or "\0" in line:
            raise _refusal(say("fleet.bad_line", file=file, line=number))
        if entry := line if _existing(line, folder) else _undecorated(line):
            target = _target(entry, folder)
            targets.setdefault(_identity(target.source), target)
        if len(targets) > MAX_REPOSITORIES:
            raise _too_large(file)
    if not targets:
        raise _refusal(say("fleet.empty_list", file=file))
    return list(targets.values())


def _text(file: str) -> str:
    try:
        with open(file, "rb") as opened:
            data = opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise _refusal(say("fleet.unreadable", file=file, error=error.strerror)) from error
    if len(data) > MAX_BYTES:
        raise _too_large(file)
    return decode_document(data)


def _undecorated(line: str) -> str:
    """Without a bullet, quotes, a trailing comma or a comment."""
    line = re.sub(r"^[-*]\s+", "", line)
    if quoted := re.match(_QUOTED, line):
        return quoted[1]
    return re.split(r"\s#", line, maxsplit=1)[0].strip().rstrip(",;").strip()


def _existing(entry: str, folder: str) -> str | None:
    """A relative path starts at the list's folder, or failing that at the current one."""
    spellings = dict.fromkeys((entry, *(unicodedata.normalize(f, entry) for f in ("NFC", "NFD"))))
    paths = (os.path.join(base, _expanded(each)) for base in (folder, "") for each in spellings)
    return next(filter(os.path.exists, paths), None)


def _target(entry: str, folder: str) -> Target:
    path = _existing(entry, folder)
    if path is None and is_url(entry):
        return Target(redact(split_secret(entry)[0]), on_disk(entry))
    return Target(entry, os.path.realpath(path or os.path.join(folder, _expanded(entry))))


def _expanded(entry: str) -> str:
    return os.path.expanduser(on_disk(entry))


def _identity(source: str) -> str:
    if os.path.isabs(source) or source.startswith("file:"):
        return source.rstrip("/")  # on a disk, `a` and `a.git` are two folders
    return redact(split_secret(source)[0]).rstrip("/").removesuffix(".git")


def _too_large(file: str) -> DetourError:
    size = MAX_BYTES // 2**20
    return _refusal(say("fleet.long_list", file=file, most=MAX_REPOSITORIES, size=size))


def _refusal(message: Message) -> DetourError:
    return DetourError(message, "BAD_LIST")
