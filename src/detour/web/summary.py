"""The last days in counts: of each repository, and of all together."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from detour.core.redaction import without_escapes
from detour.engine.catalog import Recurring
from detour.engine.tally import COUNTS, Tally, tally
from detour.store.history import revision_of
from detour.web.repositories import labels_of
from detour.web.wording import Json, clipped, typed_in

MOST_LISTED = 10  # flaky tests, and recurring failures


def summary_of(roots: Mapping[str, str], starts: Sequence[str], chosen: str | None) -> Json:
    """`roots` is by id. Unless one of them is `chosen`, all are counted."""
    labels = dict(zip(roots, labels_of(list(roots.values())), strict=True))
    tallies = {
        name: _tally(root, tuple(starts), revision_of(root))
        for name, root in roots.items()
        if chosen == name or chosen not in roots
    }
    days = [_sum(each.days[at] for each in tallies.values()) for at in range(len(starts))]
    detours: dict[str, Counter[str]] = defaultdict(Counter)
    for detour, counts in (pair for each in tallies.values() for pair in each.detours.items()):
        detours[detour] += counts
    flaky = [(n, name, test) for name, each in tallies.items() for test, n in each.flaky.items()]
    flaky.sort(key=lambda row: -row[0])
    recurring = [(name, group) for name, each in tallies.items() for group in each.recurring]
    recurring.sort(key=lambda row: -len(row[1].failures))
    return {
        "days": [{"start": start, **_row(day)} for start, day in zip(starts, days, strict=True)],
        "total": _row(_sum(days)),
        "repositories": [
            {"id": name, "label": labels[name], **_row(counts)}
            for name, each in tallies.items()
            if (counts := _sum(each.days))
        ],
        "detours": [
            {"detour": name or None, **_row(detours[name])}
            for name in sorted(detours, key=lambda name: (not name, -detours[name].total(), name))
        ],
        "flaky": [
            {"label": labels[name], "test": clipped(test), "count": count}
            for count, name, test in flaky[:MOST_LISTED]
        ],
        "recurring": [
            {"label": labels[name], **_recurring(group, roots[name])}
            for name, group in recurring[:MOST_LISTED]
        ],
        "flaky_left_out": len(flaky[MOST_LISTED:]),
        "recurring_left_out": len(recurring[MOST_LISTED:]),
    }


@lru_cache(maxsize=256)
def _tally(root: str, starts: tuple[str, ...], _revision: str) -> Tally:
    return tally(root, starts)


def _sum(counters: Iterable[Counter[str]]) -> Counter[str]:
    return sum(counters, Counter())


def _row(counts: Counter[str]) -> Json:
    return {name: counts[name] for name in COUNTS}


def _recurring(group: Recurring, root: str) -> Json:
    last = group.failures[-1]
    return {
        "count": len(group.failures),
        "command": clipped(last.command),
        "cause": without_escapes("\n".join(last.cause[:3])),
        "to_copy": typed_in(root, shlex.join(("detour", "catalog", "--draft", group.fingerprint))),
    }
