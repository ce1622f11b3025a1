"""The values that pass between layers.

They are named tuples because importing `dataclasses` would double the start-up time.
"""

from collections.abc import Mapping, Sequence

from detour.light import Literal, NamedTuple

Argv = tuple[str, ...]
Safety = Literal["auto", "confirm", "manual"]
Confidence = Literal["high", "medium", "low"]

MAX_ATTEMPTS = 2
MAX_TIME_LIMIT = 1e9  # seconds
FACTS = ("gh-available", "gh-remote-eligible", "detached-head")
_UNQUOTED = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"


def is_time_limit(value: object) -> bool:
    return isinstance(value, int | float) and 0 < value < MAX_TIME_LIMIT


def command_line(argv: Sequence[str]) -> str:
    if len(argv) == 3 and tuple(argv[:2]) == ("sh", "-c"):
        return argv[2]
    if all(word and not word.strip(_UNQUOTED) for word in argv):  # shlex would load `re`
        return " ".join(argv)
    import shlex

    return shlex.join(argv)


class Step(NamedTuple):
    """One command to run. A shell line is the argv `("sh", "-c", line)`."""

    id: str
    argv: Argv
    type: str = "step"
    cwd: str = ""  # absolute; empty for the run's own directory
    env: Mapping[str, str] = {}  # laid over Detour's environment
    timeout: float | None = None
    idle_timeout: float | None = None
    max_attempts: int = MAX_ATTEMPTS
    on_limit: Literal["escalate", "advance"] = "escalate"
    repeat: bool | None = None  # None: the command itself decides whether that is safe
    needs_upstream: bool = False

    @property
    def command(self) -> str:
        """The command as a person would type it."""
        return command_line(self.argv)


class Failure(NamedTuple):
    """What is known of a command that may have failed."""

    output: str
    command: str = ""
    exit_code: int | None = None  # None: not known
    facts: frozenset[str] = frozenset()


class Finding(NamedTuple):
    """One problem that a tool reported. Every field is evidence, copied from untrusted output."""

    kind: str  # a key of `kinds.KINDS`; "unknown" for an error with no known fix
    tool: str  # who said so: a key of `tools.TOOLS`
    message: str  # the tool's own words, on one line
    path: str = ""  # as printed, joined to a directory that make or another runner announced
    line: int = 0
    column: int = 0
    code: str = ""  # a rule or exception: "F401", "no-untyped-def", "NameError"
    name: str = ""  # the name, module, fixture, program, branch, remote or port concerned
    origin: str = ""  # the module that `name` could not be imported from
    test: str = ""  # the id of the failing test, or of the file that could not be collected
    fixable: bool = False  # the tool says that it has a safe fix
    interpreter: str = ""  # the Python that failed, or its site-packages, where the output shows it


class Reach(NamedTuple):
    """How far one tool got in a step."""

    extent: int = 0  # the tests that a runner ran, or the reports that a checker closed
    is_whole: bool = False  # it gave no sign of stopping early, and all that it found was read


class Diagnosis(NamedTuple):
    """The kind that explains a failure best, and every finding, also those of other kinds."""

    kind: str = "unknown"
    findings: tuple[Finding, ...] = ()
    signature: Mapping[str, object] = {"type": "unknown"}  # for the routing record; plain JSON
    hidden: bool = False  # a tool failed, but a pipe or a chain hid its status
    cut_short: bool = False  # a test run stopped early, so more failures may be behind these
    reach: Mapping[str, Reach] = {}  # by `reporter`, of each tool that is known to have run
    broken: tuple[str, ...] = ()  # "reader: exception" for each that raised, and so found nothing

    @classmethod
    def of(cls, kind: str, findings: tuple[Finding, ...] = ()) -> "Diagnosis":
        """Where no reader has given it a signature."""
        return cls(kind, findings, {"type": kind.replace("-", "_")})
