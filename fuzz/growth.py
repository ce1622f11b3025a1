"""Look for worse than linear time: `python fuzz/growth.py TARGET [SECONDS]`.

A short piece of a seed is repeated in place, which is how backtracking and rescanning are woken.
"""

import os
import random
import signal
import sys
import tempfile
import time

from seeds import SEEDS
from targets import attempt

SMALL, LARGE, HUGE = 10_000, 80_000, 10_000_000  # characters
NOTICEABLE, PATIENCE = 0.1, 30  # seconds of CPU
FILLERS = "a '\"\\(:/.-1=\n"


def cost(target: str, before: str, piece: str, after: str, size: int) -> float:
    text = before + piece * (size // len(piece)) + after
    start = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
    try:
        attempt(target, text)
    except KeyboardInterrupt:
        if time.process_time() - start < PATIENCE:
            raise
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - start


def main(target: str, seconds: str = "60") -> int:
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    rng, end = random.Random(), time.monotonic() + float(seconds)
    tried, slow, worst = 0, 0, 0.0
    while time.monotonic() < end:
        seed = rng.choice(SEEDS[target])
        at = rng.randrange(len(seed))
        piece = rng.choice([rng.choice(FILLERS), seed[at : at + rng.randint(1, 40)]])
        shape = (target, seed[:at], piece, seed[at:])
        tried += 1
        large = cost(*shape, LARGE)
        if large > NOTICEABLE and large > 3 * LARGE / SMALL * cost(*shape, SMALL):
            slow += 1
            print(f"{large:.2f} s: {piece!r} repeated after {seed[:at][-40:]!r}", flush=True)
        elif tried % 20 == 1 and "\n" not in piece:
            worst = max(worst, huge := cost(*shape, HUGE))
            if huge > PATIENCE / 10:
                print(f"{huge:.2f} s for 10 MB: {piece!r} after {seed[:at][-40:]!r}", flush=True)
    print(f"{target}: {slow} of {tried} shapes grew too fast; slowest 10 MB line {worst:.2f} s")
    return int(slow > 0 or worst >= PATIENCE)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"HOME": scratch, "DETOUR_STATE_DIR": f"{scratch}/state"}
        os.chdir(scratch)
        sys.exit(main(*sys.argv[1:]))
