"""Which commands may run again without asking: checks, and git operations."""

import re
from collections.abc import Iterable
from itertools import pairwise, takewhile

from detour.core.model import Finding
from detour.core.shell import MAX_LINE, Command, commands
from detour.core.tools import is_check, tool

_HARMLESS = frozenset(
    {"cd", "pushd", "popd", "echo", "printf", "export", "set", "true", "exit", "ls"}
    | {"cat", "head", "tail", "grep", "tee", "wc", "sort", "pwd", "sleep", "test", "["}
)
_SUBSTITUTED = _HARMLESS | {"git", "date", "find", "nproc", "dirname", "basename", "which"}
# Git commands that can be done twice, so that they may come before the one that failed.
_IDEMPOTENT_GIT = frozenset({"add", "fetch", "status", "diff", "log", "show", "pull", "rev-parse"})
_COMPILES = ("build", "b", "check", "c", "test", "t", "vet", "clippy", "fmt", "nextest")
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_BUILDS = r"(?:build|compile)(?::[\w-]+)*"
_COMPILERS = ("tsup", "tsdown", "unbuild", "esbuild", "swc", "babel")  # tsc is a check already
# A command to run after the build, or a package outside those whose scripts were read.
_BEYOND_COMPILING = r"--on-?[sS]uccess|(?:--prefix|--dir|--cwd|-C)[ =]+['\"]?(?:\.\.|[/~$])"
_MANY_TARGETS = ("just", "task", "invoke", "turbo")
_CHECK_WORDS = frozenset(
    {"test", "tests", "lint", "check", "checks", "typecheck", "types", "typing", "type", "format"}
    | {"fmt", "style", "vet", "clippy", "unit", "py", "run", "all", "ci", "verify", "t", "cov"}
    | {"flake", "pep"}  # flake8 and pep8, since digits are left out
)


def is_repeatable(line: str, findings: Iterable[Finding]) -> bool:
    """Whether every command of the line is a check, a git operation or harmless.

    A task runner or a script counts as a check if its name says so and its output is a checker's:
    `make deploy` may well run the tests first.
    """
    checked = any(f.test or is_check(f.tool) for f in findings)
    if not (parts := _working_parts(line)):
        return False
    *earlier, last = parts
    return all(
        _only_checks(each, checked) or each.git_verb in _IDEMPOTENT_GIT for each in earlier
    ) and (_only_checks(last, checked) or last.program == "git")


def only_compiles(scripts: str) -> bool:
    """Whether a line and the package scripts that it starts do nothing but compile and check."""
    parts = _working_parts(scripts)
    starters = [each for each in parts if each.program in _PACKAGE_MANAGERS]
    others = [each.program for each in parts if each not in starters]
    names = ("".join(_targets(each)) for each in starters)
    return (
        bool(starters and others)
        and not re.search(_BEYOND_COMPILING, scripts)
        and all(re.fullmatch(_BUILDS, name) or _names_a_check(name) for name in names)
        and all(name in _COMPILERS or is_check(name) for name in others)
    )


def _working_parts(line: str) -> list[Command]:
    """The commands that are not harmless. None if the line may do more than they show."""
    parts = [command for command in commands(line) if not _is_harmless(command)]
    has_unread_commands = re.search(r"[;&|\n(`]", line[MAX_LINE:].rstrip())
    if ">>" in line or has_unread_commands or _substitutes_a_program(line):
        return []
    return parts if all(each.is_understood for each in parts) else []


def is_git_only(line: str) -> bool:
    return all(each.program == "git" or _is_harmless(each) for each in commands(line))


def reads_stdin(line: str) -> bool:
    """Whether a check or git command is one that takes its work from stdin."""
    return any(
        command.git_verb in ("apply", "am", "fast-import")
        or any(word in ("-", "/dev/stdin", "-F-") or "stdin" in word for word in command.argv)
        for command in commands(line)
    )


def reads_a_descriptor(line: str) -> bool:
    """Whether a shell has given it `<(...)`, which a second run would find empty."""
    return bool(re.search(r"/(?:dev|proc/self)/fd/(?![012]\b)\d", line))


def _is_harmless(command: Command) -> bool:
    # `./test` is the project's own script, whatever it is named after.
    folder = "".join(command.argv[:1]).rpartition("/")[0]
    if not command.is_understood or folder not in ("", "/bin", "/usr/bin"):
        return False
    if command.program in ("source", "."):
        return command.argv[-1].endswith("/activate")
    appends = command.program == "tee" and any(word.startswith("-") for word in command.argv)
    return command.program in _HARMLESS and not appends


def _substitutes_a_program(line: str) -> bool:
    """Backticks in a git command are taken for the Markdown of a commit message."""
    opening = r"[$<>]\(" if "git " in line else r"[$<>]\(|`(?=[^`]*`)"
    programs = re.findall(rf"(?:{opening})\s*([^\s)`]*)", line[:MAX_LINE])
    return not all(name in _SUBSTITUTED or is_check(name) for name in programs)


def _only_checks(command: Command, checked: bool) -> bool:
    program = command.program
    words = [w for w in command.argv[1:] if not w.startswith(("-", "./...")) and "=" not in w]
    if is_check(program):
        return True
    if (verb := django_verb(command)) is not None:
        return verb in ("test", "check")
    if program in ("go", "cargo") and _verb_of(command) in _COMPILES:
        return True
    if program == "coverage":
        return words[:1] != ["run"] or any(map(is_check, words[1:2]))
    if tool(program).role == "sessions":
        own = set(takewhile(lambda word: word != "--", command.argv))  # the rest is the tests'
        words = [word for word in words if word in own]
        return all(map(_names_a_check, words)) if words else checked
    if program in _PACKAGE_MANAGERS and (inner := _in_a_member(command)):
        return inner.is_understood and _only_checks(inner, checked)
    if tool(program).role == "tasks":
        targets = _targets(command)
        return bool(targets) and all(map(_names_a_check, targets))
    name = program
    if program.startswith(("python", "node")) or program in ("sh", "bash"):
        name = "".join((command.operands or ())[:1]).rpartition("/")[2]
    name = name.partition(".")[0]
    # `ci.sh` says nothing of what it does, so its first word does: `ci.sh deploy`.
    verbs = words[name != program.partition(".")[0] :][:1] if name in ("ci", "all") else []
    return checked and all(map(_names_a_check, (name, *verbs)))


def _in_a_member(command: Command) -> Command | None:
    """What `pnpm --filter NAME exec ...` or `yarn workspace NAME ...` runs there."""
    rest = command.operands or ()
    if rest[:1] == ("exec",) and rest != command.argv[1:]:
        return Command((command.program, *rest))
    is_yarns = (command.program, *rest[:1]) == ("yarn", "workspace")
    return Command(("yarn", *rest[2:])) if is_yarns else None


def _verb_of(command: Command) -> str:
    """Past `cargo +nightly` and `go -C dir`."""
    words = command.argv[3 if command.argv[1:2] == ("-C",) else 1 :]
    return next((word for word in words if not word.startswith(("+", "--locked", "-q"))), "")


def _targets(command: Command) -> list[str]:
    """What a task runner is asked to run: the `test` of `npm --prefix test start` is not."""
    rest = command.operands or ()
    if command.program == "make":
        targets = []
        while rest:  # its options may stand between its targets
            targets += [rest[0]] if "=" not in rest[0] and not rest[0].isdigit() else []
            if (later := Command(("make", *rest[1:])).operands) is None:
                return []
            rest = later
        return targets
    if rest[:1] == ("run",) and command.program not in ("go", "cargo"):
        rest = Command((command.program, *rest[1:])).operands or ()
    words = [word for word in rest if "=" not in word]
    if command.program not in _MANY_TARGETS:
        return words[:1] + [word for mark, word in pairwise(words) if mark == ":::"]  # mise's
    # Any later name may be a target too, until the first one's own arguments start.
    end = "-" if command.program == "just" else "--$"
    more = takewhile(lambda word: not re.match(end, word), words[1:])
    return words[:1] + [word for word in more if re.fullmatch(r"[^\W\d][\w:#-]*", word)]


def django_verb(command: Command) -> str | None:
    words = (command.operands or ()) if command.program.startswith("python") else command.argv
    program = "".join(words[:1]).rpartition("/")[2]
    return "".join(words[1:2]) if program in ("manage.py", "django-admin", "django") else None


def _names_a_check(name: str) -> bool:
    parts = re.findall(r"[a-z]+", name.lower())
    return parts not in ([], ["run"]) and all(p in _CHECK_WORDS or is_check(p) for p in parts)
