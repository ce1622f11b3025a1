"""The week's counts, which outlive the runs that they are made from."""

import os
from collections import Counter

import pytest

from detour.core.earlier_runs import SuiteRun
from detour.engine.tally import marks_of, tally
from detour.store import journal, suite_runs
from detour.store.events import Event
from detour.store.history import pruned_days, pruned_runs, revision_of, stored_runs
from support.page import copy_run, journal_of, repair

COMMAND = Event("unit-start", command="make")
BEGUN = Event("detour-start", detour_id="a")


def ended(status):
    return Event("unit-end", status=status)


def fixed(outcome):
    return Event("detour-end", detour_id="a", outcome=outcome)


@pytest.mark.parametrize(
    ("events", "marks"),
    [
        ([COMMAND, ended("PASSED")], "watched"),
        ([COMMAND, ended("cancelled")], "watched"),
        ([COMMAND, BEGUN], "watched"),
        ([COMMAND, BEGUN, fixed("verified"), ended("REPAIRED")], "watched repaired:a"),
        (
            [COMMAND, BEGUN, fixed("rolled-back"), ended("FAILED")],
            "watched rolled_back:a handed_off:a",
        ),
        ([COMMAND, BEGUN, fixed("verified"), ended("FAILED")], "watched repaired:a handed_off"),
        (
            [COMMAND, Event("detour-skipped", detour_id="b"), ended("FAILED")],
            "watched handed_off:b",
        ),
        ([COMMAND, Event("hand-off", flaky=["t"]), ended("FAILED")], "watched flaky:t handed_off"),
        (
            [COMMAND, BEGUN, fixed("verified"), Event("undo", undone=["a"])],
            "watched repaired:a undone:a",
        ),
        ([Event("unit-start"), BEGUN, fixed("verified"), ended("FIX_APPLIED")], "repaired:a"),
        ([Event("unit-start"), fixed("verified"), Event("undo", undone=["a"])], ""),  # a patch
    ],
)
def test_what_counts(events, marks):
    assert [f"{each.what}:{each.name}".rstrip(":") for each in marks_of(events)] == marks.split()


FAILING = SuiteRun("/project", "all", "files", "commit", ["a"])
PASSING = FAILING._replace(failed=[])


@pytest.mark.parametrize(
    ("runs", "flaky"),
    [
        ([FAILING, PASSING], {"a": 1}),
        ([FAILING._replace(failed=["a", "b"], is_whole=False), FAILING], {"b": 1}),
        ([(FAILING, {"event": "hand-off", "flaky": ["a"]}), PASSING], {"a": 1}),
        ([FAILING, PASSING._replace(files="edited")], {}),
        ([FAILING, PASSING._replace(setting="other variables")], {}),
        ([FAILING, PASSING._replace(selection="some")], {}),
        ([FAILING, PASSING._replace(failed=["b"], is_whole=False)], {}),
        ([FAILING._replace(failed=[*"abcd"]), PASSING], {}),
        ([FAILING, None, PASSING], {}),  # such as `pip install`
        ([(FAILING, {"event": "detour-skipped", "detour_id": "dep-fix"}), PASSING], {}),
    ],
)
def test_a_test_that_passes_on_a_bare_rerun_was_flaky(tmp_path, runs, flaky):
    root = str(tmp_path)
    for run in runs:
        suite, *events = run if type(run) is tuple else (run,)
        kept = journal.Journal.create(root)
        kept.write("unit-start", command="pytest")
        for event in events:
            kept.write(**event)
        kept.write("unit-end", status="FAILED" if suite and suite.failed else "PASSED")
        kept.close()
        if suite:
            suite_runs.add(root, kept.id, suite)

    assert tally(root, ["2000"]).flaky == flaky


def test_pruned_runs_still_count_once_and_old_days_go(project):
    root, result = str(project.root), project.json("run", "--", "sh", "-c", "exit 3")
    for ago in [*range(1, 250), 20 * 86400]:
        copy_run(result, ago)
    state = journal_of(result).parents[2]
    project.write({state / "pruned/20200101.jsonl": ""})
    journal._keep_counts(str(state), [run.id for run in stored_runs(root)[:5]])  # a rival start

    project.detour("run", "--", "true")

    assert len(stored_runs(root)) == journal.KEPT_RUNS
    assert tally(root, ["2000"]).days == [Counter(watched=251, handed_off=250)]
    assert not any("2020" in os.path.basename(path)[:4] for path in pruned_days(root))


def test_a_damaged_line_of_a_pruned_day_costs_only_itself(tmp_path):
    event = '{"event": "unit-start", "time": "t", "run_id": "r"}'
    lines = [event, '{"event": "pruned", "run_id": "r"}', "[1]", '{"event": 1}', '{"torn', event]
    (tmp_path / "day").write_text("\r\n".join(lines))
    assert [len(events) for events in pruned_runs(str(tmp_path / "day")).values()] == [1]


def test_a_worktrees_revision_rests_until_an_old_run_is_undone(project):
    repair(project)
    root = str(project.root)
    for folder in os.scandir(os.path.dirname(os.path.dirname(stored_runs(root)[0].folder))):
        os.utime(folder, (1, 1))
    resting = revision_of(root)
    assert revision_of(root) == resting

    project.detour("undo")

    assert revision_of(root) != resting
