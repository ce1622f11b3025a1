"""Failures of the machine or an account, which no edit and no retry will mend."""

import re
from collections.abc import Iterator

from detour.diagnose.transcript import Clue, Transcript, found

# Any tool passes on the system's own words, so these are known by where they stand in a line.
_SYSTEM = (
    ("disk-full", "o space left on device"),
    ("disk-full", "isk quota exceeded"),
    ("disk-full", "isc quota exceeded"),  # macOS
    ("sandbox-denied", "ead-only file system"),
    ("sandbox-denied", "peration not permitted"),
    ("port-in-use", "ddress already in use"),
    ("port-in-use", "port is already allocated"),
)
# The cause ends the line, or Node or Python follows it with the call or the path.
_ENDS = r"(?:$|\.$|\)$| \(os error \d+\)|: '|, \w+(?: '|$)| \S*:\d+$)"
_QUOTING = r"\s(?! *[Cc]ause)|[-+>#\"']|\d+ *[|:]|[^\s:]+\.\w+:\d+:|(?i:warn)|AssertionError"
_OWN_WORDS = {
    "port-in-use": (
        (" is already in use", r"(?:Error: )?Port (?P<name>\d+) is already in use"),
        (" is in use by", r"Port (?P<name>\d+) is in use by another program"),
        ("port is already in use", r"Error: That port is already in use"),
    ),
    "sandbox-denied": (
        ("andbox", r"(?:sandbox-exec: |bwrap: |failed in sandbox|Sandbox: .* deny)"),
    ),
    # On macOS git, make, cc and python3 are stand-ins for those of Apple's developer tools.
    "developer-tools-missing": (
        ("xcrun: error: ", r"\s*xcrun: error: (?:invalid )?active developer path "),
        ("xcode-select: ", r"(?i)\s*xcode-select: (?:note|error): no developer tools were found"),
        ("the Xcode", r"\s*(?:Error: )?You have not agreed to the Xcode.* license"),
        ("the Xcode", r"\s*Agreeing to the Xcode\S* license requires admin"),
    ),
    "login-expired": (
        ("gh auth login", r"(?:To get started with GitHub CLI|Try authenticating).*gh auth login"),
        ("Bad credentials", r"(?:gh: Bad credentials \(HTTP 401|HTTP 401: Bad credentials)"),
        ("Failed to log in", r"  X Failed to log in to "),
        ("not logged in", r"You are not logged in(?:to| to) "),
        (" code E", r"npm (?:error|ERR!) code (?:E401|ENEEDAUTH)"),
        ("ExpiredToken", r"(?:[\w.]+: )?An error occurred \(ExpiredToken"),
        ("expired", r"(?:Error when retrieving token from sso|The SSO session .* has expired)"),
        ("Reauthentication", r"(?:ERROR: \(gcloud.*)?Reauthentication (?:failed|required)"),
        ("must be logged in", r"error: You must be logged in to the server"),
        ("unauthorized: ", r"(?:Error .*)?unauthorized: (?:authentication required|incorrect)"),
        ("az login", r"(?:ERROR: )?Please run 'az login'"),
    ),
}
# These are "not permitted" on what another user owns, sandbox or not.
_NEEDS_OWNERSHIP = ("kill", "chown", "chmod", "chgrp")
_PORT = r"(?::|', |[Pp]ort )(\d{2,5})\b"


def system_cause(message: str) -> tuple[str, str]:
    """The kind of an operating system's error, and the port if it is about one."""
    kind = next((kind for kind, words in _SYSTEM if words in message), "unknown")
    if kind == "sandbox-denied" and any(call in message for call in _NEEDS_OWNERSHIP):
        return "unknown", ""
    ports = re.findall(_PORT, message) if kind == "port-in-use" else []
    return kind, ports[-1] if ports else ""


def read(out: Transcript) -> Iterator[Clue]:
    for _, words in _SYSTEM:
        for at, match in out.matches(words, rf"(?!{_QUOTING}|remote: ).*{words}{_ENDS}"):
            kind, port = system_cause(match.string)
            yield Clue(at, found(kind, "machine", match, name=port))
        # Rust's programs give the system's words on a line of their own, below the error.
        for at, match in out.matches(words, rf" +(?:\d+: )?\w{words} \(os error \d+\)$"):
            yield Clue(at, found(system_cause(match.string)[0], "machine", match))
    for kind, rules in _OWN_WORDS.items():
        for cue, pattern in rules:
            yield from (Clue(at, found(kind, "machine", m)) for at, m in out.matches(cue, pattern))
