"""Every kind of failure that Detour can name, and where each is routed.

The detour `some-id` is the module `some_id` of the catalog or, for a fault in the code, of each
ecosystem. A kind's explanation and next step are `kinds.<kind>` and `kinds.<kind>.next`.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from detour.core.model import Argv, Confidence, Safety

NO_AUTO_GC = ("-c", "gc.auto=0", "-c", "maintenance.auto=false")
# The empty value clears the helpers that git would otherwise ask first.
GH_HELPER = ("-c", "credential.helper=", "-c", "credential.helper=!gh auth git-credential")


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
    # What a later fix needs as it was. Of "code", each ecosystem repairs its own tools' findings.
    acts_on: Literal["checkout", "code", "repository", "branch", "commit", "conflict"] = "checkout"
    fix_order: int = 0  # if set, it is also repaired beside another kind: lowest, the causes, first
    later: Literal["repairs", "finds a command"] | None = None  # `detour fix`, if not one click
    warns: bool = False  # its fix may take --allow, though it is not destructive
    from_checkers: bool = False  # its tool looked at all the code, and was not stopped by it
    waits_for: str = ""  # a detour whose cause, while it stands, would make this fix a wrong one
    found_by: str = ""  # no output names it: the module of each ecosystem that looks for it


def _in_code(detour: str, safety: Safety, fix_order: int) -> Kind:
    return Kind(detour, safety, one_click=True, acts_on="code", fix_order=fix_order)


_MANUAL = Kind()
_PERSON = Kind(needs_person=True)
_LOCK = Kind("lock-removal", "confirm", one_click=True, acts_on="repository", warns=True)
_PULL = (("git", "pull", "--rebase"),)
_BEHIND = Kind("upstream-sync", "confirm", True, commands=_PULL, acts_on="branch", later="repairs")
_UPSTREAM = Kind("set-upstream", "confirm", acts_on="branch", later="finds a command")

# In order of precedence: where the output shows several kinds, the first explains the failure.
KINDS: dict[str, Kind] = {
    "stale-index-lock": _LOCK,
    "detached-head-rescue-branch": Kind("rescue-branch", "confirm", False, True, acts_on="commit"),
    "push-non-fast-forward": _BEHIND,
    "push-forbidden-github-cli": Kind(
        "gh-credentials",
        "auto",
        confidence="medium",
        retry_config_args=GH_HELPER,
        later="finds a command",
    ),
    # The machine is at fault, whatever else then went wrong.
    "disk-full": _PERSON,
    "sandbox-denied": _PERSON,
    "developer-tools-missing": _PERSON,
    # The server's reason for refusing a push.
    "secret-push-protection": _PERSON,
    "file-too-large": _PERSON,
    "protected-branch": _PERSON,
    # The repository's state.
    "dubious-ownership": _PERSON,
    "stale-ref-lock": _LOCK,
    "stale-config-lock": _LOCK,
    "ref-name-conflict": Kind("prune-remote", "confirm", True, acts_on="repository"),
    "broken-ref": _MANUAL,
    "tag-moved": _MANUAL,
    "fetch-race": Kind("fetch-retry", "auto", confidence="medium", acts_on="repository"),
    "merge-conflict": Kind("conflict-fix", "confirm", one_click=True, acts_on="conflict"),
    "operation-in-progress": Kind(try_first="conflict-fix"),
    "local-changes-overwritten": Kind("stash-and-retry", "confirm"),
    "hidden-changes": _MANUAL,
    "untracked-files-overwritten": _MANUAL,
    "unrelated-histories": _MANUAL,
    "divergent-branches": _BEHIND,
    "behind-upstream": _BEHIND,
    "identity-unknown": _PERSON,
    "signing-failed": _PERSON,
    "branch-checked-out-elsewhere": _MANUAL,
    "branch-already-exists": _MANUAL,
    # The remote.
    "host-key-unverified": _PERSON,
    "auth-failed": _PERSON,
    "host-unreachable": Kind(
        "network-retry", "auto", confidence="medium", needs_person=True, acts_on="repository"
    ),
    "repository-not-found": _MANUAL,
    "remote-ref-missing": _MANUAL,
    "upstream-name-mismatch": _UPSTREAM,
    "no-upstream-branch": _UPSTREAM,
    "not-a-repository": _MANUAL,
    # The environment, then the code: nothing can be checked until it loads.
    "stale-lock": Kind("relock", "confirm", one_click=True),
    "unprepared-checkout": Kind("set-up", "confirm", found_by="set_up"),
    "stale-environment": Kind("env-sync", "confirm", warns=True, found_by="env_sync"),
    "missing-dependency": _in_code("dep-fix", "confirm", 1)._replace(try_first="env-fix"),
    "command-not-found": Kind("env-fix", "auto", later="finds a command"),
    "missing-import": _in_code("import-fix", "auto", 2)._replace(waits_for="env-sync"),
    "missing-fixture": _in_code("fixture-fix", "confirm", 3),
    "lint-errors": _in_code("lint-fix", "auto", 5)._replace(from_checkers=True),
    "type-errors": _in_code("type-fix", "auto", 4)._replace(from_checkers=True),
    "zsh-syntax": _MANUAL,
    "gnu-only-option": _MANUAL,
    "uninstalled-dependency": Kind("dep-fix", "confirm", found_by="declared"),
    "stale-migrations": Kind("migration-fix", "confirm", found_by="migration_fix"),
    "login-expired": _PERSON,
    "port-in-use": _PERSON,
    "wrong-directory": Kind("env-fix", "confirm", confidence="medium", later="finds a command"),
    # What merely carried a reason, and notices.
    "hook-modified-files": Kind("restage", "auto", fix_order=6),
    "hook-rejected": _MANUAL,
    "nothing-to-commit": _MANUAL,
    "auto-gc-retry": Kind("gc-retry", "auto", confidence="medium", retry_config_args=NO_AUTO_GC),
    "unknown": Kind(confidence="low"),
}


def strongest(kinds: Iterable[str]) -> str:
    return next(filter(set(kinds).__contains__, KINDS), "unknown")
