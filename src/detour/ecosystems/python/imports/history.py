"""What a file used to import."""

from collections.abc import Sequence
from pathlib import Path

from detour.ecosystems.python.imports.scan import Scan
from detour.git.calls import git

MAX_VERSIONS = 8
MAX_COMMITS = 1_000  # searched for them; a limit of time would make the answer depend on the load
_TIMEOUT = 20.0


def earlier_versions(root: Path, file: str) -> list[Scan]:
    """The file as it is staged and as it was last committed, newest first."""
    too_old = git(root, "rev-list", "-1", f"--skip={MAX_COMMITS}", "HEAD", "--", timeout=_TIMEOUT)
    recent = ("HEAD", "--not", *too_old.text.split())
    listing = ("--literal-pathspecs", "rev-list", f"-{MAX_VERSIONS}", *recent, "--", file)
    commits = git(root, *listing, timeout=_TIMEOUT).text.split()
    versions = contents(root, [(each, file) for each in (":0", *(commits or ["HEAD"]))])
    return [Scan(data) for data in versions if data is not None]


def contents(root: Path, wanted: Sequence[tuple[str, str]]) -> list[bytes | None]:
    """For each revision and file, what git has of it."""
    lines = (f"{revision}:./{file}".replace("\n", "?") + "\n" for revision, file in wanted)
    request = "".join(lines).encode(errors="surrogateescape")
    # A partial clone would otherwise go to the network for old versions.
    offline = {"GIT_NO_LAZY_FETCH": "1"}
    rest = git(root, "cat-file", "--batch", stdin=request, env=offline, timeout=_TIMEOUT).stdout
    found: list[bytes | None] = []
    for _ in wanted:
        header, _newline, rest = rest.partition(b"\n")
        if (size := header.rpartition(b" ")[2]).isdigit():
            found.append(rest[: int(size)])
            rest = rest[int(size) + 1 :]
        else:
            found.append(None)
    return found
