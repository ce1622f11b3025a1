"""Readings that later tell why a process died. Each is None where the system has none."""


def boot_id() -> str | None:
    return _read("/proc/sys/kernel/random/boot_id").strip() or None


def oom_kills() -> int | None:
    """How many processes the kernel has killed for want of memory."""
    for path in ("/sys/fs/cgroup/memory.events", "/proc/vmstat"):
        count = _read(path).partition("\noom_kill ")[2].partition("\n")[0]
        if count.isdigit():
            return int(count)
    return None


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""
