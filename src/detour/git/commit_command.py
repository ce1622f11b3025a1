"""What a `git commit` takes from the index, and what straight from the files."""

from pathlib import Path
from typing import NamedTuple

from detour.core.model import Argv
from detour.git.calls import git

_SHORT_WITH_VALUE = "mFCct"
_SHORT_WITH_ATTACHED_VALUE = "Su"
_LONG_WITH_VALUE = frozenset(
    {"--message", "--file", "--reuse-message", "--reedit-message", "--fixup", "--squash"}
    | {"--author", "--date", "--template", "--cleanup", "--trailer", "--pathspec-from-file"}
)


class CommitCommand(NamedTuple):
    cwd: Path
    root: Path
    everything: bool = False  # --all
    paths: Argv = ()
    only_paths: bool = False  # what is staged stays out of the commit

    def staged(self) -> set[Path]:
        return self._list("diff", "--cached", "--name-only", "--no-renames", "--no-relative")

    def unstaged(self) -> set[Path]:
        # Unlike `git diff`, status compares content without ever writing to the index.
        options = ("--porcelain", "--no-renames", "--untracked-files=no", "--ignore-submodules")
        rows = git(self.cwd, "status", "-z", *options).text.split("\0")[:-1]
        return {self.root / row[3:] for row in rows if row[1] != " "}

    def taken_from_files(self) -> set[Path]:
        return self.tracked(*((":/",) if self.everything else self.paths))

    def tracked(self, *pathspecs: str) -> set[Path]:
        return self._list("ls-files", "--full-name", "--", *pathspecs) if pathspecs else set()

    def _list(self, command: str, *args: str) -> set[Path]:
        names = git(self.cwd, command, "-z", *args).text.split("\0")[:-1]
        return {self.root / name for name in names}


def read_commit(cwd: Path, root: Path, arguments: Argv) -> CommitCommand:
    flags, paths = split_arguments(arguments)
    include = not flags.isdisjoint({"i", "--include"})
    only = bool(paths) or not flags.isdisjoint({"o", "--only", "--pathspec-from-file"})
    return CommitCommand(
        cwd, root, not flags.isdisjoint({"a", "--all"}), paths, only and not include
    )


def split_arguments(arguments: Argv) -> tuple[set[str], Argv]:
    """The options (short ones as letters) and the pathspecs of a `commit` or an `add`."""
    flags: set[str] = set()
    paths: list[str] = []
    words = iter(arguments[1:])
    for word in words:
        if word == "--":
            paths += words
        elif word.startswith("--"):
            flags.add(word.partition("=")[0])
            if word in _LONG_WITH_VALUE:
                next(words, None)
        elif word.startswith("-"):
            letters, value = _cluster(word[1:])
            flags.update(letters)
            if letters[-1:] in tuple(_SHORT_WITH_VALUE) and not value:
                next(words, None)
        else:
            paths.append(word)
    return flags, tuple(paths)


def _cluster(word: str) -> tuple[str, str]:
    """`amfix` is the options a and m, and the value "fix"."""
    valued = _SHORT_WITH_VALUE + _SHORT_WITH_ATTACHED_VALUE
    end = next((at + 1 for at, letter in enumerate(word) if letter in valued), len(word))
    return word[:end], word[end:]
