"""What a file used to import."""

from pathlib import Path

from detour.python.imports.scan import Scan
from detour.system.git import git

MAX_VERSIONS = 8
MAX_COMMITS = 1_000  # searched for them; a limit of time would make the answer depend on the load
_TIMEOUT = 20.0


def earlier_versions(root: Path, file: str) -> list[Scan]:
    """The file as it is staged and as it was last committed, newest first."""
    if "\n" in file:
        return []
    too_old = git(root, "rev-list", "-1", f"--skip={MAX_COMMITS}", "HEAD", "--", timeout=_TIMEOUT)
    recent = ("HEAD", "--not", *too_old.text.split())
    listing = ("--literal-pathspecs", "rev-list", f"-{MAX_VERSIONS}", *recent, "--", file)
    commits = git(root, *listing, timeout=_TIMEOUT).text.split()
    wanted = "".join(f"{revision}:./{file}\n" for revision in (":0", *(commits or ["HEAD"])))
    request = wanted.encode(errors="surrogateescape")
    # A partial clone would otherwise go to the network for old versions.
    offline = {"GIT_NO_LAZY_FETCH": "1"}
    rest = git(root, "cat-file", "--batch", stdin=request, env=offline, timeout=_TIMEOUT).stdout
    versions = []
    while rest:
        header, _, rest = rest.partition(b"\n")
        if (size := header.rpartition(b" ")[2]).isdigit():
            versions.append(Scan(rest[: int(size)]))
            rest = rest[int(size) + 1 :]
    return versions
