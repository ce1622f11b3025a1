"""A stand-in for a project, in which a tool can rewrite some files and leave the real ones."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

# A tool would write to these, and so through a link.
_LEFT_OUT = {".venv", "node_modules", "install-state.gz", "unplugged"}
_LEFT_OUT |= {".pnp.cjs", ".pnp.js", ".pnp.data.json", ".pnp.loader.mjs"}
_LEVELS_ABOVE, _MOST_NEIGHBOURS = 2, 500  # for a dependency at `../name`


@contextlib.contextmanager
def shadow(root: Path, files: Mapping[Path, bytes]) -> Iterator[Path]:
    """A stand-in for `root` in which `files` have this content, and all else is a link."""
    above = root.parents[:_LEVELS_ABOVE]
    with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
        top = Path(scratch).resolve().joinpath(*root.parts[len(root.parts) - len(above) :])
        top.mkdir(parents=True, exist_ok=True)
        for real, copy in zip(above, top.parents, strict=False):
            with contextlib.suppress(OSError), os.scandir(real) as entries:
                for entry in islice(entries, _MOST_NEIGHBOURS):
                    is_free = entry.name not in _LEFT_OUT and not (copy / entry.name).exists()
                    if is_free and entry.is_dir():
                        (copy / entry.name).symlink_to(entry.path)
        folders = {root, *(up for path in files for up in path.parents if up.is_relative_to(root))}
        for folder in sorted(folders):
            copy = top / folder.relative_to(root)
            copy.mkdir(exist_ok=True)
            for path in folder.iterdir() if folder.is_dir() else ():
                if path not in folders and path not in files and path.name not in _LEFT_OUT:
                    (copy / path.name).symlink_to(path)
        for path, data in files.items():
            (top / path.relative_to(root)).write_bytes(data)
        yield top
