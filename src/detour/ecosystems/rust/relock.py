"""relock: Cargo.lock is behind Cargo.toml."""

import contextlib
import tomllib
from collections.abc import Iterator

from detour.core.ranges import admits
from detour.ecosystems.rust.lock_files import RELOCK, registry_pins
from detour.fix.proposal import Proposal, Situation
from detour.fix.relocking import Relocking, files_named, relock, stale_lock
from detour.host.project_files import read_text


def propose(situation: Situation) -> Proposal:
    if not (findings := situation.of_kind("stale-lock")):
        return None
    lock = stale_lock(situation, "Cargo.lock")
    manifests = files_named(situation, lock.parent, "Cargo.toml")
    wanted: list[tuple[str, str]] = []
    for path in manifests:
        with contextlib.suppress(tomllib.TOMLDecodeError):  # Cargo will say what is wrong
            wanted += _requirements(tomllib.loads(read_text(path)))

    def is_asked(name: str, version: str) -> bool:
        return any(n == name and admits(each, version, "^") is False for n, each in wanted)

    offline = ("--offline",) * any("--frozen" in each.message for each in findings)
    argv = (*RELOCK, *offline)
    return relock(
        situation, Relocking(lock, argv, situation.env, manifests, registry_pins, is_asked)
    )


def _requirements(document: dict[str, object]) -> Iterator[tuple[str, str]]:
    """Also those under `[workspace]` and `[target.*]`."""
    for section, content in document.items():
        if isinstance(content, dict) and not section.endswith("dependencies"):
            yield from _requirements(content)
        elif isinstance(content, dict):
            for name, value in content.items():
                entry = value if isinstance(value, dict) else {"version": value}
                yield str(entry.get("package", name)), str(entry.get("version", "*"))
