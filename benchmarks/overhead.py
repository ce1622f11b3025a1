"""What Detour costs when there is nothing to fix: start-up, memory, and a long history."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from measuring import DETOUR, aim, has, options, own_place, usage

GIVEN = options(__doc__)
ROUNDS = GIVEN.pick(1, 30, 100)
RUNS, BYTES = GIVEN.pick(20, 10_000, 10_000), GIVEN.pick(10**6, 10**9, 10**9)
TARGET = 2.5  # times bare Python
FLOOD = f"yes 'compiling a module of the project, line after line' | head -c {BYTES}"


def medians(commands: dict[str, tuple[list[str], Path]]) -> dict[str, float]:
    """In milliseconds. The commands take turns, so that a busy moment costs them all alike."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(ROUNDS + 1):
        for name, (argv, cwd) in commands.items():
            is_own, start = argv[0] != "thefuck", time.perf_counter()
            subprocess.run(
                argv, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, check=is_own
            )
            times[name].append((time.perf_counter() - start) * 1000)
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def repository(folder: Path, runs: int) -> Path:
    subprocess.run(["git", "init", "-q", folder], check=True)
    fill = f"import detour\nfor _ in range({runs // 2}): detour.run(['true'], quiet=True)"
    halves = [subprocess.Popen([sys.executable, "-c", fill], cwd=folder) for _ in range(2)]
    if sum(abs(half.wait()) for half in halves):
        sys.exit("the history could not be made")
    return folder


def start_up(folder: Path) -> None:
    commands = {
        "python -c pass": ([sys.executable, "-c", "pass"], folder),
        "detour run -- true": ([DETOUR, "run", "--", "true"], folder),
    }
    if has("the peer thefuck", ["thefuck"]):
        commands["thefuck --yes true"] = (["thefuck", "--yes", "true"], folder)
    found = medians(commands)
    for name, took in found.items():
        times = took / found["python -c pass"]
        verdict = aim(times, TARGET, "x") if name.startswith("detour") else ""
        print(f"{name:<28}{took:7.1f} ms  {times:5.2f}x  {verdict}")


def throughput() -> None:
    for name, argv in (
        ("cat", ["sh", "-c", f"{FLOOD} | cat"]),
        ("detour run", [DETOUR, "run", "--", "sh", "-c", FLOOD]),
    ):
        used, name = usage(argv), f"{BYTES / 1e9:g} GB through {name}"
        print(f"{name:<28}{used.seconds:7.2f} s   {used.megabytes:5.1f} MB at most")
    logs = Path(os.environ["DETOUR_STATE_DIR"]).rglob("output.log")
    print(f"{'the log that is kept':<28}{max(log.stat().st_size for log in logs) / 1e6:7.1f} MB")


def history(scratch: Path) -> None:
    folders = {count: repository(scratch / str(count), count) for count in (10, RUNS)}
    for words in (["status"], ["run", "--", "true"]):
        few, many = medians({str(n): ([DETOUR, *words], f) for n, f in folders.items()}).values()
        name = f"detour {' '.join(words)}"
        print(
            f"{name:<28}{few:7.1f} ms after 10 runs, {many:.1f} after {RUNS:,}: {many / few:.2f}x"
        )


def main() -> None:
    with own_place() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/peer"
        print(f"Medians of {ROUNDS}")
        folder = repository(scratch / "project", 0)
        os.chdir(folder)
        start_up(folder)
        throughput()
        history(scratch)


if __name__ == "__main__":
    main()
