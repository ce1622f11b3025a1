"""Advice for a command that names a path or a branch which is not there: the one that is."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise

from detour.core.shell import commands
from detour.core.slips import near_names
from detour.fix.proposal import Situation
from detour.fix.relaunch import shown
from detour.fix.suspicion import printed
from detour.git.calls import git
from detour.text import Message, say

_NO_BRANCH = re.compile(
    r"(?m)^(?:error: pathspec '(\S+)' did not match any file\(s\) known"
    r"|fatal: invalid (?:reference: (\S+)$|upstream '(\S+)')|merge: (\S+) - not something"
    r"|error: src refspec (\S+) does not match any)"
)
_NO_TESTS = (  # vitest, jest and Bun
    r"(?m)^(?:filter: +|Pattern: |Test filter \"|The following filters did not match .*\n )"
    r"([^\s\"]+)"
)
_TAKE_A_BRANCH = ("checkout", "switch", "merge", "rebase", "worktree", "push")
_TRUNKS = ("main", "master", "trunk")
_MOST_NAMED = 3


def hints(situation: Situation) -> Iterator[Message | None]:
    yield _path(situation)
    yield _branch(situation)
    yield _remote_branch(situation)


def _path(situation: Situation) -> Message | None:
    """A file of that name in another folder, or one of nearly that name in the same."""
    typed = (word for each in commands(situation.failure.command) for word in each.argv[1:])
    paths = {situation.cwd / word.partition("::")[0] for word in typed}
    missing = (situation.cwd / each.name for each in situation.of_kind("wrong-directory"))
    unmatched = (situation.cwd / each for each in _unmatched(situation))
    path = next((each for each in (*missing, *unmatched) if each in paths and each.suffix), None)
    if path is None or os.path.lexists(path):
        return None
    files = [situation.root / n for n in situation.worktree.names if n.endswith(path.suffix)]
    beside = {_bare(each.stem): each for each in files if each.parent == path.parent}
    near = [each for each in files if each.name == path.name]
    near = near or [beside[name] for name in near_names(_bare(path.stem), beside)]
    there = [shown(situation, each) for each in near if each.exists()]
    return say("near.path", paths=there) if 0 < len(there) <= _MOST_NAMED else None


def _unmatched(situation: Situation) -> list[str]:
    """JavaScript's test runners take a path as a filter, which any part of a file's may match."""
    filters = re.findall(_NO_TESTS, printed(situation))
    names = situation.worktree.names
    return [each for each in filters if not any(each.lstrip("./") in name for name in names)]


def _bare(stem: str) -> str:
    """All tests' names look alike otherwise."""
    return re.sub(r"^test_|[._](?:test|spec)$", "", stem)


def _branch(situation: Situation) -> Message | None:
    if not (said := _NO_BRANCH.search(printed(situation))):
        return None
    name, line = said[said.lastindex or 0], commands(situation.failure.command)
    asked = (each.git_arguments for each in line if each.git_verb in _TAKE_A_BRANCH)
    if not any(name in words and "--" not in words for words in asked):
        return None
    remotes = ["refs/remotes"] * ("refspec" not in said[0])  # only a branch of one's own is pushed
    listing = ("for-each-ref", "--format=%(refname:strip=2)", "refs/heads", *remotes)
    branches = git(situation.cwd, *listing).text.splitlines()
    if name in branches:
        return None
    remote, slash, last = name.rpartition("/")
    trunks = [f"{remote}{slash}{each}" for each in _TRUNKS] if last in _TRUNKS else []
    near = [each for each in trunks if each in branches] or near_names(name, branches)
    return say("near.branch", name=name, names=[f"`{each}`" for each in near]) if near else None


def _remote_branch(situation: Situation) -> Message | None:
    names = [each.name for each in situation.of_kind("remote-ref-missing")]
    asked = (e for e in commands(situation.failure.command) if e.git_verb in ("pull", "fetch"))
    pairs = (pair for each in asked for pair in pairwise(each.git_arguments))
    remote, name = next((pair for pair in pairs if pair[1] in names), ("", ""))
    if not remote:
        return None
    listing = ("for-each-ref", "--format=%(refname:strip=3)", f"refs/remotes/{remote}/")
    branches = [each for each in git(situation.cwd, *listing).text.splitlines() if each != name]
    trunks = [each for each in _TRUNKS if each in branches and name in _TRUNKS]
    near = [f"`{each}`" for each in trunks or near_names(name, branches)]
    return say("near.remote_branch", remote=remote, names=near) if near else None
