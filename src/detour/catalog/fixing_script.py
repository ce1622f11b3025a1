"""A check by a tool that Detour does not know, and the project's script that plainly fixes it.

Only the scripts' own text decides: the same programs, called so that they write.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from detour.catalog.fallback import review
from detour.core.model import Argv, Finding, command_line
from detour.core.tools import TOOLS, is_check, tool
from detour.fix.foreign import RunForeign
from detour.fix.proposal import Fix, Situation
from detour.fix.rewriting import writes
from detour.fix.tasks import MANAGERS, TASK_RUNNERS, Call, calls_of, recipes_in, targets_in
from detour.host.project_files import folders_up, scripts_in
from detour.text import say

_NAME = re.compile(r"(?:[\w-]+[:_-])?(?:format|fmt|fix|lintfix|write)|(?:fix|format)[:_-][\w-]+")
_UNSAFE = re.compile(r"-A|-u|--.*(?:unsafe|dangerous|suggestions|-all$|[sS]napshot|suppress).*")
_PLUMBING = (*TASK_RUNNERS, "cd", "echo", "printf", "set", "true", "exit", "sh", "bash")
# A check's subcommand, and those that mend what it reports. Any other must stay as it is.
_MENDING_VERBS = {"check": ("fmt", "format", "fix"), "lint": ("fix",)}


def propose(situation: Situation) -> Fix | None:
    if not all(map(_leaves_it_open, situation.findings)):
        return None
    if not (tasks := list(_fixing_tasks(situation))):
        return None
    calls = calls_of(situation.failure.command, Path(situation.step.cwd or situation.cwd))
    checking = [call for call in _tools(calls) if call.program != "git"]  # as in `git commit`
    manager = next((call.program for call in calls if call.program in MANAGERS), "npm")
    for runner, name, folder in tasks:
        argv: Argv = (runner, name) if runner else (manager, "run", name)
        if _mends(_tools(calls_of(command_line(argv), folder)), checking):
            action = RunForeign(argv, folder, None, situation.env, review=review)
            return Fix(say("node.run_script", command=command_line(argv)), (action,), together=True)
    return None


def _leaves_it_open(finding: Finding) -> bool:
    """Whether the failure may be that of a linter with no fixer of Detour's."""
    row = tool(finding.tool)
    return not finding.test and (
        row.is_vague or finding.tool == "compiler" or _is_unknown(finding.tool)
    )


def _is_unknown(program: str) -> bool:
    row = tool(program)
    return (row.role == "lint" and not row.repairs) or (program not in TOOLS and not row.ecosystem)


def _fixing_tasks(situation: Situation) -> Iterator[tuple[str, str, Path]]:
    """Each with its runner, which for a package's script is left to the command to show."""
    for folder in folders_up(situation.cwd, situation.root):
        for runner, read in (("", scripts_in), ("make", targets_in), ("just", recipes_in)):
            yield from ((runner, name, folder) for name in read(folder) if _NAME.fullmatch(name))


def _tools(calls: list[Call]) -> list[Call]:
    """A runner counts only through what it starts."""
    return [
        call
        for call in calls
        if call.program not in _PLUMBING and tool(call.program).role != "hooks"
    ]


def _mends(fixing: list[Call], checking: list[Call]) -> bool:
    """It runs only what the check runs, and has every unknown tool of the check write."""
    unknown = [call for call in checking if not is_check(call.program) or _is_unknown(call.program)]
    return (
        bool(unknown)
        and all(_is_unknown(call.program) and not writes(call) for call in unknown)
        and all(any(_is_twin(fix, call) and writes(fix) for fix in fixing) for call in unknown)
        and all(any(_is_twin(fix, call) for call in checking) for fix in fixing)
        and not any(_UNSAFE.fullmatch(word) for fix in fixing for word in fix.argv[1:])
    )


def _is_twin(fix: Call, check: Call) -> bool:
    verb, mending = _verb(check), _verb(fix)
    is_like = mending == verb or mending in _MENDING_VERBS.get(verb, ())
    return is_like and (fix.program, fix.folder) == (check.program, check.folder)


def _verb(call: Call) -> str:
    """Its subcommand or script, and not a folder or a pattern that it is given."""
    word = "".join(call.argv[1:2])
    is_folder = os.path.isdir(call.folder / word)
    return word if re.fullmatch(r"\w[\w./:-]*", word) and not is_folder else ""
