"""What an interpreter has, asked of the interpreter itself."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import Requirement
from packaging.version import InvalidVersion

from detour.core.errors import DetourError
from detour.ecosystems.python.dependencies.requirements import key, parse_all
from detour.ecosystems.python.environment import Environment
from detour.text import say

# It looks for files, because importing a module's parent would run the package's code.
_MISSING = """
import glob, importlib.util, json, os

def exists(module):
    top, *parts = module.split(".")
    try:
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        spec = None
    places = list(spec.submodule_search_locations or ()) if spec else []
    for part in parts:
        starts = [glob.escape(os.path.join(place, part)) for place in places]
        places = [path for start in starts for path in glob.glob(start) + glob.glob(start + ".*")]
    return bool(places if parts else spec)

print(json.dumps([module for module in json.load(sys.stdin) if not exists(module)]))
"""
_SURVEY = """
import json, os, platform
from importlib.metadata import distributions

found = [(each.metadata or {"Name": None}, each.requires or []) for each in distributions()]
print(json.dumps({
    "distributions": [[m["Name"], m["Version"], needs] for m, needs in found if m["Name"]],
    "markers": {
        "implementation_name": sys.implementation.name,
        "os_name": os.name,
        "platform_machine": platform.machine(),
        "platform_python_implementation": platform.python_implementation(),
        "platform_system": platform.system(),
        "python_full_version": "%d.%d.%d" % sys.version_info[:3],
        "python_version": "%d.%d" % sys.version_info[:2],
        "sys_platform": sys.platform,
    },
}))
"""


class Installed(NamedTuple):
    versions: Mapping[str, str]  # by normalised name
    needs: Mapping[str, list[str]]  # what each distribution requires
    markers: dict[str, str]

    @property
    def python_version(self) -> tuple[int, ...]:
        return tuple(map(int, self.markers["python_version"].split(".")))

    def applies(self, requirement: Requirement) -> bool:
        """Whether a requirement is meant for this platform and this Python."""
        try:
            return not requirement.marker or requirement.marker.evaluate(self.markers)
        except (UndefinedComparison, UndefinedEnvironmentName, InvalidVersion):
            return True

    def for_extras(self, declared: Iterable[Requirement]) -> list[Requirement]:
        """What the extras in these declarations require here."""
        found = []
        for each in declared:
            for needed in parse_all(self.needs.get(key(each.name), ()) if each.extras else ()):
                asking = (self._replace(markers={**self.markers, "extra": x}) for x in each.extras)
                if not self.applies(needed) and any(one.applies(needed) for one in asking):
                    needed.marker = None
                    found.append(needed)
        return found

    def unmet(self) -> list[Requirement]:
        """What installed distributions require, and is not there."""
        required = parse_all(text for texts in self.needs.values() for text in texts)
        return [r for r in required if key(r.name) not in self.versions and self.applies(r)]


def survey(environment: Environment) -> Installed:
    answer = environment.probe(_SURVEY)
    if not isinstance(answer, dict):
        raise DetourError(say("deps.python_broken", python=environment.python))
    rows = answer["distributions"][::-1]  # the first on the path wins
    versions = {key(name): str(version) for name, version, _ in rows}
    return Installed(versions, {key(name): needs for name, _, needs in rows}, answer["markers"])


def missing_modules(environment: Environment, modules: Iterable[str]) -> list[str]:
    """Those that the interpreter cannot find; all of them if it does not start."""
    asked = list(modules)
    answer = environment.probe(_MISSING, asked) if asked else []
    return answer if isinstance(answer, list) else asked
