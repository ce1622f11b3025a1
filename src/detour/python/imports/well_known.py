"""The names and aliases that Python programmers import by custom.

A list, because a search of the standard library would find some `parse`, `Node` or `run` for
every function that has merely not been written yet.
"""

from detour.python.imports.statements import Import

ABSTRACT = """AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Container
    Coroutine Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView
    MutableMapping MutableSequence MutableSet Reversible Sequence Sized ValuesView"""

# `name:minor` is a name that came with that Python 3.
_NAMES = {
    "abc": "ABC ABCMeta abstractmethod abstractproperty",
    "argparse": "ArgumentParser ArgumentTypeError Namespace RawTextHelpFormatter",
    "array": "array",
    "ast": "literal_eval",
    "asyncio": "create_task gather sleep wait_for",
    "base64": "b32decode b32encode b64decode b64encode urlsafe_b64decode urlsafe_b64encode",
    "bisect": "bisect bisect_left bisect_right insort",
    "calendar": "isleap monthrange timegm",
    "collections": """ChainMap Counter OrderedDict UserDict UserList UserString defaultdict deque
        namedtuple""",
    "collections.abc": ABSTRACT,
    "concurrent.futures": "Future ProcessPoolExecutor ThreadPoolExecutor as_completed",
    "configparser": "ConfigParser RawConfigParser",
    "contextlib": """AbstractAsyncContextManager AbstractContextManager AsyncExitStack ExitStack
        aclosing:10 asynccontextmanager closing contextmanager nullcontext redirect_stderr
        redirect_stdout suppress""",
    "contextvars": "ContextVar copy_context",
    "copy": "copy deepcopy",
    "csv": "DictReader DictWriter",
    "dataclasses": """FrozenInstanceError InitVar KW_ONLY:10 asdict astuple dataclass field fields
        is_dataclass""",
    "datetime": "MAXYEAR MINYEAR UTC:11 date datetime time timedelta timezone tzinfo",
    "decimal": "Decimal InvalidOperation ROUND_DOWN ROUND_HALF_EVEN ROUND_HALF_UP ROUND_UP",
    "difflib": "SequenceMatcher get_close_matches unified_diff",
    "email.message": "EmailMessage",
    "email.mime.multipart": "MIMEMultipart",
    "email.mime.text": "MIMEText",
    "email.utils": "formatdate parseaddr parsedate_to_datetime",
    "enum": "Enum Flag IntEnum IntFlag StrEnum:11 auto unique",
    "fnmatch": "fnmatch fnmatchcase",
    "fractions": "Fraction",
    "functools": """cache:9 cached_property cmp_to_key lru_cache partial partialmethod reduce
        singledispatch singledispatchmethod total_ordering update_wrapper wraps""",
    "getpass": "getpass getuser",
    "glob": "glob iglob",
    "hashlib": "blake2b md5 sha1 sha256 sha512",
    "heapq": "heapify heappop heappush nlargest nsmallest",
    "hmac": "compare_digest",
    "html.parser": "HTMLParser",
    "http": "HTTPStatus",
    "http.server": "BaseHTTPRequestHandler HTTPServer SimpleHTTPRequestHandler ThreadingHTTPServer",
    "importlib": "import_module",
    "importlib.metadata": "PackageNotFoundError",
    "importlib.util": "find_spec module_from_spec spec_from_file_location",
    "inspect": "getmembers isawaitable isclass isfunction ismethod",
    "io": "BufferedReader BytesIO StringIO TextIOBase TextIOWrapper",
    "ipaddress": "IPv4Address IPv4Network IPv6Address IPv6Network ip_address ip_network",
    "itertools": """accumulate batched:12 chain combinations combinations_with_replacement count
        cycle dropwhile filterfalse groupby islice pairwise:10 permutations product repeat starmap
        takewhile tee zip_longest""",
    "json": "JSONDecodeError JSONDecoder JSONEncoder",
    "logging": "Logger LogRecord NullHandler StreamHandler basicConfig getLogger",
    "logging.config": "dictConfig",
    "logging.handlers": "RotatingFileHandler TimedRotatingFileHandler",
    "math": "atan2 ceil cos floor gcd hypot inf isclose isinf isnan log10 log2 nan pi sin sqrt tan",
    "multiprocessing": "Pool Queue cpu_count",
    "operator": "attrgetter itemgetter methodcaller",
    "os": "PathLike environ fspath getcwd getenv listdir makedirs urandom",
    "os.path": "abspath basename dirname expanduser isdir isfile normpath realpath splitext",
    "pathlib": "Path PosixPath PurePath PurePosixPath PureWindowsPath",
    "pprint": "pformat pprint",
    "queue": "LifoQueue PriorityQueue Queue SimpleQueue",
    "random": "Random choice randint random randrange shuffle",
    "re": "Pattern",
    "secrets": "token_bytes token_hex token_urlsafe",
    "shutil": "copyfile copyfileobj copytree rmtree",
    "statistics": "mean median stdev",
    "string": "ascii_letters ascii_lowercase ascii_uppercase",
    "subprocess": "CalledProcessError CompletedProcess DEVNULL PIPE Popen check_call check_output",
    "tempfile": "NamedTemporaryFile TemporaryDirectory TemporaryFile gettempdir mkdtemp mkstemp",
    "textwrap": "dedent",
    "threading": "Lock RLock Thread",
    "time": "monotonic perf_counter sleep time time_ns",
    "traceback": "format_exc print_exc",
    "types": """FrameType FunctionType MappingProxyType MethodType ModuleType SimpleNamespace
        TracebackType""",
    "typing": f"""{ABSTRACT} AbstractSet Annotated:9 Any AnyStr AsyncContextManager BinaryIO
        ClassVar Concatenate:10 ContextManager DefaultDict Deque Dict Final ForwardRef FrozenSet
        Generic IO List Literal LiteralString:11 NamedTuple Never:11 NewType NoReturn
        NotRequired:11 Optional ParamSpec:10 Pattern Protocol Required:11 Self:11 Set SupportsFloat
        SupportsIndex SupportsInt TYPE_CHECKING TextIO Tuple Type TypeAlias:10 TypeGuard:10
        TypeIs:13 TypeVar TypeVarTuple:11 TypedDict Union Unpack:11 assert_never:11 cast final
        get_args get_origin get_type_hints overload override:12 runtime_checkable""",
    "unittest": "IsolatedAsyncioTestCase SkipTest TestCase mock",
    "unittest.mock": "ANY AsyncMock MagicMock Mock PropertyMock create_autospec mock_open patch",
    "urllib.error": "HTTPError URLError",
    "urllib.parse": """parse_qs parse_qsl quote quote_plus unquote unquote_plus urlencode urljoin
        urlparse urlsplit urlunparse urlunsplit""",
    "urllib.request": "urlopen urlretrieve",
    "uuid": "UUID uuid1 uuid4 uuid5",
    "warnings": "catch_warnings warn",
    "weakref": "WeakKeyDictionary WeakSet WeakValueDictionary",
    "xml.etree": "ElementTree",
    "zipfile": "BadZipFile ZipFile",
    "zoneinfo": "ZoneInfo:9 ZoneInfoNotFoundError:9",
}
# These share a listed name, so they can tie with it or win if the file already uses their module.
_ALSO = {"quote": "shlex", "Queue": "asyncio", "Lock": "asyncio", "Future": "asyncio"}

ALIASES = {
    **dict.fromkeys(("t", "tp", "ty", "typ"), "typing"),
    "ET": "xml.etree.ElementTree",
    "F": "torch.nn.functional",
    "alt": "altair",
    "cabc": "collections.abc",
    "dt": "datetime",
    "ft": "functools",
    "go": "plotly.graph_objects",
    "gpd": "geopandas",
    "it": "itertools",
    "jnp": "jax.numpy",
    "mp": "multiprocessing",
    "mpl": "matplotlib",
    "nn": "torch.nn",
    "np": "numpy",
    "npt": "numpy.typing",
    "nx": "networkx",
    "op": "operator",
    "osp": "os.path",
    "pa": "pyarrow",
    "pd": "pandas",
    "pl": "polars",
    "plt": "matplotlib.pyplot",
    "px": "plotly.express",
    "sa": "sqlalchemy",
    "sns": "seaborn",
    "sp": "subprocess",
    "st": "streamlit",
    "te": "typing_extensions",
    "tf": "tensorflow",
    "tk": "tkinter",
    "xr": "xarray",
}

# Modules that are handed around whole, and whose names nobody gives to a variable.
PASSED_WHOLE = """asyncio bz2 cmath gzip hashlib lzma marshal math multiprocessing ntpath os pickle
    plistlib posixpath subprocess sys threading zlib"""

# Names that the standard library itself has moved.
MOVED = {
    **{("collections", name): "collections.abc" for name in (*ABSTRACT.split(), "Set")},
    ("fractions", "gcd"): "math",
    ("cgi", "escape"): "html",
    **{("urllib", name): "urllib.parse" for name in _NAMES["urllib.parse"].split()},
    **{("urllib", name): "urllib.request" for name in _NAMES["urllib.request"].split()},
}


def standard_imports(name: str, oldest: tuple[int, int] | None) -> list[Import]:
    """The customary imports of a name that work on the project's oldest Python."""
    found = [Import(_ALSO[name], name)] if name in _ALSO else []
    for module, names in _NAMES.items():
        for word in names.split() if name in names else ():
            listed, _, since = word.partition(":")
            if listed == name and not (since and oldest and oldest < (3, int(since))):
                found.append(Import(module, name))
    return found


def is_too_new(item: Import, oldest: tuple[int, int] | None) -> bool:
    plain = item._replace(alias="")
    return plain in standard_imports(item.name, None) and (
        plain not in standard_imports(item.name, oldest)
    )
