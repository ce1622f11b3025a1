"""`detour catalog`."""

import argparse
import os
from collections import Counter

from detour.cli.reply import Reply, printable
from detour.cli.tables import table
from detour.core.errors import DetourError
from detour.engine import catalog
from detour.text import say


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "name",
        nargs="?",
        metavar="NAME",
        help="describe one detour, named by its id or by a kind of failure",
    )
    add("--recurring", action="store_true", help="list the unknown failures that keep coming back")
    add(
        "--draft",
        metavar="FINGERPRINT",
        help="draft a detour for one of those, to add to detour.toml",
    )
    add(
        "--test",
        metavar="ID|FILE",
        help="show which past failures your detour matches; runs nothing",
    )


def execute(args: argparse.Namespace) -> Reply:
    cwd = os.getcwd()
    if args.recurring:
        return _recurring(cwd)
    if args.draft:
        text = catalog.draft(cwd, args.draft)
        return Reply({"draft": text}, printable(text))
    return _trials(cwd, args.test) if args.test else _listing(cwd, args.name)


def _listing(cwd: str, name: str | None) -> Reply:
    entries = [each for each in catalog.entries(cwd) if name in (None, each.id, *each.kinds)]
    if not entries:
        raise DetourError(say("catalog.no_such_detour", name=name), "NO_SUCH_DETOUR")
    rows = [
        (
            each.id,
            each.safety + ", destructive" * each.destructive,
            f"{each.description}" + ("" if each.active else f" {say('catalog.untrusted')}"),
        )
        for each in entries
    ]
    kinds = [f"\n{kind}: {say(f'kinds.{kind}')}" for each in entries for kind in each.kinds if name]
    data = [each._asdict() | {"description": str(each.description)} for each in entries]
    return Reply({"detours": data}, table(("detour", "safety", "fix"), rows) + "".join(kinds))


def _recurring(cwd: str) -> Reply:
    data = [
        {
            "fingerprint": group.fingerprint,
            "count": len(group.failures),
            "command": group.failures[-1].command,
            "cause": "\n".join(group.failures[-1].cause[:3]),
        }
        for group in catalog.recurring(cwd)
    ]
    if not data:
        return Reply({"recurring": data}, say("catalog.none_recur"))
    text = table(tuple(data[0]), [[str(value) for value in row.values()] for row in data])
    return Reply({"recurring": data}, f"{text}\n{say('catalog.next_draft')}")


def _trials(cwd: str, wanted: str) -> Reply:
    trials, data, lines = catalog.try_signatures(cwd, wanted), [], []
    for name, matched, missed in trials:
        groups = Counter((each.fingerprint, each.kind) for each in matched)
        listed = [{"fingerprint": f, "kind": kind, "count": n} for (f, kind), n in groups.items()]
        data.append({"id": name, "matched": len(matched), "missed": len(missed), "groups": listed})
        lines.append(str(say("catalog.trial", name=name, count=len(matched), missed=len(missed))))
        lines += [f"  {mark} ({kind}): {count}" for (mark, kind), count in groups.items()]
    is_good = all(trial.matched and not trial.missed for trial in trials)
    return Reply({"detours": data}, printable("\n".join(lines)), 0 if is_good else 1)
