"""The `file:line: error: message` that gcc, clang, javac, swiftc and others have in common."""

from collections.abc import Iterator

from detour.diagnose.transcript import PATH, Clue, Transcript, found

_ERROR = (
    rf"(?P<path>{PATH}\.(?!pyi?:|rs:)\w+):(?P<line>\d+)(?::(?P<column>\d+))?: (?:fatal )?error: "
    r"(?P<message>.+)"
)


def read(out: Transcript) -> Iterator[Clue]:
    for at, match in out.matches("error: ", _ERROR):
        yield Clue(at, found("unknown", "compiler", match))
