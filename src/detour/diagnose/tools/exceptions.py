"""What a Python exception means, for the readers of tracebacks and of pytest."""

import re
import sys
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from detour.core.model import Finding
from detour.diagnose.transcript import Clue

_WELL_KNOWN = """
    Path PurePath PurePosixPath defaultdict OrderedDict Counter deque namedtuple ChainMap
    timedelta timezone date ZoneInfo Decimal Fraction UUID uuid4 Enum IntEnum StrEnum auto
    dataclass asdict ABC ABCMeta abstractmethod partial wraps reduce lru_cache
    cached_property contextmanager asynccontextmanager suppress ExitStack chain islice groupby
    combinations permutations zip_longest itemgetter attrgetter deepcopy sleep perf_counter sqrt
    floor ceil randint StringIO BytesIO TemporaryDirectory NamedTemporaryFile dedent Thread Lock
    ThreadPoolExecutor ProcessPoolExecutor ArgumentParser SimpleNamespace urlparse urlencode
    urljoin urlopen getLogger Popen TestCase Mock MagicMock AsyncMock patch mock Any Optional Union
    List Dict Set Tuple Type Callable Iterable Iterator Generator Sequence Mapping Literal Final
    ClassVar TypeVar Generic Protocol NamedTuple TypedDict Annotated Self TYPE_CHECKING cast
    overload NewType NoReturn TypeAlias ParamSpec Awaitable Coroutine AsyncIterator TextIO BinaryIO
    FrozenSet DefaultDict Queue randrange shuffle isclose getcwd getenv environ argv heappush
    heappop heapify b64encode b64decode sha256 md5 pformat accumulate starmap singledispatch
    total_ordering nullcontext redirect_stdout mkdtemp check_output HTTPStatus JSONDecodeError
    np pd plt pytest
"""
# Modules of the standard library whose names are as likely to be a forgotten variable.
_ALSO_VARIABLES = """
    array calendar chunk cmd code date email html keyword locale numbers operator parser
    patch platform profile queue resource select signal site stat string symbol this token trace
    types
"""
# Its functions whose names are as likely to be a forgotten variable, unless they are called.
_ONLY_IF_CALLED = ("field", "product", "mean", "median", "choice", "sample", "cycle", "repeat")
# Packages of the standard library that do not import all their submodules.
_SUBMODULE = (
    r"module '(importlib|xml|xml\.\w+|urllib|concurrent|logging|http|email|unittest|collections"
    r"|multiprocessing)' has no attribute '([a-z]+|ElementTree)'"
)


class Frame(NamedTuple):
    path: str
    line: int
    source: str = ""


class Raised(NamedTuple):
    at: int  # the line that names the exception
    text: str
    frames: Sequence[Frame] = ()  # outermost first
    link: str = ""  # the sentence that chains the next exception to this one


def chain_clues(chain: Sequence[Raised], tool: str, test: str = "") -> list[Clue]:
    """The exception that ended a chain, or the repairable one that it only reworded."""
    chain = [chain[0], *takewhile(lambda each: not _is_from_error_page(each), chain[1:])]
    last = clue = exception_clue(chain[-1], tool, test)
    for earlier, later in zip(chain[-2::-1], chain[::-1], strict=False):
        source = later.frames[-1].source if later.frames else ""
        reworded = "direct cause" in earlier.link or source.startswith("raise ")
        if clue.finding.kind != "unknown" or not (reworded or later.text.startswith("ImportError")):
            break
        clue = exception_clue(earlier, tool, test)
    return [last] if clue.finding.kind == "unknown" else [clue._replace(at=last.at)]


def _is_from_error_page(raised: Raised) -> bool:
    """Django answers a view's exception with its 500 page, which may fail in turn and bury it."""
    return any(
        each.path.endswith("django/core/handlers/exception.py")
        and "handle_uncaught_exception(" in each.source
        for each in raised.frames
    )


def exception_clue(raised: Raised, tool: str, test: str = "") -> Clue:
    text = raised.text
    code = text.partition(":")[0].rpartition(".")[2]
    frames = [frame for frame in raised.frames if not _is_import_machinery(frame.path)]
    frame = frames[-1] if frames else Frame("", 0)
    finding = Finding(
        "unknown",
        tool,
        text,
        frame.path,
        frame.line,
        code=code if code.isidentifier() else "",
        test=test,
        interpreter=_site_packages(frames),
    )
    if code == "NameError" and (match := re.search(r"name '(\w+)' is not defined", text)):
        finding = finding._replace(kind="missing-import", name=match[1])
        misspelt = "Did you mean" in text and "forget to import" not in text
        certain = _is_import(match[1], frame.source, misspelt=misspelt)
        return Clue(raised.at, finding, "" if certain else "unknown")
    if code in ("ModuleNotFoundError", "ImportError"):
        return Clue(raised.at, _failed_import(finding))
    if code == "AttributeError" and (match := re.search(_SUBMODULE, text)):
        finding = finding._replace(kind="missing-import", origin=match[1], name=match[2])
        return Clue(raised.at, finding, "unknown")
    # The place to look is the project's own code, not the library that noticed.
    own = next((each for each in reversed(frames) if not _is_library(each.path)), frame)
    clue = Clue(raised.at, finding._replace(path=own.path, line=own.line))
    return _os_error(clue, frame) if "[Errno " in text and code.endswith("Error") else clue


def _os_error(clue: Clue, innermost: Frame) -> Clue:
    from detour.diagnose.tools.machine import system_cause

    finding = clue.finding
    staged = innermost.source.startswith("raise ") and not _is_library(innermost.path)
    if staged or innermost.path.endswith("/mock.py") or finding.code == "AssertionError":
        return clue
    program = re.search(r"\[Errno 2\] .*: '([\w.+-]+)'$", finding.message)
    if program and innermost.path.endswith("/subprocess.py"):  # or it is the child's directory
        return Clue(clue.at, finding._replace(kind="command-not-found", name=program[1]), "unknown")
    kind, name = system_cause(finding.message)
    return Clue(clue.at, finding._replace(kind=kind, name=name))


def _failed_import(finding: Finding) -> Finding:
    text = finding.message.partition(": ")[2]
    if text.startswith("Error importing plugin"):
        text = text.partition(": ")[2]
    if match := re.match(r"No module named (?:'([\w.]+)'(?!;)|([\w.]+)$)", text):
        name = match[1] or match[2]
        if "." in name and name.partition(".")[0] in sys.stdlib_module_names:
            return finding  # the package is there, and nothing installs into it
        return finding._replace(kind="missing-dependency", name=name)
    if match := re.match(r"cannot import name '(\w+)'(?: from [a-z ]*'([\w.]+)')?", text):
        return finding._replace(kind="missing-import", name=match[1], origin=match[2] or "")
    return finding


def _is_import(name: str, source: str, *, misspelt: bool) -> bool:
    """Whether the output alone shows that an undefined name lacks an import, and is no typo."""
    if name in _ONLY_IF_CALLED:
        return f"{name}(" in source
    doubtful = name in _ALSO_VARIABLES.split() or (misspelt and name in sys.stdlib_module_names)
    if doubtful and name in source:
        return f"{name}." in source or f"{name}(" in source
    if name in sys.stdlib_module_names or name in _WELL_KNOWN.split():
        return True
    # Only a module is lower case and holds classes, as in `models.CharField`.
    holds_class = re.search(rf"(?<![\w.]){name}\.[A-Z][a-z]", source)
    return name.islower() and name not in ("self", "cls") and holds_class is not None


def _is_import_machinery(path: str) -> bool:
    return path.startswith("<frozen ") or path.endswith(
        ("/importlib/__init__.py", "/_pytest/assertion/rewrite.py")
    )


def _is_library(path: str) -> bool:
    return path.startswith("<") or "-packages/" in path or "/lib/python3" in path


def _site_packages(frames: Sequence[Frame]) -> str:
    for frame in frames:
        folder, mark, _ = frame.path.partition("-packages/")
        if mark:
            return f"{folder}-packages"
    return ""
