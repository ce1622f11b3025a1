"""A fleet of small repositories with mixed faults: locally, under `xargs -P`, and on Temporal.

It exits 1 if a table is not the expected one, or a repository is lost or reported twice.
"""

import contextlib
import json
import re
import shlex
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from measuring import DETOUR, has, options, own_place

JOBS = 2
STEPS = {"lint": "ruff check --no-cache --select F401 .", "test": "python -B -m unittest -q"}
CONFIG = "".join(f'[[steps]]\nid = "{name}"\nrun = "{line}"\n' for name, line in STEPS.items())
CONFIG += '[detours.regenerate]\nmatch = "table is stale"\nfix = "echo 2 > table"\n'
APP = 'def price{n}(count):\n    return count * int(open("table").read())\n'
TEST = """\
import unittest

import app


class Prices(unittest.TestCase):
    def test_price(self):
        self.assertTrue(app.price{n}(1), "table is stale")
        self.assertEqual(app.price{n}(2), 4)
"""
# The status that each is built to have, and how it differs from a sound repository.
FAULTS: list[tuple[str, dict[str, str] | None]] = [
    *[("PASSED", {})] * 4,
    ("REPAIRED", {"app.py": f"import os\n\n\n{APP}"}),
    ("REPAIRED", {"app.py": APP.replace("count *", "math.ceil(count) *")}),
    ("NEEDS_CONFIRMATION", {"table": "0\n"}),
    ("FAILED", {"app.py": APP.replace("*", "* 3 *")}),
    ("FAILED", None),  # cannot be cloned
    ("CRASHED", {"app.py": "import os\n\nos.kill(os.getpid(), 9)\n"}),
]


class Measured(NamedTuple):
    seconds: float
    own_mb: float  # the peak resident size of the process itself
    tree_mb: float  # and with all its descendants
    stdout: str
    stderr: str


def build(folder: Path, count: int) -> dict[str, str]:
    """Returns each repository's URL with its expected status."""
    expected = {}
    for number in range(count):
        status, fault = FAULTS[number % len(FAULTS)]
        repo = folder / "origins" / f"service-{number}"
        expected[repo.as_uri()] = status
        if fault is None:
            continue
        repo.mkdir(parents=True)
        for name, text in ({"app.py": APP, "test_app.py": TEST, "table": "2\n"} | fault).items():
            (repo / name).write_text(text.format(n=number))
        identity = "-c user.name=Benchmark -c user.email=benchmark@example.invalid"
        line = f"git init -q && git add . && git {identity} commit -qm Start"
        subprocess.run(line, shell=True, cwd=repo, check=True)
    return expected


def measure(argv: Sequence[str], meanwhile: Callable[[str], None] = lambda _: None) -> Measured:
    """`meanwhile` is called again and again with the progress so far."""
    own = tree = 0
    with open("stdout", "w") as out, open("stderr", "w") as err:
        start = time.perf_counter()
        process = psutil.Popen(argv, stdout=out, stderr=err)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                sizes = [p.memory_info().rss for p in (process, *process.children(recursive=True))]
                own, tree = max(own, sizes[0]), max(tree, sum(sizes))
            meanwhile(Path("stderr").read_text())
            time.sleep(0.1)
        seconds = time.perf_counter() - start
    printed = (Path(name).read_text() for name in ("stdout", "stderr"))
    return Measured(seconds, own / 1e6, tree / 1e6, *printed)


def fleet_run(count: int, *flags: str) -> list[str]:
    return [DETOUR, "fleet", "run", f"{count}.txt", "--json", *flags]


def under_xargs(count: int, command: str) -> list[str]:
    job = f'd=$(mktemp -d); git clone -q "$0" "$d" && cd "$d" && {command}; rm -rf "$d"'
    return ["sh", "-c", f"xargs -P {JOBS} -n 1 sh -c {shlex.quote(job)} < {count}.txt"]


@contextlib.contextmanager
def background(*argv: str) -> Iterator[psutil.Popen]:
    process = psutil.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.terminate()
        process.communicate()


def on_temporal(count: int) -> Measured:
    """Two workers, of which one is killed halfway, while it has a repository in hand.

    It counts as lost after 5 s, so that the wait for it does not drown the other figures.
    """
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    remote = ("--temporal", f"127.0.0.1:{port}")
    worker = (DETOUR, "fleet", "worker", *remote, "-j", "1")
    serve = ("temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port)
    orphans: list[psutil.Process] = []
    with background(*serve) as server:
        next(line for line in server.stdout if b"Server:" in line)
        with background(*worker) as doomed, background(*worker) as survivor:

            def kill_halfway(progress: str) -> None:
                if not orphans and progress.count("\n") >= count // 2:
                    orphans.extend(doomed.children(recursive=True))
                    if orphans:
                        doomed.kill()

            measured = measure(fleet_run(count, *remote, "--worker-silence", "5"), kill_halfway)
            size = survivor.memory_info().rss / 1e6
    left = [p for p in orphans if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    print(f"The killed worker had {len(orphans)} descendants, of which {len(left)} are left.")
    print(f"The other worker ended at {size:.0f} MB.")
    if left or not orphans:
        sys.exit(1)
    return measured


def table_of(run: Measured) -> list[Any]:
    shown = ("status", "repos", "signature", "approval", "message")
    return [[group[name] for name in shown] for group in json.loads(run.stdout)["groups"]]


def patches_of(run: Measured) -> list[bytes]:
    repos = json.loads(run.stdout)["repositories"]
    return [Path(each["patch"]).read_bytes() for each in repos if each["patch"]]


def check(name: str, run: Measured, expected: dict[str, str]) -> bool:
    found = {each["repo"]: each["status"] for each in json.loads(run.stdout)["repositories"]}
    told = Counter(re.findall(r"\] (file:\S+): ", run.stderr))
    lost, twice = len(expected.keys() - found.keys()), told.total() - len(told)
    right = sum(found.get(repo) == status for repo, status in expected.items())
    print(f"{name}: {right} of {len(expected)} as built, {lost} lost, {twice} reported twice.")
    return right == len(expected) and not twice


def compare(folder: Path, count: int) -> bool:
    expected, few = build(folder, count), max(count // 10, 1)
    for size in (few, count):
        Path(f"{size}.txt").write_text("\n".join([*expected][:size]) + "\n")
    Path("detour.toml").write_text(CONFIG)
    subprocess.run([DETOUR, "trust"], check=True, capture_output=True)
    measure(fleet_run(few))  # writes the bytecode that an installed package has
    each_alone = f"cp {folder}/detour.toml . && {DETOUR} trust && {DETOUR} run"
    runs = {
        ("xargs, bare steps", count): measure(under_xargs(count, " && ".join(STEPS.values()))),
        ("xargs, detour run", count): measure(under_xargs(count, each_alone)),
        ("fleet", few): measure(fleet_run(few, "-j", str(JOBS))),
        ("fleet", count): (local := measure(fleet_run(count, "-j", str(JOBS)))),
    }
    remote = None
    if has("the fleet on Temporal", ["temporal"], ["temporalio"]):
        remote = runs["Temporal, one killed", count] = on_temporal(count)
    print(f"{'':22}{'repos':>6}{'seconds':>9}{'ms each':>9}{'own MB':>8}{'tree MB':>9}")
    for (name, size), run in runs.items():
        figures = f"{run.seconds:9.1f}{run.seconds / size * 1000:9.0f}"
        print(f"{name:22}{size:6}{figures}{run.own_mb:8.0f}{run.tree_mb:9.0f}")
    if remote is None:
        return check("Local", local, expected)
    is_same = (table_of(local), patches_of(local)) == (table_of(remote), patches_of(remote))
    print(f"The {len(table_of(local))} rows and their patches are the same on both: {is_same}.")
    return all([check("Local", local, expected), check("Temporal", remote, expected), is_same])


def main() -> int:
    count = options(__doc__).pick(10, 40, 200)
    with own_place() as folder:
        print(f"{JOBS} at a time")
        return 0 if not has("fleet", ["ruff"]) or compare(folder, count) else 1


if __name__ == "__main__":
    sys.exit(main())
