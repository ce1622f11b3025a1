"""What Detour costs when there is nothing to fix: start-up, memory, and a long history."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import detour

DETOUR = str(Path(sys.executable).with_name("detour"))
ROUNDS = 60
GIGABYTE = "yes 'compiling a module of the project, line after line' | head -c 1000000000"


def medians(commands: dict[str, tuple[list[str], Path]]) -> dict[str, float]:
    """In milliseconds. The commands take turns, so that a busy moment costs them all alike."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(ROUNDS + 1):
        for name, (argv, cwd) in commands.items():
            start = time.perf_counter()
            subprocess.run(argv, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True)
            times[name].append((time.perf_counter() - start) * 1000)
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def repository(folder: Path, runs: int) -> Path:
    subprocess.run(["git", "init", "-q", folder], check=True)
    for _ in range(runs):
        detour.run(["true"], cwd=folder, quiet=True)
    return folder


def start_up(folder: Path) -> None:
    commands = {
        "python -c pass": ([sys.executable, "-c", "pass"], folder),
        "detour run -- true": ([DETOUR, "run", "--", "true"], folder),
    }
    if peer := shutil.which("thefuck"):
        commands["thefuck --yes true"] = ([peer, "--yes", "true"], folder)
    found = medians(commands)
    for name, took in found.items():
        print(f"{name:<28}{took:7.1f} ms  {took / found['python -c pass']:5.2f}x")


def throughput(folder: Path) -> None:
    # The peak is taken in a small parent, because a child starts with its parent's.
    measure = (
        "import os, sys; pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ);"
        "print(os.wait4(pid, 0)[2].ru_maxrss, file=sys.stderr)"
    )
    for name, argv in (
        ("1 GB through cat", ["sh", "-c", f"{GIGABYTE} | cat"]),
        ("1 GB through detour run", [DETOUR, "run", "--", "sh", "-c", GIGABYTE]),
    ):
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-S", "-c", measure, *argv],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=True,
        )
        peak = int(done.stderr.split()[-1]) / (2**20 if sys.platform == "darwin" else 2**10)
        print(f"{name:<28}{time.perf_counter() - start:7.2f} s   {peak:5.1f} MB at most")
    logs = Path(os.environ["DETOUR_STATE_DIR"]).rglob("output.log")
    print(f"{'the log that is kept':<28}{max(log.stat().st_size for log in logs) / 2**20:7.1f} MB")


def history(scratch: Path) -> None:
    folders = {count: repository(scratch / str(count), count) for count in (10, 10_000)}
    for words in (["status"], ["run", "--", "true"]):
        few, many = medians({str(n): ([DETOUR, *words], f) for n, f in folders.items()}).values()
        name = f"detour {' '.join(words)}"
        print(f"{name:<28}{few:7.1f} ms after 10 runs, {many:.1f} after 10,000: {many / few:.2f}x")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DETOUR_STATE_DIR"] = f"{scratch}/state"
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_CACHE_HOME"] = f"{scratch}/peer"
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        folder = repository(Path(scratch, "project"), 0)
        start_up(folder)
        throughput(folder)
        history(Path(scratch))


if __name__ == "__main__":
    main()
