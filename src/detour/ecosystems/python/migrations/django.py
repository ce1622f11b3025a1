"""Django's own autodetector and writer, with no connection to a database."""

import json
import re
import shlex
from functools import partial
from pathlib import Path
from typing import Any

from detour.ecosystems.python.environment import Environment
from detour.fix.files import WriteFile
from detour.fix.proposal import Decline, Fix, Proposal, Situation
from detour.fix.relaunch import shown
from detour.fix.relocking import files_named
from detour.fix.suspicion import is_no_better, start_of
from detour.fix.tasks import Call, calls_of, text_of
from detour.host.programs import run_tool
from detour.text import Message, say

_TIMEOUT = 120.0
_MOST_NAMED = 5
_MARK = "detour-migrations "
# `makemigrations` would write in place, and answer its own questions with a loss of data.
_PROBE = """
import json
from django.apps import apps
from django.db import migrations
from django.db.migrations.autodetector import MigrationAutodetector
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.questioner import MigrationQuestioner
from django.db.migrations.state import ProjectState
from django.db.migrations.writer import MigrationWriter
from django.utils import translation

translation.deactivate_all()
loader, doubts, clashes, made = MigrationLoader(None, ignore_no_migrations=True), [], [], []

class Questioner(MigrationQuestioner):
    def ask_not_null_addition(self, field, model):
        doubts.append(["default", model + "." + field])
    ask_auto_now_add_addition = ask_unique_callable_default_addition = ask_not_null_addition

def subject(operation):
    model = getattr(operation, "model_name", None)
    name = getattr(operation, "name", None) or getattr(operation, "old_name", None)
    return tuple(part.lower() for part in (model, name) if part)

def own_steps(app, leaf, other):
    plan = loader.graph.forwards_plan
    own = set(plan((app, leaf))) - set(plan((app, other)))
    steps = (loader.graph.nodes[node].operations for node in own if node[0] == app)
    return [each for step in steps for each in step]

def touched(steps):
    renamed = (each for each in steps if getattr(each, "new_name", None))
    new_names = {(*subject(each)[:-1], each.new_name.lower()) for each in renamed}
    return {*map(subject, steps), *new_names} - {()}

def of_kind(steps, *kinds):
    return [each for each in steps if type(each).__name__ in kinds]

conflicts = loader.detect_conflicts()
for app, leaves in conflicts.items():
    for one, other in ((a, b) for a in leaves for b in leaves if a != b):
        mine, others = own_steps(app, one, other), own_steps(app, other, one)
        theirs = touched(others)
        if of_kind(others, "RunPython", "RunSQL"):  # it may read what this branch takes away
            taking = of_kind(mine, "RemoveField", "DeleteModel", "RenameField", "RenameModel")
            theirs |= set(map(subject, taking))
        clashes += [".".join(s) for s in touched(mine) if s in theirs or s[:1] in theirs]
    number = max(MigrationAutodetector.parse_number(leaf) or 0 for leaf in leaves) + 1
    merge = migrations.Migration(("%04d_merge_%s" % (number, "_".join(sorted(leaves))))[:80], app)
    merge.dependencies = [(app, leaf) for leaf in sorted(leaves)]
    made.append(merge)
if not conflicts:
    states = loader.project_state(), ProjectState.from_apps(apps)
    detector = MigrationAutodetector(*states, Questioner())
    asked = set(WORDS) & {each.label for each in apps.get_app_configs()}
    changes = detector.changes(graph=loader.graph, trim_to_apps=asked or None)
    made = [each for listed in changes.values() for each in listed]
steps = [(type(step).__name__, step, each.app_label) for each in made for step in each.operations]
new = {(app, *subject(step)) for kind, step, app in steps if kind == "CreateModel"}
for kind, step, app in steps:
    if kind not in ("AddField", "AddIndex") and (app, *subject(step)[:1]) not in new:
        sort = "removal" if kind in ("RemoveField", "DeleteModel") else "change"
        doubts.append([sort, step.describe()])
files = {writer.path: writer.as_string() for writer in map(MigrationWriter, made)}
added = [step.describe() for kind, step, app in steps]
answer = dict(files=files, added=added, doubts=doubts, clashes=clashes, merges=list(conflicts))
print(MARK + json.dumps(answer))
"""


def propose(situation: Situation, environment: Environment, seems_behind: bool) -> Proposal:
    if not (manager := _manager(situation)):
        return None
    if not (answer := _ask(situation, environment, manager)):
        return None
    words = [_python(situation, environment), *(_shown(situation, each) for each in manager)]

    def command(*verb: str) -> str:
        return shlex.join([*words, *verb, *_settings(situation)])

    if answer["clashes"]:
        names = sorted(set(answer["clashes"]))[:_MOST_NAMED]
        merge = command("makemigrations", "--merge")
        return Decline(say("drift.heads_clash", names=names, command=merge))
    if answer["doubts"]:
        return Decline(_explained(answer["doubts"], command("makemigrations")))
    if not answer["files"]:
        # A test's database is made afresh from the migrations, so it cannot be behind.
        is_behind = seems_behind and not any(each.test for each in situation.findings)
        return Decline(say("drift.not_applied", command=command("migrate"))) if is_behind else None
    files = {Path(path).resolve(): text for path, text in answer["files"].items()}
    if foreign := [path for path in files if not situation.worktree.owns(path)]:
        return Decline(say("drift.foreign_migration", path=foreign[0]))
    names = [situation.relative(path) for path in files]
    summary = say("drift.write_migration", files=names, changes=answer["added"][:_MOST_NAMED])

    def check() -> Message | None:
        now = _ask(situation, environment, manager)
        is_done = now and not now["merges" if answer["merges"] else "files"]
        return None if is_done else say("drift.not_accepted", files=names)

    return Fix(
        say("drift.merge_heads", files=names) if answer["merges"] else summary,
        tuple(WriteFile(path, None, text.encode()) for path, text in files.items()),
        check=check,
        persists=partial(is_no_better, situation.failure),
        together=True,
        notes=(say("drift.apply_it", command=command("migrate")),),
    )


def _explained(doubts: list[list[str]], command: str) -> Message:
    by_sort = {sort: [text for each, text in doubts if each == sort] for sort, _ in doubts}
    if removals := by_sort.get("removal"):
        return say("drift.would_lose", changes=removals[:_MOST_NAMED], command=command)
    if fields := by_sort.get("default"):
        return say("drift.needs_default", names=fields[:_MOST_NAMED], command=command)
    return say("drift.not_additive", changes=by_sort["change"][:_MOST_NAMED], command=command)


def _manager(situation: Situation) -> list[str | Path]:
    """The arguments with which Python starts Django's command line."""
    started = (
        situation.worktree.locate(word, [call.folder])
        for call in _calls(situation)
        for word in call.argv
        if word.endswith("manage.py")
    )
    named = list(filter(None, started))
    found = named or files_named(situation, situation.root, "manage.py")
    found = [path for path in found if path.parent == situation.cwd] or found
    if len(set(found)) == 1:
        return [found[0]]
    is_set = _settings(situation) or situation.env.get("DJANGO_SETTINGS_MODULE")
    return ["-m", "django"] if is_set else []


def _calls(situation: Situation) -> list[Call]:
    return calls_of(situation.failure.command, start_of(situation))


def _settings(situation: Situation) -> list[str]:
    chosen = r"""(?:--settings|--ds|DJANGO_SETTINGS_MODULE)[= ]['"]?([\w.]+)"""
    found = re.search(chosen, text_of(situation.failure.command, start_of(situation)))
    return [f"--settings={found[1]}"] if found else []


def _ask(situation: Situation, environment: Environment, manager: list[str | Path]) -> Any:
    # Among these are the apps that the command was about, if it named any.
    words = [w for call in _calls(situation) if "makemigrations" in call.argv for w in call.argv]
    given = {"MARK": _MARK, "WORDS": words}
    script = f"import sys; exec(sys.stdin.read(), {given!a})"
    argv = [environment.python, "-B", *manager, "shell", *_settings(situation), "-c", script]
    done = run_tool(argv, situation.cwd, env=situation.env, stdin=_PROBE.encode(), timeout=_TIMEOUT)
    _, mark, rest = done.text.rpartition(_MARK)
    return json.loads(rest.partition("\n")[0]) if done.ok and mark else None


def _python(situation: Situation, environment: Environment) -> str:
    is_active = situation.env.get("PATH", "").startswith(str(environment.python.parent))
    return "python" if is_active else shown(situation, environment.python)


def _shown(situation: Situation, word: str | Path) -> str:
    return shown(situation, word) if isinstance(word, Path) else word
