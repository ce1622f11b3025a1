"""The cause of a known failure, and the one command that fixes it.

Agents give added context more authority than a command's output, so no word of it comes from there.
"""

import os
import shlex
import sys

from detour.core.kinds import KINDS
from detour.core.model import Diagnosis
from detour.core.tools import repairable_kinds
from detour.text import Message, say


def deserves_notice(diagnosis: Diagnosis) -> bool:
    kind = KINDS[diagnosis.kind]
    return kind.needs_person or bool(kind.detour or _fixable_kinds(diagnosis))


def advise(diagnosis: Diagnosis, notice: str | None, folder: str | None) -> list[Message]:
    """`folder` is where the fix must be started, if not where the agent is."""
    fix = f"{program()} fix {notice}"
    if folder:
        fix = f"cd {shlex.quote(folder)} && {fix}"
    fixable = _fixable_kinds(diagnosis) if notice else []
    # Ruff's undefined name is headed `lint-errors`, but its fix is an import.
    is_heading = all(each.kind != diagnosis.kind for each in diagnosis.findings)
    name = fixable[0] if fixable and (is_heading or diagnosis.kind == "unknown") else diagnosis.kind
    if name == "unknown":
        return []
    cause, remedy = say(f"kinds.{name}"), say(f"kinds.{name}.next")
    if KINDS[name].needs_person:
        return [cause, say("agents.needs_person", remedy=remedy)]
    if KINDS[name].detour == "lock-removal":  # from a sandbox, a live git cannot be seen
        return [cause, say("agents.locked")]
    if name in fixable:
        flags = _consent_flags(fixable)
        command = " ".join([fix, *flags])
        consent = [say("agents.flag_is_consent", flags=" ".join(flags))] if flags else []
        key = "agents.fix" if KINDS[name].one_click else "agents.rebase"
        return [cause, say(key, command=command), *consent]
    lines = [cause, say("agents.remedy", remedy=remedy)]
    if notice and KINDS[name].later == "finds a command":
        lines.append(say("agents.finds_command", command=fix))
    return lines


def program() -> str:
    """How the agent's shell can start Detour, which may live in an environment of its own."""
    beside = os.path.join(os.path.dirname(os.path.abspath(sys.argv[0])), "detour")
    on_path = any(os.path.isfile(f"{folder}/detour") for folder in os.get_exec_path())
    return "detour" if on_path or not os.path.isfile(beside) else shlex.quote(beside)


def _fixable_kinds(diagnosis: Diagnosis) -> list[str]:
    kinds = repairable_kinds(diagnosis.findings)
    return [name for name in kinds if KINDS[name].one_click or KINDS[name].later == "repairs"]


def _consent_flags(names: list[str]) -> list[str]:
    flags = (
        f"--allow {kind.detour}" if kind.destructive or kind.warns else "--yes"
        for kind in (KINDS[name] for name in names)
        if kind.safety == "confirm" and kind.detour != "lock-removal"
    )
    return list(dict.fromkeys(flags))


def quotable(text: str, limit: int = 120) -> str:
    """A command or a name as one short, plain line."""
    from detour.core.redaction import redact

    line = " ".join("".join(c if c.isprintable() else " " for c in redact(text)[:2000]).split())
    line = line.replace("`", "'")
    return line if len(line) <= limit else f"{line[: limit - 3]}..."
