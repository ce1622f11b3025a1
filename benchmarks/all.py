"""Run every benchmark in this folder, or those named: `python benchmarks/all.py [overhead ...]`."""

import os
import platform
import subprocess
import sys
from pathlib import Path


def main() -> None:
    here = Path(__file__)
    names = sys.argv[1:] or sorted(path.stem for path in here.parent.glob("*.py") if path != here)
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    failed = []
    for name in names:
        print(f"\n## {name}", flush=True)
        if subprocess.run([sys.executable, "-P", here.with_name(f"{name}.py")]).returncode:
            failed.append(name)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
