"""Git's own lines, by kind.

A phrase is the start of a line after its `fatal: `, `error: `, `warning: ` or `hint: `. In it `*`
stands for any text, and `{path}` and `{name}` for the text that goes into the finding; a last `$`
is the line's end. The longest literal part is searched for first, so a phrase costs next to
nothing until that part occurs.
"""

Phrases = dict[str, tuple[str, ...]]

ENGLISH: Phrases = {
    "stale-index-lock": (
        "*nable to create '{path}': *exist",  # the system words the reason, in its own language
        "*annot create '{path}': File exists",
    ),
    "stale-config-lock": ("could not lock config file {path}: File exists",),
    "broken-ref": (
        "bad object refs/{name}$",
        "cannot lock ref 'refs/{name}': unable to resolve reference '*': reference broken",
    ),
    "tag-moved": ("! [rejected] *-> {name} *(would clobber existing tag)",),
    "fetch-race": (
        "cannot lock ref 'refs/remotes/{name}': is at * but expected ",
        "cannot lock ref 'refs/remotes/{name}': reference already exists",
        "fetching ref refs/remotes/{name} failed: incorrect old value provided",
        "fetching ref refs/remotes/{name} failed: reference already exists",
    ),
    "detached-head-rescue-branch": (
        "You are not currently on a branch",
        "HEAD does not point to a branch",
        "cannot * the current branch while not on any",
    ),
    "push-non-fast-forward": (
        "! [rejected] *-> {name} (non-fast-forward)",
        "! [rejected] *-> {name} (fetch first)",
        "! [remote rejected] *-> {name} (non-fast-forward)",
        "!\t*:{name}\t[rejected] (non-fast-forward)",
        "!\t*:{name}\t[rejected] (fetch first)",
    ),
    "push-forbidden-github-cli": (
        "unable to access '*returned error: 403",
        "RPC failed; *HTTP* 403",
        "remote: Permission to * denied to ",
        "remote: Permission denied to ",
        "ERROR: Permission to * denied to ",
    ),
    "merge-conflict": (
        "CONFLICT (*): Merge conflict in {path}$",
        "CONFLICT (modify/delete): {path} deleted in ",
        "CONFLICT (rename/delete): * renamed to {path} in ",
        "CONFLICT (*): ",
        "Automatic merge failed; fix conflicts",
        "Applied patch to '{path}' with conflicts",
        "could not apply *... ",
        "could not revert *... ",
        "* is not possible because you have unmerged files",
        "Exiting because of an unresolved conflict",
        "you need to resolve your current index first",
        "{path}: needs merge$",
        "{path}: unmerged (*)$",
        "path '{path}' is unmerged",
        "You must edit all merge conflicts",
        "Applying autostash resulted in conflicts",
        "Failed to merge in the changes",
    ),
    "no-upstream-branch": (
        "The current branch {name} has no upstream branch",
        "There is no tracking information for the current branch",
        "no upstream configured for branch '{name}'",
        "No remote for the current branch",
        "You asked to pull from the remote '*', but did not specify",
    ),
    "upstream-name-mismatch": ("The upstream branch of your current branch does not match",),
    "divergent-branches": (
        "Need to specify how to reconcile divergent branches",
        "Not possible to fast-forward, aborting",
    ),
    "local-changes-overwritten": (
        "Your local changes to the following files would be overwritten",
        "your local changes would be overwritten by ",
        "cannot *: You have unstaged changes",
        "cannot *: Your index contains uncommitted changes",
        "Entry '{path}' not uptodate. Cannot merge",
        "Dirty index: cannot apply patches",
    ),
    "untracked-files-overwritten": (
        "The following untracked working tree files would be ",
        "Untracked working tree file '{path}' would be ",
        "Updating the following directories would lose untracked files",
        "could not restore untracked files from stash",
    ),
    "ref-name-conflict": (
        "*'{name}' exists; cannot create '",
        "remote: error: *'{name}' exists; cannot create '",
        " 'git remote prune {name}' to remove any old, conflicting branches",
        "! [remote rejected] *(refname conflict)",
        "*there is a non-empty directory '*' blocking reference '{name}'",
    ),
    "dubious-ownership": (
        "detected dubious ownership in repository at '{path}'",
        "unsafe repository ('{path}' is owned by someone else)",
    ),
    "identity-unknown": (
        "Author identity unknown",
        "Committer identity unknown",
        "unable to auto-detect email address",
        "no * was given and auto-detection is disabled",
        "empty ident name ",
    ),
    "auth-failed": (
        "Authentication failed for '",
        "fatal: Authentication failed$",
        "could not read Username for '",
        "could not read Password for '",
        "unable to get password from user",
        "unable to access '*returned error: 401",
        "RPC failed; *HTTP* 401",
        "remote: Public key authentication failed",
        "remote: Invalid username or ",
        "remote: HTTP Basic: Access denied",
        "remote: Support for password authentication was removed",
    ),
    "host-unreachable": (
        "unable to access '*': Could not resolve ",
        "unable to access '*': Failed *connect to ",
        "unable to access '*': Couldn't connect to server",
        "unable to access '*': Could not connect to server",
        "unable to access '*': Operation too slow",
        "unable to access '*': *timed out",
        "unable to access '*': *timeout",
        "unable to access '*': *Connection reset by peer",
        "unable to access '*': Empty reply from server",
        # The connection broke under TLS, in the words of LibreSSL on macOS, or of OpenSSL.
        "unable to access '*': *SSL_ERROR_SYSCALL",
        "RPC failed; curl *SSL_ERROR_SYSCALL",
        "RPC failed; curl *Connection reset by peer",
        "RPC failed; curl 28 ",
        "RPC failed; curl *timed out",
        "*nable to look up * (port ",
    ),
    "repository-not-found": (
        "repository '*' not found",
        "repository '*' does not exist",
        "'{name}' does not appear to be a git repository",
        "unable to access '*returned error: 404",
        "*/info/refs not valid: is this a git repository",
        "remote error: Repository not found",
        "remote: Repository not found",
        "ERROR: Repository not found",
        "remote: *The project you were looking for could not be found",
        "remote error: access denied or repository not exported",
        "No such remote*'{name}'",
    ),
    "remote-ref-missing": (
        "couldn't find remote ref {name}$",
        "Couldn't find remote ref {name}$",
        "Remote branch {name} not found in upstream",
        "from the remote, but no such ref was fetched",
        "unable to delete '{name}': remote ref does not exist",
    ),
    "protected-branch": (
        "remote: *GH006: ",
        "remote: *GH013: ",
        "remote: *not allowed to *protected branch",
        "remote: *rotected branch update failed",
        "remote: *ot allowed to push to protected branch",
        "remote: *can only * protected branches",
        "remote: *branch * is protected from ",
        "remote: *can only be modified through pull requests",
        "remote: *Permission denied to update branch",
        "! [remote rejected] *(protected branch hook declined)",
        "! [remote rejected] *(push declined due to repository rule violations)",
        "! [remote rejected] *TF402455",
    ),
    "file-too-large": (
        "remote: error: File {path} is *exceeds ",
        "remote: error: GH001: Large files detected",
        "remote: *pack exceeds maximum allowed size",
        "remote: *exceed* size limit",
        "remote: *(over * size limit)",
        "remote: *rejected because it contains files larger than ",
        "remote unpack failed: *too large",
        "! [remote rejected] *TF402462",
        "remote: *blobs which exceed the ",
        "remote: *larger than the allowed size",
        "RPC failed; *HTTP* 413",
    ),
    "secret-push-protection": (
        "remote: *Push cannot contain secrets",
        "remote: *GITHUB PUSH PROTECTION",
        "remote: *GH009: Secrets detected",
        "remote: *PUSH BLOCKED: Secrets detected",
        "! [remote rejected] *(push declined due to a detected secret)",
        "! [remote rejected] *VS403654",
    ),
    "unrelated-histories": ("refusing to merge unrelated histories",),
    "hook-rejected": (
        "! [remote rejected] *hook declined)",
        "!\t*\t[remote rejected] *hook declined)",
        "The pre-rebase hook refused to rebase",
        "*aborted by *hook$",
        "Not committing merge; use 'git commit' to complete the merge",
    ),
    "operation-in-progress": (
        "It seems that there is already a rebase-",
        "It looks like 'git am' is in progress",
        "previous rebase directory * still exists",
        "You have not concluded your ",
        "Exiting because of unfinished merge",
        "*cherry-pick is already in progress",
        "*revert is already in progress",
        "cannot switch branch while ",
        "cannot switch branch in the middle of an am session",
        "cannot do a partial commit during a ",
        "You are in the middle of a * -- cannot ",
        "Cannot do a * reset in the middle of a merge",
    ),
    "nothing-to-commit": (
        "nothing to commit",
        "nothing added to commit but untracked files present",
        "no changes added to commit",
    ),
    "not-a-repository": (
        "not a git repository",
        "Not a git repository",
        "failed to run git: fatal: not a git repository",
        "gitfile does not point to a valid repository",
        "* can only be used inside a git repository",
    ),
    "branch-already-exists": (
        "a branch named '{name}' already exists",
        "A branch named '{name}' already exists",
    ),
    "branch-checked-out-elsewhere": (
        "'{name}' is already checked out at '{path}'",
        "'{name}' is already used by worktree at '{path}'",
        "*annot delete branch '{name}' checked out at '{path}'",
        "cannot delete branch '{name}' used by worktree at '{path}'",
        "cannot force update the branch '{name}' * at '{path}'",
        "refusing to fetch into branch '{name}' checked out at '{path}'",
    ),
    "signing-failed": (
        "gpg failed to sign the data",
        "unable to sign the tag",
        "failed to sign the push certificate",
        "cannot run gpg",
        "either user.signingkey or gpg.ssh.defaultKeyCommand needs to be configured",
        "user.signingKey needs to be set for ssh signing",
        "user.signingkey needs to be set for ssh signing",
    ),
}

# The advice under an error. It counts only where `tail` has cut off the error itself.
ADVICE: Phrases = {
    "stale-index-lock": (
        "Another git process seems to be running",
        "remove the file manually to continue",
        "process is running and remove the file manually",
        "Ein anderer Git-Prozess scheint",
    ),
    "push-non-fast-forward": (
        "Updates were rejected because the tip of your current branch is behind",
        "Updates were rejected because a pushed branch tip is behind",
        "Updates were rejected because the remote contains work",
        "To prevent you from losing history, non-fast-forward updates were rejected",
    ),
    "detached-head-rescue-branch": ("To push the history leading to the current (detached HEAD)",),
    "local-changes-overwritten": ("Please commit your changes or stash them before you ",),
    "merge-conflict": (
        "hint: Resolve all conflicts manually",
        "hint: After resolving the conflicts",
        "hint: To abort and get back to the state before",
    ),
    "no-upstream-branch": (
        "To have this happen automatically for branches without a tracking",
        "If you wish to set tracking information for this branch",
    ),
    "upstream-name-mismatch": ("To choose either option permanently, see push.default",),
    "operation-in-progress": ("and run me again.  I am stopping",),
}

# What ssh, curl or a signer says. It is git's failure only if git ran that program.
HELPERS: Phrases = {
    "push-forbidden-github-cli": (
        "The requested URL returned error: 403",
        "error: 403",
        "remote: error: 403",
        "Permission denied to ",
    ),
    "host-key-unverified": ("Host key verification failed",),
    "signing-failed": (
        "error: Couldn't load public key ",
        "Couldn't sign message",
        "error: Couldn't find key in agent",
        "error: Couldn't get agent socket",
        "error: No private key found for public key",
        "error: *Load key ",
        "error: cannot run ssh-keygen",
        "error: 1Password: ",
        "error: *op-ssh-sign",
    ),
    "auth-failed": (
        "Permission denied (publickey",
        "*@*: Permission denied (*).$",
        "Received disconnect from *Too many authentication failures",
    ),
    "host-unreachable": (
        "fatal: unable to connect to *:$",
        "ssh: connect to host ",
        "ssh: Could not resolve hostname ",
        "Connection timed out during banner exchange",
        "kex_exchange_identification: ",
        "ssh_dispatch_run_fatal: *timed out",
        "Timeout, server * not responding",
    ),
}

# What git also says of a command that succeeds: failed housekeeping does not fail a commit.
NOTICES: Phrases = {
    "detached-head-rescue-branch": (
        "HEAD detached at ",
        "HEAD detached from ",
        "Not currently on any branch",
        "You are in 'detached HEAD' state",
        "[detached HEAD *] ",
    ),
    "auto-gc-retry": (
        "Auto packing the repository",
        "The last gc run reported the following",
        "and remove *gc.log",
        "There are too many unreachable loose objects",
        "failed to run repack",
        "failed to run prune",
        "failed to run reflog",
        "failed to run pack-refs",
        "failed to run (null)",  # git 2.56 has lost the name of its repack by then
        "task '*' failed",
    ),
}

# An excerpt, such as a caller's summary of an error, may be no more than one of these.
KEY_WORDS = {
    "stale-index-lock": (
        r"(?:cannot|unable to) create \S*index\.lock\S* file exists",
        "another git process",
        "remove the file manually",
    ),
    "detached-head-rescue-branch": (
        "detached HEAD",
        r"HEAD detached at(?: \S+)?",
        "not currently on a branch",
    ),
    "push-non-fast-forward": (
        "non-fast-forward",
        "tip (?:of your current branch )?is behind",
        "fetch first",
    ),
    "push-forbidden-github-cli": (
        "(?:the requested URL returned )?error:? 403",
        r"permission (?:to \S+ )?denied to(?: \S+)?",
    ),
    "auto-gc-retry": (
        "auto packing",
        r"gc\.log",
        "the last gc run reported",
        "too many unreachable loose objects",
    ),
}
