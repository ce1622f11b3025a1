"""What a command line and its exit code say about whether anything failed."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from detour.core.model import Failure
from detour.core.shell import Command, commands
from detour.core.tools import tool
from detour.diagnose import diagnose
from detour.diagnose.screen import GIT_VIEWERS, VIEWERS, both_ends

ZSH = ("zsh:", "(eval):")  # how it starts a complaint
_LOG_READERS = {
    **dict.fromkeys(("gh", "glab"), ("api", "view", "diff", "trace", "list", "search")),
    **dict.fromkeys(("docker", "docker-compose", "podman", "kubectl"), ("logs",)),
    "detour": ("log", "status", "explain", "forensics", "output"),
    "tmux": ("capture-pane",),
}
_VERB_WITHIN = 4  # words that are no options, as in `docker compose -f FILE logs`
_FILE_VIEWERS = ("cat", "head", "tail", "grep", "rg")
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
    if command.program == "ssh" and " " in command.argv[-1]:
        return all(
            each.program != "ssh" and only_shows(each) for each in commands(command.argv[-1])
        )
    own = takewhile(lambda word: word not in ("--", "exec"), command.argv[1:])
    words = [word for word in own if not word.startswith("-")][:_VERB_WITHIN]
    return any(verb in words for verb in _LOG_READERS.get(command.program, ()))


def tools_of(line: Sequence[Command]) -> set[str]:
    """The programs that speak for themselves."""
    return {command.program for command in line if not only_shows(command)}


def shows_history(command: Command) -> bool:
    return command.git_verb in GIT_VIEWERS


def shows_a_file(line: Sequence[Command]) -> bool:
    """Whether a file's text is printed beside what the line's tools say."""
    piped = (False, *(command.then == "|" for command in line))
    return any(
        each.program in _FILE_VIEWERS and len(each.argv) > 1 and not fed and each.then != "|"
        for each, fed in zip(line, piped, strict=False)
    )


def runs_tests(command: Command) -> bool:
    words = [word for word in command.argv[1:] if word != "run"]
    role, target = tool(command.program).role, "".join(words[:1]).partition(":")[0]
    return role == "tests" or (role, target) in (("tasks", "test"), ("runtime", "--test"))


def works_with_git(line: Sequence[Command]) -> bool:
    return any(command.program == "git" and not shows_history(command) for command in line)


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
    if not asks(failure):
        return False
    line = commands(failure.command)
    tools = [
        each for each in line if not (only_shows(each) or shows_history(each) or _answers(each))
    ]
    if not tools:
        return True
    # After `a && grep` the status may be a's, and in `a | grep` what a printed may be a failure.
    if not _answers(line[-1]) or any(each.then == "&&" for each in tools):
        return False
    return not diagnose(failure).findings


def asks(failure: Failure) -> bool:
    """Whether the line puts a question, and exits 1 with no complaint."""
    line = commands(failure.command)
    if failure.exit_code != 1 or not any(map(_answers, line)):
        return False
    complaints = ("fatal: ", "error: ", *ZSH, *(f"{each.program}: " for each in line))
    return not any(
        text.startswith(complaints) or "cd:" in text[:40] or "no matches found" in text[:40]
        for text in both_ends(failure.output, 4_000).splitlines()
    )


def _answers(command: Command) -> bool:
    if git := command.git_arguments:
        return git[0] in _GIT_ANSWERERS or (
            git[0] in ("merge-base", "config", "rev-parse", "show-ref")
            and not _GIT_QUESTIONS.isdisjoint(git)
        )
    return command.program in _ANSWERERS or command.words[:2] == ("command", "-v")
