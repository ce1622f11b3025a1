"""Write a first `detour.toml` from the tools that a project already has."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.python.project import read_text
from detour.system.config_file import NAME
from detour.text import say

_PYTHON_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", ".pre-commit-config.yaml")
# A step, its command, the word that shows it in the settings, and files of its own.
_PYTHON_TOOLS = (
    ("lint", "ruff check .", "ruff", ("ruff.toml", ".ruff.toml")),
    ("flake8", "flake8", "flake8", (".flake8",)),
    ("format", "black --check .", "black", ()),
    ("types", "mypy", "mypy", ("mypy.ini", ".mypy.ini")),
    ("pyright", "pyright", "pyright", ("pyrightconfig.json",)),
    ("test", "pytest", "pytest", ("pytest.ini", "conftest.py", "test*/**/*.py", "test_*.py")),
)
_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run "}
_NODE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn"}
_BY_MANIFEST = {
    "go.mod": (("vet", "go vet ./..."), ("go-test", "go test ./...")),
    "Cargo.toml": (("cargo-test", "cargo test"),),
}


class Written(NamedTuple):
    path: Path
    steps: dict[str, str]


def write_first_config(cwd: str) -> Written:
    folder, path = Path(cwd), Path(cwd, NAME)
    steps = dict([*_python_steps(folder), *_node_steps(folder), *_other_steps(folder)])
    steps = steps or dict(_make_steps(folder))
    tables = "".join(
        f'\n[[steps]]\nid = "{name}"\ntype = "check"\nrun = "{line}"\n'
        for name, line in steps.items()
    )
    example = '\n# [[steps]]\n# id = "test"\n# run = "make test"\n'
    try:
        with open(path, "x") as file:
            file.write(f"# `detour run` runs these steps in order.\n{tables or example}")
    except FileExistsError:
        raise DetourError(say("flow.exists", file=path), "CONFIG_EXISTS") from None
    return Written(path, steps)


def _python_steps(folder: Path) -> Iterator[tuple[str, str]]:
    files = [*(folder / name for name in _PYTHON_SETTINGS), *folder.glob("requirements*.txt")]
    settings = re.sub(r"#.*", "", "\n".join(map(read_text, files)))
    runner = next((prefix for lock, prefix in _RUNNERS.items() if (folder / lock).exists()), "")
    for name, line, word, own in _PYTHON_TOOLS:
        # `profile = "black"` and ruff's `flake8-bugbear` do not mean that the tool is in use.
        is_named = re.search(rf'(?<![\w-])(?<!profile = ")(?<!profile = ){word}(?![\w-])', settings)
        if is_named or any(any(folder.glob(pattern)) for pattern in own):
            yield name, runner + (_mypy(folder, settings) if word == "mypy" else line)


def _mypy(folder: Path, settings: str) -> str:
    settings += "".join(f"\n{read_text(folder / name)}" for name in ("mypy.ini", ".mypy.ini"))
    sections = re.findall(r"(?ms)^\[(?:tool\.)?mypy\](.*?)(?:^\[|\Z)", settings)
    if any(re.search(r"(?m)^(?:files|packages|modules) *=", section) for section in sections):
        return "mypy"
    return "mypy src" if (folder / "src").is_dir() else "mypy ."


def _node_steps(folder: Path) -> Iterator[tuple[str, str]]:
    manager = next(
        (name for lock, name in _NODE_MANAGERS.items() if (folder / lock).exists()), "npm"
    )
    with contextlib.suppress(ValueError, AttributeError):
        scripts = json.loads(read_text(folder / "package.json")).get("scripts", {})
        for name in ("lint", "typecheck", "test"):
            if "no test specified" not in str(scripts.get(name, "no test specified")):
                yield f"{manager}-{name}", f"{manager} run {name}"


def _other_steps(folder: Path) -> Iterator[tuple[str, str]]:
    for manifest, steps in _BY_MANIFEST.items():
        yield from steps if (folder / manifest).exists() else ()


def _make_steps(folder: Path) -> Iterator[tuple[str, str]]:
    targets = re.findall(r"(?m)^(lint|check|test):", read_text(folder / "Makefile"))
    return ((name, f"make {name}") for name in targets)
