"""Modules that Python or setuptools no longer ships, and what takes their place."""

from detour.text import Message, say

# The last Python that had it, what to use, and the distribution that still provides it.
_RETIRED = {
    "distutils": (11, "setuptools, sysconfig, shutil, packaging", "setuptools"),
    "imp": (11, "importlib", "zombie-imp"),
    "asyncore": (11, "asyncio", "pyasyncore"),
    "asynchat": (11, "asyncio", "pyasynchat"),
    "smtpd": (11, "aiosmtpd", "standard-smtpd"),
    "cgi": (12, "urllib.parse, email.message", "legacy-cgi"),
    "cgitb": (12, "traceback", "legacy-cgi"),
    "crypt": (12, "hashlib, bcrypt", "crypt-r"),
    "imghdr": (12, "filetype, puremagic", "standard-imghdr"),
    "sndhdr": (12, "filetype, puremagic", "standard-sndhdr"),
    "pipes": (12, "shlex.quote, subprocess", "standard-pipes"),
    "telnetlib": (12, "telnetlib3", "standard-telnetlib"),
    "uu": (12, "base64", "standard-uu"),
    "audioop": (12, "", "audioop-lts"),
    "aifc": (12, "", "standard-aifc"),
    "chunk": (12, "", "standard-chunk"),
    "sunau": (12, "", "standard-sunau"),
    "xdrlib": (12, "", "standard-xdrlib"),
    "mailcap": (12, "mimetypes", "standard-mailcap"),
    "nntplib": (12, "pynntp", "standard-nntplib"),
    "spwd": (12, "python-pam", ""),
    "lib2to3": (12, "libcst, parso", ""),
}


def retired(module: str, python: tuple[int, ...]) -> Message | None:
    top = module.partition(".")[0]
    if top == "pkg_resources":
        instead = "importlib.metadata, importlib.resources"
        since, stopgap = "setuptools 82", "setuptools<81"
    elif top in _RETIRED and python > (3, _RETIRED[top][0]):
        last, instead, stopgap = _RETIRED[top]
        since = f"Python 3.{last + 1}"
    else:
        return None
    if not instead:
        return say("drift.retired_as_it_was", module=top, since=since, stopgap=stopgap)
    others = instead.split(", ")
    if not stopgap:
        return say("drift.retired_for_good", module=top, since=since, instead=others)
    return say("drift.retired", module=top, since=since, instead=others, stopgap=stopgap)
