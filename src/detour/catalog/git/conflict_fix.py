"""Resolve the conflicts that git stopped at, and finish what the command set out to do."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from detour.core.shell import commands
from detour.ecosystems.parts import lock_tool
from detour.fix.action import Action
from detour.fix.git.conflicts import HandOver, ResolveConflicts, next_step
from detour.fix.git.failed_git import FailedGit, failed_git, will_repeat, with_config
from detour.fix.git.stash_drop import DropStash
from detour.fix.proposal import Decline, Ending, Fix, Proposal, Repeat, Situation
from detour.git.calls import git, git_dir, resolve
from detour.git.conflicted_files import Resolution, plan_stop
from detour.git.index import staged_now
from detour.git.stop import Stop, reason_to_wait, resolved_by_hand, staged_besides, unmerged
from detour.merge.summary import stacked
from detour.text import Message, say

_PICKING = ("cherry-pick", "revert")
_MERGING = (*_PICKING, "merge", "pull", "rebase", "am", "stash")
_UNSTASHING = ("stash pop", "stash apply")
_RESUMING = frozenset({"--continue", "--skip", "--resolved"})
_IDENTITY = re.compile(r"(GIT_(?:AUTHOR|COMMITTER)_(?:NAME|EMAIL|DATE))=([^$`]*)")
_SETTING = re.compile(r"(?i)(?:user\.(?:name|email|signingkey)|commit\.gpgsign)=[^$`]*")
_MAX_NAMED = 5


class _Sequel(NamedTuple):
    """What is left of the step once its conflicts are resolved; by default, all of it."""

    then: Repeat | Ending = Repeat()
    notes: tuple[Message, ...] = ()


def propose(situation: Situation) -> Proposal:
    failed = _failed_command(situation)
    root = situation.root
    is_again = failed.root == root and _rebases_this(root, failed)
    if situation.of_kind("operation-in-progress") and not is_again:
        return None
    if failed.root != root:
        return Decline(say("merge.elsewhere", path=failed.root)) if failed.root else None
    if not unmerged(root):
        return None
    stop, check = Stop.of(root), situation.config.merge_check
    staged, plan = staged_now(root), plan_stop(root, stop, lock_tool, bold=bool(check))
    if isinstance(plan, Message):
        return Decline(stacked([plan, next_step(stop)]))

    if any(each.line for each in situation.of_kind("merge-conflict")):
        return _for_another_tool(situation, ResolveConflicts(stop, plan, staged, lock_tool, check))
    commits = bool(stop.operation) and not _user_will_commit(failed)
    resuming = not _RESUMING.isdisjoint(failed.arguments)
    wait = reason_to_wait(root, stop, take_staged=resuming) if commits else None
    continues = commits and not wait
    reproducible = not resuming and _is_reproducible(situation, stop)
    env = _committer_settings(situation, failed)
    resolving = ResolveConflicts(stop, plan, staged, lock_tool, check, continues, reproducible, env)
    actions: list[Action] = [resolving]
    notes: tuple[Message, ...] = ()
    stash = None if stop.operation else _conflicting_stash(root, failed)
    if failed.arguments[:2] == ("stash", "pop") and not stop.operation:
        if stash and _is_wholly_back(root, failed, stash):
            actions.append(stash)
        else:
            notes = (say("merge.stash_kept"),)

    sequel = _sequel(situation, failed, stop, is_own=resuming or is_again or bool(stash))
    if sequel is None:
        wait, sequel = wait or say("merge.rest_not_run"), _Sequel()
    return Fix(
        _summary(plan, stop.operation if continues else None),
        (*actions, *([HandOver(wait)] if wait else [])),
        situation.of_kind("merge-conflict"),
        check=lambda: say("merge.still_unmerged") if unmerged(root) else None,
        safety="confirm",
        then=sequel.then,
        notes=(*notes, *sequel.notes),
    )


def _for_another_tool(situation: Situation, resolving: ResolveConflicts) -> Fix:
    """A tool tripped over the markers. Nobody asked for a commit, so none is made."""
    operation = resolving.stop.operation
    return Fix(
        _summary(resolving.resolutions, None),
        (resolving,),
        situation.of_kind("merge-conflict"),
        check=lambda: say("merge.still_unmerged") if unmerged(situation.root) else None,
        notes=(say("merge.markers_resolved", operation=operation),) if operation else (),
    )


def _sequel(situation: Situation, failed: FailedGit, stop: Stop, *, is_own: bool) -> _Sequel | None:
    """None if Detour cannot go on with the step, and repeating it would do harm."""
    if not (situation.step.argv or situation.failure.command):
        return _Sequel(Ending.FINISHED)
    # Running a command again at its own conflict asks for it to be finished, not done twice.
    is_own = is_own or _picks_this(situation.root, failed, stop)
    if not is_own and _was_turned_away(situation, failed):
        return _Sequel(Repeat(failed.retry))
    if _is_completed(situation.root, failed):
        if failed.last:
            return _Sequel(Ending.FINISHED)
        if failed.rest and will_repeat(situation):
            return _Sequel(Repeat(failed.rest))
        if failed.rest:
            note = say("merge.still_to_run", command=failed.rest.command)
            return _Sequel(Ending.FINISHED, notes=(note,))
    return _Sequel() if _can_start_over(failed, stop) else None


def _failed_command(situation: Situation) -> FailedGit:
    merging = failed_git(situation, *_MERGING)
    if merging.arguments:
        return merging
    if merging.root and not _met_an_older_conflict(situation):
        # Of several, as in `git stash && git pull && git stash pop`, the stop shows which.
        if operation := Stop.of(merging.root).operation:
            pulls = ("pull",) if operation in ("merge", "rebase") else ()
            if (began := failed_git(situation, operation, *pulls)).arguments:
                return began
        elif _conflicting_stash(merging.root, pop := failed_git(situation, *_UNSTASHING)):
            return pop
    committing = failed_git(situation, "commit")
    return committing if committing.arguments else failed_git(situation)


def _committer_settings(situation: Situation, failed: FailedGit) -> Mapping[str, str]:
    """What the command itself said about its commits, which git forgets when it stops."""
    every = commands(situation.step.command)
    own = next((each.words for each in every if each.git_arguments == failed.arguments), ())
    before = own[: len(own) - len(failed.arguments)]
    settings = list(filter(_SETTING.fullmatch, before))
    if any(word.startswith(("-S", "--gpg-sign")) for word in failed.arguments):
        settings.append("commit.gpgsign=true")
    config = tuple(word for setting in settings for word in ("-c", setting))
    env = with_config(situation, situation.step._replace(argv=()), config).env
    return {**env, **{found[1]: found[2] for found in map(_IDENTITY.fullmatch, before) if found}}


def _user_will_commit(failed: FailedGit) -> bool:
    picks = failed.subcommand in _PICKING
    no_commit = "--no-commit" in failed.arguments or (picks and "-n" in failed.arguments)
    return no_commit or failed.subcommand == "commit"


def _was_turned_away(situation: Situation, failed: FailedGit) -> bool:
    """Whether the conflict is an older one, which kept the command from starting."""
    if failed.subcommand not in _MERGING:
        return bool(failed.subcommand)
    return _met_an_older_conflict(situation)


def _met_an_older_conflict(situation: Situation) -> bool:
    signs = ("is not possible because you have unmerged", ": needs merge")
    failure = situation.failure
    return failure.exit_code == 128 or any(sign in failure.output for sign in signs)


def _picks_this(root: Path, failed: FailedGit, stop: Stop) -> bool:
    """Whether the command names the very pick or revert that git is waiting at."""
    if failed.subcommand not in _PICKING or failed.subcommand != stop.operation:
        return False
    listings = (git(root, "rev-list", "--no-walk", word, "--") for word in failed.operands)
    named = {commit for listing in listings for commit in listing.text.split()}
    return stop.incoming in named and (len(named) == 1 or _is_sequence(root))


def _rebases_this(root: Path, failed: FailedGit) -> bool:
    """Whether the command is the very rebase that git is waiting in."""
    others = {*_RESUMING, "-i", "--interactive", "--abort", "--quit"}
    if failed.subcommand != "rebase" or not others.isdisjoint(failed.arguments):
        return False
    folders = (git_dir(root) / name for name in ("rebase-merge", "rebase-apply"))
    if (state := next((each for each in folders if (each / "onto").exists()), None)) is None:
        return False
    onto, branch = (os.fsdecode((state / n).read_bytes()).strip() for n in ("onto", "head-name"))
    target = (*failed.operands, f"{branch.removeprefix('refs/heads/')}@{{upstream}}")[0]
    named = failed.operands[2 if "--onto" in failed.arguments else 1 :]
    is_same_branch = all(f"refs/heads/{each}" == branch for each in named)
    return is_same_branch and onto == resolve(root, f"{target}^{{commit}}")


def _is_sequence(root: Path) -> bool:
    return (git_dir(root) / "sequencer").exists()


def _is_completed(root: Path, failed: FailedGit) -> bool:
    """`git cherry-pick -n A B` gives up at a conflict in A, and cannot be continued."""
    return bool(failed.arguments) and not (_user_will_commit(failed) and _is_sequence(root))


def _can_start_over(failed: FailedGit, stop: Stop) -> bool:
    """A finished merge or rebase is then up to date. A pick or a pop would happen twice."""
    begins = _RESUMING.isdisjoint(failed.arguments) and not _user_will_commit(failed)
    return begins and stop.operation in ("merge", "rebase")


def _is_reproducible(situation: Situation, stop: Stop) -> bool:
    root = situation.root
    if not stop.incoming or resolved_by_hand(root) or staged_besides(root, stop):
        return False
    # If this is the stop that the command reported, nobody has resolved an earlier one.
    return stop.operation == "merge" or stop.incoming[:7] in situation.failure.output


def _conflicting_stash(root: Path, failed: FailedGit) -> DropStash | None:
    """The entry that the command pops or applies, if that is what is in conflict."""
    if " ".join(failed.arguments[:2]) not in _UNSTASHING:
        return None
    named = re.fullmatch(r"(?:stash@\{)?(\d+)\}?", (*failed.operands[1:], "0")[0])
    if not named or not (commit := resolve(root, entry := f"stash@{{{named[1]}}}")):
        return None
    matches = all(
        3 in stages and resolve(root, f"{commit}:{name}") == stages[3].blob
        for name, stages in unmerged(root).items()
    )
    return DropStash(entry, commit) if matches else None


def _is_wholly_back(root: Path, failed: FailedGit, stash: DropStash) -> bool:
    """After a conflict git restores no index, and perhaps not the entry's untracked files."""
    return "--index" not in failed.arguments and not resolve(root, f"{stash.commit}^3")


def _summary(plan: Sequence[Resolution], operation: str | None) -> Message:
    files = [f"{each.name} ({', '.join(each.rules)})" for each in plan[:_MAX_NAMED]]
    files += ["..."] if len(plan) > _MAX_NAMED else []
    if operation:
        return say("merge.resolve_and_continue", files=files, operation=operation)
    return say("merge.resolve", files=files)
