"""Time `detour patch` beside `git apply`: 100 hunks on 10,000 and on 100,000 lines."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from measuring import DETOUR, options, own_place

from detour.patch.apply import apply
from detour.patch.parse import parse

GIVEN = options(__doc__)
SIZES = GIVEN.pick((10_000,), (10_000, 100_000), (10_000, 100_000))
HUNKS = 100
ROUNDS = GIVEN.pick(1, 3, 10)
OURS = (DETOUR, "patch")
GIT = ("git", "apply")


def distinct(number: int, changed: bool) -> str:
    return f"value_{number} = {number}"


def identical(number: int, changed: bool) -> str:
    return "value = 0"


def repetitive(number: int, changed: bool) -> str:
    return distinct(number, changed) if changed else "value = 0"


# Name, what a line holds, how far off the line numbers are, and what the file's lines end in.
CASES = (
    ("distinct lines", distinct, 0, ""),
    ("identical lines", identical, 0, ""),
    ("repetitive, wrong numbers", repetitive, 17, ""),
    ("repetitive, unseen trailing spaces", repetitive, 17, " "),
)


def build(
    size: int, line: Callable[[int, bool], str], skew: int, trailing: str
) -> tuple[bytes, str, bytes]:
    """The file, the edit and the meant result."""
    changed = range(size // HUNKS // 2, size, size // HUNKS)
    lines = [line(at, at in changed) for at in range(size)]
    before = [f"{text}{trailing}\n" for text in lines]
    after, edit = list(before), ["--- a/data.txt", "+++ b/data.txt"]
    for at in changed:
        after[at] = f"changed = {at}\n"
        edit.append(f"@@ -{at - 2 + skew},7 +{at - 2 + skew},7 @@")
        edit += [f" {text}" for text in lines[at - 3 : at]]
        edit += [f"-{lines[at]}", f"+changed = {at}"]
        edit += [f" {text}" for text in lines[at + 1 : at + 4]]
    return "".join(before).encode(), "\n".join(edit) + "\n", "".join(after).encode()


def time_in_process(before: bytes, edit: str, after: bytes) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        result = apply(parse(edit)[0], before)
        times.append(time.process_time() - start)
        if result != after:
            raise SystemExit("the edit gave a wrong result")
    return min(times)


def time_command(argv: Sequence[str], before: bytes, edit: str, after: bytes) -> str:
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "project", "data.txt")
        subprocess.run(["git", "init", "-q", file.parent], check=True)
        env = os.environ | {"DETOUR_STATE_DIR": f"{scratch}/state"}
        for _ in range(ROUNDS):
            file.write_bytes(before)
            start = time.perf_counter()
            subprocess.run(argv, input=edit.encode(), cwd=file.parent, env=env, capture_output=True)
            times.append(time.perf_counter() - start)
            if file.read_bytes() != after:
                return "refused" if file.read_bytes() == before else "wrong"
    return f"{min(times) * 1000:.0f} ms"


def main() -> None:
    print(
        f"{'':36}{'lines':>8}{'in process':>12}{'growth':>8}{'detour patch':>14}{'git apply':>11}"
    )
    for name, line, skew, trailing in CASES:
        first = None
        for size in SIZES:
            case = build(size, line, skew, trailing)
            own = time_in_process(*case)
            growth, first = f"{own / first:.1f}x" if first else "", first or own
            commands = f"{time_command(OURS, *case):>14}{time_command(GIT, *case):>11}"
            print(f"{name:36}{size:>8}{own * 1000:>9.0f} ms{growth:>8}{commands}")


if __name__ == "__main__":
    with own_place():
        main()
