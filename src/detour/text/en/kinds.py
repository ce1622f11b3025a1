"""What each kind of failure means, and the next step."""

from detour.text import Catalog

MESSAGES: Catalog = {
    "fixable": ("{count} lint error can be fixed", "{count} lint errors can be fixed"),
    "stale-index-lock": "Git's index is locked, by a running git or by one that crashed.",
    "stale-index-lock.next": (
        "Close every git command and editor in this repository, then remove the lock file."
    ),
    "detached-head-rescue-branch": "HEAD is on no branch, so new commits are easy to lose.",
    "detached-head-rescue-branch.next": "Put the work on a branch with `git switch -c NAME`.",
    "push-non-fast-forward": "The push was refused: the remote has commits that you lack.",
    "push-non-fast-forward.next": (
        "Run `git pull --rebase`, then push again. Do not force the push."
    ),
    "push-forbidden-github-cli": (
        "The remote refused git's credentials, but gh is logged in to that host."
    ),
    "push-forbidden-github-cli.next": "Try once more with gh as the credential helper.",
    "auto-gc-retry": "Git's automatic housekeeping failed or was cut short.",
    "auto-gc-retry.next": (
        "Check whether the work already happened; if not, repeat it with `-c gc.auto=0 -c "
        "maintenance.auto=false`."
    ),
    "merge-conflict": "Some files have unresolved conflicts.",
    "merge-conflict.next": (
        "Resolve the files that `git status` lists, `git add` them, then continue."
    ),
    "lint-errors": "A linter or format check has findings.",
    "lint-errors.next": "Apply the tool's safe fixes, and correct the rest by hand.",
    "missing-import": (
        "A name is used without being imported, or is not in the module it is imported from."
    ),
    "missing-import.next": "Add or correct the import.",
    "missing-import.named": "`{name}` is used without being imported or defined.",
    "stale-lock": "A lock file no longer matches the manifest that it was made from.",
    "stale-lock.next": "Have its package manager update it, without upgrading, and commit it.",
    "stale-environment": "An installed package has another version than the lock or the pins.",
    "stale-environment.next": "Install the pinned versions.",
    "unprepared-checkout": (
        "The checkout is not set up: a submodule, a build, an execute bit or its own "
        "environment is missing."
    ),
    "unprepared-checkout.next": "Follow the project's steps for a fresh checkout.",
    "uninstalled-dependency": (
        "A tool misses a package that the project declares and that is not installed."
    ),
    "uninstalled-dependency.next": "Install what the project declares.",
    "stale-migrations": "The migrations are behind the models, have two heads, or are not applied.",
    "stale-migrations.next": "Write or merge the migration, read it, and apply it yourself.",
    "missing-dependency": "A module or package is not installed in the environment that ran.",
    "missing-dependency.next": (
        "Activate the project's environment, or install the package into it."
    ),
    "missing-dependency.named": "`{name}` is not installed in the environment that ran.",
    "type-errors": "The type checker has findings.",
    "type-errors.next": "Correct the code or its annotations at the reported lines.",
    "missing-fixture": "A test asks for a fixture that pytest cannot find.",
    "missing-fixture.next": (
        "Define the fixture in a conftest.py, or install the plug-in that provides it."
    ),
    "missing-fixture.named": "pytest cannot find the fixture `{name}`.",
    "command-not-found": "The shell cannot find a program.",
    "command-not-found.next": (
        "Activate the project's environment, or install the program and put it on PATH."
    ),
    "command-not-found.named": "The shell cannot find `{name}`.",
    "wrong-directory": "A file or target that the command needs is not in this directory.",
    "wrong-directory.next": (
        "Check the path, or run the command from the directory that has the file."
    ),
    "hook-modified-files": "A hook rewrote files, and so it failed.",
    "hook-modified-files.next": (
        "Review the changes, `git add` those files, and run the command again."
    ),
    "behind-upstream": "The branch is behind its upstream.",
    "behind-upstream.next": "Run `git pull --rebase` before you go on.",
    "divergent-branches": "The branch and its upstream each have commits that the other lacks.",
    "divergent-branches.next": "Run `git pull --rebase`, or merge them.",
    "no-upstream-branch": "The branch tracks no remote branch.",
    "no-upstream-branch.next": (
        "Push with `git push --set-upstream REMOTE HEAD`, or name the remote and branch."
    ),
    "upstream-name-mismatch": "The branch tracks a remote branch with another name.",
    "upstream-name-mismatch.next": "Push to its own name with `git push REMOTE HEAD`.",
    "local-changes-overwritten": "Uncommitted changes are in the way.",
    "local-changes-overwritten.next": (
        "Commit them, or run `git stash`, repeat the command and run `git stash pop`."
    ),
    "stale-ref-lock": "A git ref is locked, by a running git or by one that crashed.",
    "stale-ref-lock.next": "Close every git command in this repository, then remove the lock file.",
    "ref-name-conflict": "Two ref names collide, as `a` and `a/b` do.",
    "ref-name-conflict.next": (
        "After a fetch, run `git remote prune REMOTE`; otherwise choose another name."
    ),
    "host-unreachable": "Git could not reach the remote.",
    "host-unreachable.next": (
        "Check the network, VPN and the address in `git remote -v`, then try again."
    ),
    "untracked-files-overwritten": "Untracked files would be overwritten.",
    "untracked-files-overwritten.next": "Move or commit the listed files, then repeat the command.",
    "dubious-ownership": "The repository belongs to another user.",
    "dubious-ownership.next": (
        "Correct its owner. Add it to `safe.directory` only if you trust its hooks and config."
    ),
    "identity-unknown": "Git has no author name and email.",
    "identity-unknown.next": (
        "Set your own with `git config user.name` and `git config user.email`."
    ),
    "auth-failed": "The remote got no credentials or key, or refused them.",
    "auth-failed.next": (
        "Where gh is logged in, `gh auth setup-git` lets git use that login over HTTPS. Otherwise"
        " log in again, or check your ssh key."
    ),
    "host-key-unverified": "ssh does not know the host's key, or the key has changed.",
    "host-key-unverified.next": (
        "Compare its fingerprint with the one the host publishes, then update known_hosts."
    ),
    "repository-not-found": (
        "There is no repository at the remote's address, or you may not see it."
    ),
    "repository-not-found.next": "Check `git remote -v` and your access.",
    "remote-ref-missing": "The remote has no such branch.",
    "remote-ref-missing.next": "List its branches with `git ls-remote --heads`.",
    "protected-branch": "The server protects this branch from your push.",
    "protected-branch.next": (
        "Push to a new branch with `git push REMOTE HEAD:NAME`, and open a pull request."
    ),
    "file-too-large": "A file or the whole push exceeds the server's size limit.",
    "file-too-large.next": "Take the file out of the unpushed commits, or move it to Git LFS.",
    "secret-push-protection": "The server found a secret in the commits.",
    "secret-push-protection.next": (
        "Revoke the secret and take it out of the unpushed commits. Do not bypass the check."
    ),
    "unrelated-histories": "The two branches share no commit.",
    "unrelated-histories.next": "Check that the remote and branch are the ones you meant.",
    "hook-rejected": "A git hook refused the change.",
    "hook-rejected.next": "Do what the hook's message asks. Do not skip the hook.",
    "operation-in-progress": "An unfinished rebase, merge or cherry-pick is in the way.",
    "operation-in-progress.next": (
        "See `git status`, then finish it with `--continue` or drop it with `--abort`."
    ),
    "nothing-to-commit": "Nothing is staged, so there is nothing to commit.",
    "nothing-to-commit.next": "See `git status`, and `git add` what you meant to commit.",
    "not-a-repository": "This directory is not in a git repository.",
    "not-a-repository.next": "Change to the repository's directory, or start one with `git init`.",
    "branch-already-exists": "A branch with that name already exists.",
    "branch-already-exists.next": "Use it with `git switch NAME`, or choose another name.",
    "branch-checked-out-elsewhere": "Another worktree has that branch checked out.",
    "branch-checked-out-elsewhere.next": (
        "Work in that worktree; `git worktree list` shows where it is."
    ),
    "signing-failed": "The commit or tag could not be signed.",
    "signing-failed.next": "Unlock your signing key or start its agent. Do not turn signing off.",
    "sandbox-denied": "A sandbox or a read-only file system denied the operation.",
    "sandbox-denied.next": (
        "Ask for the permission, or run it outside the sandbox. A retry will not help."
    ),
    "disk-full": "The disk or its quota is full.",
    "disk-full.next": "Free some space; `df -h` shows where. A retry will not help before that.",
    "developer-tools-missing": (
        "Apple's developer tools are not installed, or their licence has not been accepted."
    ),
    "developer-tools-missing.next": (
        "A person has to install them with `xcode-select --install`, or accept the licence with "
        "`sudo xcodebuild -license`. A retry will not help before that."
    ),
    "login-expired": "A login is missing or has expired.",
    "login-expired.next": "Log in to that tool again. A retry will not help before that.",
    "port-in-use": "Another process is listening on the port.",
    "port-in-use.next": "Stop that process, or use another port.",
    "unknown": "This is not a failure that Detour has a fix for.",
    "unknown.next": "Start from the first error in the output.",
    "zsh-syntax": "The line was written for bash, and zsh reads it in another way.",
    "zsh-syntax.next": "Quote the word that zsh names, or run the line with `bash -c`.",
    "gnu-only-option": "This is BSD's version of the program, and its options differ from GNU's.",
    "gnu-only-option.next": "Look up the BSD spelling in its `man` page, or install GNU's version.",
    "stale-config-lock": (
        "Git's `config` or `shallow` file is locked, by a running git or by one that crashed."
    ),
    "stale-config-lock.next": (
        "Close every git command in this repository, then remove the lock file."
    ),
    "broken-ref": "A ref is damaged, or names a commit that is not there.",
    "broken-ref.next": (
        "Delete a remote-tracking ref, and fetch it again. For a branch, its last commit is at "
        "the end of its file under `.git/logs`."
    ),
    "tag-moved": "The remote has moved a tag, and git keeps your tag of that name.",
    "tag-moved.next": (
        "Fetch with `--no-tags` to keep yours. To take the remote's, run `git tag -d NAME` first."
    ),
    "fetch-race": "Another git, such as an editor's, moved a remote-tracking ref during the fetch.",
    "fetch-race.next": "Run the command again.",
    "hidden-changes": (
        "An edit is in the way, and `skip-worktree` or `assume-unchanged` hides it from `git "
        "status`, commit and stash."
    ),
    "hidden-changes.next": (
        "Take the flag off with `git update-index`, carry the edit over, and set the flag again."
    ),
}
