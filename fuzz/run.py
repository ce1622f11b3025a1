"""Fuzz one target with atheris: `python fuzz/run.py TARGET [SECONDS]`. See CONTRIBUTING.md."""

import os
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["detour"]):
    from seeds import SEEDS
    from targets import attempt

    from detour.diagnose.screen import CUES

    for reader in CUES:  # otherwise loaded on demand, without coverage
        __import__(f"detour.diagnose.tools.{reader}")


def main(target: str, seconds: str = "60") -> None:
    scratch = Path(tempfile.mkdtemp(prefix=f"fuzz-{target}-"))
    for folder in ("corpus", "project"):
        (scratch / folder).mkdir()
    for number, seed in enumerate(SEEDS[target]):
        (scratch / "corpus" / str(number)).write_text(seed)
    os.environ |= {"HOME": str(scratch), "DETOUR_STATE_DIR": str(scratch / "state")}
    os.chdir(scratch / "project")
    options = [f"-max_total_time={seconds}", "-timeout=10", f"-artifact_prefix={scratch}/"]
    atheris.Setup(
        [sys.argv[0], *options, str(scratch / "corpus")],
        lambda data: attempt(target, data.decode(errors="surrogateescape")),
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
