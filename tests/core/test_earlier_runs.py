import random

import pytest

from detour.core.earlier_runs import (
    History,
    SuiteRun,
    is_shifting,
    own_name,
    recall,
    selection_of,
    setting_of,
)

A = "test_a.py::test_a"
NOW = SuiteRun("/app", "all", "edited", "commit", [A])
CLEAN, SAME, OTHER = (NOW._replace(files=name, failed=[]) for name in ("commit", "edited", "other"))


@pytest.mark.parametrize(
    ("earlier", "verdict"),
    [
        ([], None),
        ([CLEAN], "new"),
        ([OTHER], "new"),
        ([CLEAN, NOW, NOW], "new"),
        ([OTHER, NOW], None),
        ([OTHER._replace(commit="older")], None),
        ([CLEAN._replace(commit="older")], "new"),  # those files have been committed since
        ([CLEAN._replace(failed=["test_a.py::test_another"])], "new"),
        ([CLEAN._replace(failed=["test_a.py"])], None),
        ([CLEAN._replace(failed=[f"{A}[1]"])], None),
        ([CLEAN._replace(is_whole=False)], None),
        ([CLEAN._replace(selection="some")], None),
        ([CLEAN._replace(cwd="/app/sub")], None),
        ([CLEAN._replace(failed=[A])], "already_failing"),
        ([CLEAN._replace(failed=[A], selection="some", is_whole=False)], "already_failing"),
        ([CLEAN._replace(failed=[A]), OTHER], "already_failing"),
        ([CLEAN._replace(failed=[A], causes=["another error"])], None),
        ([OTHER._replace(failed=[A])], None),
        ([SAME], "flaky"),
        ([CLEAN._replace(failed=[A]), SAME, NOW], "flaky"),
        ([SAME._replace(setting="other")], None),
        ([CLEAN._replace(setting="other")], "new"),
        ([SAME._replace(is_whole=False)], None),
        ([SAME._replace(selection="some")], None),
    ],
)
def test_what_earlier_runs_show(earlier, verdict):
    said = [name for name, tests in recall(NOW, earlier)._asdict().items() if A in tests]
    assert said == [verdict] * bool(verdict)


def test_nothing_untrue_is_said_of_tests_that_follow_from_their_files():
    chance, tests = random.Random(1), [f"t{n}" for n in range(4)]
    told = 0
    for _ in range(300):
        failing = {files: chance.sample(tests, 2) for files in ("commit", "one", "two")}

        def run(files, failing=failing):
            is_whole = chance.random() < 0.7
            return SuiteRun("/", "all", files, "commit", failing[files][: 1 + is_whole], is_whole)

        earlier = [run(chance.choice([*failing])) for _ in range(3)]
        history = recall(run("one"), earlier)
        assert history.flaky == []
        assert set(history.already_failing) <= set(failing["commit"])
        assert set(history.new).isdisjoint({*failing["commit"]} & {*failing["two"]})
        told += history != History([], [], [])
    assert told > 100


@pytest.mark.parametrize(
    ("command", "selection"),
    [
        ("pytest -q --tb=short -xvs tests", "pytest tests"),
        ("pytest -k slow", "pytest -k slow"),
        ("pytest --lf -q", "pytest --lf"),
        ("pytest a-q", "pytest a-q"),
    ],
)
def test_only_options_that_select_nothing_are_ignored(command, selection):
    assert selection_of(command) == selection


def test_options_that_select_other_tests_each_time_are_known():
    shifting = [
        "pytest --lf",
        "pytest --stepwise",
        "jest -o",
        "jest --onlyChanged",
        "vitest --changed",
    ]
    assert all(map(is_shifting, shifting))
    assert not any(map(is_shifting, ["pytest -q", "pytest -o addopts=", "pytest --ff"]))


def test_a_setting_is_the_variables_less_those_of_the_moment():
    usual = {"MODE": "a", "SESSION": "3f2a9", "OLDPWD": "/a"}
    assert setting_of(usual) == setting_of(usual | {"SESSION": "771", "OLDPWD": "/b"})
    assert setting_of(usual) not in map(setting_of, (usual | {"MODE": "b"}, usual | {"CI": "1"}))


@pytest.mark.parametrize(
    ("test", "name"),
    [
        ("tests/test_a.py::TestA::test_it[a.b::c]", "test_it"),
        ("shop.tests.T.test_it", "test_it"),
        ("TestIt/empty.txt", "TestIt"),
        ("a.test.ts > cart > adds 1.5 [kg]", "adds 1.5 [kg]"),
    ],
)
def test_a_tests_own_name(test, name):
    assert own_name(test) == name
