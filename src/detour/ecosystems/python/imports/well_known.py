"""The names and aliases that Python programmers import by custom.

A list, because a search of the standard library would find some `parse`, `Node` or `run` for
every function that has merely not been written yet.
"""

from detour.ecosystems.python.imports.statements import Import

ABSTRACT = """AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Container
    Coroutine Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView
    MutableMapping MutableSequence MutableSet Reversible Sequence Sized ValuesView"""

# `name:minor` is a name that came with that Python 3.
_NAMES = {
    "abc": "ABC ABCMeta abstractmethod abstractproperty",
    "argparse": """ArgumentDefaultsHelpFormatter ArgumentParser ArgumentTypeError Namespace
        RawDescriptionHelpFormatter RawTextHelpFormatter""",
    "array": "array",
    "ast": "literal_eval",
    "asyncio": "create_task gather sleep wait_for",
    "base64": "b32decode b32encode b64decode b64encode urlsafe_b64decode urlsafe_b64encode",
    "binascii": "hexlify unhexlify",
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
    "ctypes": "CDLL POINTER byref c_char_p c_int c_void_p",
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
    "errno": "EACCES EEXIST ENOENT ENOTDIR",
    "fnmatch": "fnmatch fnmatchcase",
    "fractions": "Fraction",
    "functools": """cache:9 cached_property cmp_to_key lru_cache partial partialmethod reduce
        singledispatch singledispatchmethod total_ordering update_wrapper wraps""",
    "getpass": "getpass getuser",
    "glob": "glob iglob",
    "hashlib": "blake2b md5 sha1 sha256 sha512",
    "heapq": "heapify heappop heappush nlargest nsmallest",
    "hmac": "compare_digest",
    "html.entities": "codepoint2name name2codepoint",
    "html.parser": "HTMLParser",
    "http": "HTTPStatus",
    "http.cookiejar": "CookieJar",
    "http.cookies": "SimpleCookie",
    "http.server": "BaseHTTPRequestHandler HTTPServer SimpleHTTPRequestHandler ThreadingHTTPServer",
    "importlib": "import_module",
    "importlib.machinery": "ModuleSpec",
    "importlib.metadata": "EntryPoint PackageNotFoundError entry_points version",
    "importlib.util": "find_spec module_from_spec spec_from_file_location",
    "inspect": """cleandoc getdoc getmembers getsource isasyncgenfunction isawaitable isclass
        iscoroutinefunction isfunction isgeneratorfunction ismethod""",
    "io": """BufferedIOBase BufferedReader BufferedWriter BytesIO FileIO IOBase RawIOBase StringIO
        TextIOBase TextIOWrapper UnsupportedOperation""",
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
    "pickle": "PickleError PicklingError UnpicklingError",
    "pprint": "pformat pprint",
    "queue": "LifoQueue PriorityQueue Queue SimpleQueue",
    "random": "Random choice randint random randrange shuffle",
    "re": "Pattern",
    "secrets": "token_bytes token_hex token_urlsafe",
    "shutil": "copyfile copyfileobj copytree rmtree",
    "signal": "SIGINT SIGKILL SIGTERM",
    "socket": "AF_INET AF_INET6 AF_UNIX SOCK_DGRAM SOCK_STREAM gethostbyname gethostname",
    "ssl": "SSLContext",
    "stat": "S_IMODE S_ISDIR S_ISLNK S_ISREG",
    "statistics": "mean median stdev",
    "string": "ascii_letters ascii_lowercase ascii_uppercase",
    "subprocess": """CalledProcessError CompletedProcess DEVNULL PIPE Popen TimeoutExpired
        check_call check_output""",
    "tempfile": """NamedTemporaryFile SpooledTemporaryFile TemporaryDirectory TemporaryFile
        gettempdir mkdtemp mkstemp""",
    "textwrap": "dedent",
    "threading": "Lock RLock Thread current_thread get_ident local main_thread",
    "time": "monotonic perf_counter sleep time time_ns",
    "traceback": "FrameSummary StackSummary extract_tb format_exc format_exception print_exc",
    "types": """CodeType FrameType FunctionType GeneratorType MappingProxyType MethodType ModuleType
        NoneType:10 SimpleNamespace TracebackType UnionType:10""",
    "typing": f"""{ABSTRACT} AbstractSet Annotated:9 Any AnyStr AsyncContextManager BinaryIO
        ClassVar Concatenate:10 ContextManager DefaultDict Deque Dict Final ForwardRef FrozenSet
        Generic IO List Literal LiteralString:11 NamedTuple Never:11 NewType NoReturn
        NotRequired:11 Optional ParamSpec:10 Pattern Protocol Required:11 Self:11 Set SupportsFloat
        SupportsIndex SupportsInt TYPE_CHECKING TextIO Tuple Type TypeAlias:10 TypeGuard:10
        TypeIs:13 TypeVar TypeVarTuple:11 TypedDict Union Unpack:11 assert_never:11 cast final
        get_args get_origin get_type_hints no_type_check overload override:12 runtime_checkable""",
    "unittest": "IsolatedAsyncioTestCase SkipTest TestCase mock",
    "unittest.mock": "ANY AsyncMock MagicMock Mock PropertyMock create_autospec mock_open patch",
    "urllib.error": "HTTPError URLError",
    "urllib.parse": """ParseResult SplitResult parse_qs parse_qsl quote quote_plus unquote
        unquote_plus urldefrag urlencode urljoin urlparse urlsplit urlunparse urlunsplit""",
    "urllib.request": "build_opener getproxies pathname2url url2pathname urlopen urlretrieve",
    "uuid": "UUID uuid1 uuid4 uuid5",
    "warnings": "catch_warnings warn",
    "weakref": "WeakKeyDictionary WeakSet WeakValueDictionary",
    "xml.etree": "ElementTree",
    "zipfile": "BadZipFile ZipFile ZipInfo",
    "zoneinfo": "ZoneInfo:9 ZoneInfoNotFoundError:9",
}
_SINCE = {
    (module, name): (3, int(minor)) if minor else (0, 0)
    for module, words in _NAMES.items()
    for name, _, minor in (word.partition(":") for word in words.split())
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
_PASSED_WHOLE = """asyncio bz2 cmath gzip hashlib lzma marshal math multiprocessing ntpath os pickle
    plistlib posixpath subprocess sys threading zlib"""
PASSED_WHOLE = frozenset(_PASSED_WHOLE.split())

# Names that the standard library itself has moved.
MOVED = {
    **{("collections", name): "collections.abc" for name in (*ABSTRACT.split(), "Set")},
    ("fractions", "gcd"): "math",
    ("cgi", "escape"): "html",
    **{("urllib", name): "urllib.parse" for name in _NAMES["urllib.parse"].split()},
    **{("urllib", name): "urllib.request" for name in _NAMES["urllib.request"].split()},
}


def standard_imports(name: str) -> list[Import]:
    """The customary imports of a name."""
    modules = (module for module in _NAMES if (module, name) in _SINCE)
    return [Import(module, name) for module in (*_ALSO.get(name, "").split(), *modules)]


def is_listed(item: Import) -> bool:
    return item._replace(alias="") in standard_imports(item.name)


def is_too_new(item: Import, oldest: tuple[int, int] | None) -> bool:
    return oldest is not None and oldest < _SINCE.get((item.module, item.name), oldest)
