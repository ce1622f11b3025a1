"""Readings from the kernel. Each is None where the system has none."""


def boot_id() -> str | None:
    return _read("/proc/sys/kernel/random/boot_id").strip() or None


def oom_kills() -> int | None:
    """How many processes the kernel has killed for want of memory."""
    for path in ("/sys/fs/cgroup/memory.events", "/proc/vmstat"):
        count = _read(path).partition("\noom_kill ")[2].partition("\n")[0]
        if count.isdigit():
            return int(count)
    return None


def catches(pid: int, number: int) -> bool | None:
    """Whether a process has a handler for a signal."""
    mask = _status(pid, "SigCgt")
    return bool(int(mask, 16) >> (number - 1) & 1) if mask else None


def children_are_stopped(pid: int) -> bool | None:
    children = _read(f"/proc/{pid}/task/{pid}/children").split()
    return all(_status(int(each), "State")[:1] == "T" for each in children) if children else None


def _status(pid: int, field: str) -> str:
    return _read(f"/proc/{pid}/status").partition(f"\n{field}:")[2].partition("\n")[0].strip()


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""
