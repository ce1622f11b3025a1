"""Every kind of failure that Detour can name, and where each is routed.

The detour `some-id` is the module `detour.catalog.some_id`. A kind's explanation and next step
are the messages `kinds.<kind>` and `kinds.<kind>.next`.
"""

from typing import NamedTuple

from detour.core.model import Argv, Confidence, Safety

NO_AUTO_GC = ("-c", "gc.auto=0", "-c", "maintenance.auto=false")
# The empty value clears the helpers that git would otherwise ask first.
GH_HELPER = ("-c", "credential.helper=", "-c", "credential.helper=!gh auth git-credential")
_PULL_REBASE = (("git", "pull", "--rebase"),)


class Kind(NamedTuple):
    detour: str | None = None
    safety: Safety = "manual"
    destructive: bool = False
    one_click: bool = False  # the fix is whole without repeating the command
    confidence: Confidence = "high"
    commands: tuple[Argv, ...] = ()  # what a person would type; never built from output
    retry_config_args: Argv = ()
    needs_person: bool = False  # no retry and no edit of the code will help
    try_first: str | None = None  # a detour that rules out a look-alike cause


_MANUAL = Kind()
_PERSON = Kind(needs_person=True)

KINDS: dict[str, Kind] = {
    "stale-index-lock": Kind("lock-removal", "confirm", one_click=True),
    "detached-head-rescue-branch": Kind("rescue-branch", "confirm", one_click=True),
    "push-non-fast-forward": Kind("upstream-sync", "confirm", True, commands=_PULL_REBASE),
    "push-forbidden-github-cli": Kind(
        "gh-credentials", "auto", confidence="medium", retry_config_args=GH_HELPER
    ),
    "auto-gc-retry": Kind("gc-retry", "auto", confidence="medium", retry_config_args=NO_AUTO_GC),
    "merge-conflict": Kind("conflict-fix", "confirm", one_click=True),
    "lint-errors": Kind("lint-fix", "auto", one_click=True),
    "missing-import": Kind("import-fix", "auto", one_click=True),
    "missing-dependency": Kind("dep-fix", "confirm", one_click=True, try_first="env-fix"),
    "type-errors": Kind("type-fix", "auto", one_click=True),
    "missing-fixture": Kind("fixture-fix", "confirm", one_click=True),
    "command-not-found": Kind("env-fix", "auto"),
    "wrong-directory": Kind("env-fix", "confirm", confidence="medium"),
    "hook-modified-files": Kind("restage", "auto"),
    "behind-upstream": Kind("upstream-sync", "confirm", True, commands=_PULL_REBASE),
    "divergent-branches": Kind("upstream-sync", "confirm", True, commands=_PULL_REBASE),
    "no-upstream-branch": Kind("set-upstream", "confirm"),
    "upstream-name-mismatch": Kind("set-upstream", "confirm"),
    "local-changes-overwritten": Kind("stash-and-retry", "confirm"),
    "stale-ref-lock": Kind("lock-removal", "confirm", one_click=True),
    "ref-name-conflict": Kind("prune-remote", "confirm", True),
    "host-unreachable": Kind("network-retry", "auto", confidence="medium", needs_person=True),
    "untracked-files-overwritten": _MANUAL,
    "dubious-ownership": _PERSON,
    "identity-unknown": _PERSON,
    "auth-failed": _PERSON,
    "host-key-unverified": _PERSON,
    "repository-not-found": _MANUAL,
    "remote-ref-missing": _MANUAL,
    "protected-branch": _PERSON,
    "file-too-large": _PERSON,
    "secret-push-protection": _PERSON,
    "unrelated-histories": _MANUAL,
    "hook-rejected": _MANUAL,
    "operation-in-progress": Kind(safety="manual", try_first="conflict-fix"),
    "nothing-to-commit": _MANUAL,
    "not-a-repository": _MANUAL,
    "branch-already-exists": _MANUAL,
    "branch-checked-out-elsewhere": _MANUAL,
    "signing-failed": _PERSON,
    "sandbox-denied": _PERSON,
    "disk-full": _PERSON,
    "login-expired": _PERSON,
    "port-in-use": _PERSON,
    "unknown": Kind(confidence="low"),
}
