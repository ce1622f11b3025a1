"""Take secrets out of text before it is stored, shown or cut: half a secret is not recognised.

Each pattern is compiled only when one of its cheap triggers is present, and its group is the
secret. None scans the same stretch more than a fixed number of times, so the time is linear.
"""

import os
import re
from functools import lru_cache
from typing import Any

MASK = "[redacted]"
_ESCAPE = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|[()][0-9A-Z]|[=>78M])"
_MIN_KNOWN_SECRET = 8
_MAX_PLAIN_WORD = 11
_MAX_SECRET = 2048  # how far past a cut a secret is followed
_WORDS = ("token", "secret", "passw", "api_key", "apikey", "api-key", "access_key", "private_key")
# Variables that tell about a secret, and hold none.
_ABOUT_A_SECRET = r"tokenizer|tokens$|_(?:name|file|path|dir|type|backend|field|header)$"
# A pattern that starts with a plain letter is searched for several times faster.
_ANY_CASE = "|".join(f"{first}(?i:{w[1:]})" for w in _WORDS for first in (w[0], w[0].upper()))
_NAME = f"(?:{_ANY_CASE})(?i:or|)(?i:d|_key|)"
# Source code: `token=None`, `TOKEN=$OTHER`, `login(password=args.password)`.
_CODE = rf"""(?:None|True|False|null|true|false)\b|"?\$[{{(A-Z_]|[A-Za-z_.]{{0,64}}?{_NAME}[,)]"""
_QUOTED = r"""'[^'\n]{1,4096}+'|"[^"\n]{1,4096}+["]"""
_BARE = r"""[^\s"'&;,(){}\[\]]{1,4096}+(?![(\[])"""
_VALUE = f"(?!{_CODE})({_QUOTED}|{_BARE})"
# After `: ` or ` = ` prose and code are likelier, so a value must look generated.
_GENERATED = r"(?=[A-Za-z+/=_-]{0,32}+\d)([\w+/=-]{16,4096}+)(?![(\[.])"

_PATTERNS: tuple[tuple[tuple[str, ...], str], ...] = (
    (("://",), r'://[^\s/:@"]{0,256}+:([^\s/"]+)@'),
    (("://",), r'https?://([^\s/:@"]{16,}+)@|https?://([^\s/:@"]{32,}+):\S{0,16}@'),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"(gh[pousr]_[A-Za-z0-9]{16,}+)"),
    (("github_pat_", "glpat-", "pypi-ag"), r"((?:github_pat_|glpat-|pypi-Ag)[\w-]{16,}+)"),
    (("npm_", "hf_"), r"\b((?:npm|hf)_[A-Za-z0-9]{30,}+)"),
    (("sk-",), r"(sk-(?<![\w-]sk-)[\w-]{20,}+)"),
    (("k_live_", "k_test_"), r"\b([sr]k_(?:live|test)_\w{20,}+)"),
    (("xox",), r"\b(xox[a-z]-[\w-]{10,}+)"),
    (("/services/t", "/webhooks/"), r"(?:slack\.com/services|discord\.com/api/webhooks)/([\w/-]+)"),
    (("akia", "asia", "aiza"), r"\b(A[KS]IA[A-Z0-9]{16}|AIza[\w-]{35})(?!\w)"),
    (("eyj",), r"(eyJ(?<![\w-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}+)"),
    (
        ("authorization",),
        r"""(?i)authorization["']?: ?["']?(?:[a-z]{1,12} )?+(?!(?:bearer|basic|string)\b)"""
        r"([\w.~+/=-]{6,}+)(?![(\[])",
    ),
    (("bearer ",), r"\b[Bb]earer ([\w.~+/=-]{16,}+)"),
    (("private key",), r"PRIVATE KEY(?: BLOCK)?-----((?:[A-Za-z0-9+/=\s]|\\n){16,}+)"),
    (_WORDS, rf"""{_NAME}(?:=(?!=)|["']: ?(?=["'])){_VALUE}"""),
    (_WORDS, rf"""{_NAME}(?:: | = )["']?{_GENERATED}"""),
    (_WORDS, rf"--(?<![\w-]--)[\w-]{{0,24}}?{_NAME} (?!-){_VALUE}"),
    (("-token: ", "-key: "), r"(?i)-(?:token|api-key): ([\w.~+/=-]{8,}+)"),
    (("curl ",), r"""(?: -u| --user)[ =]["']?[^\s:]{1,128}+:([^\s"']++)"""),
    # For any other tool, but not docker's `-u 1000:1000` or `-u node:node`.
    (
        (" -u", " --user"),
        r""" -(?:u|-user)[ =]["']?([\w.@-]++):(?!\1\b|[:/$]|\d+\b)([^\s"']{6,})""",
    ),
)


def without_escapes(output: str) -> str:
    """Output as a terminal showed it, less the colours."""
    return re.sub(_ESCAPE, "", output)


def redact(text: str) -> str:
    text = _redact_plain(text)
    if "\x1b" not in text:
        return text
    # Colour can part a secret from its label. Such a line loses its colour too.
    plain = without_escapes(text)
    if (cleaned := _redact_plain(plain)) == plain:
        return text
    versions = [each.split("\n") for each in (text, plain, cleaned)]
    if len(versions[1]) != len(versions[2]):
        return cleaned
    return "\n".join(a if b == c else c for a, b, c in zip(*versions, strict=True))


def ends(text: str, head: int, tail: int, gap: str) -> str:
    """The redacted start and end of a long text, at a cost that does not grow with its middle."""
    if len(text) <= head + tail + 4 * _MAX_SECRET:
        text = redact(text)
        if len(text) <= head + len(gap) + tail:
            return text
        return text[:head] + gap + text[len(text) - tail :]
    start, end = redact(text[: head + 2 * _MAX_SECRET]), redact(text[-tail - 2 * _MAX_SECRET :])
    # Each window may itself end in half a secret, so its margin never shows.
    start, end = start[:-_MAX_SECRET][:head], end[_MAX_SECRET:]
    return start + gap + end[max(len(end) - tail, 0) :]


def redact_json(value: Any) -> Any:
    """Redact every string in plain JSON data."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return {key: redact_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact_json(item) for item in value]
    return value


def _redact_plain(text: str) -> str:
    if len(text) >= _MIN_KNOWN_SECRET:
        for secret in _known_secrets(len(os.environ)):
            text = text.replace(secret, MASK)
    lowered = text.lower()
    for triggers, pattern in _PATTERNS:
        if any(trigger in lowered for trigger in triggers):
            text = re.sub(pattern, _mask, text)
    return text


def _mask(match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]


@lru_cache(maxsize=1)
def _known_secrets(_variables: int) -> list[str]:
    """The values of variables named like secrets. They are read again if one is added."""
    names = [name for name in os.environ if any(word in name.lower() for word in _WORDS)]
    values = [os.environ[name] for name in names if not re.search(_ABOUT_A_SECRET, name.lower())]
    return sorted(filter(_is_distinctive, values), key=len, reverse=True)


def _is_distinctive(value: str) -> bool:
    """A test database's password `postgres` is also in paths and names, which fixes need."""
    is_word = value.isalpha() and value.islower() and len(value) <= _MAX_PLAIN_WORD
    return len(value) >= _MIN_KNOWN_SECRET and not is_word and not value.startswith("/")
