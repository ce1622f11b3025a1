"""What became of a fleet, with one row for each cause."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from detour.fleet.model import STATUSES, SUCCESSES, Json, Outcome
from detour.host.files import read_if_present, write_atomically


class Group(NamedTuple):
    members: Mapping[str, Outcome]

    @property
    def example(self) -> Outcome:
        return next(iter(self.members.values()))

    @property
    def approval(self) -> str | None:
        """Names these very fixes to these very commits, so it is worthless for any others."""
        if not self.example.wanted:
            return None
        wanted = sorted((repo, list(outcome.wanted)) for repo, outcome in self.members.items())
        return hashlib.sha256(ascii(wanted).encode()).hexdigest()[:12]


class Report(NamedTuple):
    folder: Path
    outcomes: Mapping[str, Outcome]  # in the list's order
    not_run: Sequence[str]

    @property
    def groups(self) -> list[Group]:
        """By status, then the largest first."""
        alike: dict[object, dict[str, Outcome]] = {}
        for repo, outcome in self.outcomes.items():
            key = (outcome.status, outcome.signature, outcome.pushed, outcome.push_error)
            alike.setdefault(key, {})[repo] = outcome
        groups = map(Group, alike.values())
        return sorted(groups, key=lambda g: (STATUSES.index(g.example.status), -len(g.members)))

    @property
    def succeeded(self) -> bool:
        outcomes = self.outcomes.values()
        return not self.not_run and all(
            o.status in SUCCESSES and not o.push_error for o in outcomes
        )

    def review_file(self, group: Group) -> Path:
        return self.folder / f"review-{group.approval}.diff"

    def as_json(self) -> Json:
        return {
            "repositories": [_repository(*each) for each in self.outcomes.items()],
            "groups": [self._group(group) for group in self.groups],
            "counts": dict(Counter(outcome.status for outcome in self.outcomes.values())),
            "stopped_early": bool(self.not_run),
            "not_run": list(self.not_run),
            "folder": str(self.folder),
        }

    def _group(self, group: Group) -> Json:
        shared = ("status", "signature", "step", "kind", "message")
        return {name: getattr(group.example, name) for name in shared} | {
            "repos": list(group.members),
            "approval": group.approval,
            "review": group.approval and str(self.review_file(group)),
        }

    def save(self) -> None:
        data = json.dumps(self.as_json(), indent=1).encode()
        write_atomically(self.folder / "report.json", data, 0o600)
        for group in self.groups:
            if group.approval:
                data = b"\n".join(_proposal(*each) for each in group.members.items())
                write_atomically(self.review_file(group), data, 0o600)


def _repository(repo: str, outcome: Outcome) -> Json:
    fields = outcome._asdict()
    del fields["files"], fields["places"], fields["wanted"]
    places = {kind: outcome.places.get(kind) for kind in ("patch", "proposal", "log")}
    return {"repo": repo, **fields, **places}


def _proposal(repo: str, outcome: Outcome) -> bytes:
    place = outcome.places.get("proposal")
    lines = (f"{repo} @ {outcome.commit or '-'}", *outcome.message.splitlines())
    heading = "".join(f"# {line}\n" for line in lines).encode(errors="replace")
    if place is None:
        return heading
    return heading + (read_if_present(Path(place)) or f"{place}\n".encode())  # left on a worker
