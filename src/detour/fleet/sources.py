"""Paths and URLs of repositories."""

import os
import re
from urllib.parse import urlsplit

from detour.core.redaction import redact

_URL = r"[A-Za-z][\w+.-]*+://|[^\s/:]{2,}+:[^\s\\]"  # the second is ssh's `host:path`


def is_url(text: str) -> bool:
    return re.match(_URL, text) is not None


def is_checkout(source: str) -> bool:
    """A folder to work in, unlike a URL, a bundle or a bare repository."""
    is_bare = all(os.path.exists(f"{source}/{name}") for name in ("HEAD", "objects", "refs"))
    return os.path.isabs(source) and os.path.isdir(source) and not is_bare


def on_disk(name: str) -> str:
    """Names of files are UTF-8 even where the locale is ASCII, as it may be under cron."""
    return os.fsdecode(name.encode(errors="surrogateescape"))


def short_name(source: str) -> str:
    """What `git clone` would call the folder, in characters that are safe anywhere."""
    path = redact(source).rstrip("/").removesuffix(".git").rstrip("/")
    name = re.sub(r"[^\w.-]", "_", re.split("[/:]", path)[-1])
    return on_disk(name.lstrip(".-")[:50]) or "repository"


def split_secret(source: str) -> tuple[str, str | None]:
    """The URL without its password or token, and those as a line for `git credential-store`."""
    try:
        parts = urlsplit(source)
    except ValueError:
        return source, None
    login, _, host = parts.netloc.rpartition("@")
    is_secret = ":" in login or (login and redact(source) != source)
    if parts.scheme not in ("http", "https") or not is_secret:
        return source, None
    user, _, password = login.partition(":")
    return parts._replace(netloc=host).geturl(), f"{parts.scheme}://{user}:{password}@{host}\n"
