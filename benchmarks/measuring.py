"""What the benchmarks share: their options, a place of their own, aims, and peaks of memory."""

import argparse
import contextlib
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

T = TypeVar("T")
TOOLS = Path(sys.executable).parent
DETOUR = str(TOOLS / "detour")
MET, MISSED, SKIPPED = "met (aim", "MISSED (aim", "skipped: "
# The peak is taken in a small parent, because a child starts with its parent's.
_PEAK = (
    "import os, sys; pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ);"
    "_, status, used = os.wait4(pid, 0); print(status, used.ru_maxrss, file=sys.stderr)"
)


class Options(NamedTuple):
    length: str
    chosen: Sequence[str]

    def pick(self, smallest: T, usual: T, longest: T) -> T:
        return {"smoke": smallest, "long": longest}.get(self.length, usual)


def options(doc: str, parts: Sequence[str] = ()) -> Options:
    parser = argparse.ArgumentParser(description=doc, allow_abbrev=False)
    if parts:
        parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(parts)}")
    length = parser.add_mutually_exclusive_group().add_argument
    length("--smoke", action="store_true", help="only see that it runs; the figures mean little")
    length("--long", action="store_true", help="more rounds and more cases")
    given = parser.parse_args()
    names = getattr(given, "names", [])
    if unknown := [name for name in names if name not in parts]:
        parser.error(f"there is no {unknown[0]!r}; choose from {', '.join(parts)}")
    sys.stdout.reconfigure(line_buffering=True)
    return Options("smoke" if given.smoke else "long" if given.long else "", names or parts)


def aim(value: float, most: float, unit: str) -> str:
    return f"{MET if value <= most else MISSED} {most:g}{unit})"


def has(what: str, programs: Sequence[str] = (), modules: Sequence[str] = ()) -> bool:
    """Says so if `what` has to be left out."""
    absent = [f"`{name}` on PATH" for name in programs if not shutil.which(name)]
    absent += [f"the package {name}" for name in modules if not importlib.util.find_spec(name)]
    if absent:
        print(f"{SKIPPED}{what}, for want of {', '.join(absent)}")
    return not absent


@contextlib.contextmanager
def own_place() -> Iterator[Path]:
    """A folder to work in, with none of the user's state or settings for Detour and git."""
    with tempfile.TemporaryDirectory(prefix="detour-benchmark-") as name:
        folder = Path(name).resolve()
        for variable in [each for each in os.environ if each.startswith(("DETOUR_", "GIT_"))]:
            del os.environ[variable]
        for variable in ("PYTHONDONTWRITEBYTECODE", "BASH_ENV", "GITHUB_ACTIONS"):
            os.environ.pop(variable, None)
        os.environ |= {
            "DETOUR_STATE_DIR": f"{folder}/state",
            "XDG_CONFIG_HOME": f"{folder}/config",
            "XDG_DATA_HOME": f"{folder}/data",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}",
        }
        with contextlib.chdir(folder):
            yield folder


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def usage(argv: Sequence[str], stdin: IO[bytes] | None = None, stdout: str = os.devnull) -> Usage:
    start = time.perf_counter()
    with open(stdout, "wb") as out:
        streams = {"stdin": stdin or subprocess.DEVNULL, "stdout": out, "stderr": subprocess.PIPE}
        said = subprocess.run([sys.executable, "-S", "-c", _PEAK, *argv], **streams).stderr
    if said.split()[-2:-1] != [b"0"]:
        sys.exit(f"{argv[0]} failed: {said.decode(errors='replace')}")
    peak = int(said.split()[-1]) * (1 if sys.platform == "darwin" else 1024)
    return Usage(time.perf_counter() - start, peak / 1e6)
