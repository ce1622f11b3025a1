import shutil
import sys
import textwrap

import pytest

from support import Project, needs

MYPY = "[mypy]\nstrict = True\n"


def manifest(python):
    return f'[project]\nname = "shop"\nversion = "1"\nrequires-python = ">={python}"\n'


@pytest.fixture(scope="session")
def warm_cache(tmp_path_factory):
    """Mypy takes seconds to read the standard library, so every test starts from one reading."""
    project = Project(tmp_path_factory.mktemp("warm"))
    project.write({"mypy.ini": MYPY, "warm.py": "import contextlib, datetime, json, pathlib\n"})
    assert project.call(sys.executable, "-m", "mypy", "warm.py").returncode == 0
    return project / ".mypy_cache"


@pytest.fixture
def typed(project, warm_cache):
    shutil.copytree(warm_cache, project / ".mypy_cache")
    return project.write({"mypy.ini": MYPY, "pyproject.toml": manifest("3.10")})


def repaired(project, files, command=("mypy", "app.py"), read="app.py"):
    project.write(files)
    run = project.json("run", "--", *command)
    assert run["status"] == "REPAIRED", run["handoff"]
    return project.read(read)


def left_alone(project, code):
    before = project.write({"app.py": code}).snapshot()
    run = project.json("run", "--", "mypy", "app.py")
    assert (run["status"], project.snapshot()) == ("FAILED", before)
    return run["handoff"]


def assert_lines(text, expected):
    lines = {line.strip() for line in text.splitlines()}
    assert [
        line for line in textwrap.dedent(expected).strip().splitlines() if line not in lines
    ] == []


def test_return_types_come_from_the_body(typed):
    code = """
        import contextlib
        import datetime as dt

        class Cart:
            def __init__(self):
                self.size = 0

            def copy(self):
                return Cart()

            def __len__(self):
                raise NotImplementedError

        def find(names: list[str], start: str):
            for name in names:
                if name.startswith(start):
                    return name
            return None

        def pair(text: str):
            return len(text), dt.date.today()

        def outer(text: str):
            return pair(text)[1]

        def depth(n: int):
            if n < 10:
                return n
            return depth(n // 10)

        def fib(n: int):
            return n if n < 2 else fib(n - 1) + fib(n - 2)

        def zone(name: str, given: dt.tzinfo):
            if name:
                return dt.timezone.utc
            return given

        def reader(name: str):
            return open(name)

        def evens(top: int):
            yield from range(0, top, 2)

        async def fetch(url: str):
            return url.encode()

        @contextlib.contextmanager
        def opened(name: str):
            yield name

        def setting(text: str):
            if not text:
                return ""
            return eval(text) or ""

        def fail(why: str):
            raise ValueError(why)
    """
    assert_lines(
        repaired(typed, {"app.py": code}),
        """
        def __init__(self) -> None:
        def copy(self) -> "Cart":
        def __len__(self) -> int:
        def find(names: list[str], start: str) -> str | None:
        def pair(text: str) -> tuple[int, dt.date]:
        def outer(text: str) -> dt.date:
        def depth(n: int) -> int:
        def fib(n: int) -> int:
        def zone(name: str, given: dt.tzinfo) -> dt.tzinfo:
        def reader(name: str) -> TextIO:
        def evens(top: int) -> Iterator[int]:
        async def fetch(url: str) -> bytes:
        def opened(name: str) -> Generator[str, None, None]:
        def setting(text: str) -> str:
        def fail(why: str) -> NoReturn:
        from collections.abc import Generator, Iterator
        """,
    )


def test_a_result_leaves_room_for_subclasses(typed):
    code = """
        class Base:
            def limit(self):
                return None

            def parse(self, text: str):
                raise ValueError(text)

            @classmethod
            def make(cls):
                return cls()

        class Small(Base):
            def limit(self):
                return 3

            def parse(self, text: str):
                return text and text.isdigit()
    """
    text = repaired(typed, {"app.py": code, "pyproject.toml": manifest("3.11")})
    assert_lines(
        text.partition("class Small")[0],
        """
        def limit(self) -> int | None:
        def parse(self, text: str) -> str | bool:
        def make(cls) -> Self:
        """,
    )


def test_parameter_types_come_from_defaults_callers_bases_and_callees(typed):
    code = """
        from pathlib import Path

        class Store:
            def put(self, key: str, size: float) -> bool:
                return False

        class Disk(Store):
            def put(self, key, size):
                return True

        def greet(name, times=1, *, loud=False):
            return name * times

        def save(path, mode=None) -> None:
            print(path, mode)

        def forward(key) -> bool:
            return Store().put(key, 1.0)

        def collect(words):
            seen = []
            for word in words:
                if word not in seen:
                    seen.append(word)
            return seen

        def main() -> None:
            greet("you")
            save(Path("a"), mode=0o644)
            collect(["a"])
    """
    assert_lines(
        repaired(typed, {"app.py": code}),
        """
        def put(self, key: str, size: float) -> bool:
        def greet(name: str, times: int = 1, *, loud: bool = False) -> str:
        def save(path: Path, mode: int | None = None) -> None:
        def forward(key: str) -> bool:
        def collect(words: list[str]) -> list[str]:
        """,
    )


def test_evidence_is_followed_through_base_classes_and_unchecked_callers(typed):
    code = """
        class Shape: ...
        class Disc(Shape): ...
        class Square(Shape): ...

        def draw(shape) -> None: ...
        def paint(canvas) -> None: ...
        def size(width) -> int:
            return 0 if width is None else width

        def main() -> None:
            draw(Disc())
            draw(Square())
            size(1)
    """
    caller = """
        from app import Square, paint

        def test_paint():
            square = Square()
            paint(square)
    """
    assert_lines(
        repaired(typed, {"app.py": code, "test_app.py": caller}),
        """
        def draw(shape: Shape) -> None: ...
        def paint(canvas: Square) -> None: ...
        def size(width: int | None) -> int:
        """,
    )


def test_a_default_is_no_evidence_against_what_an_unchecked_caller_passes(typed):
    typed.write({"test_app.py": "def test_it(clock):\n    clock.describe(['hour'])\n"})
    code = "class Clock:\n    def describe(self, unit='auto') -> None: ...\n"
    assert "type of describe(unit)" in left_alone(typed, code)


def test_a_class_of_the_tests_is_never_imported_by_the_code(typed):
    typed.write({"test_app.py": "from app import send\nclass Fake: ...\nsend(Fake())\n"})
    assert "type of send(line)" in left_alone(typed, "def send(line) -> None: ...\n")


def test_overloads_and_their_implementation_fill_each_other(typed):
    code = """
        from typing import Literal, overload

        @overload
        def find(*, many: Literal[True]) -> list[int]: ...
        @overload
        def find(*, many) -> int: ...
        def find(*, many: bool) -> int | list[int]:
            return [1] if many else 1

        @overload
        def read(raw: Literal[True]) -> bytes: ...
        @overload
        def read(raw: Literal[False]) -> str: ...
        def read(raw) -> str | bytes:
            return b"" if raw else ""
    """
    assert_lines(
        repaired(typed, {"app.py": code}),
        """
        def find(*, many: Literal[False]) -> int: ...
        def read(raw: bool) -> str | bytes:
        """,
    )


def test_what_has_no_body_takes_its_type_from_its_neighbours_and_callers(typed):
    code = """
        from typing import Any, overload

        @overload
        def get(at: int, *, zone: str) -> int: ...
        @overload
        def get(at: bytes, *, zone: str) -> int: ...
        @overload
        def get(at: str, *, zone) -> int: ...
        def get(*args: Any, **options: Any) -> int:
            return 0

        def title():
            raise NotImplementedError

        print(title() or "untitled")
    """
    assert_lines(
        repaired(typed, {"app.py": code}),
        "def get(at: str, *, zone: str) -> int: ...\ndef title() -> str | None:",
    )


def test_containers_are_typed_by_less_direct_uses(typed):
    code = """
        import weakref

        NAMES = weakref.WeakKeyDictionary()

        class Meter:
            units = {}
            labels = []

            def __init__(self) -> None:
                self.rest = []

            def tick(self, name: str) -> None:
                self.units = {name: 1}
                NAMES[self] = name

        class Ruler(Meter):
            labels = ["cm"]

        def feed(into: Meter, words: list[str]) -> None:
            into.rest.extend(words[1:])
            widths = {}
            widths[words[0]] = max(widths.get(words[0], 0), len(words))
    """
    assert_lines(
        repaired(typed, {"app.py": code}),
        """
        NAMES: "weakref.WeakKeyDictionary[Meter, str]" = weakref.WeakKeyDictionary()
        units: dict[str, int] = {}
        labels: ClassVar[list[str]] = []
        self.rest: list[str] = []
        widths: dict[str, int] = {}
        """,
    )
    assert typed.call("python", "app.py").returncode == 0


def test_empty_containers_are_typed_by_what_goes_into_them(typed):
    code = """
        from collections import defaultdict
        from dataclasses import dataclass

        REGISTRY = {}

        def register(name: str, size: int) -> None:
            REGISTRY[name] = size

        class Index:
            def __init__(self) -> None:
                self.seen = set()
                self.groups = defaultdict(list)

            def add(self, word: str) -> None:
                self.seen.add(word)
                self.groups[len(word)].append(word)

        @dataclass
        class Job:
            name: str
            log = []

            def note(self) -> None:
                Job.log.append(self.name)
    """
    assert_lines(
        repaired(typed, {"app.py": code}),
        """
        REGISTRY: dict[str, int] = {}
        self.seen: set[str] = set()
        self.groups: defaultdict[int, list[str]] = defaultdict(list)
        log: ClassVar[list[str]] = []
        """,
    )
    assert typed.call("python", "app.py").returncode == 0


def test_a_local_annotation_gives_way_to_its_assignments(typed):
    code = """
        def total(prices: list[float]) -> float:
            amount: int = 0
            for price in prices:
                amount += price
            return amount

        def first(names: list[str]) -> None:
            count: str = len(names)
            best: str = None
            sizes: list[str] = [1, 2]
            for name in names:
                best = name
            print(count, best, sizes)
    """
    assert_lines(
        repaired(typed, {"app.py": code}),
        """
        amount: float = 0
        count: int = len(names)
        best: str | None = None
        sizes: list[int] = [1, 2]
        """,
    )


@pytest.mark.parametrize(
    ("settings", "head", "expected"),
    [
        ({}, "", "int | None"),
        ({"pyproject.toml": manifest("3.9")}, "", "Optional[int]"),
        ({"ruff.toml": 'target-version = "py39"\n'}, "", "Optional[int]"),
        ({"pyproject.toml": manifest("3.9")}, "from __future__ import annotations", "int | None"),
        ({}, "import typing as t\n\nLIMIT: t.Optional[int] = None", "t.Optional[int]"),
    ],
)
def test_implicit_optional_follows_the_file_and_the_oldest_python(typed, settings, head, expected):
    code = f"{head}\n\n\ndef page(size: int = None) -> bool:\n    return size is None\n"
    assert f"size: {expected} = None" in repaired(typed, {"app.py": code, **settings})
    assert typed.call("python", "app.py").returncode == 0


def test_ruffs_implicit_optional_needs_no_type_checker(project):
    code = """
        import threading

        Maybe = int | None

        def page(size: int = None, start: Maybe = None, *, lock: threading.Lock = None): ...
    """
    files = {"pyproject.toml": manifest("3.10"), "app.py": code}
    text = repaired(project, files, ("ruff", "check", "--select", "RUF013"))
    assert "size: int | None = None, start: Maybe = None" in text
    assert 'lock: "threading.Lock | None" = None' in text
    assert project.call("python", "app.py").returncode == 0


def test_a_whole_signature_takes_one_run_to_infer_and_one_to_judge(typed):
    typed.write({"mypy": f'#!/bin/sh\necho >> runs\nexec "{needs("mypy")}" "$@"\n'})
    (typed / "mypy").chmod(0o755)
    repaired(typed, {"app.py": "def twice(n=1):\n    return n * 2\n"}, ("./mypy", "app.py"))
    assert typed.read("runs") == "\n" * 4  # with the step's own two


def test_the_files_own_generics_and_aliases_are_used(typed):
    code = """
        from __future__ import annotations

        import contextvars
        from typing import Any, Callable, List, Tuple, TypeVar

        Rows = List[Tuple[str, int, bytes]]
        F = TypeVar("F", bound=Callable[..., Any])
        DEPTH = contextvars.ContextVar[int]("depth")
        TEXTS: dict[int, str] = {}

        def rows(stored: Rows):
            return stored[:1]

        def cut(text: str):
            return text.split()

        def enter():
            return DEPTH.set(1)

        def marker():
            def mark(function: F) -> F:
                return function
            return mark
    """
    assert_lines(
        repaired(typed, {"app.py": code}),
        """
        def rows(stored: Rows) -> Rows:
        def cut(text: str) -> list[str]:
        def enter() -> contextvars.Token[int]:
        def marker() -> Callable[[F], F]:
        """,
    )


def test_python_38_gets_the_old_generics(typed):
    files = {
        "pyproject.toml": manifest("3.8"),
        "app.py": "def cut(text: str):\n    return text.split()\n",
    }
    assert_lines(
        repaired(typed, files), "from typing import List\ndef cut(text: str) -> List[str]:"
    )


def test_a_new_import_cannot_close_a_cycle(typed):
    files = {
        "shop/__init__.py": "",
        "shop/order.py": """
            from .report import describe


            class Order:
                def show(self) -> str:
                    return describe(self)
        """,
        "shop/report.py": "def describe(order) -> str:\n    return repr(order)\n",
    }
    text = repaired(typed, files, ("mypy", "shop"), "shop/report.py")
    assert "if TYPE_CHECKING:\n    from .order import Order\n" in text
    assert 'def describe(order: "Order") -> str:' in text
    assert typed.call("python", "-c", "import shop.order").returncode == 0


def test_the_linter_and_the_formatter_still_accept_the_file(typed):
    files = {
        "ruff.toml": 'line-length = 60\n[lint]\nselect = ["E", "F", "I", "UP"]\n',
        "app.py": """
            import os


            def environment(prefix="", separator="=", skip=0):
                for name in sorted(os.environ)[skip:]:
                    yield prefix + name + separator
        """,
    }
    assert "-> Iterator[str]:" in repaired(typed, files)
    assert typed.call("ruff", "check").returncode == 0
    assert typed.call("ruff", "format", "--check", "app.py").returncode == 0


def test_other_bytes_survive_and_undo_restores_the_rest(typed):
    before = b"# -*- coding: latin-1 -*-\r\ndef caf\xe9(n=1):  # \xe9: (x)\r\n\treturn '\xe9' * n"
    typed.write({"my app.py": before})
    assert typed.json("run", "--", "mypy", "my app.py")["status"] == "REPAIRED"
    assert (typed / "my app.py").read_bytes() == before.replace(b"(n=1)", b"(n: int = 1) -> str")
    assert typed.detour("undo").returncode == 0
    assert (typed / "my app.py").read_bytes() == before


def test_the_options_of_the_command_are_used_and_a_dry_run_writes_nothing(typed):
    typed.write({"app.py": "def one():\n    return 1\n"})
    (typed / "mypy.ini").unlink()
    command = ("mypy", "--strict", "--pretty", "app.py")
    before = typed.snapshot()
    assert "+def one() -> int:" in typed.detour("run", "--dry-run", "--", *command).stderr
    assert typed.snapshot() == before
    assert "no-untyped-def" in typed.call(*command).stdout  # its cache saw no imagined file


def test_a_checker_behind_a_script_is_found(typed):
    files = {"check.sh": "mypy app.py\n", "app.py": "def one():\n    return 1\n"}
    typed.write(files).json("run", "--yes", "--", "sh", "check.sh")
    assert typed.read("app.py") == "def one() -> int:\n    return 1\n"


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("def size(text: str) -> str:\n    return len(text)\n", "Correct the code"),
        ("LIMIT: int = 'many'\n", "Correct the code"),
        (
            "def show(value):\n    print(value)\n",
            "nothing in the project shows the type of show(value)",
        ),
        ("import json\ndef load(text: str):\n    return json.loads(text)\n", "type of load()"),
        ("import typing\nclass A(typing.Protocol):\n    def size(self):\n        pass\n", "size()"),
        ("def show(a) -> None:\n    print(a)\nshow(1)\nshow('a')\n", "type of show(a)"),
        ("def up(text: str = None) -> str:\n    return text.upper()\n", "looks like str | None"),
        ("def half(n=1):\n    return n + 'a'\n", "Unsupported operand types"),
    ],
)
def test_a_bug_or_a_lack_of_evidence_is_handed_off(typed, code, reason):
    assert reason in left_alone(typed, code)


def test_an_annotation_that_a_framework_would_act_on_is_not_added(typed):
    code = """
        from collections.abc import Callable

        class App:
            def get(self, path: str) -> Callable[[Callable[..., int]], int]:
                return id

        @App().get("/")
        def page(number=1):
            return number
    """
    assert "app.py" in left_alone(typed, code)


def test_what_can_be_annotated_is_kept_beside_a_real_bug(typed):
    typed.write(
        {
            "app.py": "def one():\n    return 1\n\ndef two() -> str:\n    return 2\n\ndef three(x, n=1):\n    print(x)\n"
        }
    )
    run = typed.json("run", "--", "mypy", "app.py")
    assert run["exit_code"] == 1
    assert_lines(typed.read("app.py"), "def one() -> int:\ndef two() -> str:\ndef three(x, n=1):")


def test_pyright_alone_is_enough(project):
    needs("pyright")
    files = {
        "pyproject.toml": manifest("3.10"),
        "pyrightconfig.json": '{"typeCheckingMode": "strict"}',
        "app.py": """
            import datetime

            def age(born, unit="days") -> str:
                return f"{born} {unit}"

            def page(size: int = None) -> bool:
                return size is None

            def names() -> int:
                found = []
                found.append(age(datetime.date.today()))
                count: str = len(found)
                return int(count)
        """,
    }
    assert_lines(
        repaired(project, files, ("pyright", "app.py")),
        """
        def age(born: datetime.date, unit: str = "days") -> str:
        def page(size: int | None = None) -> bool:
        found: list[str] = []
        count: int = len(found)
        """,
    )


COMMAND = """
    import {}
    from typing import Callable, TypeVar

    F = TypeVar("F")

    def command() -> Callable[[F], F]:
        return lambda function: function

    @command()
    def serve(port=80) -> None:
        print(port)
"""


@pytest.mark.parametrize("parameter", ["port=80", "port: int = None"])
def test_a_function_whose_decorator_reads_annotations_is_named_as_such(typed, parameter):
    code = COMMAND.format("os").replace("port=80", parameter)
    assert "a decorator acts on the annotations of serve" in left_alone(typed, code)


def test_clicks_commands_do_not_read_annotations(typed):
    files = {"app.py": COMMAND.format("click"), "click.py": ""}
    assert "def serve(port: int = 80)" in repaired(typed, files)


def test_a_generated_file_is_left_alone(typed):
    code = "# Generated by protoc. DO NOT EDIT!\ndef one():\n    return 1\n"
    assert "app.py is generated" in left_alone(typed, code)
