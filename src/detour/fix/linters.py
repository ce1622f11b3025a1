"""Run a project's linter or formatter on bytes, with the options that the failed command had.

A tool never writes to the project: it gets stdin, or for many files, a scratch copy.
"""

import contextlib
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.core.shell import commands
from detour.host.programs import Completed, run_tool
from detour.text import say

TIMEOUT = 120.0
MAX_PIPED = 4  # a tool is started once for each of so many files; for more, once on a scratch copy
_MAX_AT_ONCE = 8

Files = Mapping[Path, bytes]
_Result = TypeVar("_Result")


class LinterError(DetourError):
    error_type = "LINTER_FAILED"


class Profile(NamedTuple):
    """A tool's command line. Each list is words separated by spaces."""

    command: str  # the program and any subcommand
    valued: str = ""  # options to pass on, which take a value
    flags: str = ""  # options to pass on, which take none
    skipped: str = ""  # options that take a value and must not be passed on
    filter: str = ""  # to format stdin as the file `{path}`
    check: str = ""  # to fail if files are not formatted
    write: str = ""  # to format the files of a scratch copy
    piped: "Callable[[Linter, Path, bytes], bytes] | None" = None  # in place of `Linter.format`
    # What one that is no formatter reports: in these bytes, and in these files or folders.
    in_bytes: "Callable[[Linter, Files], Problems] | None" = None
    on_disk: "Callable[[Linter, Sequence[str]], Problems] | None" = None
    listed: str = ""  # options to pass on, which take every word up to the next option
    unlinked: str = ""  # files of settings that a scratch copy must hold, and not merely link to

    @property
    def program(self) -> str:
        return self.command.partition(" ")[0]


class Invocation(NamedTuple):
    options: Argv = ()
    targets: Argv = ()


def invocation(profile: Profile, line: str) -> Invocation | None:
    """How a command line calls a tool, if it visibly does.

    Only options known to choose rules or style are kept: others write files or suppress findings.
    """
    _, *subcommand = profile.command.split()
    for command in commands(line):
        words = list(command.argv[1:])
        if command.program in ("yarn", "pnpm") and words[:1] == [profile.program]:
            del words[0]
        elif command.program != profile.program:
            continue
        if all(word in words for word in subcommand):
            return _read(profile, [word for word in words if word not in subcommand])
    return None


def _read(profile: Profile, words: Sequence[str]) -> Invocation:
    options: list[str] = []
    targets: list[str] = []
    rest, is_listing = iter(words), False
    for word in rest:
        is_listing = word in profile.listed.split() or (is_listing and not word.startswith("-"))
        name, joined, value = word.partition("=")
        if re.fullmatch(r"-[a-z]\w+", word) and word[:2] in profile.valued.split():
            name, joined, value = word[:2], "=", word[2:]
        if name in (*profile.valued.split(), *profile.skipped.split()):
            value = value if joined else next(rest, "")
            # A shell would have expanded a variable, to something that cannot be known here.
            if name in profile.valued.split() and "$" not in value:
                options += [f"{name}={value}"] if name.startswith("--") else [name, value]
        elif is_listing or word in profile.flags.split():
            options.append(word)
        elif not word.startswith("-"):
            targets.append(word)
    return Invocation(tuple(options), tuple(targets))


class Problem(NamedTuple):
    code: str
    message: str


Problems = dict[Path, list[Problem]]


class Linter(NamedTuple):
    profile: Profile
    argv: Argv  # the program, its subcommand and the options passed on
    cwd: Path
    env: Mapping[str, str]
    options: Argv = ()  # those at the end of `argv`

    def with_options(self, options: Argv) -> "Linter":
        bare = self.argv[: len(self.argv) - len(self.options)]
        return self._replace(argv=(*bare, *options), options=options)

    def adding(self, *options: str) -> "Linter":
        return self.with_options((*self.options, *options))

    def run(self, *args: str, stdin: bytes = b"", statuses: Sequence[int] = (0,)) -> Completed:
        env = {name: value for name, value in self.env.items() if name != "RUFF_OUTPUT_FILE"}
        done = run_tool([*self.argv, *args], self.cwd, env=env, stdin=stdin, timeout=TIMEOUT)
        if done.code not in statuses:
            raise self.failure(done)
        return done

    def failure(self, done: Completed) -> LinterError:
        words = " ".join((done.stderr or done.stdout).decode(errors="replace")[:2_000].split())
        tool = self.profile.command
        return LinterError(say("lint.failed", tool=tool, code=done.code, output=words[:300]))

    def format(self, path: Path, data: bytes) -> bytes:
        args = (word.replace("{path}", str(path)) for word in self.profile.filter.split())
        result = self.run(*args, stdin=data).stdout
        return result or data  # for a file that it ignores, a tool may print nothing

    def accepts(self, paths: Iterable[Path]) -> bool:
        return self.run(*self.profile.check.split(), *map(str, paths), statuses=(0, 1)).ok

    def problems_of(self, files: Files) -> Problems:
        """What it would report if the files held these bytes."""
        if self.profile.in_bytes:
            return self.profile.in_bytes(self, files)
        untidy, results = Problem("", "unformatted"), self.format_all(files)
        return {path: [untidy] * (results[path] != data) for path, data in files.items()}

    def format_all(self, files: Files) -> dict[Path, bytes]:
        """What the tool makes of these bytes, as the content of these files."""
        piped = self.profile.piped or Linter.format
        if len(files) > MAX_PIPED:
            with contextlib.suppress(OSError, LinterError), self.aside(files) as (tool, copies):
                tool.run(*self.profile.write.split(), *map(str, copies.values()))
                results = {path: copy.read_bytes() for path, copy in copies.items()}
                # Settings that name an absolute path may not reach a copy: one file tells.
                first = next(iter(files))
                if piped(self, first, files[first]) == results[first]:
                    return results
        return for_each(files, lambda path, data: piped(self, path, data))

    @contextlib.contextmanager
    def aside(self, files: Files) -> Iterator[tuple["Linter", dict[Path, Path]]]:
        """The tool at work in a likeness of the file system, and where each file is in it.

        The folders above the files are real, and hold links to all else, so settings are found.
        """
        with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
            top = Path(scratch).resolve()
            copies = {path: top.joinpath(*path.parts[1:]) for path in (*files, self.cwd)}
            folders = {self.cwd, *(folder for path in copies for folder in path.parents)}
            real = {*folders, *files}
            for folder in sorted(folders):
                _mirror(folder, top.joinpath(*folder.parts[1:]), real, self.profile.unlinked)
            cwd = copies.pop(self.cwd)
            for path, copy in copies.items():
                with copy.open("xb") as file:
                    file.write(files[path])
            env = {**self.env, "PWD": str(cwd), "BLACK_CACHE_DIR": str(top / ".detour-cache")}
            yield self._replace(cwd=cwd, env=env), copies


def _mirror(folder: Path, copy: Path, real: set[Path], unlinked: str) -> None:
    copy.mkdir(exist_ok=True)
    with contextlib.suppress(PermissionError):  # a folder above the project need not be listable
        for entry in folder.iterdir():
            if entry in real:
                continue
            if entry.name in unlinked.split() and entry.is_file():
                (copy / entry.name).write_bytes(entry.read_bytes())
            else:
                (copy / entry.name).symlink_to(entry)


def for_each(files: Files, work: Callable[[Path, bytes], _Result]) -> dict[Path, _Result]:
    """Start a tool for several files side by side."""
    if len(files) < 2:
        return {path: work(path, data) for path, data in files.items()}
    from concurrent.futures import ThreadPoolExecutor  # slow to import

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_AT_ONCE))
    try:
        return dict(zip(files, pool.map(work, files, files.values()), strict=True))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def words(message: str) -> str:
    """What stays of a problem's message when its line moves."""
    return re.sub(r"\d+|\W", "", message.partition("\n")[0])[:80]


def start(profile: Profile, program: Argv, line: str, cwd: Path, env: Mapping[str, str]) -> Linter:
    options = (invocation(profile, line) or Invocation()).options
    return Linter(profile, (*program, *profile.command.split()[1:]), cwd, env).adding(*options)
