"""gofmt and the formatters that include it, as the failed step called them."""

import shutil
from pathlib import Path

from detour.fix.linters import Linter, LinterError, Profile
from detour.fix.proposal import Situation
from detour.fix.tool_calls import ToolCall, bare_call, calls_to
from detour.text import say

# gofmt's -r is left out: it rewrites code.
_PROFILES = (
    Profile("gofmt", flags="-s", skipped="-r"),
    Profile("goimports", valued="-local --local", flags="-format-only", filter="-srcdir={path}"),
    Profile("gofumpt", valued="-lang -modpath", flags="-extra"),
    Profile(
        "golangci-lint fmt", valued="-c --config -E --enable", flags="--no-config", filter="--stdin"
    ),
)
GOFMT, GOLANGCI_FMT = _PROFILES[0], _PROFILES[-1]
_TOOL_FOLDERS = ("bin", ".bin", "tools/bin", "hack/tools/bin")


def started(situation: Situation, profile: Profile, call: ToolCall) -> Linter:
    """The project's own copy comes first where a script hides which one ran."""
    launcher, env = call.launcher, call.env
    if not launcher:
        own = [
            str(situation.root / each)
            for each in _TOOL_FOLDERS
            if f"{each}/{profile.program} " in situation.failure.output
        ]
        gopath = env.get("GOPATH") or f"{env.get('HOME')}/go"
        places = [*own, env.get("PATH", ""), env.get("GOBIN") or f"{gopath}/bin"]
        if not (program := shutil.which(profile.program, path=":".join(places))):
            raise LinterError(say("lint.missing", tool=profile.program))
        launcher = (program,)
    options = list(call.read(profile).options)
    for at, word in enumerate(options):  # it may run in another folder than it did
        if word.startswith("--config="):
            options[at] = f"--config={call.folder / word.partition('=')[2]}"
        elif at and options[at - 1] == "-c":
            options[at] = str(call.folder / word)
    return Linter(profile, (*launcher, *profile.command.split()[1:]), call.folder, env).adding(
        *options
    )


def formatted(tool: Linter, path: Path, data: bytes) -> bytes:
    """Each finds its module and its settings from where it runs, unless `go` is to build it."""
    is_built = tool.argv[1:2] in (("tool",), ("run",))
    return (tool if is_built else tool._replace(cwd=path.parent)).format(path, data)


class Formatters:
    def __init__(self, situation: Situation) -> None:
        self.situation = situation

    def gofmt(self, path: Path, data: bytes) -> bytes:
        return formatted(started(self.situation, GOFMT, bare_call(self.situation)), path, data)

    def of_the_step(self, named: set[str]) -> list[tuple[Linter, ToolCall]]:
        """They print alike, and agree with each other: all that the step calls, or else `named`."""
        situation, found = self.situation, []
        for profile in _PROFILES:
            calls = calls_to(situation, profile.program)
            calls = [each for each in calls if {*profile.command.split()[1:]} <= {*each.words}]
            found += [(profile, call) for call in calls[:1]]
        found = found or [(p, bare_call(situation)) for p in _PROFILES if p.program in named]
        return [(started(situation, profile, call), call) for profile, call in found]
