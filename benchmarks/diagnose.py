"""Naming a failure in a long output: the time for 4 MB, and by each door the memory for 60 MB."""

import json
import subprocess
import sys
import time
from pathlib import Path

from measuring import DETOUR, SKIPPED, TOOLS, Options, Usage, aim, options, own_place, usage

from detour.core.model import Failure
from detour.diagnose import diagnose
from detour.diagnose.digest import cause_lines

MOST_MEGABYTES = 150
CAUSE = "src/cart.c:12:5: error: 'total' undeclared\n"
NOISE = {
    "a build log": "[{}/90000] Building object src/part.o\n",
    "verbose tests": "tests/test_cart.py::test_total[{}] PASSED        [ 10%]\n",
    "prefixed tasks": "[build:web] transforming module {}\n",
    "lint findings": "src/part{}.py:1:8: F401 [*] `os` imported but unused\n",
}
HARD = {
    "one line": "object {} built; ",
    "CRLF": "[{}/90000] Building object src/part.o\r\n",
    "colours": "\x1b[1;32m[{}/90000]\x1b[0m Building object \x1b[36msrc/part.o\x1b[0m\n",
    "non-ASCII": "\N{PACKAGE} [{}/90000] 編譯 src/café.o, one of many\n",
    "all at once": "[build:web] \x1b[32m\N{PACKAGE}\x1b[0m 編譯 module {} of many\r\n",
    "numbers": "{}\n",
    "JSON lines": '{{"level": "info", "message": "built object {}"}}\n',
}
USUAL = ("a build log", "one line", "CRLF", "colours", "non-ASCII")
LAST_WORDS = "\nfatal: Unable to create '/app/.git/index.lock': File exists.\n"
EXPLAIN = (DETOUR, "explain", "--command", "./release", "--exit-code", "128")
PARTS = 15  # the output is one part repeated, so that a caller can make it with no second copy
LIBRARY = f"""
import sys, detour
text = "".join([open("part", encoding="utf-8", newline="").read()] * {PARTS} + [{LAST_WORDS!r}])
print(sys.getsizeof(text), detour.explain(text, command="./release", exit_code=128).kind)
"""


def noise(line: str, size: int, width: int) -> str:
    """About `size` bytes, where a line with a number of six digits takes `width`."""
    return "".join(map(line.format, (100_000 + n % 900_000 for n in range(size // width))))


def speed(given: Options) -> None:
    size = given.pick(100_000, 4_000_000, 4_000_000)
    for name, line in NOISE.items():
        half = noise(line, size // 2, len(line) + 4)
        failure, times = Failure(half + CAUSE + half, "make", 2), []
        for _ in range(given.pick(1, 2, 3)):
            start = time.process_time()
            cause_lines(failure, diagnose(failure), 2_000)
            times.append(time.process_time() - start)
        print(f"{name:16}{len(failure.output) / 1e6:.1f} MB  {min(times):.2f} s of CPU")


def through(argv: tuple[str, ...], file: str, sign: bytes, *, piped: bool = False) -> Usage:
    with open(file, "rb") as source:
        if piped:
            with subprocess.Popen(["cat"], stdin=source, stdout=subprocess.PIPE) as cat:
                used = usage(argv, cat.stdout, "answer")
        else:
            used = usage(argv, source, "answer")
    with open("answer", "rb") as answer:
        if sign not in (said := answer.read(2000)):
            sys.exit(f"{' '.join(argv)[:80]} gave another answer: {said!r}")
    return used


def spelt(value: object) -> bytes:
    """As Node writes JSON."""
    return json.dumps(value, ensure_ascii=False).encode()


def doors(line: str, size: int) -> dict[str, Usage]:
    sample, kind = line.format(100_000), b"stale-index-lock"
    part = noise(line, size // PARTS, len(sample.encode()))
    output = part * PARTS + LAST_WORDS
    Path("part").write_bytes(part.encode())
    Path("output").write_bytes(output.encode())
    # It is the event that is so long; JSON makes the output in it longer.
    kept = len(output) * len(sample.encode()) // (len(spelt(sample)) - 2)
    event = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "cwd": str(Path.cwd())}
    event |= {"tool_input": {"command": "./release"}, "error": f"Exit code 128\n{output[-kept:]}"}
    Path("event").write_bytes(spelt(event))
    library = through((sys.executable, "-c", LIBRARY), "output", kind)
    own_text = int(Path("answer").read_text().split()[0]) / 1e6
    return {
        "< file": through(EXPLAIN, "output", kind),
        "| --json": through((*EXPLAIN, "--json"), "output", kind, piped=True),
        "library": library._replace(megabytes=library.megabytes - own_text),
        "hook": through((str(TOOLS / "detour-hook"), "claude"), "event", b"lock", piped=True),
    }


def memory(given: Options) -> None:
    size, every = given.pick(500_000, 60_000_000, 60_000_000), NOISE | HARD
    print(f"\nPeak MB (and seconds) for {size / 1e6:g} MB; the library's without the caller's text")
    for number, name in enumerate(names := given.pick(USUAL[-1:], USUAL, every)):
        found = doors(every[name], size)
        if not number:
            print(f"{'':16}" + "".join(f"{door:>12}" for door in found))
        figures = "".join(f"{each.megabytes:6.0f} ({each.seconds:3.1f})" for each in found.values())
        most = max(each.megabytes for each in found.values())
        print(f"{name:16}{figures}  {aim(most, MOST_MEGABYTES, ' MB')}")
    read = usage((sys.executable, "-c", "open('output', 'rb').read().decode()"))
    print(f"Beside Python reading and decoding the last: {read.megabytes:.0f} ({read.seconds:.1f})")
    if len(names) < len(every):
        print(f"{SKIPPED}{len(every) - len(names)} more shapes of output, which --long has")


if __name__ == "__main__":
    given = options(__doc__, ("speed", "memory"))
    with own_place():
        subprocess.run(["git", "init", "-q"], check=True)
        for part in given.chosen:
            {"speed": speed, "memory": memory}[part](given)
