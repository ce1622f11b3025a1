"""Which module reverses each kind of checkpoint entry. The kinds are a stored format.

Such a module has `reverse(data, checkpoint)`. It may be called after a kill at any point of the
change, and more than once. If the world has moved on it raises `DetourError` and changes nothing.
One whose changes are known only afterwards also has `settle(data, checkpoint)`, which is called
once: when the action is done, or when it is found to have been cut short.
"""

import importlib
from types import ModuleType

MODULES = {
    "continuation": "detour.fix.git.continuation",
    "egg_info": "detour.ecosystems.python.actions.egg_info",
    "exchange": "detour.fix.exchange",
    "foreign": "detour.fix.foreign",
    "head_and_index": "detour.fix.git.head_and_index",
    "hollow_merge": "detour.fix.git.hollow_merge",
    "lock": "detour.fix.git.stale_lock",
    "mypy_cache": "detour.ecosystems.python.actions.mypy_cache",
    "new_venv": "detour.ecosystems.python.actions.new_venv",
    "node_packages": "detour.ecosystems.node.packages",
    "program_alias": "detour.fix.program_alias",
    "prune": "detour.fix.git.prune",
    "python_packages": "detour.ecosystems.python.actions.packages",
    "rebase": "detour.fix.git.rebase",
    "rescue": "detour.fix.git.rescue",
    "resolution": "detour.fix.git.resolution",
    "set_aside": "detour.fix.git.set_aside",
    "staging": "detour.fix.git.staging",
    "stash": "detour.fix.git.stash",
    "stash_drop": "detour.fix.git.stash_drop",
    "submodule": "detour.fix.git.submodules",
    "tracking": "detour.fix.git.tracking",
}


def module_for(kind: str) -> ModuleType:
    return importlib.import_module(MODULES[kind])
