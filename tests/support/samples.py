"""Output recorded from the real tools, with model-written labels, in tests/diagnose/samples.

A sample is `#### name`, lines of `# key: value`, `####`, and then the output.
"""

import json
import re
from pathlib import Path
from typing import NamedTuple

from detour.core.model import Failure

FOLDER = Path(__file__).resolve().parents[1] / "diagnose" / "samples"


class Sample(NamedTuple):
    failure: Failure
    kind: str
    findings: list[dict]
    cut_short: bool


def _read(path):
    parts = re.split(r"(?m)^#### (.+)\n((?:# .*\n)+)####\n", path.read_text(encoding="utf-8"))
    for name, header, output in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        pairs = [line[2:].split(": ", 1) for line in header.splitlines()]
        said = dict(pairs)
        failure = Failure(output, said["command"], int(said["exit"]))
        findings = [json.loads(value) for key, value in pairs if key == "finding"]
        yield f"{path.stem}/{name}", Sample(failure, said["kind"], findings, "cut short" in said)


SAMPLES = dict(sample for path in sorted(FOLDER.glob("*.txt")) for sample in _read(path))
FAILED = {name: sample for name, sample in SAMPLES.items() if sample.failure.exit_code}
