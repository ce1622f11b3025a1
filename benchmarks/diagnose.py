"""How long Detour takes to name a failure that is buried in a long output.

python benchmarks/diagnose.py
"""

import time

from detour.core.model import Failure
from detour.diagnose import diagnose
from detour.diagnose.digest import cause_lines

SIZE = 4_000_000
CAUSE = "src/cart.c:12:5: error: 'total' undeclared\n"
NOISE = {
    "a build log": "[{}/90000] Building object src/part.o\n",
    "verbose tests": "tests/test_cart.py::test_total[{}] PASSED        [ 10%]\n",
    "prefixed tasks": "[build:web] transforming module {}\n",
    "lint findings": "src/part{}.py:1:8: F401 [*] `os` imported but unused\n",
}


def seconds(failure: Failure) -> float:
    start = time.process_time()
    cause_lines(failure, diagnose(failure), 2_000)
    return time.process_time() - start


if __name__ == "__main__":
    for name, line in NOISE.items():
        half = "".join(map(line.format, range(SIZE // 2 // len(line))))
        failure = Failure(half + CAUSE + half, "make", 2)
        best = min(seconds(failure) for _ in range(3))
        print(f"{name:16} {len(failure.output) / 1e6:.1f} MB  {best:.2f} s of CPU")
