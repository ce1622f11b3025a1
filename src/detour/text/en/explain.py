"""`detour explain`."""

from detour.text import Catalog

MESSAGES: Catalog = {
    "needs_input": "explain reads a command's output on stdin: `pytest 2>&1 | detour explain`",
    "too_large": (
        "The input is over {limit} MB. Pass the part with the failure, such as the log's end: "
        "`tail -n 20000 LOG | detour explain`"
    ),
    "passed": "The command exited 0, and its output shows no hidden failure.",
    "answer": 'Exit code 1 is this command\'s way to answer "no". Nothing failed.',
    "empty": "There is no output to explain. Errors go to stderr, so add `2>&1` before the pipe.",
    "hidden": "This did not pass: a pipe or a chain hid the failing exit code.",
    "perhaps": (
        "unknown: Perhaps {kind}, but the output alone does not show it. Under `detour run`, "
        "{detour} looks at the project."
    ),
    "detour": "Under `detour run`, this goes to the detour {detour} ({safety}).",
    "doubtful": (
        "The command exited 0, and no failure is certain. A pipe or a chain could hide one, and"
        " these lines read like errors:"
    ),
    "narrow": "To run only what failed: {command}",
}
