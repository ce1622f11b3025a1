"""The list in which one more dependency belongs."""

import ast

from detour.ecosystems.python.dependencies.groups import Group, Purpose
from detour.ecosystems.python.dependencies.manifest import TELLTALES, Manifest, is_for
from detour.ecosystems.python.dependencies.requirements import key
from detour.ecosystems.python.project import table

# A requirements file that holds one of these is for working on the project.
_TOOLS = frozenset({"black", "build", "coverage", "flake8", "nox", "ruff", "tox", "twine"}).union(
    *TELLTALES.values()
)


def places_for(manifest: Manifest, purpose: Purpose, names: set[str]) -> list[Group]:
    """The group for a new dependency, then any list that the project keeps beside it.

    `names` are the dependency's own: an extra that is named after it is its place.
    """
    writable = [group for group in manifest.groups if _is_writable(manifest, group)]
    if purpose == "runtime":
        named = (g for g in writable if g.syntax != "lines" and key(g.name) in names)
        best = next(named, None) or _runtime_group(manifest, writable)
    else:
        best = _development_group(writable, purpose) or _new_development_group(manifest, writable)
    if best is None:
        return []
    others = (g for g in writable if g.path != best.path and g.purpose == best.purpose)
    return [best, *(other for other in others if _goes_with(best, other))]


def installs_with_package(manifest: Manifest, name: str) -> bool:
    """Whether those who install the package can get `name` too, or only its developers do."""
    computed = _is_computed(manifest)
    for group, _ in manifest.declarations(name):
        if group.syntax == "lines":
            if group.purpose == "runtime" and (computed or group.path in manifest.runtime_files):
                return True
        elif group.syntax not in ("tox", "pipfile") and group.purpose in ("runtime", "other"):
            return True
    return False


def _goes_with(best: Group, other: Group) -> bool:
    if best.names or best.purpose != "runtime":
        return bool(best.names) and other.names == best.names
    # The package lists nothing, so this file is what the project has been installed from.
    return other.syntax == "lines" and bool(other.names) and other.names.isdisjoint(_TOOLS)


def _is_writable(manifest: Manifest, group: Group) -> bool:
    if group.keys[-1:] == ("tests_require",):  # setuptools no longer reads it
        return False
    if group.syntax == "setup" and manifest.setup_py:
        return manifest.setup_py.can_extend(group.keys)
    return group.syntax != "tox" and group.path.resolve().is_relative_to(manifest.root)


def _runtime_group(manifest: Manifest, writable: list[Group]) -> Group | None:
    """What the package's build reads comes first: a requirements.txt may be only for developers."""
    existing = [group for group in writable if group.purpose == "runtime"]
    if own := [group for group in existing if group.syntax not in ("lines", "pipfile")]:
        return own[0]
    new = _new_runtime_group(manifest)
    if new and manifest.is_package:
        return new
    script = manifest.setup_py.source.text if manifest.setup_py else ""

    def fitness(group: Group) -> tuple[bool, bool, bool, int]:
        built_from = group.path in manifest.runtime_files
        return built_from, group.path.name in script, group.syntax == "pipfile", -len(group.name)

    return max(existing, key=fitness, default=new)


def _is_computed(manifest: Manifest) -> bool:
    """Whether the build works the dependencies out, as by reading a requirements file."""
    if manifest.runtime_files:
        return True
    if script := manifest.setup_py:
        given, literal = script.entries(script.call), script.can_extend(("install_requires",))
        return not literal and ("install_requires" in given or "pbr" in given or script.is_open)
    dynamic = table(manifest.pyproject, "project").get("dynamic", ())
    return "dependencies" in dynamic and not (_uses_poetry(manifest) or _uses_setup_cfg(manifest))


def _new_runtime_group(manifest: Manifest) -> Group | None:
    project, path = table(manifest.pyproject, "project"), manifest.pyproject_path
    if project and "dependencies" not in project.get("dynamic", ()):
        return Group(path, "array", ("project", "dependencies"), "")
    if _uses_poetry(manifest):
        return Group(path, "poetry", ("tool", "poetry", "dependencies"), "")
    if _is_computed(manifest):
        return None
    if _uses_setup_cfg(manifest):
        return Group(manifest.project / "setup.cfg", "cfg", ("options", "install_requires"), "")
    if manifest.setup_py:
        return Group(manifest.project / "setup.py", "setup", ("install_requires",), "")
    return None


def _development_group(groups: list[Group], purpose: Purpose) -> Group | None:
    telltales = TELLTALES.get(purpose, set())

    def fitness(group: Group) -> tuple[bool, bool, bool, bool, int]:
        main, holds_tool = "hatch" not in group.keys, bool(group.names & telltales)
        return main, group.purpose == purpose, holds_tool, group.purpose == "dev", -len(group.name)

    # A single requirements.txt that holds pytest is the project's list for everything.
    usable = [group for group in groups if group.purpose != "runtime" or group.syntax == "lines"]
    fitting = [group for group in usable if is_for(group, purpose) or group.purpose == "dev"]
    fitting = fitting or [group for group in usable if group.purpose == "test"]
    return max(fitting, key=fitness, default=None)


def _new_development_group(manifest: Manifest, writable: list[Group]) -> Group | None:
    folder, script = manifest.project, manifest.setup_py
    if _uses_poetry(manifest):
        keys = ("tool", "poetry", "group", "dev", "dependencies")
        return Group(manifest.pyproject_path, "poetry", keys, "dev")
    if "project" in manifest.pyproject:
        return Group(manifest.pyproject_path, "array", ("dependency-groups", "dev"), "dev")
    if _uses_setup_cfg(manifest):
        return Group(folder / "setup.cfg", "cfg", ("options.extras_require", "dev"), "dev")
    extras = script and script.at(("extras_require",))
    if isinstance(extras, ast.Dict) or (script and not extras and not script.is_open):
        return Group(folder / "setup.py", "setup", ("extras_require", "dev"), "dev")
    beside = next((group.path for group in writable if group.syntax == "lines"), None)
    if beside and beside.parent.name == "requirements":
        return Group(beside.with_stem("dev"), "lines", (), "dev")
    return Group(folder / "requirements-dev.txt", "lines", (), "dev") if beside or script else None


def _uses_poetry(manifest: Manifest) -> bool:
    locked = manifest.lock is not None and manifest.lock.tool == "poetry"
    return locked or "poetry" in table(manifest.pyproject, "tool")


def _uses_setup_cfg(manifest: Manifest) -> bool:
    return "name" in manifest.setup_cfg.get("metadata", {}) or "options" in manifest.setup_cfg
