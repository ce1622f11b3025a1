"""How to run only the tests that failed under jest or vitest."""

import re

from detour.core.model import Argv, Finding
from detour.core.shell import Command

# As a test's `origin`: the package's script is just the runner, so it can be given arguments.
BY_SCRIPT = "--"
_LAUNCHERS = {"npm": ("npx",), "pnpm": ("pnpm", "exec"), "yarn": ("yarn",), "bun": ("bunx",)}
_FLAGS = "-i --runInBand --globals --typecheck --browser --dom --no-file-parallelism"
_VALUED = "-c --config -r --root --rootDir --dir --project --env --environment --mode --pool"


def rerun(runner: str, line: list[Command], failed: list[Finding]) -> tuple[str, Argv]:
    """A workspace's member, if the output named one, and the command to run there."""
    origin = failed[0].origin
    tests = [each.test for each in failed if each.origin == origin]
    files = list(dict.fromkeys(test.partition(" > ")[0] for test in tests))
    # To jest, a path is a pattern.
    by_path = ["--runTestsByPath"] * (
        runner == "jest" and any(re.search(r"[][()+$]", f) for f in files)
    )
    chosen = (*by_path, *files, *_by_name(tests))
    own = next((each for each in line if each.program == runner), None)
    manager = next((each for each in line if each.program in _LAUNCHERS), None)
    if origin == BY_SCRIPT and manager and not own and _is_bare(manager):
        run = ["--run"] * (runner == "vitest")
        return "", (*manager.words, *["--"] * (manager.program == "npm"), *run, *chosen)
    start = own.words[: len(own.wrapper) + 1] if own else ()
    start = start or (*_LAUNCHERS[manager.program if manager else "npm"], runner)
    verb, options = ["run"] * (runner == "vitest"), _settings(own.argv if own else ())
    return "" if origin == BY_SCRIPT else origin, (*start, *verb, *options, *chosen)


def _is_bare(manager: Command) -> bool:
    """As `npm test`, and not `npm test -- a.js` or `pnpm -r test`."""
    words = [word for word in manager.argv[1:] if word != "run"]
    return len(words) == 1 and not any(">" in word for word in manager.words)


def _by_name(tests: list[str]) -> Argv:
    """By the end of each name, since the runners join its parts in different ways."""
    if not all(" > " in test for test in tests):
        return ()  # a whole file failed
    names = dict.fromkeys(re.split(" [>\u203a] ", test)[-1] for test in tests)
    return "-t", "(" + "|".join(re.sub(r"[][\\^$.*+?(){}|]", r"\\\g<0>", n) for n in names) + ")$"


def _settings(words: Argv) -> list[str]:
    kept, rest = [], iter(words)
    for word in rest:
        if word in _VALUED.split():
            kept += [word, next(rest, "")]
        elif word in _FLAGS.split() or word.partition("=")[0] in _VALUED.split():
            kept.append(word)
    return kept
