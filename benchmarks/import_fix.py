"""How long import-fix takes to propose, in a small project and in one of 10,000 files."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from detour.catalog import import_fix
from detour.catalog.proposal import Fix, Situation
from detour.core.model import Failure, Finding, Step
from detour.system.worktree import Worktree

RUNS = 3
BODY = "".join(f"\n\ndef step_{n}(value):\n    return os.fspath(value) * {n}\n" for n in range(80))


def build(root: Path, files: int) -> None:
    """Modules of 300 lines, each importing the one before it; `main` lacks three imports."""
    for number in range(files):
        folder = root / "app" / f"part{number // 100}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "__init__.py").touch()
        link = f"from app.part{(number - 1) // 100} import m{number - 1}\n" * bool(number)
        (folder / f"m{number}.py").write_text(
            f"import os\n{link}{BODY}\ndef only_{number}(): ...\n"
        )
    (root / "app/__init__.py").touch()
    (root / "app/main.py").write_text(f"only_{files - 1}(), os.sep, Path()\n")
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)


def propose(root: Path, tool: str, code: str) -> tuple[float, float]:
    finding = Finding("missing-import", tool, "", "app/main.py", 1, code=code, name="os")
    step = Step("main", (sys.executable, "-m", "app.main"))
    situation = Situation(Worktree(root), root, step, Failure("", step.command, 1), (finding,))
    start, cpu = time.perf_counter(), time.process_time()
    fix = import_fix.propose(situation)
    spent = time.perf_counter() - start, time.process_time() - cpu
    if not isinstance(fix, Fix) or "only_" not in str(fix.summary):
        raise SystemExit(f"not repaired: {fix}")
    return spent


def main() -> None:
    for files in (30, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            build(root := Path(folder).resolve(), files)
            for tool, code in (("ruff", "F821"), ("python", "NameError")):
                runs = [propose(root, tool, code) for _ in range(RUNS)]
                wall, cpu = map(statistics.median, zip(*runs, strict=True))
                print(
                    f"{files:>6} files, {code:<9}: {wall:.2f} s ({cpu:.2f} s of Detour's own CPU)"
                )


if __name__ == "__main__":
    main()
