"""Append-only files of one JSON object a line, which survive a kill in mid-write."""

import os

from detour.light import Any, NamedTuple, compact_json

Record = dict[str, Any]
MAX_BYTES = 64 * 2**20


class Lines(NamedTuple):
    records: list[Record]
    damaged: int  # lines that are not a JSON object


def append(path: str, *records: Record, durable: bool = False) -> None:
    data = "".join(compact_json(record) + "\n" for record in records).encode()
    with open(os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "ab") as file:
        size = file.tell()
        if size and os.pread(file.fileno(), 1, size - 1) != b"\n":
            data = b"\n" + data  # the last writer died in mid-line
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def read(path: str) -> Lines:
    try:
        with open(path, "rb") as file:
            # Room for all that is asked for is set aside first, which costs more than a small file.
            return parse(file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES)))
    except OSError:
        return Lines([], 0)


def parse(data: bytes) -> Lines:
    import json

    records, damaged = [], 0
    for line in filter(bytes.strip, data.split(b"\n")):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if isinstance(record, dict):
            records.append(record)
        else:
            damaged += 1
    return Lines(records, damaged)
