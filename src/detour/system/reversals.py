"""Which module reverses each kind of checkpoint entry. The kinds are a stored format.

Such a module has `reverse(data, checkpoint)`. It may be called after a kill at any point of the
change, and more than once. If the world has moved on it raises `DetourError` and changes nothing.
One whose changes are known only afterwards also has `settle(data, checkpoint)`, which is called
once: when the action is done, or when it is found to have been cut short.
"""

import importlib
from types import ModuleType

MODULES = {
    "continuation": "detour.system.actions.continuation",
    "egg_info": "detour.system.actions.egg_info",
    "foreign": "detour.system.actions.foreign",
    "head_and_index": "detour.system.actions.head_and_index",
    "hollow_merge": "detour.system.actions.hollow_merge",
    "lock": "detour.system.actions.lock",
    "mypy_cache": "detour.system.actions.mypy_cache",
    "new_venv": "detour.system.actions.new_venv",
    "node_packages": "detour.system.actions.node_packages",
    "program_alias": "detour.system.actions.program_alias",
    "prune": "detour.system.actions.prune",
    "python_packages": "detour.system.actions.python_packages",
    "rebase": "detour.system.actions.rebase",
    "rescue": "detour.system.actions.rescue",
    "resolution": "detour.system.actions.resolution",
    "set_aside": "detour.system.actions.set_aside",
    "staging": "detour.system.actions.staging",
    "stash": "detour.system.actions.stash",
    "stash_drop": "detour.system.actions.stash_drop",
    "tracking": "detour.system.actions.tracking",
}


def module_for(kind: str) -> ModuleType:
    return importlib.import_module(MODULES[kind])
