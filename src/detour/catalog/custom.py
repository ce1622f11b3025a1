"""The detours that a project declares in `detour.toml`.

Captured text reaches the commands as arguments and variables, never as part of a shell line.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from detour.core.config import CustomDetour
from detour.core.errors import DetourError
from detour.core.model import Argv, Failure, command_line
from detour.core.shell import shell_line
from detour.core.signatures import captures
from detour.diagnose.plain import plain_lines
from detour.fix.foreign import TIMEOUT, RunForeign
from detour.fix.proposal import Decline, Detour, Fix, Proposal, Repeat, Situation
from detour.host.programs import run_tool
from detour.text import Message, say

MAX_CAPTURE = 4096


def matches(declared: CustomDetour, output: str) -> dict[str, str] | None:
    """Colours and a runner's prefixes may be left out of a signature, or kept in it."""
    found = captures(declared, "\n".join(plain_lines(output)[0]))
    return captures(declared, output) if found is None else found


def as_detour(declared: CustomDetour) -> Detour:
    def match(failure: Failure) -> bool:
        try:
            return matches(declared, failure.output) is not None
        except DetourError:
            return True  # so that `propose` meets the error, and the user hears of it

    def propose(situation: Situation) -> Proposal:
        found = matches(declared, situation.failure.output) or {}
        if unfit := next((text for text in found.values() if _is_unfit(text)), None):
            return Decline(say("custom.unfit_capture", text=repr(unfit[:80])))
        cwd, fix = Path(declared.directory), _filled(declared.fix, found)
        env = {**situation.env, **{f"DETOUR_MATCH_{k.upper()}": v for k, v in found.items()}}

        def check() -> Message | None:
            done = run_tool(_filled(declared.verify, found), cwd, env=env, timeout=TIMEOUT)
            command, output = command_line(declared.verify), done.output.strip()[-300:]
            return None if done.ok else say("custom.check_failed", command=command, output=output)

        return Fix(
            say("custom.run", command=command_line(declared.fix if shell_line(fix) else fix)),
            (RunForeign(fix, cwd, declared.changes, env),),
            check=check if declared.verify else None,
            persists=lambda failure: matches(declared, failure.output) == found,
            then=Repeat(may_differ=True),  # there is no telling what a command does next time
        )

    return Detour(declared.id, match, propose, declared.safety, description=declared.description)


def _is_unfit(text: str) -> bool:
    return text.startswith("-") or "\0" in text or len(text) > MAX_CAPTURE


def _filled(argv: Argv, found: Mapping[str, str]) -> Argv:
    """A shell line gets `$1`, `$2`...; in a list, `{1}` and `{name}` are replaced."""
    line = shell_line(argv)
    if line is not None and argv[-1] == line:
        numbered = [text for name, text in found.items() if name.isdigit()]
        return (*argv, argv[0], *numbered) if numbered else argv
    return tuple(
        word if word == line else re.sub(r"\{(\w+)\}", lambda m: found.get(m[1], m[0]), word)
        for word in argv
    )
