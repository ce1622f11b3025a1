"""From a command's output to findings. Nothing here touches a file, a clock or a process.

`transcript` makes the output plain, each module of `tools` reads one tool's lines, `status` says
whether anything failed, and `precedence` picks the kind that explains the failure best.
"""

TYPE_CHECKING = False  # an agent's hook imports `screen` on every command, so import nothing here
if TYPE_CHECKING:
    from detour.core.model import Diagnosis, Failure


def diagnose(failure: "Failure") -> "Diagnosis":
    from detour.diagnose.reading import read_failure

    return read_failure(failure)
