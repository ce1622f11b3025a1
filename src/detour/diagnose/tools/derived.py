"""A tool says that something which is derived no longer matches its source."""

from collections.abc import Iterator

from detour.diagnose.transcript import Clue, Transcript, found

_GO_PLACE = r"(?:go: |[^\s:]+\.go:\d+:\d+: )"
_CARGO = r"error: (?:cannot update )?the lock file (?P<path>.+?) (?:needs to be updated|because --)"
# The tool, its lock, the cue and the line.
_LOCKS = (
    ("uv", "uv.lock", "needs to be updated", r"(?:error: )?The lockfile at `[^`]*uv\.lock` needs"),
    ("poetry", "poetry.lock", "changed significantly", r"(?:Error: )?pyproject\.toml changed sig"),
    ("npm", "package-lock.json", "`npm ci` can only", r"npm \S+ `npm ci` can only.* in sync"),
    ("pnpm", "pnpm-lock.yaml", "ERR_PNPM_", r"\W*ERR_PNPM_(?:OUTDATED_LOCK|LOCKFILE_CONFIG_MIS)"),
    ("yarn", "yarn.lock", "needs to be updated", r"error Your lockfile needs to be updated"),
    ("yarn", "yarn.lock", "does not contain pattern", r"error Lockfile does not contain pattern"),
    ("yarn", "yarn.lock", "YN0028", r"➤ YN0028: (?:│ )?The lockfile would have been modified"),
    ("bun", "bun.lock", "lockfile had changes", r"error: lockfile had changes, but lockfile is"),
    ("cargo", "", "the lock file ", _CARGO),
    ("go", "go.mod", "diff current/go.", r"diff current/go\.(?:mod|sum) tidy/go\."),
    ("go", "go.mod", "updates to go.", rf"{_GO_PLACE}updates to go\.(?:mod|sum) needed"),
    ("go", "go.mod", "missing go.sum entry", rf"{_GO_PLACE}(?:\S+ )?missing go\.sum entry"),
    ("go", "go.mod", "but not required", rf"{_GO_PLACE}module \S+ provides .* but not required"),
    ("go", "", "inconsistent vendoring", r"go: inconsistent vendoring in (?P<path>.+):$"),
)


def read(out: Transcript) -> Iterator[Clue]:
    for tool, lock, cue, pattern in _LOCKS:
        for at, match in out.matches(cue, pattern):
            yield Clue(at, found("stale-lock", tool, match, path=lock or match["path"]))
