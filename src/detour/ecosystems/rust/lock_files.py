"""The command that regenerates Cargo's lock file without upgrading."""

from detour.core.pins import Pins, table_pins
from detour.git.lockfile_tools import LockTool

RELOCK = ("cargo", "update", "--workspace")


def lock_tool(name: str, text: str) -> LockTool | None:
    return LockTool(RELOCK, "Cargo.toml", pins=registry_pins) if name == "Cargo.lock" else None


def registry_pins(text: str) -> Pins:
    """A crate with no source is one at a path, and has whatever version its manifest says."""
    return {name: pins for name, pins in table_pins(text).items() if any(p.source for p in pins)}
