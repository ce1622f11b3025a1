"""What the shell functions cost: loading them, a bare read, and a watched command that passes."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from measuring import aim, has, options, own_place

from detour.shell import functions_file, write_functions

SHELLS = {"bash": ["bash", "--norc", "-c"], "zsh": ["zsh", "-fc"], "fish": ["fish", "-Nc"]}
GIVEN = options(__doc__, list(SHELLS))
ROUNDS, READS = GIVEN.pick(1, 20, 100), 10
LOADING, READ, WATCHED = 3, 1, 2.5  # the aims: ms, ms more, and times bare Python


def medians(commands: dict[str, list[str]], cwd: Path) -> dict[str, tuple[float, float]]:
    """Milliseconds on the clock and of CPU. They take turns, so that load hits them alike."""
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    for _ in range(ROUNDS):
        for name, argv in commands.items():
            start = time.perf_counter()
            child = subprocess.Popen(argv, cwd=cwd, **quiet)
            _, status, used = os.wait4(child.pid, 0)
            times[name].append((time.perf_counter() - start, used.ru_utime + used.ru_stime))
            child.returncode = status
            assert status == 0, argv
    return {
        name: tuple(statistics.median(column) * 1000 for column in zip(*each, strict=True))
        for name, each in times.items()
    }


def starts_a_process(argv: list[str], cwd: Path) -> bool:
    """A process's page faults go to its parent's `cminflt` once it has been waited for."""
    done = subprocess.run(argv, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    before, after = (line.split()[10] for line in done.stdout.splitlines())
    return before != after


def measure(shell: str, folder: Path) -> None:
    start, load = SHELLS[shell], f"source '{functions_file(shell)}'"
    reads = "git rev-parse --git-dir;" * READS
    python = f"command '{sys.executable}' -c pass"
    lines = {
        "empty": "true",
        "load": f"{load}; true",
        "reads": f"{reads} true",
        "reads loaded": f"{load}; {reads} true",
        "python": f"{python}; true",
        "watched": f"{load}; mypy; true",
    }
    found = medians({name: [*start, line] for name, line in lines.items()}, folder)
    for column, clock in enumerate(("clock", "CPU")):
        ms = {name: each[column] for name, each in found.items()}
        loading, python_ms = ms["load"] - ms["empty"], ms["python"] - ms["empty"]
        read = (ms["reads loaded"] - ms["reads"] - loading) / READS
        watched = ms["watched"] - ms["load"]
        rows = (
            (f"loading {loading:.1f} ms", aim(loading, LOADING, " ms")),
            (f"an unwatched command {read:+.2f} ms", aim(read, READ, " ms")),
            (
                f"watched {watched:.1f} ms, {watched / python_ms:.2f}x python -c pass",
                aim(watched / python_ms, WATCHED, "x"),
            ),
        )
        if clock == "CPU":
            print(f"{shell:<5}in CPU time: {'; '.join(figure for figure, _ in rows)}")
        else:
            print(*(f"{shell:<5}{figure:<42}{verdict}" for figure, verdict in rows), sep="\n")
    if os.path.exists("/proc/self/stat"):
        show = f"read line </proc/{'$fish_pid' if shell == 'fish' else '$$'}/stat; echo $line"
        forked = starts_a_process([*start, f"{show}; {load}; {show}"], folder)
        print(f"{shell:<4} loading starts {'a' if forked else 'no'} process")


def main() -> None:
    with own_place() as scratch:
        os.environ["HOME"] = str(scratch)
        folder, programs = Path(scratch, "project"), Path(scratch, "bin")
        subprocess.run(["git", "init", "-q", folder], check=True)
        programs.mkdir()
        (programs / "mypy").symlink_to(shutil.which("true"))  # watched, and passes at once
        os.environ["PATH"] = f"{programs}:{os.environ['PATH']}"
        print(f"{len(os.get_exec_path())} folders on PATH; medians of {ROUNDS}")
        write_functions()
        for shell in GIVEN.chosen:
            if has(shell, [shell]):
                measure(shell, folder)


if __name__ == "__main__":
    main()
