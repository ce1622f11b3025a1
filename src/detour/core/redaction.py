"""Take secrets out of text before it is stored or shown.

Each pattern is compiled only when one of its cheap triggers is present, and its group is the
secret. None can backtrack past a fixed length, so the time is linear.
"""

import os
import re
from typing import Any

MASK = "[redacted]"
_MIN_KNOWN_SECRET = 8
_WORDS = ("token", "secret", "passw", "api_key", "apikey", "api-key", "access_key", "private_key")
_NAME = rf"(?i:{'|'.join(_WORDS)})(?i:or|)(?i:d|_key|)"
_VALUE = r"""("[^"\n]{1,512}+"|'[^'\n]{1,512}+'|[^\s"'&;,(){}\[\]]++(?![(\[]))"""

_PATTERNS: tuple[tuple[tuple[str, ...], str], ...] = (
    (("://",), r"://[^\s/:@]{0,256}+:([^\s/]{1,1024})@"),
    (("://",), r"https?://([^\s/:@]{16,1024}+)[@:](?<=@)|https?://([^\s/:@]{32,1024}+):\S{0,16}@"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"(gh[pousr]_[A-Za-z0-9]{16,}+)"),
    (("github_pat_", "glpat-", "pypi-ag"), r"((?:github_pat_|glpat-|pypi-Ag)[\w-]{16,}+)"),
    (("npm_", "hf_"), r"\b((?:npm|hf)_[A-Za-z0-9]{30,}+)"),
    (("sk-", "k_live_"), r"(?<![\w-])((?:sk-|[sr]k_live_)[\w-]{20,}+)"),
    (("xox",), r"\b(xox[a-z]-[\w-]{10,}+)"),
    (("akia", "asia", "aiza"), r"\b(A[KS]IA[A-Z0-9]{16}|AIza[\w-]{35})(?!\w)"),
    (("eyj",), r"(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}+)"),
    (("authorization",), r"""(?i)authorization["']?: ?["']?(?:[a-z]{1,12} )?([\w.~+/=-]{6,}+)"""),
    (("bearer ",), r"\b[Bb]earer ([\w.~+/=-]{16,}+)"),
    (("private key",), r"PRIVATE KEY(?: BLOCK)?-----((?:[A-Za-z0-9+/=\s]|\\n){16,}+)"),
    (_WORDS, rf"""{_NAME}(?:=(?!=)|["']: ?(?=["'])){_VALUE}"""),
    (_WORDS, rf"(?<![\w-])--[\w-]{{0,24}}?{_NAME} (?!-){_VALUE}"),
    (("-token: ", "-key: "), r"(?i)-(?:token|api-key): ([\w.~+/=-]{8,}+)"),
    (("curl ",), r"""(?: -u| --user)[ =]["']?[^\s:]{1,128}+:([^\s"']++)"""),
)


def redact(text: str) -> str:
    if len(text) >= _MIN_KNOWN_SECRET:
        for secret in _known_secrets():
            text = text.replace(secret, MASK)
    lowered = text.lower()
    for triggers, pattern in _PATTERNS:
        if any(trigger in lowered for trigger in triggers):
            text = re.sub(pattern, _mask, text)
    return text


def redact_json(value: Any) -> Any:
    """Redact every string in plain JSON data."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return {key: redact_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact_json(item) for item in value]
    return value


def _mask(match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]


_seen: tuple[int, list[str]] = (-1, [])


def _known_secrets() -> list[str]:
    """The values of variables named like secrets. They are read again if one is added."""
    global _seen
    if _seen[0] != len(os.environ):
        names = [name for name in os.environ if any(word in name.lower() for word in _WORDS)]
        values = [os.environ.get(name, "") for name in names]
        secrets = [v for v in values if len(v) >= _MIN_KNOWN_SECRET and not v.startswith("/")]
        _seen = len(os.environ), sorted(secrets, key=len, reverse=True)
    return _seen[1]
