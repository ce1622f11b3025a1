"""Go, or one of its tools, that the shell cannot find. It is named, and never installed."""

import re
from pathlib import Path

from detour.core.model import Finding
from detour.ecosystems.go.toolchain import module_of
from detour.fix.proposal import Decline, Proposal, Situation
from detour.fix.relaunch import from_usual_folder
from detour.host.project_files import read_text
from detour.text import say

_MODULES = {
    "goimports": "golang.org/x/tools/cmd/goimports",
    "gofumpt": "mvdan.cc/gofumpt",
    "golangci-lint": "github.com/golangci/golangci-lint/v2/cmd/golangci-lint",
}


def use(situation: Situation, finding: Finding) -> Proposal:
    env = situation.env
    if finding.name in ("go", "gofmt"):
        return from_usual_folder(
            situation, finding, Path(env.get("GOROOT", "/usr/local/go"), "bin")
        )
    if finding.name in _MODULES:
        gopath = env.get("GOPATH") or f"{env.get('HOME')}/go"
        return from_usual_folder(situation, finding, Path(env.get("GOBIN") or f"{gopath}/bin"))
    return None


def provide(situation: Situation, finding: Finding) -> Proposal:
    name = finding.name
    if name in _MODULES:
        command = f"go install {_MODULES[name]}@latest"
        return Decline(say("toolchains.no_tool", name=name, command=command), needs_person=True)
    if name not in ("go", "gofmt"):
        return None
    module = module_of(situation, situation.cwd)
    pin = re.search(r"(?m)^go +(\d[\w.]{0,20})", read_text(module / "go.mod")) if module else None
    wanted = say("toolchains.or_later", name=f"Go {pin[1]}") if pin else "Go"
    return Decline(say("toolchains.absent", name=name, toolchain=wanted), needs_person=True)
