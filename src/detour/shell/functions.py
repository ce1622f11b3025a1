"""The functions as text, and the files from which start-up files load them."""

import os
import re
import shlex
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from detour.core.config import UserConfig
from detour.core.errors import ConfigError, DetourError
from detour.core.folders import PROGRAM_FOLDERS
from detour.host.files import write_atomically
from detour.shell import watched
from detour.shell.watched import BARE, PROGRAM, STAY, VALUE, Rule
from detour.store.config_file import base_folder, load_user_config, user_config_path
from detour.text import say

SHELLS = ("bash", "zsh", "fish")
_HERE = Path(__file__).parent
# Running shells keep these lines after an upgrade, so the two entry points must stay.
# -E and -P keep the project's PYTHONPATH and its own `json.py` out of Detour.
_LAUNCH = (
    "import gc, sys; gc.disable(); sys.excepthook = lambda *_: 0; sys.path += [sys.argv.pop(1)]; "
    "import detour.cli.watched as w; w.main()"
)
_REFRESH = "import sys, detour.shell.functions as f; f.refresh(sys.argv[1])"


def functions_file(shell: str) -> Path:
    """Where the functions are kept, whether or not they have been written."""
    name = "functions.fish" if shell == "fish" else "functions.sh"
    return Path(base_folder("XDG_DATA_HOME", ".local/share"), "detour", name)


def write_functions() -> None:
    for path in dict.fromkeys(map(functions_file, SHELLS)):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            refresh(os.fspath(path))
        except OSError as error:
            message = say("shell.cannot_write", file=path, error=error.strerror)
            raise DetourError(message, "CANNOT_WRITE") from error


def refresh(file: str) -> None:
    """The file itself asks for this, when it is loaded after an upgrade or a change of config."""
    path = Path(file)
    text = functions("fish" if path.suffix == ".fish" else "bash", kept_at=path)
    write_atomically(path, os.fsencode(text), 0o644)
    # Or a source whose time lies ahead would have it written at every start.
    newest = max(each.stat().st_mtime_ns for each in (path, *_sources()) if each.exists())
    os.utime(path, ns=(newest, newest))


def _sources() -> tuple[Path, ...]:
    """A folder's time tells when a file in it was replaced by one with an older time."""
    return _HERE, user_config_path(), user_config_path().parent


def stamp(shell: str) -> str:
    """Differs between any two versions of the functions."""
    return f"{zlib.crc32(os.fsencode(_unstamped(shell))):08x}"


def functions(shell: str, kept_at: Path | None = None) -> str:
    refresher = _refresher(shell, kept_at) if kept_at else ""
    return _unstamped(shell).replace("@STAMP@", stamp(shell)).replace("#@REFRESH@\n", refresher)


def _unstamped(shell: str) -> str:
    try:
        config = load_user_config()
    except ConfigError:  # it is reported when a command fails, and by the doctor
        config = UserConfig()
    table, is_fish = watched.rules(config.watch, config.unwatch), shell == "fish"
    patterns = _fish_patterns if is_fish else _patterns
    text = (_HERE / ("functions.fish" if is_fish else "functions.sh")).read_text("utf-8")
    # Shells read slowly enough for comments and indentation to count.
    text = re.sub(r"(?m)^ *#(?!@).*\n|  # .*|^ +|^\n", "", text)
    for name, value in {
        "#@RULES@": "\n".join((_fish_rules if is_fish else _rules)(table)),
        "@ALWAYS_BARE@": patterns(watched.ALWAYS_BARE.split()),
        "@WATCHED@": " ".join(name for name, rule in table.items() if rule.is_watched),
        "@INSTALLS@": watched.INSTALLS,
        "@BUILDS@": watched.BUILDS,
        "@PROGRAMS@": " ".join(watched.programs(table)),
        "@BINS@": ("," if is_fish else " ").join(PROGRAM_FOLDERS),
        "@LAUNCH@": f'-SEP -c "{_LAUNCH}" {quoted(shell, _HERE.parents[1])}',
        "@PYTHON@": quoted(shell, sys.executable),
    }.items():
        text = text.replace(name, value)
    return text


def quoted(shell: str, word: str | Path) -> str:
    if shell != "fish":
        return shlex.quote(os.fspath(word))
    return "'" + os.fspath(word).replace("\\", "\\\\").replace("'", "\\'") + "'"


def _refresher(shell: str, path: Path) -> str:
    """A branch that writes the file again and loads that: the one time that a process starts."""
    file, python = quoted(shell, path), quoted(shell, sys.executable)
    write = f"{python} -E -P -c '{_REFRESH}' {file} </dev/null >/dev/null 2>&1"
    sources = {quoted(shell, each): each.exists() for each in _sources()}
    gone = [f"test ! -e {each}" for each, exists in sources.items() if exists]
    if shell == "fish":  # whose `test` has no -nt
        newest = f"(path mtime -- {' '.join(sources)} | path sort -r)[1]"
        stale = " || ".join([*gone, f"test {newest} -gt (path mtime -- {file})"])
        return (
            f"else if not set -q __detour_fresh && begin; {stale}; end &&\n"
            f"    test -w {file} -a -x {python} && {write}\n"
            f"    set -g __detour_fresh; source {file}; set -e __detour_fresh\n"
        )
    stale = " || ".join([*gone, *(f"test {each} -nt {file}" for each in sources)])
    return (
        f'elif [ -z "${{__detour_fresh-}}" ] && {{ {stale}; }} &&\n'
        f"    [ -w {file} ] && [ -x {python} ] && {write}; then\n"
        f"    __detour_fresh=:$__detour_options; . {file}\n"
        "    __detour_options=${__detour_fresh#:}; unset __detour_fresh\n"
    )


def _grouped(table: Mapping[str, Rule]) -> Iterator[tuple[list[str], list[tuple[list[str], str]]]]:
    """The names that share a rule, and its branches in order."""
    names = defaultdict(list)
    for name, rule in table.items():
        passing = [] if rule.otherwise == STAY else [("-*", STAY), ("*", rule.otherwise)]
        names[(*rule.words.items(), *passing)].append(name)
    for branches, group in names.items():
        yield group, [(words.split(), target) for words, target in branches if words]


def _patterns(words: list[str]) -> str:
    """Quoted, since zsh may have a global alias for a word such as `--help`."""
    return "|".join(word if word[0] == "*" else f"\\{word}" for word in words)


def _rules(table: Mapping[str, Rule]) -> Iterator[str]:
    actions = {
        BARE: "__rule=",
        VALUE: "__skips=1",
        STAY: "",
        PROGRAM: "__rule=${__word##*/} __rule=${__rule%@*}",
    }
    for names, branches in _grouped(table):
        cases = "".join(
            f"{'|'.join(words)}) {actions.get(to, f'__rule={to}')};; " for words, to in branches
        )
        code = f"'case $__word in {cases}esac'" if cases else ""
        yield f"{_patterns(names)}) __code={code};;"


def _fish_patterns(words: list[str]) -> str:
    return " ".join(f'"{word}"' if "*" in word else word for word in words)


def _fish_rules(table: Mapping[str, Rule]) -> Iterator[str]:
    actions = {
        BARE: "set rule",
        VALUE: "set skips 1",
        STAY: "",
        PROGRAM: "set rule (path basename -- $word | string split @)[1]",
    }
    for names, branches in _grouped(table):
        cases = "".join(
            f"case {_fish_patterns(words)}; {actions.get(to, f'set rule {to}')}; "
            for words, to in branches
        )
        code = f"eval 'switch $word; {cases}end'" if cases else ""
        yield f"case {' '.join(names)}; {code}"
