"""Programs that run something else, each with its own options, so that what it runs can be found.

An option that is not in a row is never guessed to be harmless: the reading is then not `certain`.
Options that change what the remaining words mean, such as `sudo -e`, are left out on purpose.
"""

import os
from collections.abc import Sequence
from typing import NamedTuple


class Options(NamedTuple):
    """Names are parted by spaces. Short ones may be bundled, and a long one may have `=VALUE`."""

    flags: str = ""
    valued: str = ""  # the value is attached, or is the next word
    attached: str = ""  # a value is optional, and counts only when attached
    line: str = ""  # valued, and the value is a command line
    last: str = ""  # the next word is the program, as after python's -m
    operands: int = 0  # words between the options and the program


class Reading(NamedTuple):
    end: int  # of the wrapper's own words
    certain: bool = True
    lines: tuple[str, ...] = ()  # command lines that it was given
    has_program: bool = True  # whether the word at `end` is a program, not a script or a target


def _letters(letters: str) -> str:
    return "".join(f"-{letter} " for letter in letters)


_UV_FLAGS = (
    "-U -n -q -v --isolated --no-env-file --no-index --upgrade --no-sources --reinstall --quiet "
    "--compile-bytecode --no-build-isolation --no-build --no-binary --no-cache --refresh --verbose "
    "--managed-python --no-managed-python --no-python-downloads --system-certs --native-tls "
    "--offline --no-progress --no-config --preview "
)
_UV_VALUED = (
    "-w -i -f -P -C -p --with --with-editable --with-requirements --env-file --python-platform "
    "--index --default-index --index-url --extra-index-url --find-links --index-strategy --color "
    "--keyring-provider --upgrade-package --resolution --prerelease --fork-strategy --link-mode "
    "--exclude-newer --reinstall-package --config-setting --no-build-package --no-binary-package "
    "--cache-dir --refresh-package --python --allow-insecure-host --directory --project "
    "--config-file "
)
_NPM_FLAGS = (
    "-y -q -s --yes --no --quiet --silent --no-install --offline --prefer-offline --workspaces "
    "--include-workspace-root --if-present --ignore-scripts"
)
_NPM_VALUED = "-w --workspace --package --prefix --cache --registry --loglevel "

# By the words that start them.
_WRAPPERS = {
    "command": Options("-p -v -V"),
    "exec": Options("-c -l", "-a"),
    "nohup": Options(),
    "time": Options(
        "-a -p -q -v -l --append --portability --quiet --verbose", "-f -o --format --output"
    ),
    "env": Options(
        "- -i -v --ignore-environment --debug --block-signal --default-signal --ignore-signal",
        "-u -C --unset --chdir",
        line="-S --split-string",
    ),
    "nice": Options(_letters("0123456789"), "-n --adjustment"),
    "stdbuf": Options("", "-i -o -e --input --output --error"),
    "timeout": Options(
        "-v --verbose --foreground --preserve-status", "-k -s --kill-after --signal", operands=1
    ),
    "sudo": Options(
        _letters("ABbEHkNnPS") + "--askpass --bell --background --preserve-env --set-home --stdin "
        "--reset-timestamp --no-update --non-interactive --preserve-groups",
        _letters("CDgpRrtTu") + "--close-from --chdir --group --prompt --chroot --role --type "
        "--command-timeout --user",
    ),
    "xargs": Options(
        _letters("0oprtx") + "--null --open-tty --interactive --no-run-if-empty --verbose --exit "
        "--eof --replace --max-lines",
        _letters("adEILnPs") + "--arg-file --delimiter --max-args --max-procs --max-chars "
        "--process-slot-var",
        attached="-e -i -l",
    ),
    "uv run": Options(
        _UV_FLAGS + "-m -s --module --script --all-extras --no-dev --dev --only-dev --all-groups "
        "--no-default-groups --no-editable --exact --active --no-sync --locked --frozen "
        "--all-packages --no-project",
        _UV_VALUED + "--extra --no-extra --group --no-group --only-group --package",
    ),
    "uvx": Options(
        _UV_FLAGS, _UV_VALUED + "-c -b --from --constraints --build-constraints --overrides"
    ),
    "poetry run": Options(
        "-q -n -v --quiet --verbose --ansi --no-ansi --no-interaction --no-plugins --no-cache",
        "-P -C --project --directory",
    ),
    "pdm run": Options(
        "-v -q -g -s --verbose --quiet --global --site-packages --recreate",
        "-p -k --project --skip --venv",
    ),
    "pipenv run": Options("-q -v --quiet --verbose --clear", "--python --pypi-mirror"),
    "pipx run": Options(
        "-q -v -e --quiet --verbose --global --no-cache --path --editable --system-site-packages",
        "-i --spec --python --index-url --pip-args",
    ),
    "conda run": Options(
        "-s -v --verbose --no-capture-output --live-stream", "-n -p --name --prefix --cwd"
    ),
    "pixi run": Options(
        "-q -v --quiet --verbose --frozen --locked --no-install --clean-env --as-is --skip-deps",
        "-e -m --environment --manifest-path --color",
    ),
    "rye run": Options(),
    "mise exec": Options(
        "-q -v -y --quiet --verbose --yes --raw", "-j -C -E --jobs --cd --env", line="-c --command"
    ),
    "npx": Options(_NPM_FLAGS, _NPM_VALUED + "-p", line="-c --call"),
    "npm exec": Options(_NPM_FLAGS, _NPM_VALUED, line="-c --call"),
    "pnpm exec": Options("-r --recursive --parallel"),
    "pnpm dlx": Options("-s --silent", "--package --allow-build --reporter"),
    "yarn exec": Options(),
    "yarn dlx": Options("-q --quiet", "-p --package"),
    "bunx": Options("--bun --no-install --verbose --silent", "-p --package"),
}
# These run a script or a target, so they stay the command's program; python's -m is the exception.
_RUNNERS = {
    "python": Options(_letters("bBdEiIOPqsSuvx"), "-W -X --check-hash-based-pycs", last="-m"),
    "node": Options(
        "--test --no-warnings --enable-source-maps --experimental-vm-modules --expose-gc "
        "--experimental-strip-types --trace-warnings --max-old-space-size",
        "-r --require --import --loader --env-file",
    ),
    "fish": Options(
        "-i -l -N -n -P --interactive --login --no-config --no-execute --private",
        "-d -o -p -f --debug --debug-output --profile --profile-startup --features",
        line="-c -C --command --init-command",
    ),
    "npm": Options(_NPM_FLAGS, _NPM_VALUED),
    "pnpm": Options(
        "-r -s -w --recursive --silent --workspace-root --parallel --stream --if-present",
        "-C -F --dir --filter",
    ),
    "yarn": Options("-s --silent", "--cwd"),
    "bun": Options("-b --bun --silent --if-present --workspaces", "-F --filter --cwd"),
    "make": Options(
        _letters("BeikrRsw") + "--always-make --keep-going --silent --quiet --jobs "
        "--no-print-directory",
        "-C -f -I --directory --file",
        attached="-j -l -O",
    ),
}
_ANY_RUNNER = Options("-q -v --quiet --verbose --silent --locked --offline")

_SET = _letters("abCcefhilmnpsuvx")
_BASH_LONG = "--login --noediting --noprofile --norc --posix --restricted --verbose"
_BASH = Options(_SET + _letters("krtBEHPT") + _BASH_LONG, "-o -O --rcfile --init-file")
_SHELLS = {
    "bash": _BASH,
    "sh": _BASH,
    "dash": Options(_SET + "-E -I -V", "-o"),
    "ksh": Options(_SET, "-o"),
    "zsh": Options(_letters("acCdefhilmnpsuvx") + "--login --no-rcs --norcs", "-o --emulate"),
}


def read(words: Sequence[str], at: int = 0) -> Reading:
    """Read the own words of the program at `at`, as those of a runner if it is no wrapper."""
    name = os.path.basename(words[at])
    if name in _SHELLS:
        return _read_shell(words, at + 1, _SHELLS[name])
    if (pair := " ".join((name, *words[at + 1 : at + 2]))) in _WRAPPERS and pair != name:
        return _read_options(words, at + 2, _WRAPPERS[pair], wraps=True)
    if name in _WRAPPERS:
        return _read_options(words, at + 1, _WRAPPERS[name], wraps=True)
    options = _RUNNERS.get("python" if name.startswith("python") else name, _ANY_RUNNER)
    return _read_options(words, at + 1, options, wraps=False)


def _read_options(words: Sequence[str], at: int, options: Options, *, wraps: bool) -> Reading:
    certain, lines = True, []
    while at < len(words) and words[at].startswith("-"):
        word, at = words[at], at + 1
        if word == "--":
            break
        name, value = _last_option(word, options)
        if _among(name, options.last):
            return Reading(at, certain and value is None, has_program=value is None)
        if _among(name, options.valued, options.line):
            if value is None:
                value, at = "".join(words[at : at + 1]), at + 1
            lines += [value] if _among(name, options.line) else []
        elif not _among(name, options.flags, options.attached):
            certain = False
    return Reading(at + options.operands, certain, tuple(lines), wraps and not lines)


def _last_option(word: str, options: Options) -> tuple[str, str | None]:
    """The option that ends a word, past any flags bundled before it, and its attached value."""
    if word.startswith("--") or word == "-":
        name, equals, value = word.partition("=")
        return name, value if equals else None
    at = 1
    while at < len(word) - 1 and _among(f"-{word[at]}", options.flags):
        at += 1
    return f"-{word[at]}", word[at + 1 :] or None


def _read_shell(words: Sequence[str], at: int, options: Options) -> Reading:
    """A shell's -c is a flag: the line is the first operand. Each -o takes the next free word."""
    certain, given = True, set()
    while at < len(words) and words[at].startswith(("-", "+")):
        word, at = words[at], at + 1
        if word in ("-", "--"):
            break
        long = word if word.startswith("--") else f"-{word}"  # bash also takes `-norc`
        is_long = long == word or _among(long, options.flags, options.valued)
        for name in [long] if is_long else [f"-{letter}" for letter in word[1:]]:
            given.add(name)
            at += _among(name, options.valued)
            certain &= _among(name, options.flags, options.valued)
    if "-c" in given and at < len(words):
        return Reading(at + 1, certain, (words[at],), has_program=False)
    # With -s the operands are arguments, and the script comes on stdin.
    return Reading(len(words) if "-s" in given else at, certain, has_program=False)


def _among(name: str, *lists: str) -> bool:
    return " " not in name and any(f" {name} " in f" {names} " for names in lists)
