"""Take secrets out of text before it is stored, shown or cut: half a secret is not recognised.

Each pattern is compiled only when one of its cheap triggers is present, and its group is the
secret. None scans the same stretch more than a fixed number of times, so the time is linear.
A possessive group ends in `|(?!)`, without which Python before 3.11.5 ends it in the wrong place.
"""

import os
from functools import lru_cache

from detour.light import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import re

MASK = "[redacted]"
_ESCAPE = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|[()][0-9A-Z]|[=>78M])"
_MIN_KNOWN_SECRET = 8
_MAX_PLAIN_WORD = 11
_MAX_SECRET = 2048  # how far past a cut a secret is followed
_KEYS = ("api_key", "apikey", "api-key", "access_key", "private_key")
_WORDS = ("token", "secret", "passw", "passphrase", *_KEYS)
_NAMED = (*_WORDS, "pass", "pwd", "_pw")
# Variables that tell about a secret, and hold none.
_ABOUT_A_SECRET = ("_name", "_file", "_path", "_dir", "_type", "_backend", "_field", "_header")
# A pattern that starts with a plain letter is searched for several times faster.
_ANY_CASE = "|".join(f"{first}(?i:{w[1:]})" for w in _WORDS for first in (w[0], w[0].upper()))
# `DB_PASS` and `--pass`, but not `bypass`, a count of passes or the shell's `PWD`.
_SHORT = (
    r"p(?<=[_-]p)(?:ass|wd)|P(?<=[_;]P)(?i:ass|wd)|P(?<!BYP)(?<!COMP)ASS(?==)"
    r"|p(?<![\w-]p)(?:ass|wd)(?==[^/])|P(?<=_P)W|P(?<=[a-z]P)(?:ass|wd)"
)
_NAME = (
    rf"""(?:(?:{_ANY_CASE})(?i:or|)(?i:d|[_-]?key(?:_base)?|)|(?:{_SHORT})(?!=\d{{1,3}}(?!\w)))"""
)
# Source code: `token=None`, `TOKEN=$OTHER`, `login(password=args.password)`, `token=read(path)`.
_CODE = (
    r"""(?:None|True|False|null|true|false)\b|"?\$(?:[{(]|[A-Z_][A-Z_0-9]{0,64}+(?![a-z]))"""
    r"|[A-Za-z_.]{0,64}?(?i:token|secret|key|pass(?:w(?:or)?d)?)[,)]"
    r"""|[A-Za-z_][\w.]{0,64}+[(\[](?:\s|[\w.=*(\[:-]{0,64}+(?:["',]|[)\]]++(?![\w#&!@$%^*])))"""
)
# What a parser calls a token: a sign such as `')'`, or after the bare word a keyword too.
_SYNTAX = (
    r"""["'][^\w\s]{1,3}["'](?!\w)|[^\w\s"']{1,3}(?!\S)"""
    r"""|(?<=[ (]token=)["']?[A-Za-z]{1,11}+["']?(?![^\s,)])"""
)
_QUOTE = r"""\\?["']"""  # it is escaped where JSON is printed inside JSON
_QUOTED = (
    r"""'(?:[^'\\\n]|\\.|(?!)){1,4096}+'|"(?:[^"\\\n]|\\.|(?!)){1,4096}+"|\\"[^"\n]{1,4096}+["]"""
)
# Punctuation is a part of the value as long as more of the value follows. After a name that is
# not in capitals, `&next=` starts the next field of a query or a connection string.
_PLAIN = r"""[^\s"'&;,)}\]]++"""
_MORE = rf"""(?:[&;,)}}\]]++|["'](?=\w)){_PLAIN}"""
_BARE = rf"""(?![({{\[])&?{_PLAIN}(?:(?![&;,][\w.-]{{1,64}}+=){_MORE}|(?!))*+"""
_VALUE = (
    rf"(?!{_CODE}|{_SYNTAX})({_QUOTED}|(?<=[A-Z]=)(?![({{\[])&?{_PLAIN}(?:{_MORE}|(?!))*+|{_BARE})"
)
# After `: ` or ` = ` prose and code are likelier, so a value must look made up.
_GENERATED = (
    r"""(?:(?=[A-Za-z+/=_-]{0,32}+\d)(?:[\w+/=-]{16}|[A-Za-z\d]{8,15}+(?![^\s"']))"""
    r"""(?![\w+/=-]{0,256}+[(\[.])"""
    r"""|(?=[^\s"']{8})(?=[\w()+=-]{0,64}+[#&!@$%^*])(?![$%*]|[#&!@^]\w{0,64}+(?<!\d)\s))"""
)
_LITERAL = r"""(?=["'][A-Za-z_. -]{0,64}+[\d#&!@$%^*])(?=.[^\s"'{]{6})"""
# Between two arguments: a space, or what a printed list has there, a line's log prefix included.
_IN_LIST = rf"""{_QUOTE}(?:,\r?\n[^\n"']{{0,120}}+|, ?b?| )(?={_QUOTE})"""
_NEXT = rf"(?: |, (?=\S++(?:, |(?<=\])))|{_IN_LIST})(?!(?:{_QUOTE})?-)"
_ARGUMENT = rf"""(?!"?\$[{{(A-Z_])({_QUOTED}|(?!\[){_PLAIN}(?:{_MORE}|(?!))*+)"""
_KEY_LINE = r"[^\n]{0,200}?(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{32}[^\n]*+"
_KEY_START = r"PRIVATE KEY(?: BLOCK)?-----"


def _option_of(program: str, option: str) -> str:
    """A short option that is a password only for this program, further on in its command."""
    between = rf"(?:(?!{program})[^\n;|&]|(?<=[,\\])\n(?:[^\n|]{{0,80}}+\|)?){{0,1024}}?"
    return rf"""{program}{between}[ "']{option}"""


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
        r"""(?i)authorization(?:["']?: ?b?["']?|["'], b?["'](?=\w++ ))"""
        r"""(?:[a-z]{1,12} |(?!))?+(?!(?:bearer|basic|string)\b)"""
        r"([\w.~+/=-]{6,}+)(?![(\[])",
    ),
    (("bearer ",), r"\b[Bb]earer ([\w.~+/=-]{16,}+)"),
    # A key's lines may each have a log's prefix, and its end may be cut off.
    (
        ("private key",),
        rf"{_KEY_START}(?=(?:[^\n]{{0,200}}+\n){{1,5}}?{_KEY_LINE})"
        r"((?:(?!PRIVATE KEY|-----END)[\s\S]|(?!)){16,16384}+)-----END",
    ),
    (
        ("private key",),
        rf"{_KEY_START}((?:[^\n]{{0,200}}+\n){{1,5}}?{_KEY_LINE}(?:\n{_KEY_LINE}|(?!))*+)",
    ),
    (("private key",), rf"{_KEY_START}((?:[A-Za-z0-9+/=\s]|\\n|(?!)){{16,}}+)"),
    (_NAMED, rf"{_NAME}(?:=(?![=>])|{_QUOTE}(?:: ?| ?=> ?)(?={_QUOTE})){_VALUE}"),
    (
        _NAMED,
        rf"""{_NAME}(?:["']\]?|: str)?[ \t]{{0,32}}+(?::=?|=>?)[ \t]{{1,32}}+"""
        rf"""(?:{_LITERAL}|(?=["']?{_GENERATED})){_VALUE}""",
    ),
    (_NAMED, rf"--(?<![\w-]--)[\w-]{{0,24}}?{_NAME}{_NEXT}{_VALUE}"),
    (
        ("mysql", "mariadb"),
        _option_of(r"m(?:(?<![\w./-]m)|(?<=bin/m))(?:ysql|ariadb)", r"-p(?!\d+:\d)") + _ARGUMENT,
    ),
    (
        ("login", "sshpass"),
        _option_of(r"(?:login(?<![\w./-]login)|sshpass)\b", rf"-p(?:{_NEXT}|=|(?=\w))") + _ARGUMENT,
    ),
    # For any other tool, a made-up word after a user's name; a port is none.
    (
        (" -u ", "'-u'", '"-u"'),
        rf"""[ "']-u{_NEXT}["']?[\w.@-]++(?:{_QUOTE},?)? ["']?-p{_NEXT}"""
        rf"""(?=["']?{_GENERATED})(?![^\s:]*+:\d|["']?/){_ARGUMENT}""",
    ),
    # Where only a space or a tag parts the name from its value: .netrc, keytool, openssl, XML.
    (_NAMED, rf"(?:password |-(?:store|key)pass | pass:)(?={_GENERATED}){_ARGUMENT}"),
    (_NAMED, rf"{_NAME}>(?![$%{{])([^<\s]{{6,256}}+)</"),
    # Most keys are no secret, so the name says what it unlocks.
    (
        ("_key", "key="),
        r"(?:(?:CRYPT(?:ION)?|SIGNING|MASTER|APP|AUTH|LICENSE)_KEY|(?:Account|Access)Key)="
        rf"{_VALUE}",
    ),
    (("cookie",), r"""[Cc]ookies?["']?[:=] ?\{(["'][^{}\n]{8,4096}+)\}"""),
    (("redis-cli",), _option_of("redis-cli", f"-a{_NEXT}") + _ARGUMENT),
    (
        ("cookie",),
        rf"""(?:[Cc]ookie|COOKIE)(?:(?:{_QUOTE})?[:=,] ?| )\[?b?(?:{_QUOTE})?"""
        r"""([\w.%-]{1,128}+=(?![=\s])(?:[^\r\n"']|(?<==)"[^\s"]*+"|(?!))++)""",
    ),
    (("curl",), _option_of("curl", rf"-b{_NEXT}(?=\S{{1,128}}?=)") + _ARGUMENT),
    (
        ("sig=", "signature=", "credential=", "hmac=", "key="),
        r"(?i)(?:[?&]|&amp;|\\u0026)(?:x-[a-z]{1,8}-)?(?:sig|signature|credential|hmac|key(?==\S{20}))"
        r"=([\w%+/=~.-]{8,}+)",
    ),
    (("-token: ", "-key: "), r"(?i)-(?:token|api-key): ([\w.~+/=-]{8,}+)"),
    (("curl",), rf"""[ "'](?:-u|--user)(?:=|{_NEXT})["']?[^\s:]{{1,128}}+:([^\s"']++)"""),
    # For any other tool, but not docker's `-u 1000:1000` or `-u node:node`.
    (
        (" -u", "-u'", '-u"', "--user"),
        rf"""[ "']-(?:u|-user)(?:=|{_NEXT})["']?([\w.@-]++):(?!\1\b|[:/$]|\d+\b)([^\s"']{{6,}})""",
    ),
)
_TRIGGERS = {trigger for triggers, _ in _PATTERNS for trigger in triggers}


def without_escapes(output: str) -> str:
    """Output as a terminal showed it, less the colours."""
    import re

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
    lowered = text.lower().replace("passed", " ")  # every passing run says so
    if not (present := {trigger for trigger in _TRIGGERS if trigger in lowered}):
        return text
    import re

    for triggers, pattern in _PATTERNS:
        if not present.isdisjoint(triggers):
            text = re.sub(pattern, _mask, text)
    return text


def _mask(match: "re.Match[str]") -> str:
    start, end = match.span(match.lastindex or 0)
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]


@lru_cache(maxsize=1)
def _known_secrets(_variables: int) -> list[str]:
    """The values of variables named like secrets. They are read again if one is added."""
    values = [os.environ[name] for name in os.environ if _is_named_like_a_secret(name.lower())]
    # A log may put its prefix before each line of a value that has several.
    values += [line for value in values if "\n" in value for line in value.split() if line[15:]]
    return sorted(filter(_is_distinctive, values), key=len, reverse=True)


def _is_named_like_a_secret(name: str) -> bool:
    if "tokenizer" in name or name.endswith(("tokens", *_ABOUT_A_SECRET)):
        return False
    return any(word in name for word in _WORDS) or name.endswith(("_pass", "_pwd", "sshpass"))


def _is_distinctive(value: str) -> bool:
    """A test database's password `postgres` is also in paths and names, which fixes need."""
    is_word = value.isalpha() and value.islower() and len(value) <= _MAX_PLAIN_WORD
    return len(value) >= _MIN_KNOWN_SECRET and not is_word and not value.startswith("/")
