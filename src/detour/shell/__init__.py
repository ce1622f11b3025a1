"""Detour as shell functions in front of the project's tools.

A watched command and the agent hook start through this package, so its names load on first use.
"""

_HOMES = {
    "functions_file": "functions",
    "write_functions": "functions",
    "what_changes": "setup",
    "in_effect": "health",
}
__all__ = ["functions_file", "in_effect", "what_changes", "write_functions"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from detour.shell.functions import functions_file, write_functions
    from detour.shell.health import in_effect
    from detour.shell.setup import what_changes
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'detour.shell' has no attribute {name!r}")
        return getattr(__import__(f"detour.shell.{_HOMES[name]}", fromlist=[name]), name)
