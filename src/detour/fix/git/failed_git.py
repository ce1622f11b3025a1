"""Which git command of a step failed, where, and how to carry on from just that one."""

import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from detour.core.model import Argv, Step
from detour.core.shell import MAX_LINE, Command, commands, directory_of, shell_line
from detour.fix.proposal import Decline, Situation
from detour.git.calls import git, resolve
from detour.git.remote import RemoteBranch, remote_urls, upstream_of
from detour.host.programs import run_tool
from detour.text import say

_MAX_SPLITS = 200
_EXPANDS = re.compile(r"[$`~*?\[{<>]")
_REPLAYED = frozenset({"cd", "export", "set", "unset"})
_SETS_STATE = frozenset({"source", ".", "eval", "alias", "umask", "pushd", "popd", "exec", "read"})
_RELOCATES = ("--git-dir", "--work-tree", "GIT_DIR=", "GIT_WORK_TREE=", "GIT_INDEX_FILE=")


class FailedGit(NamedTuple):
    cwd: Path
    root: Path | None  # of its worktree; None outside one, or if the command names another
    arguments: Argv = ()  # from the subcommand on; empty if the step does not show which
    retry: Step | None = None  # that command, and those that its failure kept from running
    last: bool = False  # no command was kept from running
    rest: Step | None = None  # only those that were

    @property
    def subcommand(self) -> str:
        return self.arguments[0] if self.arguments else ""

    @property
    def operands(self) -> Argv:
        return tuple(word for word in self.arguments[1:] if not word.startswith("-"))


def failed_git(situation: Situation, *subcommands: str) -> FailedGit:
    """The step's only git command among `subcommands` ("push", "stash pop"), or of all.

    A `git add` straight before it counts as part of it: adding twice does no harm.
    """
    line = situation.step.command or situation.failure.command
    every = commands(line)
    fits = [at for at, each in enumerate(every) if _is_among(each.git_arguments, subcommands)]
    relocated = any(word.startswith(_RELOCATES) for each in every for word in each.words)
    leading = all(
        every[at].git_verb == "add" and every[at].then == "&&" and at + 1 in fits
        for at in fits[:-1]
    )
    if not fits or not leading:
        return FailedGit(situation.cwd, None if relocated else worktree_root(situation.cwd))
    at = fits[-1]
    cwd = place_of(line, at, situation.cwd)
    step = situation.step._replace(argv=situation.step.argv or ("sh", "-c", line))
    return FailedGit(
        cwd,
        None if relocated else worktree_root(cwd),
        every[at].git_arguments,
        _from_command(step, every, fits[0]),
        all(each.then != "&&" for each in every[at:]),
        _from_command(step, every, at + 1) if every[at].then == "&&" else None,
    )


def _is_among(arguments: Argv, subcommands: Argv) -> bool:
    names = {*arguments[:1], " ".join(arguments[:2])}
    return bool(arguments) and (not subcommands or not names.isdisjoint(subcommands))


def worktree_root(cwd: Path) -> Path | None:
    done = git(cwd, "rev-parse", "--show-toplevel")
    return Path(done.text) if done.ok else None


def place_of(line: str, at: int, cwd: Path) -> Path:
    """Where one command of a line works. `cwd` has followed a `cd` only if all of them share it."""
    if directory_of(line):
        return cwd
    every = commands(line)
    moves = [each for each in every[:at] if each.program in ("cd", "pushd")]
    alone = ";".join(shlex.join(each.words) for each in (*moves, every[at]))
    return cwd / os.path.expanduser(directory_of(alone))


def pulled_from(root: Path, branch: str, failed: FailedGit) -> RemoteBranch | None:
    """The remote branch of a `git pull`, or of a `git merge` that stands for one."""
    upstream, operands = upstream_of(root, branch), failed.operands
    if failed.subcommand == "merge":  # of any other branch, a rebase is not what was asked for
        return upstream if set(operands) <= {str(upstream), "@{u}", "@{upstream}"} else None
    if not operands or (upstream and operands == (upstream.remote,)):
        return upstream
    if len(operands) == 2 and operands[0] in remote_urls(root):
        return RemoteBranch(operands[0], operands[1].removeprefix("refs/heads/"))
    return None


def will_repeat(situation: Situation) -> bool:
    """Whether Detour ran the command itself. `detour fix` only hears of it."""
    return bool(situation.step.argv) and situation.step.type != "fix"


def new_commit(situation: Situation, failed: FailedGit) -> str | None:
    """The commit that a failed `git commit` made after all; "" for none, None if not known."""
    if situation.baseline is None or failed.root != worktree_root(situation.cwd):
        return None
    head = resolve(failed.cwd, "HEAD") or ""
    return "" if head == situation.baseline.head else head[:12]


def _from_command(step: Step, every: list[Command], at: int) -> Step | None:
    # After `;` or `||` the rest has already run, and may have changed what the command means.
    if any(each.then not in ("&&", "|", "") for each in every[at:]):
        return None
    if at == 0:
        return step
    line, setup = shell_line(step.argv), _setup(every[:at])
    if line is None or len(line) > MAX_LINE or setup is None or every[at - 1].then in ("|", "&"):
        return None
    # A `cd` inside parentheses ends with them.
    if setup and re.search(r"\(\s*cd\s", line):
        return None
    for separator in [*re.finditer(r"&&|\|\||[;\n]", line)][: -_MAX_SPLITS - 1 : -1]:
        rest = line[separator.end() :].strip()
        if commands(rest) == every[at:]:
            argv = tuple(setup + rest if word == line else word for word in step.argv)
            whole = run_tool([argv[0], "-n", "-c", rest], Path("/")).ok
            return step._replace(argv=argv) if whole else None
    return None


def _setup(earlier: list[Command]) -> str | None:
    """What earlier commands did to the shell itself, or None if that cannot be done again."""
    setup = ""
    for each in earlier:
        first = each.words[0]
        if first in _REPLAYED and not any(map(_EXPANDS.search, each.words)):
            setup += f"{shlex.join(each.words)} && "
        elif first in _REPLAYED or first in _SETS_STATE or _assigns(each):
            return None
    return setup


def _assigns(command: Command) -> bool:
    """Whether it sets a variable of the shell's own, not merely one for a program."""
    first = command.words[0]
    is_alone = not command.argv or "=" in command.argv[0]
    return is_alone or ("=" in first and any(mark in first for mark in "$`"))


def with_config(situation: Situation, step: Step, config: Argv) -> Step:
    """The step with git's `-c KEY=VALUE` options in force, for this one run."""
    every = commands(step.command)
    plain = shell_line(step.argv) is None or not _EXPANDS.search(step.command)
    if len(every) == 1 and plain and os.path.basename(every[0].words[0]) == "git":
        words = every[0].words if shell_line(step.argv) else step.argv
        at = len(every[0].words) - len(every[0].git_arguments)
        return step._replace(argv=(*words[:at], *config, *words[at:]))
    taken = situation.env.get("GIT_CONFIG_COUNT", "")
    env = dict(step.env)
    for number, pair in enumerate(config[1::2], int(taken) if taken.isdecimal() else 0):
        key, _, value = pair.partition("=")
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        env["GIT_CONFIG_COUNT"] = str(number + 1)
    return step._replace(env=env)


def repeat_by_hand(failed: FailedGit, config: Argv = ()) -> Decline:
    command = shlex.join(("git", *config, *failed.arguments))
    return Decline(
        say("git.repeat_by_hand", command=command if failed.arguments else f"{command} …")
    )
