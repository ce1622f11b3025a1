"""Where a mypy command keeps its cache."""

import re
from collections.abc import Mapping
from pathlib import Path

from detour.core.model import Argv
from detour.host.project_files import read_text

_SETTINGS = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
_CACHE_DIR = re.compile(r"""^cache_dir ?= ?["']?([^"'\s]+)""", re.MULTILINE)


def cache_folder(argv: Argv, cwd: Path, env: Mapping[str, str]) -> Path:
    words = [part for word in argv for part in word.split("=", 1)]
    given = words[words.index("--cache-dir") + 1] if "--cache-dir" in words[:-1] else None
    settings = (_CACHE_DIR.search(read_text(cwd / name)) for name in _SETTINGS)
    configured = next((found[1] for found in settings if found), ".mypy_cache")
    folder = cwd / (given or env.get("MYPY_CACHE_DIR") or configured)
    is_cache = (folder / "CACHEDIR.TAG").is_file() and any(folder.glob("3.*"))
    return folder if is_cache else cwd / ".mypy_cache"
