"""Under `--tb=no`, pytest names the files that it could not load, and not why."""

import re
from collections.abc import Sequence

from detour.core.model import Argv, Finding
from detour.diagnose.narrowing import narrow_argv

_NO_TRACEBACK = r"--tb[= ]no\b"


def uncovering(argv: Sequence[str], findings: Sequence[Finding]) -> Argv | None:
    """A command that loads just those files again, runs no test, and shows the errors."""
    are_bare = all(each.message == each.test and each.test.endswith(".py") for each in findings)
    if not are_bare or not re.search(_NO_TRACEBACK, " ".join(argv)):
        return None
    narrow = narrow_argv(argv, (each.test for each in findings))
    return narrow and (*narrow, "--collect-only", "--tb=short")
