"""Which kind explains a failure when the output shows several."""

from collections.abc import Iterable

# The first wins. A specific reason comes before whatever merely carried it.
PRECEDENCE = (
    "stale-index-lock",
    "detached-head-rescue-branch",
    "push-non-fast-forward",
    "push-forbidden-github-cli",
    # The machine is at fault, whatever else then went wrong.
    "disk-full",
    "sandbox-denied",
    # The server's reason for refusing a push.
    "secret-push-protection",
    "file-too-large",
    "protected-branch",
    # The repository's state.
    "dubious-ownership",
    "stale-ref-lock",
    "ref-name-conflict",
    "merge-conflict",
    "operation-in-progress",
    "local-changes-overwritten",
    "untracked-files-overwritten",
    "unrelated-histories",
    "divergent-branches",
    "behind-upstream",
    "identity-unknown",
    "signing-failed",
    "branch-checked-out-elsewhere",
    "branch-already-exists",
    # The remote.
    "host-key-unverified",
    "auth-failed",
    "host-unreachable",
    "repository-not-found",
    "remote-ref-missing",
    "upstream-name-mismatch",
    "no-upstream-branch",
    "not-a-repository",
    # The environment, then the code: nothing can be checked until it loads.
    "missing-dependency",
    "command-not-found",
    "missing-import",
    "missing-fixture",
    "lint-errors",
    "type-errors",
    "login-expired",
    "port-in-use",
    "wrong-directory",
    # Carriers and notices.
    "hook-modified-files",
    "hook-rejected",
    "nothing-to-commit",
    "auto-gc-retry",
    "unknown",
)


def strongest(kinds: Iterable[str]) -> str:
    return min(set(kinds), key=PRECEDENCE.index, default="unknown")
