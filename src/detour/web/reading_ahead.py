"""Read every journal once as the server starts, so that no search or summary has to."""

import threading
from collections.abc import Sequence

from detour.engine.tally import counted_runs
from detour.store.history import revision_of, shared_run
from detour.web.run_list import listing


class ReadingAhead:
    def __init__(self, roots: Sequence[str]) -> None:
        self._thread = threading.Thread(target=_read, args=(roots,), daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Whoever needs every run would otherwise read the same journals beside it."""
        self._thread.join()


def _read(roots: Sequence[str]) -> None:
    for root in roots:
        for run in listing(root, revision_of(root)):
            _ = run.line
        counted_runs(root)
        shared_run.cache_clear()
