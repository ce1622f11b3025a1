from detour.text import Catalog

MESSAGES: Catalog = {
    "already_pushed": (
        "{branch} has been pushed since it was rebased, so it stays. Its earlier tip was {commit}."
    ),
    "aside_conflicts": (
        "Your changes are safe in {folder}, but those to {files} conflict with what is there now."
        " In that folder, merge each in as with `{command}`."
    ),
    "aside_locked": (
        "Not all of your changes are back and staged as they were; they are safe in {folder}. "
        "{reason} Then run `detour undo`."
    ),
    "aside_unstaged": (
        "Your changes are back, but {files} has been staged again meanwhile. The version that you"
        " had staged is in {folder}."
    ),
    "aside_waits": (
        "Your uncommitted changes are safe in {folder}. Finish or abort the `git {operation}`, "
        "then `detour undo {run}` brings them back."
    ),
    "behind": (
        "{branch} is 1 commit behind {source}",
        "{branch} is {count} commits behind {source}",
    ),
    "branch_moved": (
        "{branch} has moved or is no longer checked out, so Detour left it alone. See `git reflog`."
    ),
    "called_off": (
        "The lock had stopped a {operation} of {commit} before it applied anything, so that is "
        "called off. Start it again."
    ),
    "cannot_stash": (
        "Detour cannot set {files} aside without `git add`. Stage it or move it aside, then try "
        "again."
    ),
    "committed_rest_left": (
        "The commit was made ({commit}), so it is not repeated. Run only what comes after it."
    ),
    "conflict": (
        "There are conflicts in {files}. Resolve them by hand; `git pull --rebase` shows them."
    ),
    "driver_drops": (
        "In a rebase, the merge driver of {files} would drop one side's change, so nothing was "
        "changed. Run `git pull --no-rebase`, and check the result."
    ),
    "filtered_kept": (
        "{folder} keeps {files} as it was: it held more than git's filters let through, and could"
        " not be merged."
    ),
    "gc_may_have_worked": (
        "Git tidies up after its work, so the work may be done. Check `git log`; if it is not, "
        "repeat the command as `git -c gc.auto=0 -c maintenance.auto=false …`."
    ),
    "gc_permanent": "Run `git gc` when convenient: housekeeping is still due.",
    "gh_permanent": "To use gh's login every time, run `gh auth setup-git`.",
    "gh_refused_too": (
        "The host refused gh's login too. Check the account with `gh auth status`, and its "
        "access to the repository."
    ),
    "holds_merge": (
        "{branch} holds a merge that is not pushed, and a rebase would flatten it and could "
        "lose its changes. Run `git pull --no-rebase`."
    ),
    "holds_tag": (
        "A rebase would leave the tag {tag} behind on a commit that {branch} no longer holds. Run "
        "`git pull --no-rebase`."
    ),
    "hollow": (
        "The {operation} under way holds none of the changes of {commit}, as happens when a lock "
        "stops it, and going on would discard them. Run `git {operation} --quit`, then start it "
        "again."
    ),
    "in_progress": (
        "A `git {operation}` is unfinished. Finish or abort it first; `git status` shows how."
    ),
    "keep_commit": "keep commit {commit}, which was made before housekeeping failed",
    "lock_cleared": "try again now that {locks} has cleared",
    "lock_elsewhere": (
        "{lock} is not one of this repository's git locks, so Detour leaves it. Run the command"
        " from the repository that it belongs to."
    ),
    "lock_live": "{lock} may be in use: {owner}. Let that finish, then run the command again.",
    "lock_replaced": (
        "{lock} is now another process's lock, so Detour left it. Run the command again."
    ),
    "lock_stayed": "{lock} is still there.",
    "lock_stuck": "Could not remove {lock}: {error}. Check the folder's permissions.",
    "lock_unknown": (
        "Detour cannot tell which lock file is meant. Stop every git process, then remove the "
        "file that git names."
    ),
    "lock_warning": (
        "Removing {locks} while git or an editor uses it can corrupt the repository. Agree only"
        " if all git and editor processes for it are stopped."
    ),
    "locked": (
        "{lock} is in the way. Let the other git finish; if none is running, `detour doctor "
        "--fix` offers to remove it."
    ),
    "no_branch": (
        "No branch with commits is checked out, so there is nothing to rebase. Run `git switch "
        "BRANCH` first."
    ),
    "no_namesake": (
        "No remote is known to have a branch {branch}. Name the one to follow: `git branch -u "
        "REMOTE/BRANCH`."
    ),
    "no_rescue": (
        "HEAD is detached only because a `git {operation}` is under way. Finish it with "
        "`{command}`."
    ),
    "not_detached": (
        "HEAD is on a branch now, so there is nothing to rescue. Run the command again."
    ),
    "not_wholly_staged": (
        "The commit would miss the changes to {files}: Detour stages a file again only if all "
        "of it was staged. Review them, run `{command}`, and commit again."
    ),
    "other_branch": (
        "The push of {other} was refused, but {branch} is checked out. Switch to {other} and "
        "push again."
    ),
    "owner_git": "git (process {pid}) is at work in this repository",
    "owner_hidden": "Detour cannot see where git (process {pid}) is at work",
    "owner_open": "{program} (process {pid}) has it open",
    "owner_other_user": "it belongs to another user, whose processes Detour cannot inspect",
    "pick_skipped": (
        "The lock stopped the {operation} before {commit}, which `--continue` would skip. Run "
        "`git {operation} {commit}`, then `git {operation} --continue`."
    ),
    "picks_unsure": (
        "The lock stopped the {operation} before {commit}, and going on may skip that commit and "
        "the one before it. Run `git {operation} --quit`, see in `git log` how far it got, and "
        "start again from there."
    ),
    "pop_blocked": (
        "The stash entry is kept. Commit your changes, or `git add` them, then apply it again."
    ),
    "prune": "drop the leftover remote-tracking refs {refs}",
    "prune_outline": (
        "drop the remote-tracking refs that block the fetch, if {remotes} no longer has their "
        "branches"
    ),
    "prune_warning": (
        "Commits that only those refs hold become unreachable; `detour undo` brings them back."
    ),
    "publish": "push {branch} to {target}",
    "published": (
        "A rebase would replace commits of {branch} that {upstream} already has, and only a "
        "force-push could then update it. Repeat the pull with `--no-rebase`."
    ),
    "pushes_elsewhere": (
        "{remote} pushes to another repository than it fetches from. Run `git pull --rebase URL "
        "{branch}` with the push address that `git remote -v` shows."
    ),
    "rebase": "rebase {branch} onto {source}",
    "rebase_warning": (
        "This rewrites the commits of {branch} that {source} lacks. Uncommitted work is kept, "
        "and `detour undo` restores the branch until it is pushed."
    ),
    "refs_stayed": "These refs are still there: {refs}.",
    "remove_lock": "remove the stale {locks}",
    "rename_branch": (
        "No leftover remote-tracking ref is to blame. Git cannot hold both `a` and `a/b`: "
        "choose another name, or rename the other with `git branch -m`."
    ),
    "repeat_by_hand": "Detour cannot safely repeat just that command here. Run `{command}`.",
    "rescue": "create and check out {branch} at {commit}",
    "rescue_in_use": (
        "{branch} has new commits or is no longer checked out, so it stays. To drop it, run "
        "`git branch -d {branch}`."
    ),
    "rescue_is_local": (
        "{branch} is only on this machine. Give it a real name with `git branch -m NAME`."
    ),
    "rescue_not_published": (
        "Detour never publishes a rescue branch. Rename it with `git branch -m NAME`, or run "
        "`{command}` yourself."
    ),
    "resolved": "Conflicts in {files} were resolved by rule.",
    "restage": "commit again with the hook's changes to {files}",
    "retry_network": "repeat `git {command}` once the remote answers",
    "retry_with_gh": "try once with gh's login",
    "retry_without_gc": "try again without automatic housekeeping",
    "rewritten": (
        "{branch} once held {commit}, which is pushed, and was then amended, rebased or reset. "
        "Pulling would bring the old commits back. Whether to replace them on the remote is "
        "your decision; Detour never force-pushes."
    ),
    "saved_meanwhile": (
        "{files} was saved just as Detour was changing it, so it is as you saved it. `git diff` "
        "shows what it holds."
    ),
    "set_aside": "Set aside for the moment: {files}",
    "source_unclear": (
        "Detour cannot tell which remote branch to rebase onto. Run `git pull --rebase REMOTE "
        "BRANCH`."
    ),
    "staged_meanwhile": (
        "{files} was staged while Detour worked, and would join the commit. Check `git status`, "
        "then commit again."
    ),
    "staged_since": "{files} has been staged again since, so the index stays as it is.",
    "stash": "set the uncommitted changes aside, repeat `git {command}`, and bring them back",
    "stash_by_hand": "Run `git stash`, then the git command on its own, then `git stash pop`.",
    "stash_conflicts": (
        "Your changes to {files} conflict with what is now checked out. They are safe in "
        "{entry}: run `git stash pop` and resolve the conflicts."
    ),
    "stash_waits": (
        "Your uncommitted changes are safe in {entry}. Finish or abort the `git {operation}`, "
        "then run `git stash pop --index`."
    ),
    "still_behind": "{branch} still lacks commits of {source}.",
    "still_unreachable": (
        "{count} more tries could not reach {remote} either. Check the network, then try again."
    ),
    "track": "make {branch} track {target}",
    "track_permanent": "To make a bare `git push` go there from now on, run `{command}`.",
    "unrelated": (
        "{branch} and {source} share no commit. Check that this is the right remote with `git "
        "remote -v`."
    ),
    "unresolved": "Run `git pull --rebase` and resolve {files} by hand.\n{reason}",
    "upstream_changed": (
        "The upstream of {branch} has been changed since, so it stays. See `git branch -vv`."
    ),
    "wait_for_lock": "wait a moment for the lock, and remove none ({reason})",
    "which_remote": (
        "Detour cannot tell which remote is meant (known: {remotes}). Name it, as in `git push "
        "-u REMOTE HEAD` or `git pull REMOTE BRANCH`."
    ),
    "withdrawn": (
        "{branch} holds someone else's commit {commit}, which a force-push has removed from the "
        "remote. A rebase would bring it back. To leave it out, run `git pull --rebase`."
    ),
    "work_in_the_way": (
        "Uncommitted work in {files} conflicts with the change, so nothing was touched. Commit "
        "it or move it aside, then try again."
    ),
    "would_stop": (
        "The command would stop at a conflict in {files}, with your changes set aside. Commit "
        "them first, or run `git stash`, and `git stash pop` once it is finished."
    ),
    "retry_race": "try the {command} again, since another git raced it",
    "half_done": "The command was half done when it met the lock. `{command}` finishes it.",
    "hooks_again": "run the hooks again on the files that they rewrote",
    "hooks_rewrote": "The hooks' own changes are not staged; `git diff` shows them.",
}
