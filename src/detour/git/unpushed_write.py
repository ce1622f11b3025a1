"""Remember that a write is committed but not pushed, so that a later sync pushes it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from detour.git.calls import git, resolve
from detour.host.files import read_if_present, write_atomically


class UnpushedWrite:
    """The marker names the branch and the commit: others on that branch are not ours to publish."""

    def __init__(self, root: Path, marker: Path) -> None:
        self.root, self.marker = root, marker

    @contextmanager
    def committing(self, branch: str, head: str | None) -> Iterator[None]:
        """Marks the commit that follows `head`. After a kill in here, the marker fits any."""
        earlier = read_if_present(self.marker)
        self._mark(os.fsencode(f"{branch}\n"))
        try:
            yield
        finally:
            committed = resolve(self.root, "HEAD") != head
            self._mark(os.fsencode(f"{branch}\n{self._stamps('-1')}") if committed else earlier)

    def waits_on(self, branch: str, pushed: str) -> bool:
        """Whether the branch holds the marked write, and the ref `pushed` lacks it."""
        marked, _, stamp = os.fsdecode(read_if_present(self.marker) or b"").partition("\n")
        if marked != branch:
            return False
        stamps = self._stamps("--ignore-missing", "HEAD", f"^{pushed}")
        return bool(stamps) and stamp in stamps

    def forget(self) -> None:
        self._mark(None)

    def _mark(self, content: bytes | None) -> None:
        if content is None:
            self.marker.unlink(missing_ok=True)
        else:
            write_atomically(self.marker, content, 0o600)

    def _stamps(self, *revisions: str) -> str:
        """Of each commit, what a rebase leaves unchanged."""
        options = ("--no-show-signature", "--format=%at <%ae> %f.")
        return git(self.root, "log", *options, *revisions, "--").text
