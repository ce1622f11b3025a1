"""From a command's output to findings. Nothing here touches a file, a clock or a process.

`transcript` makes the output plain, each module of `tools` reads one tool's lines, `status` says
whether anything failed, and `reading` picks the kind that explains the failure best.
"""

TYPE_CHECKING = False  # an agent's hook imports `screen` on every command, so import nothing here
if TYPE_CHECKING:
    from detour.core.model import Diagnosis, Failure


def diagnose(failure: "Failure") -> "Diagnosis":
    """Never raises: the user's failure, and its exit code, matter more than a fault of ours."""
    from detour.core.model import Diagnosis

    try:
        from detour.diagnose.reading import read_failure

        return read_failure(failure)
    except Exception as error:
        return Diagnosis(broken=(f"reading: {type(error).__name__}",))
