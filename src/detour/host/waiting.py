"""Guess what a silent step is waiting for."""

import contextlib
import os

import psutil

from detour.host.descendants import command_of
from detour.host.unattended import EDITORS, PAGERS
from detour.text import Message, say

_PROMPT_ENDINGS = (":", "?", "]", ")", ">")
_MOST_WATCHED, _LOOKS = 8, 10


def seems_to_wait_for(processes: list[psutil.Process], output: bytes) -> Message:
    parents: set[int] = set()
    for process in processes:
        with contextlib.suppress(psutil.Error):
            parents.add(process.ppid())
            if process.name() in EDITORS | PAGERS:
                return say("run.waits_for_program", program=process.name())
    last_line = output[-400:].rpartition(b"\n")[2].decode(errors="replace").strip()
    if last_line.endswith(_PROMPT_ENDINGS):
        return say("run.waits_for_answer", prompt=last_line[-120:])
    leaves = [process for process in processes if process.pid not in parents]
    for process in leaves[:_MOST_WATCHED]:
        with contextlib.suppress(psutil.Error, OSError):
            if reason := _occupation(process):
                return reason
    return say("run.waits_in", command=[command_of(process) for process in leaves[:3]] or "?")


def _occupation(process: psutil.Process) -> Message | None:
    command = command_of(process)
    for connection in process.net_connections("inet"):
        if connection.raddr:
            address = f"{connection.raddr.ip}:{connection.raddr.port}"
            return say("run.waits_for_network", command=command, address=address)
        if connection.status == psutil.CONN_LISTEN and connection.laddr:
            return say("run.waits_as_server", command=command, port=connection.laddr.port)
    if _is_busy(process):
        return say("run.waits_busy", command=command)
    with open(f"/proc/{process.pid}/syscall") as file:
        call = file.read().split()
    read_call = {"x86_64": "0", "aarch64": "63"}.get(os.uname().machine)
    return say("run.waits_for_input", command=command) if call[:2] == [read_call, "0x0"] else None


def _is_busy(process: psutil.Process) -> bool:
    """On macOS even a sleeping process counts as running, so its clock has to move as well."""
    if process.status() != psutil.STATUS_RUNNING:
        return False
    return any(process.cpu_percent(0.05) for _ in range(_LOOKS))
