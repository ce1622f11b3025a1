"""What the hook adds to a failure. The agent has read the output, so that is often nothing.

Agents give added context more authority than a command's output. So a path or a name from there is
used only where the project, or the command itself, has it too.
"""

import os
import re
import shlex
import sys
from collections.abc import Sequence

from detour.core.kinds import KINDS
from detour.core.model import Diagnosis, Failure, Finding
from detour.core.shell import Command, commands, directory_of
from detour.core.tools import is_check, tool
from detour.diagnose import diagnose, status
from detour.diagnose.headline import first_sentence
from detour.diagnose.remedies import NextStep
from detour.engine.next_step import promising_kinds
from detour.store.state import find_root
from detour.text import Message, say

# The tool's own words invite a way round these that is not the agent's to take.
_FOR_THE_USER = (
    *("dubious-ownership", "identity-unknown", "signing-failed", "host-key-unverified"),
    "secret-push-protection",
)
# And they leave out the way out of these.
_HAVE_A_WAY_OUT = ("auth-failed", "protected-branch", "file-too-large", "auto-gc-retry")
_SHIPS = r"(?:deploy|publish|release|push|upload)(?![a-z])"
_OTHER_SHIPPERS = (("gh", "pr", "create"), ("gh", "pr", "merge"), ("kubectl", "apply"))
_MOVES = ("merge", "rebase", "pull", "cherry-pick", "stash", "checkout", "switch")
_STOP_A_MOVE = ("merge-conflict", "local-changes-overwritten", "branch-already-exists")
_NAME = r"[\w@][\w@./-]{0,59}"
_RULE = r"[A-Z]{1,5}\d{1,5}"
_MAX_VOUCHED, _MAX_READ = 20, 2**20


def deserves_notice(diagnosis: Diagnosis, step: NextStep) -> bool:
    kind = KINDS[diagnosis.kind]
    is_gits = step.is_sure and diagnosis.findings[0].tool == "git"
    return kind.needs_person or is_gits or bool(kind.detour or promising_kinds(diagnosis))


def unseen(failure: Failure, diagnosis: Diagnosis, shown: str) -> list[Message]:
    """Of a failure at exit 0: what the agent cannot read off the output that it was shown."""
    if not diagnosis.hidden:
        return []
    if shipped := _went_on_to(commands(failure.command), diagnosis):
        return [say("agents.went_on", command=quotable(shipped))]
    if any(each.tool == "hook" and not each.name for each in diagnosis.findings):
        return [say("agents.no_commit")]  # git itself says nothing of that
    is_cut = shown != failure.output and not diagnose(failure._replace(output=shown)).findings
    return [say("agents.hidden")] * is_cut


def _went_on_to(line: Sequence[Command], diagnosis: Diagnosis) -> str | None:
    """Only where everything that can have failed stands before it, with its status hidden."""
    for at, command in enumerate(line):
        if name := _shipping(command):
            hidden, later = status.masked(line[: at + 1]), status.masked(line)[at + 1 :]
            later = [each for each in later if _checks_or_moves(each) and not _shipping(each)]
            could_fail = [any(_may_be(f, diagnosis, line) for f in fs) for fs in (hidden, later)]
            if could_fail == [True, False]:
                return name
    return None


def _may_be(command: Command, diagnosis: Diagnosis, line: Sequence[Command]) -> bool:
    tools = {each.tool for each in diagnosis.findings}
    if "hook" in tools:
        return command.git_verb == "commit" or tool(command.program).role == "hooks"
    if "git" in tools:
        return command.git_verb in _MOVES and diagnosis.kind in _STOP_A_MOVE
    if status.tools_of(line) <= {"git", "gh"}:  # only a hook can have run a check
        return command.git_verb == "commit"
    return not (command.git_verb or status.only_shows(command))


def _checks_or_moves(command: Command) -> bool:
    return command.git_verb in _MOVES or tool(command.program).role != "other"


def _shipping(command: Command) -> str | None:
    if command.git_verb:
        return f"git {command.git_verb}" if command.git_verb in ("commit", "push") else None
    words = [command.program, *(word for word in command.argv[1:] if not word.startswith("-"))][:3]
    takes_files = command.program in ("cp", "mv", "rm", "mkdir") or is_check(command.program)
    if takes_files or status.only_shows(command) or status.runs_tests(command):
        return None
    for count in range(1, len(words) + 1):
        last = words[count - 1].rpartition("/")[2]
        if tuple(words[:count]) in _OTHER_SHIPPERS or re.match(_SHIPS, last):
            return " ".join(words[:count])
    return None


def advise(
    failure: Failure, diagnosis: Diagnosis, step: NextStep, start: str, elsewhere: str | None
) -> list[Message]:
    """The command began in `start`. A fix must be started `elsewhere`, if that is given."""
    kind, moved = diagnosis.kind, os.path.expanduser(directory_of(failure.command))
    folder = os.path.join(start, moved) if os.path.isdir(os.path.join(start, moved)) else start
    if "detour fix " in (step.command or ""):
        kind = next(iter(promising_kinds(diagnosis)), kind)
    findings = [each for each in diagnosis.findings if each.kind == kind][:_MAX_VOUCHED]
    cause = first_sentence(kind, [_vouched(each, failure.command, folder) for each in findings])
    if KINDS[kind].detour == "lock-removal":  # from a sandbox, a live git cannot be seen
        theirs = [_startable(say("agents.unlock", command=step.command), elsewhere)]
        return [cause, say("agents.locked"), *theirs * bool(step.command)]
    if step.is_sure and step.advice and (kind != "broken-ref" or _has_ref(folder, findings[0])):
        flags = re.findall(r"--yes|--allow \S+", (step.command or "").partition(" -- ")[0])
        consent = [say("agents.flag_is_consent", flags=" ".join(flags))] if flags else []
        return [cause, _startable(step.advice, elsewhere), *consent]
    if kind in _FOR_THE_USER:
        return [cause, say("agents.for_the_user", remedy=say(f"kinds.{kind}.next"))]
    return [cause, say(f"kinds.{kind}.next")] if kind in _HAVE_A_WAY_OUT else []


def _startable(advice: Message, elsewhere: str | None) -> Message:
    if not (command := advice.values.get("command")):
        return advice
    own = program()
    command = re.sub(r"(?:^|(?<=&& ))detour(?= )", lambda _: own, command)
    if elsewhere and command.startswith(f"{own} fix "):
        command = f"cd {shlex.quote(elsewhere)} && {command}"
    return Message(advice.key, {**advice.values, "command": command})


def _has_ref(folder: str, finding: Finding) -> bool:
    return os.path.lexists(f"{find_root(folder)}/.git/refs/{finding.name}")


def _vouched(finding: Finding, command: str, folder: str) -> Finding:
    """Only what the project or the command bears out."""
    root = find_root(folder) if os.path.isdir(folder) else folder
    bases = (folder, root) if finding.path and "\0" not in finding.path else ()
    paths = (os.path.realpath(os.path.join(base, finding.path)) for base in bases)
    path = next((p for p in paths if p.startswith(f"{root}/") and os.path.isfile(p)), "")
    known = command
    if path and finding.name and os.access(path, os.R_OK):
        with open(path, errors="replace", encoding="utf-8") as file:
            known += "\n" + file.read(_MAX_READ)
    typed = {word for each in commands(command) for word in each.words if " " not in word}
    name, origin = (
        quotable(word) if word in typed or (re.fullmatch(_NAME, word) and word in known) else ""
        for word in (finding.name, finding.origin)
    )
    return Finding(
        finding.kind,
        finding.tool,
        "",
        quotable(os.path.relpath(path, root)) if path else "",
        finding.line,
        code=finding.code if re.fullmatch(_RULE, finding.code) else "",
        name=name if origin or not finding.origin else "",
        origin=origin,
    )


def program() -> str:
    """How the agent's shell can start Detour, which may live in an environment of its own."""
    beside = os.path.join(os.path.dirname(os.path.abspath(sys.argv[0])), "detour")
    on_path = any(os.path.isfile(f"{folder}/detour") for folder in os.get_exec_path())
    return "detour" if on_path or not os.path.isfile(beside) else shlex.quote(beside)


def quotable(text: str, limit: int = 120) -> str:
    """A command or a name as one short, plain line."""
    from detour.core.redaction import redact

    line = " ".join("".join(c if c.isprintable() else " " for c in redact(text)[:2000]).split())
    line = line.replace("`", "'")
    return line if len(line) <= limit else f"{line[: limit - 3]}..."
