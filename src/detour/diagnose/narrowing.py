"""How to run only the tests that failed."""

import os
import re
import shlex
from collections.abc import Iterable, Sequence

from detour.core import tools
from detour.core.model import Argv, Finding
from detour.core.repeating import django_verb
from detour.core.shell import MAX_LINE, Command, commands, directory_of, shell_line
from detour.diagnose import node_narrowing
from detour.diagnose.status import runs_tests

MAX_SHOWN = 5  # tests in a command for a person
MAX_NARROWED = 200  # tests in a command that Detour runs
_SCENE = ("cd", "pushd", "popd", "export", "unset", "source", ".")
_BRANCHING = ("if", "while", "until", "for", "case")
_UNITTEST_FLAGS = ("-f", "--failfast", "-v", "--verbose", "-q", "--quiet", "-b", "--buffer")
_CARGO_FLAGS = "--all-features --no-default-features -r --release --locked --offline --frozen"
_PYTEST_FLAGS = frozenset({
    "--quiet", "--verbose", "--exitfirst", "--no-header", "--no-summary", "--showlocals",
    "--strict-markers", "--strict-config", "--disable-warnings", "--full-trace", "--no-cov",
    "--runxfail",
})  # fmt: skip
_PYTEST_VALUES = frozenset({
    "-k", "-m", "-p", "-c", "-o", "-W", "-n", "-r", "--tb", "--maxfail", "--rootdir", "--color",
    "--capture", "--import-mode", "--timeout", "--durations", "--deselect", "--ignore",
    "--basetemp", "--dist", "--log-level",
})  # fmt: skip


def narrow_argv(argv: Sequence[str], tests: Iterable[str]) -> Argv | None:
    """A direct pytest call with its options, for these tests only. None unless that is certain."""
    ids = tuple(dict.fromkeys(tests))
    own = Command(tuple(argv)).argv
    if not own or os.path.basename(own[0]) not in ("pytest", "py.test"):
        return None
    if not 0 < len(ids) <= MAX_NARROWED or not all(map(_is_test_id, ids)):
        return None
    options = _pytest_options(own[1:])
    return None if options is None else (*argv[: len(argv) - len(own) + 1], *options, *ids)


def only_tests(argv: Sequence[str], tests: Sequence[str]) -> Argv | None:
    """As `narrow_argv`, also for unittest, where a name that it cannot import merely fails."""
    own = Command(tuple(argv)).argv
    if own[:1] != ("unittest",):
        return narrow_argv(argv, tests)
    is_plain = all(word in _UNITTEST_FLAGS or not word.startswith("-") for word in own[1:])
    are_ids = all(re.fullmatch(r"\w+(?:\.\w+)*", test) for test in tests)
    if not (is_plain and are_ids and 0 < len(tests) <= MAX_NARROWED):
        return None
    return (*argv[: len(argv) - len(own) + 1], *tests)


def testing_part(argv: Sequence[str], tests: Sequence[str] = ()) -> Argv | None:
    """Of a step such as `ruff check && pytest`, the one command that runs tests, on its own.

    It keeps what sets its scene, such as `cd`. None if that is the whole step, or is not certain.
    """
    if not (text := shell_line(argv)) or len(text) > MAX_LINE or re.search(r"[$`*?~(){}<]", text):
        return None
    line = commands(text)
    places = [at for at, command in enumerate(line) if runs_tests(command)]
    if len(places) != 1 or re.search(r"sh\s+-", text):
        return None
    earlier, runner = line[: places[0]], line[places[0]].words
    if any(each.then not in ("&&", ";") or each.words[0] in _BRANCHING for each in earlier):
        return None
    scene = [each.words for each in earlier if each.program in _SCENE or _only_assigns(each)]
    parts = [*scene, only_tests(runner, tests) or runner]
    if parts == [each.words for each in line]:
        return None
    part = " && ".join(map(_spelt, parts))
    return tuple(part if word == text else word for word in argv)


def _only_assigns(command: Command) -> bool:
    return all(re.match(r"\w+=", word) for word in command.words)


def _spelt(words: Argv) -> str:
    """As `shlex.join`, but `NAME=value` stays an assignment."""
    named = (re.match(r"(\w+=)?(.*)", word, re.DOTALL) for word in words)
    return " ".join((each[1] or "") + shlex.quote(each[2]) for each in named if each)


def _is_test_id(test: str) -> bool:
    path = test.partition("::")[0]
    inside = not path.startswith(("-", "@", "/")) and ".." not in path.split("/")
    return (
        inside and path.endswith(".py") and not path.endswith("conftest.py") and test.isprintable()
    )


def _pytest_options(words: Argv) -> list[str] | None:
    """The words that are not test paths; None if an unknown option may take one as its value."""
    options: list[str] = []
    rest = iter(words)
    for word in rest:
        if word.startswith(("--cov", "--junit", "--pyargs", "@")):
            return None  # a part of the suite would miss a threshold, or overwrite a report
        if word in _PYTEST_VALUES:
            options += [word, next(rest, "")]
        elif word in _PYTEST_FLAGS or re.fullmatch(r"--[\w-]+=.*|-[qvxsl]+|-[rnpWkm].+", word):
            options.append(word)
        elif word.startswith("-"):
            return None
    return options


def narrow_command(command: str, findings: Iterable[Finding]) -> str | None:
    """A shell line that runs the first few failing tests, for a person or an agent to type."""
    failed = [each for each in findings if each.test and each.test.isprintable()]
    failed = [each for each in failed if not each.test.startswith(("-", "@"))]
    line = commands(command)
    if any(tools.tool(each.program).role == "sessions" for each in line):
        return None  # the bare runner would be another environment's
    # A package that a test file cannot find is reported in Node's name, whichever runner ran.
    runners = [each.tool for each in failed] + [each.program for each in line]
    tool = next((name for name in runners if tools.tool(name).names_tests), "")
    failed = [each for each in failed if each.tool in (tool, tools.tool(tool).reports_as)]
    tests = list(dict.fromkeys(each.test for each in failed))[:MAX_SHOWN]
    member, argv = "", _rerun(tool, line, tests, failed) if tests else ()
    if tests and tool in ("jest", "vitest"):
        member, argv = node_narrowing.rerun(tool, line, [f for f in failed if f.test in tests])
    if not argv:
        return None
    folder = os.path.join(directory_of(command), member) if member else directory_of(command)
    plain = folder and not folder.startswith(("-", "~")) and "$" not in folder
    return f"cd {shlex.quote(folder)} && {shlex.join(argv)}" if plain else shlex.join(argv)


def _rerun(tool: str, line: list[Command], tests: list[str], failed: list[Finding]) -> Argv:
    if tool == "pytest":
        tests = [test for test in tests if _is_test_id(test)]
        return (*_launcher(line, "pytest", ("pytest",)), *tests) if tests else ()
    if tool == "python":
        return (*runner, *tests) if (runner := _unittest_runner(line)) else ()
    if tool in ("bun-test", "node-test"):
        return _of_a_runtime(tool.removesuffix("-test"), line, tests)
    if tool in ("go", "cargo"):
        shown = [each for each in failed if each.test in tests]
        return _of_go(line, shown) if tool == "go" else _of_cargo(line, shown)
    return ()


def _of_go(line: list[Command], failed: list[Finding]) -> Argv:
    names = "|".join(dict.fromkeys(re.escape(each.test.partition("/")[0]) for each in failed))
    packages = {each.origin for each in failed}
    known = all(re.fullmatch(r"\w[\w./-]*", package) for package in packages)
    start, words = _own_call(line, "go")
    options = _kept(words, "-race -short -trimpath", "-tags -mod -timeout -count")
    return (
        *start,
        "test",
        *options,
        "-run",
        f"^({names})$",
        *(sorted(packages) if known else ["./..."]),
    )


def _of_cargo(line: list[Command], failed: list[Finding]) -> Argv:
    """Cargo names the package and the target of what failed, which the others would rebuild."""
    if failed[0].origin == "nextest":
        return _of_nextest(line, failed)
    start, words = _own_call(line, "cargo")
    options = _kept(words, _CARGO_FLAGS, "-F --features --target --profile --manifest-path")
    target = failed[0].origin
    if not re.fullmatch(
        r"(?:-p \w[\w@.-]* )?--(?:lib|doc|(?:bin|test|bench|example) \w[\w-]*)", target
    ):
        packages = _kept(words, "--workspace --all", "-p --package --exclude")
        return (*start, "test", *options, *packages, "--", "--exact", *(e.test for e in failed))
    tests = dict.fromkeys(each.test for each in failed if each.origin == target)
    ignored = [word for word in words if word in ("--ignored", "--include-ignored")]
    if target.endswith("--doc"):  # rustdoc splits a name at its spaces, so the item's must do
        items = (re.split(r" - | \(line ", test) for test in tests)
        chosen = [*dict.fromkeys(parts[len(parts) > 2].partition("<")[0] for parts in items)]
    else:
        chosen = ["--exact", *tests]
    return (*start, "test", *options, *target.split(), "--", *ignored, *chosen)


def _of_nextest(line: list[Command], failed: list[Finding]) -> Argv:
    start, words = _own_call(line, "cargo", "nextest")
    valued = "-F --features --target -P --profile --cargo-profile --manifest-path --run-ignored"
    options = _kept(words, f"{_CARGO_FLAGS} --workspace --all", f"{valued} -p --package --exclude")
    tests = dict.fromkeys(each.test for each in failed)
    return (*start, "nextest", "run", *options, "--", "--exact", *tests)


def _own_call(line: list[Command], program: str, verb: str = "test") -> tuple[Argv, Argv]:
    """The words before the line's own `test`, such as `TZ=UTC cargo +nightly`, and those after."""
    for command in line:
        if command.program == program and verb in command.argv[1:4]:
            at = len(command.wrapper) + command.argv.index(verb, 1)
            return command.words[:at], command.words[at + 1 :]
    return (program,), ()


def _kept(words: Argv, flags: str, valued: str) -> list[str]:
    kept, rest = [], iter(words)
    for word in rest:
        if word in valued.split():
            kept += [word, next(rest, "")]
        elif word in flags.split() or word.partition("=")[0] in valued.split():
            kept.append(word)
    return kept


def _unittest_runner(line: list[Command]) -> Argv:
    """Django's tests need its own runner, which sets up the settings and the database."""
    for command in line:
        if django_verb(command) == "test":
            end = command.words.index("test") + 1
            settings = re.findall(r"--settings[= ](\S+)", " ".join(command.words[end:]))
            return (*command.words[:end], *(f"--settings={name}" for name in settings))
    # Behind `make test` or a script it may be Django's too, or need what the script sets up.
    return _launcher(line, "unittest", () if line else ("python", "-m", "unittest"))


def _of_a_runtime(program: str, line: list[Command], tests: list[str]) -> Argv:
    """Only where the line starts the runner itself: a package's script may add a loader."""
    files = dict.fromkeys(test.partition(" > ")[0] for test in tests)
    own = next((each for each in line if each.program == program and runs_tests(each)), None)
    if not own or "run" in own.argv or not all(re.search(r"\.[cm]?[jt]sx?$", f) for f in files):
        return ()
    options = [word for word in own.argv[2:] if word.startswith("-")]
    if not all("=" in option for option in options):
        return ()
    return (*own.words[: len(own.wrapper) + 2], *options, *files)


def _launcher(line: list[Command], program: str, default: Argv) -> Argv:
    """How the line itself starts `program`, such as `uv run pytest`."""
    for command in line:
        if command.program == program:
            return command.words[: len(command.wrapper) + 1]
    return default
