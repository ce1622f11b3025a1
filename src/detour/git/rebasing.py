"""`git pull --rebase` without the ways in which it loses work.

The rebase runs in a scratch checkout, so a conflict or a kill leaves the real one as it was.
Only its result is moved in, underneath any uncommitted work.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.git.calls import (
    current_branch,
    failure,
    git,
    git_dir,
    git_paths,
    git_text,
    operation_in_progress,
    resolve,
)
from detour.git.index import scratch_folder
from detour.git.merge_drivers import dropped_by_a_driver
from detour.git.uncommitted import MAX_NAMED
from detour.host.files import read_if_present
from detour.host.programs import Completed
from detour.text import Message, say

UNDO_NOTE = "detour: undo"  # in the reflog
# The strategy is named, since a `pull.twohead` of `ours` would drop every commit.
_REBASE = ("rebase", "--merge", "--strategy=ort", "--no-fork-point")
_PLAIN = (
    "core.hooksPath=/dev/null",  # hooks expect the real checkout
    "core.fsmonitor=false",
    "core.sparseCheckoutCone=false",
    "index.sparse=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "rebase.autoSquash=false",
    "rebase.updateRefs=false",  # would move other branches
    "rerere.enabled=false",
    "submodule.recurse=false",
)
_GITS_OWN = (
    r"[A-Z_]+|.*\.lock|(?:config|gc|index|sharedindex|detour|rebase|fsmonitor)\b.*|branches"
    r"|commondir|description|gitdir|hooks|info|locked|logs|modules|objects|packed-refs|refs"
    r"|reftable|remotes|rr-cache|sequencer|shallow|worktrees"
)

# Resolves and stages the conflicts in a checkout, or says what remains.
Resolver = Callable[[Path], Message | None]


class RebaseError(DetourError):
    error_type = "NOT_INTEGRATED"


class Rebased(NamedTuple):
    commit: str
    resolved: tuple[str, ...] = ()  # the files that were in conflict


def count_commits(root: Path, *revisions: str) -> int:
    return int(git_text(root, "rev-list", "--count", *revisions, "--"))


def obstacle(root: Path, branch: str, onto: str, *, publishing: bool) -> Message | None:
    """Why rebasing the branch onto that ref would do harm, though git might call it a success."""
    ref = f"refs/heads/{branch}"
    missing = set(git_text(root, "rev-list", f"{ref}..{onto}", "--").split())
    if not missing:
        return None
    if commit := _withdrawn_by_another(root, ref, onto):
        return say("git.withdrawn", branch=branch, commit=commit[:12])
    # Merely catching up loses nothing, unless the point was to publish a step back.
    at_stake = publishing or count_commits(root, f"{onto}..{ref}")
    if at_stake and (dropped := missing & _former_tips(root, ref)):
        return say("git.rewritten", branch=branch, commit=min(dropped)[:12])
    # These two advise a merge, which after either of the above would be the very harm.
    if count_commits(root, "--merges", f"{onto}..{ref}"):
        return say("git.holds_merge", branch=branch)
    if tags := _annotated_tags(root, ref, onto):
        return say("git.holds_tag", branch=branch, tag=tags[0])
    return None


def _annotated_tags(root: Path, ref: str, onto: str) -> list[str]:
    """Releases among the commits to replay, whose tags would stay behind on the old ones."""
    options = (
        f"--merged={ref}",
        f"--no-merged={onto}",
        "--format=%(objecttype) %(refname:strip=2)",
    )
    rows = git_text(root, "for-each-ref", *options, "refs/tags").split("\n")
    return [row.removeprefix("tag ") for row in rows if row.startswith("tag ")]


def _withdrawn_by_another(root: Path, ref: str, onto: str) -> str | None:
    """Someone else's commit that a force-push removed, perhaps for a secret in it."""
    fork = git(root, "merge-base", "--fork-point", onto, ref)
    if not fork.ok:
        return None
    options = ("--no-show-signature", "--cherry-pick", "--right-only", "--format=%H <%ce>")
    rows = git_text(root, "log", *options, f"{onto}...{fork.text}", "--").splitlines()
    user = git(root, "var", "GIT_COMMITTER_IDENT").text if rows else ""
    commits = (row.partition(" ") for row in rows)
    return next((commit for commit, _, address in commits if address not in user), None)


def _former_tips(root: Path, ref: str) -> set[str]:
    """Where the branch has been, except where `detour undo` took it back from."""
    newest_first = git(root, "log", "-g", "--no-show-signature", "--format=%H %gs", ref, "--").text
    return {
        entry.partition(" ")[0]
        for newer, entry in pairwise(newest_first.split("\n"))
        if not newer.endswith(UNDO_NOTE)
    }


def conflicts_likely(root: Path, ours: str, theirs: str) -> bool:
    return git(root, "merge-tree", "--write-tree", ours, theirs).code == 1


def rebased(root: Path, head: str | None, onto: str, resolver: Resolver | None = None) -> Rebased:
    """The commit that rebasing `head` gives. No ref moves and no file changes."""
    if head is None or not count_commits(root, f"{onto}..{head}"):
        return Rebased(onto)
    _ask_hook(root, onto)
    result = _replayed(root, head, onto, resolver)
    if files := dropped_by_a_driver(root, head, onto, result.commit, result.resolved):
        raise RebaseError(say("git.driver_drops", files=files[:MAX_NAMED]))
    return result


def _replayed(root: Path, head: str, onto: str, resolver: Resolver | None) -> Rebased:
    # Most rebases need no files at all, which matters in a large repository.
    with _scratch(root, head, sparse=True) as folder:
        if _git(folder, *_REBASE, onto).ok:
            return Rebased(git_text(folder, "rev-parse", "HEAD"))
    with _scratch(root, head, sparse=False) as folder:
        done = _git(folder, *_REBASE, onto)
        resolved: set[str] = set()
        while not done.ok:
            resolved.update(_settle(folder, done, resolver))
            done = _git(folder, "rebase", "--continue")
        return Rebased(git_text(folder, "rev-parse", "HEAD"), tuple(sorted(resolved)))


def _ask_hook(root: Path, onto: str) -> None:
    if os.access(root / git_text(root, "rev-parse", "--git-path", "hooks/pre-rebase"), os.X_OK):
        git_text(root, "hook", "run", "pre-rebase", "--", onto)


def _settle(folder: Path, stop: Completed, resolver: Resolver | None) -> list[str]:
    conflicts = git_paths(folder, "diff", "--name-only", "--diff-filter=U")
    if not conflicts:
        raise failure("rebase", stop)
    if resolver is None:
        raise RebaseError(say("git.conflict", files=conflicts[:MAX_NAMED]))
    if reason := resolver(folder):
        raise RebaseError(say("git.unresolved", files=conflicts[:MAX_NAMED], reason=reason))
    if git_paths(folder, "diff", "--cached", "--name-only"):
        # `rebase --continue` would strip the lines of the message that start with "#".
        done = _git(folder, "commit", "--quiet", "--cleanup=verbatim", "-C", "REBASE_HEAD")
        if not done.ok:
            raise failure("commit", done)
    return conflicts


@contextmanager
def _scratch(root: Path, head: str, *, sparse: bool) -> Iterator[Path]:
    """A linked worktree that is registered nowhere, so a kill leaves nothing but a folder.

    It lies in the git directory, where `includeIf "gitdir:"` still gives the user's identity.
    """
    common = root / git_text(root, "rev-parse", "--git-common-dir")
    parent = git_dir(root)
    with scratch_folder(root) as folder:
        own = folder / ".git"
        (own / "info").mkdir(parents=True)
        (own / "commondir").write_bytes(os.fsencode(common) + b"\n")
        (own / "HEAD").write_text(f"{head}\n")
        (own / "info/sparse-checkout").write_text(".gitattributes\n" if sparse else "/*\n")
        if settings := read_if_present(parent / "config.worktree"):  # such as who commits
            (own / "config.worktree").write_bytes(settings)
        (own / "reftable").mkdir()  # where HEAD is, in a repository of that format
        for kept in parent.iterdir():  # where a filter such as git-crypt looks for its key
            if not re.fullmatch(_GITS_OWN, kept.name):
                (own / kept.name).symlink_to(kept)
        for args in (("update-ref", "--no-deref", "HEAD", head), ("read-tree", "-m", "-u", head)):
            if not (done := _git(own.parent, *args)).ok:
                raise failure(args[0], done)
        yield own.parent


def _git(folder: Path, *args: str) -> Completed:
    options = [word for each in (*_PLAIN, "core.sparseCheckout=true") for word in ("-c", each)]
    # Named outright, so that git cannot fall back on the real repository around the folder.
    env = {"GIT_DIR": f"{folder}/.git", "GIT_WORK_TREE": str(folder), "GIT_LFS_SKIP_SMUDGE": "1"}
    return git(folder, *options, *args, env=env)


def require_checked_out(root: Path, branch: str, commit: str | None) -> None:
    if operation := operation_in_progress(root):
        raise RebaseError(say("git.in_progress", operation=operation))
    if current_branch(root) != branch or resolve(root, "HEAD") != commit:
        raise RebaseError(say("git.branch_moved", branch=branch))
