"""What the shell functions cost: loading them, a bare read, and a watched command that passes."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from detour.shell import functions_file, write_functions

ROUNDS, READS = 60, 10
SHELLS = {"bash": ["bash", "--norc", "-c"], "zsh": ["zsh", "-fc"], "fish": ["fish", "-Nc"]}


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
        print(
            f"{shell:<5}{clock:<6} loading {loading:4.1f} ms   a bare read {read:+5.2f} ms   "
            f"watched {watched:5.1f} ms, {watched / python_ms:.2f}x python -c pass"
        )
    if os.path.exists("/proc/self/stat"):
        show = f"read line </proc/{'$fish_pid' if shell == 'fish' else '$$'}/stat; echo $line"
        forked = starts_a_process([*start, f"{show}; {load}; {show}"], folder)
        print(f"{shell:<11} loading starts {'a' if forked else 'no'} process")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("DETOUR_STATE_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "HOME"):
            os.environ[name] = f"{scratch}/home"
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        folder, programs = Path(scratch, "project"), Path(scratch, "bin")
        subprocess.run(["git", "init", "-q", folder], check=True)
        programs.mkdir()
        (programs / "mypy").symlink_to(shutil.which("true"))  # watched, and passes at once
        os.environ["PATH"] = f"{programs}:{os.environ['PATH']}"
        print(f"{len(os.get_exec_path())} folders on PATH")
        write_functions()
        for shell in filter(shutil.which, sys.argv[1:] or SHELLS):
            measure(shell, folder)


if __name__ == "__main__":
    main()
