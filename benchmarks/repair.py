"""What a repair costs beyond the two runs of the check, in a small project and a very large one."""

import json
import os
import statistics
import subprocess
import sysconfig
import time
import venv
import zipfile
from pathlib import Path
from typing import NamedTuple

from measuring import TOOLS, aim, has, options, own_place

TARGETS = {30: 0.5, 10_000: 2.0}  # files: seconds
BODY = "".join(f"\n\ndef step_{n}(value):\n    return os.fspath(value) * {n}\n" for n in range(40))
FIXTURE = "import pytest\n\n\n@pytest.fixture\ndef basket():\n    return []\n"


class Fault(NamedTuple):
    detour: str
    check: str
    files: dict[str, str]
    peer: str = ""


FAULTS = (
    Fault("import-fix", "python -m app.main", {"app/main.py": "only_29(), os.sep, Path()\n"}),
    Fault(
        "lint-fix",
        "ruff check app",
        {"app/main.py": "import json\n\nprint(f'ready')\n"},
        peer="ruff check --fix app",
    ),
    Fault("dep-fix", "python -m app.main", {"app/main.py": "import yaml\n"}),
    Fault(
        "type-fix",
        "python -m mypy --strict app/main.py",
        {"app/main.py": "def greet(name, times=1):\n    return name * times\n\n\ngreet('you')\n"},
    ),
    Fault(
        "fixture-fix",
        "python -m pytest -q tests",
        {
            "tests/test_a.py": FIXTURE,
            "tests/test_b.py": "def test_b(basket):\n    assert not basket\n",
        },
    ),
)

GIVEN = options(__doc__, [fault.detour for fault in FAULTS])
RUNS = GIVEN.pick(1, 2, 5)


class Project:
    """A committed project with an environment of its own, which borrows this one's tools."""

    def __init__(self, folder: Path, files: int) -> None:
        self.root, environment = folder / "project", folder / "project/.venv"
        venv.create(environment, symlinks=True)
        [packages] = environment.glob("lib/*/site-packages")
        _lend_tools(packages)
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith("UV_")},
            "PATH": os.pathsep.join([f"{environment}/bin", str(TOOLS), os.environ["PATH"]]),
            "VIRTUAL_ENV": str(environment),
            "DETOUR_STATE_DIR": str(folder / "state"),
            "UV_DEFAULT_INDEX": _publish_wheel(folder / "index").as_uri(),
            "UV_CACHE_DIR": str(folder / "cache"),
        }
        manifest = '[project]\nname = "app"\nversion = "1"\ndependencies = []\n'
        self.write({"pyproject.toml": manifest, ".gitignore": ".venv\n__pycache__\n"})
        self.write({"ruff.toml": 'lint.select = ["F"]\n', "app/__init__.py": ""})
        for number in range(files):
            part = f"app/part{number // 100}"
            text = f"import os\n{BODY}\n\ndef only_{number}(): ...\n"
            self.write({f"{part}/__init__.py": "", f"{part}/m{number}.py": text})
        author = "git -c user.name=A -c user.email=a@example.com -c gc.auto=0"
        for command in ("git init -q", "git add -A", f"{author} commit -qm Start"):
            self.time(command)

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def time(self, command: str, *, fails: bool = False) -> tuple[float, str]:
        start = time.perf_counter()
        done = subprocess.run(
            command.split(), cwd=self.root, env=self.env, capture_output=True, text=True
        )
        if bool(done.returncode) != fails:
            raise SystemExit(f"{command} exited with {done.returncode}\n{done.stdout}{done.stderr}")
        return time.perf_counter() - start, done.stdout

    def repair(self, fault: Fault) -> tuple[float, float]:
        """The seconds of a whole `detour run`, and of the check before and after the fix."""
        failing, _ = self.time(fault.check, fails=True)
        whole, report = self.time(f"detour run --yes --json -- {fault.check}")
        if list(json.loads(report)["detour_attempts"]) != [fault.detour]:
            raise SystemExit(f"not repaired by {fault.detour}: {report}")
        passing, _ = self.time(fault.check)
        self.time("detour undo")
        return whole, failing + passing


def _lend_tools(packages: Path) -> None:
    """Everything installed here but PyYAML, which `dep-fix` is to find missing."""
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if "yaml" not in path.name.lower() and not path.name.endswith((".pth", "-info")):
            (packages / path.name).symlink_to(path)


def _publish_wheel(index: Path) -> Path:
    (folder := index / "pyyaml").mkdir(parents=True)
    name, info = "pyyaml-6.0-py3-none-any.whl", "pyyaml-6.0.dist-info"
    with zipfile.ZipFile(folder / name, "w") as wheel:
        wheel.writestr("yaml.py", "")
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: PyYAML\nVersion: 6.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        listed = [*wheel.namelist(), f"{info}/RECORD"]
        wheel.writestr(f"{info}/RECORD", "".join(f"{path},,\n" for path in listed))
    (folder / "index.html").write_text(f'<a href="{name}">{name}</a>')
    return index


def measure(project: Project, fault: Fault, target: float) -> str:
    project.write(fault.files)
    project.time(fault.check, fails=True)  # fills the tools' caches
    runs = [project.repair(fault) for _ in range(RUNS)]
    whole, checks = map(statistics.median, zip(*runs, strict=True))
    beyond = whole - checks
    line = f"{fault.detour:<12}{whole:7.2f}{checks:8.2f}{beyond:8.2f}"
    line += f"  {aim(beyond, target, ' s')}"
    if fault.peer:
        line += f"  (`{fault.peer}` alone: {project.time(fault.peer)[0]:.2f})"
    for name in fault.files:
        (project.root / name).unlink()
    return line


def main() -> None:
    for files, target in list(TARGETS.items())[: GIVEN.pick(1, 2, 2)]:
        print(f"{files:,} files, seconds, median of {RUNS}")
        print(f"{'':<12}{'run':>7}{'checks':>8}{'beyond':>8}")
        with own_place() as folder:
            if not has("repair", ["uv", "ruff"], ["pytest", "mypy"]):
                return
            project = Project(folder, files)
            for fault in FAULTS:
                if fault.detour in GIVEN.chosen:
                    print(measure(project, fault, target))


if __name__ == "__main__":
    main()
