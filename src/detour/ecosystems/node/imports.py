"""The packages that loading a JavaScript or TypeScript file is sure to ask for."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from detour.ecosystems.node.project import package_of
from detour.host.project_files import read_text

MAX_LOADED = 500  # files followed from one failure
MAX_LINE = 500  # characters; a longer line is minified
_ENDINGS = ("", ".js", ".ts", ".jsx", ".tsx", ".mjs", ".cjs", "/index.js", "/index.ts")
# Only statements at the left margin: an indented one may be conditional.
_IMPORT = re.compile(
    r"""(?:(?:import|export)\b(?! type\b)[^'"]*\bfrom |\} from |import """
    r"""|(?:(?:const|let|var)\b[^='"]*= ?)?require\()['"]([^'"]+)['"]"""
)


def loaded_from(starts: Iterable[Path], root: Path) -> dict[str, Path]:
    """Each package with one file that imports it, following the project's relative imports."""
    waiting, seen = list(starts), set[Path]()
    packages: dict[str, Path] = {}
    while waiting and len(seen) < MAX_LOADED:
        if (path := waiting.pop()) in seen or not path.is_relative_to(root):
            continue
        seen.add(path)
        code = re.sub(r"(?ms)^/\*.*?(?:\*/|\Z)", "", read_text(path))
        for match in filter(None, (_IMPORT.match(line[:MAX_LINE]) for line in code.splitlines())):
            if match[1].startswith("."):
                files = (os.path.normpath(path.parent / (match[1] + end)) for end in _ENDINGS)
                waiting += [Path(file) for file in files if os.path.isfile(file)][:1]
            elif name := package_of(match[1]):
                packages.setdefault(name, path)
    return packages
