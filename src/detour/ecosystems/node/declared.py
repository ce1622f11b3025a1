"""dep-fix, for a package that package.json declares and that a tool misses in its own words."""

import re
from functools import partial

from detour.ecosystems.node.env_sync import project_of
from detour.ecosystems.node.installer import with_install
from detour.ecosystems.node.pins import ranges_of
from detour.ecosystems.node.project import read_package
from detour.fix.proposal import Fix, Proposal, Situation
from detour.fix.suspicion import is_no_better, mentions, only_asserts, printed
from detour.text import say

# Settings name a plug-in without this part: `eslint-plugin-promise` is "promise".
_PLUG_IN = re.compile(
    r"(?:^|/)(?:\w+-)?(?:plugin|config|preset|environment|reporter|loader)(?:-|$)"
)


def propose(situation: Situation) -> Proposal:
    if situation.of_kind("missing-dependency", "command-not-found") or only_asserts(situation):
        return None
    if not (project := project_of(situation)) or project.linker == "pnp":
        return None
    packages = [{**read_package(up), "optionalDependencies": None} for up in project.upwards]
    declared = {name for package in packages for name, _ in ranges_of(package)} & project.declared
    # A runner echoes the script, which names programs whether or not they were reached.
    output = re.sub(r"(?m)^[>$] .*", "", printed(situation))
    absent = (name for name in sorted(declared) if not project.has_installed(name))
    if not (names := [name for name in absent if _is_missed(name, output)]):
        return None
    file = situation.relative(project.folder / "package.json")
    summary = say("deps.install_declared", names=names, file=file)
    fix = Fix(summary, persists=partial(is_no_better, situation.failure))
    return with_install(fix, situation, project, {})


def _is_missed(name: str, output: str) -> bool:
    short = _PLUG_IN.sub("/", name).strip("/")
    is_quoted = short and re.search(rf"""['"`:]{re.escape(short)}['"`/]""", output)
    return bool(is_quoted) or (len(name) > 3 and mentions(output, name))
