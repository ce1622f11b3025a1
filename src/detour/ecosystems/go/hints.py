"""Advice: Go or a setting is too old, or a method or a package is not what it was called."""

import re
from collections.abc import Iterator

from detour.core.model import Finding
from detour.core.shell import commands
from detour.core.slips import near_names
from detour.ecosystems.go.source import head_of
from detour.ecosystems.go.toolchain import module_of
from detour.fix.proposal import Situation
from detour.fix.suspicion import printed
from detour.fix.toolchain import ALONE, VERSION, of_version_managers, older_than_pin, version_of
from detour.host.project_files import read_text
from detour.text import Message, say

_PINS = {
    **dict.fromkeys(("go.work", "go.mod"), rf"^go {VERSION}"),
    ".go-version": ALONE,
    **of_version_managers("go", "golang"),
}
# Each ends there only if the compiler has no advice of its own.
_NO_MEMBER = r".*\(type \*?(?:(\w+)\.)?(\w+) has no field or method (\w+)\)$"
_TOO_NEW = r".*requires go(\d+\.\d+) or later$"
_NOT_STANDARD = r"(?m)^package ([\w./-]+) is not in (?:std|GOROOT) "
_OLD_SETTINGS = 'unsupported version of the configuration: ""'
_MOST_READ = 5  # findings


def hints(situation: Situation) -> Iterator[Message | None]:
    yield older_than_pin(situation, "Go", _PINS, lambda: version_of(situation, "go", "version"))
    for finding in situation.findings[:_MOST_READ]:
        if said := re.match(_NO_MEMBER, finding.message):
            yield _near_member(situation, finding, *said.groups())
        elif said := re.match(_TOO_NEW, finding.message):
            yield _language_version(situation, finding, said[1])
    if said := re.search(_NOT_STANDARD, printed(situation)):
        typed = any(said[1] in each.argv for each in commands(situation.failure.command))
        if typed and (situation.cwd / said[1]).is_dir():
            yield say("near.go_folder", name=said[1])
    if _OLD_SETTINGS in printed(situation):
        yield say("near.golangci")


def _near_member(
    situation: Situation, finding: Finding, package: str | None, owner: str, name: str
) -> Message | None:
    if not (user := situation.locate(finding.path)):
        return None
    paths = (situation.root / each for each in situation.worktree.names if each.endswith(".go"))
    texts = {each: read_text(each) for each in paths if package or each.parent == user.parent}
    if package:
        texts = {p: text for p, text in texts.items() if head_of(text.encode()).package == package}
    declared = re.compile(rf"(?m)^type {owner}\b(?:.* struct \{{\n((?:.*\n)*?)\}})?")
    homes = [(path, found) for path, text in texts.items() if (found := declared.search(text))]
    if len(homes) != 1:
        return None
    [(home, found)] = homes
    beside = "\n".join(text for path, text in texts.items() if path.parent == home.parent)
    members = re.findall(rf"(?m)^func \((?:\w+ )?\*?{owner}(?:\[.*?\])?\) (\w+)", beside)
    fields = re.findall(r"(?m)^\t(\w+(?:, \w+)*) ", found[1] or "")
    members += (each for names in fields for each in names.split(", "))
    usable = (each for each in members if not package or each[0].isupper())
    if not (near := [f"`{each}`" for each in near_names(name, usable)]):
        return None
    line = found.string.count("\n", 0, found.start()) + 1
    place = f"{situation.relative(home)}:{line}"
    return say("near.member", owner=owner, place=place, name=name, names=near)


def _language_version(situation: Situation, finding: Finding, wanted: str) -> Message | None:
    """Unlike the compiler, vet does not say that the limit is go.mod's."""
    path = situation.locate(finding.path)
    if not path or not (module := module_of(situation, path)):
        return None
    said = re.search(r"(?m)^go (1\.(\d+))", read_text(module / "go.mod"))
    if not said or int(said[2]) >= int(wanted.partition(".")[2]):
        return None
    file = situation.relative(module / "go.mod")
    return say("near.go_language", file=file, version=said[1], wanted=wanted)
