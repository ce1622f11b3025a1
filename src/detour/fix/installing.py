"""What every installing action shares."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.core.redaction import redact
from detour.host.programs import Completed, run_tool
from detour.text import say

INSTALL_TIMEOUT = 1800.0
_QUOTED = 400  # characters of an installer's output in a message
_PROGRESS = re.compile(
    r"Progress:|Packages:|Lockfile is up|[+-]+$|npm (?:warn|notice) "
    r"|Collecting |Using Python |warning: Requirements file"
)


def run_installer(argv: Argv, cwd: Path, env: Mapping[str, str], stdin: bytes = b"") -> None:
    done = run_tool(argv, cwd, env=env, stdin=stdin, timeout=INSTALL_TIMEOUT)
    if not done.ok:
        command, output = shlex.join(argv), last_words(done)
        message = say("system.command_failed", command=command, code=done.code, output=output)
        raise DetourError(message, "FIX_FAILED")


def last_words(done: Completed) -> str:
    """The end of an installer's output on one line. An index's address may hold a token."""
    lines = redact(done.output[-20 * _QUOTED :]).splitlines()
    text = " ".join(word for line in lines if not _PROGRESS.match(line) for word in line.split())
    return text if len(text) <= _QUOTED else "… " + text[-_QUOTED:].partition(" ")[2]
