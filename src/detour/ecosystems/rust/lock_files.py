"""The command that regenerates Cargo's lock file without upgrading."""

from detour.git.lockfile_tools import LockTool


def lock_tool(name: str, text: str) -> LockTool | None:
    tool = LockTool(("cargo", "update", "--workspace"), "Cargo.toml")
    return tool if name == "Cargo.lock" else None
