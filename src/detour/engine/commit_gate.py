"""A check reads the files, but git commits the index and pushes commits.

So a repaired check could let the unfixed code through, and a repeated commit could gain what its
author left out. The loop calls this gate before the step, after the fix and before the repeat. A
message from here says why git must wait.
"""

import contextlib
import os
import shlex
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from detour.catalog.git.restage import stage_again
from detour.core.model import Step, command_line
from detour.core.repeating import is_git_only, is_repeatable
from detour.core.shell import Command, commands
from detour.diagnose.status import works_with_git
from detour.engine.checkpointed import apply
from detour.engine.results import DetourRecord
from detour.fix.git.failed_git import failed_git, new_commit, place_of, worktree_root
from detour.fix.git.hollow_merge import hollow_merge
from detour.fix.proposal import Baseline, Decline, Fix, Situation
from detour.git.calls import git, resolve
from detour.git.commit_command import CommitCommand, read_commit, split_arguments
from detour.git.index import staged_now
from detour.git.uncommitted import MAX_NAMED
from detour.store.checkpoint import Checkpoint
from detour.store.history import StoredRun
from detour.store.state import is_worktree
from detour.text import Message, say

_LEAVE_FILES = frozenset({"cd", "export", "set", "true"})
_GIT_LEAVES_FILES = frozenset({"status", "diff", "log", "show", "fetch", "branch", "config"})
_ADDS_IN_PART = frozenset({"p", "i", "e", "N", "n", "--patch", "--interactive", "--edit"}) | {
    "--intent-to-add",
    "--dry-run",
}


def before_step(step: Step, cwd: Path) -> Baseline | None:
    """For a step that commits: what its hooks might otherwise hide."""
    unstaged = unstaged_files(step, cwd)
    return None if unstaged is None else Baseline(resolve(cwd, "HEAD") or "", unstaged)


def after_failure(baseline: Baseline, root: Path) -> Baseline:
    return baseline._replace(staged=staged_now(root) if is_worktree(root) else None)


def after_fix(situation: Situation, checkpoint: Checkpoint) -> Message | str | None:
    """Stage the fix, or a hook that reads the files would pass, and git commit the unfixed ones."""
    if situation.baseline is None or not (changes := checkpoint.changed_files()):
        return None
    if (failed := failed_git(situation, "commit")).root is None:
        return None
    fixed = {situation.root / each.name: checkpoint.left_as(each.name) for each in changes}
    commit = read_commit(failed.cwd, failed.root, failed.arguments)
    staging = stage_again(commit, fixed, situation.baseline.unstaged)
    if isinstance(staging, Decline):
        return staging.reason
    apply(staging, checkpoint)
    return None


def before_repeat(situation: Situation, fix: Fix, checkpoint: Checkpoint) -> Message | None:
    line, cwd, baseline = situation.step.command, situation.cwd, situation.baseline
    again = (fix.retry or situation.step).command
    if reason := _of_merge(again, cwd):
        return reason
    if _mends_git(fix):
        return None
    names = [change.name for change in checkpoint.changed_files()]
    fixed = {situation.root / name for name in names}
    if reason := of_push(line, cwd, fixed):
        return reason
    if baseline is None or baseline.staged is None:
        return _of_hooked_git(line, cwd, fixed) if fix.findings and not baseline else None
    if _first_commit(commands(again)) is None:  # the line goes on after its commit
        return None
    own = (data["after"] for kind, data in checkpoint.entries.values() if kind == "staging")
    staged = {name for name, _ in staged_now(situation.root).items() ^ baseline.staged.items()}
    others = sorted(staged.difference(names, *own))
    return say("git.staged_meanwhile", files=others[:MAX_NAMED]) if others else None


def goes_on_from_failure(situation: Situation, fix: Fix) -> bool:
    """Whether what is to be repeated holds the git command that failed, and only what never ran."""
    if situation.baseline and _stopped_before_committing(situation, fix.retry or situation.step):
        return True
    return _mends_git(fix) and bool(fix.retry and is_git_only(fix.retry.command))


def would_miss_anothers_fix(situation: Situation) -> bool:
    """What another run has repaired meanwhile is neither staged nor committed."""
    failed_a_check = any(finding.tool != "git" for finding in situation.findings)
    return failed_a_check and works_with_git(commands(situation.step.command))


def _mends_git(fix: Fix) -> bool:
    return any(finding.tool == "git" and not finding.line for finding in fix.findings)


def _stopped_before_committing(situation: Situation, retry: Step) -> bool:
    """Whether all that ran of `retry` may run again, since its commit was never made.

    In `pytest && git commit && git push` either of the first two may have failed, so neither
    can be skipped. What follows the commit has not run, whatever it is.
    """
    every = commands(retry.command)
    at = _first_commit(every)
    if at is None or any(each.then not in ("&&", "|", "") for each in every[at:]):
        return False
    if ">>" in retry.command or new_commit(situation, failed_git(situation, "commit")) != "":
        return False
    ran = " && ".join(shlex.join(each.words) for each in every[: at + 1])
    return is_repeatable(ran, situation.findings)


def unstaged_files(step: Step, cwd: Path) -> frozenset[Path] | None:
    """The files that will not be wholly staged when the step commits; None if it does not."""
    every = commands(step.command)
    at = _first_commit(every)
    if at is None or (root := worktree_root(place_of(step.command, at, cwd))) is None:
        return None
    commit = CommitCommand(root, root)
    unstaged = commit.unstaged()
    for earlier, command in enumerate(every[:at]):
        if command.git_verb == "add":
            unstaged -= _added(commit._replace(cwd=place_of(step.command, earlier, cwd)), command)
        elif not _leaves_files(command):
            unstaged |= commit.staged()  # it may edit any of them
    return frozenset(unstaged)


def _first_commit(every: Sequence[Command]) -> int | None:
    return next((n for n, each in enumerate(every) if each.git_verb == "commit"), None)


def _added(place: CommitCommand, add: Command) -> set[Path]:
    flags, paths = split_arguments(add.git_arguments)
    if not flags.isdisjoint(_ADDS_IN_PART):
        return set()
    everything = not paths and not flags.isdisjoint({"A", "u", "--all", "--update"})
    return place._replace(everything=everything, paths=paths).taken_from_files()


def _leaves_files(command: Command) -> bool:
    arguments = command.git_arguments
    return arguments[0] in _GIT_LEAVES_FILES if arguments else command.program in _LEAVE_FILES


def fixed_by(run_folder: str, root: str) -> set[Path]:
    """The files that a run's fixes changed, also before a resume; a rebase's are in commits."""
    ends = StoredRun(run_folder).all("detour-end")
    kept = (end for end in ends if end.detour_id != "upstream-sync")
    return {Path(root, name) for end in kept for name in end.changed}


def of_push(line: str, cwd: Path, fixed: Collection[Path]) -> Message | None:
    """For a line that pushes without committing first."""
    for at, command in enumerate(commands(line)):
        if command.git_verb == "commit":
            break
        if command.git_verb == "push":
            return _uncommitted(place_of(line, at, cwd), fixed)
    return None


def _of_merge(line: str, cwd: Path) -> Message | None:
    """For a line that would commit a merge in which nothing was merged."""
    for at, command in enumerate(commands(line)):
        if command.git_verb == "commit" or command.git_arguments[:2] == ("merge", "--continue"):
            root = worktree_root(place_of(line, at, cwd))
            commit = root and hollow_merge(root)
            return say("git.hollow", operation="merge", commit=commit[:12]) if commit else None
    return None


def _of_hooked_git(line: str, cwd: Path, fixed: Collection[Path]) -> Message | None:
    """For a line of git alone that failed a check, as `git merge --continue` or an alias may."""
    every = commands(line)
    if not any(each.git_verb for each in every) or not is_git_only(line):
        return None
    return _unstaged(place_of(line, len(every) - 1, cwd), fixed)


def of_calling_git(cwd: Path, fixed: Collection[Path]) -> Message | None:
    """For a run that one of git's hooks started."""
    verb = ""
    for caller in _callers():
        if any("lint-staged" in word for word in caller.words[:2]):
            return None  # it stages what its tasks change, and takes that back if one fails
        if verb := caller.git_verb:
            break
    if verb == "push":
        return _uncommitted(cwd, fixed)
    return _unstaged(cwd, fixed) if verb in ("commit", "merge") else None


def of_unseen_line(argv: Sequence[str], cwd: str, fixes: Sequence[DetourRecord]) -> Message | None:
    """For a check under the shell functions: a file that is staged as it was before the fix."""
    hooks_rewrote = any(each.routing.detour_id == "restage" for each in fixes)
    names = [name for each in fixes for name in each.changed]
    is_git = Command(tuple(argv)).program == "git"
    if is_git or not (names or hooks_rewrote) or (root := worktree_root(Path(cwd))) is None:
        return None
    staged = CommitCommand(root, root).staged()
    fixed = staged if hooks_rewrote else staged & {root / name for name in names}
    return _unstaged(Path(cwd), fixed) if fixed else None


def unpushed_faults(worktree: str, run_folders: Sequence[str]) -> list[str]:
    """Files that a commit which no remote has holds just as they were before these runs' fixes."""
    root = Path(worktree)
    fixes = [fix for folder in run_folders for fix in Checkpoint.of_run(folder, root)]
    changes = (each for fix in reversed(fixes) if fix.is_in_effect for each in fix.changed_files())
    before = {each.name: each.before for each in changes if each.before}  # the first fix's
    listing = ("log", "-z", "--format=", "--name-only", "--no-show-signature", "--no-renames")
    unpushed = git(root, *listing, "HEAD", "--not", "--remotes", "--").text.split("\0")
    left = [
        name
        for name in sorted(before.keys() & unpushed)
        if git(root, "hash-object", "--stdin", f"--path={name}", stdin=before[name]).text
        == resolve(root, f"HEAD:{name}")
    ]
    return left[:MAX_NAMED]


def _callers() -> Iterable[Command]:
    import psutil

    with contextlib.suppress(psutil.Error):
        for parent in psutil.Process().parents():
            yield Command(tuple(parent.cmdline()))


def must_commit_first(notes: Sequence[Message]) -> bool:
    return any(note.key == "run.not_in_push" for note in notes)


def _uncommitted(cwd: Path, fixed: Collection[Path]) -> Message | None:
    left = [name for _, name in _status(cwd, fixed)]
    return say("run.not_in_push", files=left[:MAX_NAMED]) if left else None


def _unstaged(cwd: Path, fixed: Collection[Path]) -> Message | None:
    left = [name for state, name in _status(cwd, fixed) if state[1] != " "]
    if not left:
        return None
    return say("run.not_in_commit", command=command_line(["git", "add", "--", *left]))


def _status(cwd: Path, fixed: Collection[Path]) -> list[tuple[str, str]]:
    """Git's two letters for each fixed file that has any, and its path from `cwd`."""
    if (root := worktree_root(cwd)) is None:
        return []
    # Under `git commit -a`, a hook is given the index that will be committed.
    index = {"GIT_INDEX_FILE": path} if (path := os.environ.get("GIT_INDEX_FILE")) else None
    options = ("-z", "--porcelain", "--no-renames", "--untracked-files=all")
    rows = git(root, "status", *options, env=index).text.split("\0")[:-1]
    states = ((row[:2], root / row[3:]) for row in rows)
    return [(state, os.path.relpath(file, cwd)) for state, file in states if file in fixed]
