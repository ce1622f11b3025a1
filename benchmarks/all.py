"""Print every figure of speed and memory, beside its peer and its aim, in about five minutes.

Detour is measured as users have it. Where this Python has it from a checkout, a wheel of that is
built and installed aside, with the `dev` extra. A missed aim is no error, but a wrong result is.
"""

import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from measuring import MET, MISSED, SKIPPED, TOOLS, Options, options

HERE = Path(__file__).resolve().parent
NAMES = ("overhead", "shell", "hook", "diagnose", "patch", "repair", "languages", "fleet", "page")
BUSY = 0.5  # load for each core


def installed(scratch: Path) -> str:
    """A Python that has Detour from a wheel."""
    found = importlib.util.find_spec("detour")
    if found and "site-packages" in Path(found.origin or "").parts:
        if all(map(importlib.util.find_spec, ("httpx", "uvicorn"))):
            return sys.executable
        sys.exit("The installed Detour lacks the `dev` extra. Add it, or use the checkout's .venv.")
    if not (uv := shutil.which("uv", path=f"{TOOLS}{os.pathsep}{os.environ['PATH']}")):
        sys.exit("Installing a wheel needs uv. Run scripts/test once, then use .venv/bin/python.")
    python, root = str(scratch / "bin/python"), HERE.parent
    pins = ("-c", str(root / ".ci/constraints.txt"))
    print("Installing a wheel of this checkout...")
    for words in (
        ("venv", "--python", sys.executable, str(scratch)),
        ("pip", "install", "--python", python, "--compile-bytecode", *pins, ".[dev]"),
    ):
        fresh = ("--reinstall-package", "detour-cli") * (words[0] == "pip")
        if subprocess.run([uv, *words, *fresh, "--quiet"], cwd=root).returncode:
            sys.exit("The wheel could not be installed; uv has said why above.")
    return python


def run(python: str, name: str, given: Options, tally: dict[str, list[str]]) -> None:
    print(f"\n## {name}")
    argv = [python, HERE / f"{name}.py", *([f"--{given.length}"] if given.length else [])]
    start = time.monotonic()
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as benchmark:
        for line in benchmark.stdout or ():
            print(line, end="")
            for mark in (MET, MISSED, SKIPPED):
                if mark in line:
                    tally[mark].append(f"{name}: {' '.join(line.split())}")
    if benchmark.returncode:
        tally["failed"].append(name)
    print(f"({time.monotonic() - start:.0f} s)")


def main() -> None:
    given, start, load = options(__doc__, NAMES), time.monotonic(), os.getloadavg()[0]
    cores = os.cpu_count() or 1
    print(f"{platform.platform()}, {cores} cores, Python {platform.python_version()}")
    print(f"The load is {load:.1f}{', so times will be too high' * (load > BUSY * cores)}.")
    tally: dict[str, list[str]] = defaultdict(list)
    with tempfile.TemporaryDirectory(prefix="detour-wheel-") as scratch:
        python = installed(Path(scratch))
        for name in given.chosen:
            run(python, name, given, tally)
    counts = f"{len(tally[MET])} aims met, {len(tally[MISSED])} missed"
    print(f"\n## In {time.monotonic() - start:.0f} s: {counts}")
    for line in (*tally[MISSED], *tally[SKIPPED]):
        print(line)
    if given.length == "smoke":
        print("With --smoke the cases are tiny and run once, so these figures mean little.")
    sys.exit(f"failed: {', '.join(tally['failed'])}" if tally["failed"] else 0)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
