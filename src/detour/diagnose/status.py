"""What a command line and its exit code say about whether anything failed."""

from collections.abc import Sequence
from itertools import pairwise

from detour.core.model import Failure
from detour.core.shell import Command, commands
from detour.diagnose import diagnose
from detour.diagnose.screen import GIT_VIEWERS, VIEWERS

_LOG_READERS = {
    "gh": (("run", "view"), ("pr", "view"), ("pr", "diff"), ("issue", "view")),
    "docker": (("logs",), ("compose", "logs")),
    "kubectl": (("logs",),),
    "detour": (("log",), ("status",), ("explain",), ("forensics",)),
}
_ANSWERERS = frozenset({
    "grep", "egrep", "fgrep", "zgrep", "rg", "ag", "diff", "cmp", "test", "[", "[[", "which",
    "type", "pgrep", "pidof", "lsof", "expr",
})  # fmt: skip
_GIT_ANSWERERS = frozenset({"grep", "check-ignore", "diff", "diff-index", "diff-files"})
_GIT_QUESTIONS = frozenset({"--is-ancestor", "--get", "--verify", "--exit-code"})


def only_shows(command: Command) -> bool:
    """Whether a command prints nothing but stored text, such as an old log."""
    if command.program in VIEWERS or not command.argv:
        return True
    verbs = _LOG_READERS.get(command.program, ())
    return any(command.argv[1 : 1 + len(verb)] == verb for verb in verbs)


def shows_history(command: Command) -> bool:
    return bool(command.git_arguments) and command.git_arguments[0] in GIT_VIEWERS


def masked(line: Sequence[Command]) -> Sequence[Command]:
    """The commands that can fail while the whole line exits 0."""
    hiding = [
        at
        for at, (command, following) in enumerate(pairwise(line))
        # In `a || b`, a real b is the plan for a's failure, and that plan worked.
        if command.then in ("|", ";", "&") or (command.then == "||" and only_shows(following))
    ]
    return line[: hiding[-1] + 1] if hiding else ()


def is_answer(failure: Failure) -> bool:
    """Whether exit code 1 only means "no": grep matched nothing, two files differ."""
    line = commands(failure.command)
    if failure.exit_code != 1 or not any(map(_answers, line)):
        return False
    complaints = ("fatal: ", "error: ", *(f"{each.program}: " for each in line))
    for text in failure.output[:2_000].splitlines():
        if text.startswith(complaints) or "cd:" in text[:40] or "no matches found" in text[:40]:
            return False
    tools = [
        each for each in line if not (only_shows(each) or shows_history(each) or _answers(each))
    ]
    if not tools:
        return True
    # After `a && grep` the status may be a's, and in `a | grep` what a printed may be a failure.
    if not _answers(line[-1]) or any(each.then == "&&" for each in tools):
        return False
    return not diagnose(failure).findings


def _answers(command: Command) -> bool:
    if git := command.git_arguments:
        return git[0] in _GIT_ANSWERERS or (
            git[0] in ("merge-base", "config", "rev-parse", "show-ref")
            and not _GIT_QUESTIONS.isdisjoint(git)
        )
    return command.program in _ANSWERERS or command.words[:2] == ("command", "-v")
