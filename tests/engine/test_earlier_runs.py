RED = "def test_red():\n    assert 0\n"
GREEN = "def test_green():\n    assert 1\n"
COIN = "import os\n\n\ndef test_coin():\n    assert not os.path.exists('../tails')\n"
NOTHING = {"new": [], "already_failing": [], "flaky": []}


def run(project, *options):
    return project.json("run", "--", "pytest", *options)


def test_an_old_failure_is_told_from_a_new_one_even_if_its_files_were_committed_later(project):
    project.commit()
    assert run(project.write({"test_a.py": RED, "test_b.py": GREEN}))["history"] == NOTHING
    project.git("add", "test_a.py", "test_b.py")
    project.git("commit", "-m", "Tests")

    result = run(project.write({"test_b.py": GREEN.replace("1", "0")}), "-q")

    told = {"new": ["test_b.py::test_green"], "already_failing": ["test_a.py::test_red"]}
    assert result["history"] == NOTHING | told
    assert "Already failed at this commit, with nothing uncommitted: test_a.py" in result["handoff"]


def test_a_test_that_was_only_just_written_is_not_announced_as_new(project):
    project.commit({"test_a.py": GREEN})
    run(project)
    broken = GREEN.replace("1", "0")
    project.write({"test_a.py": broken + RED, "test_b.py": RED.replace("red", "blue")})
    assert "latest changes: test_a.py::test_green." in run(project)["handoff"]


def test_a_test_that_passed_on_the_same_files_is_flaky_and_still_red(project):
    project.commit({"test_coin.py": COIN})
    assert run(project)["history"] == NOTHING
    result = run(project.write({"../tails": ""}))
    assert (result["exit_code"], result["history"]["flaky"]) == (1, ["test_coin.py::test_coin"])


def test_one_whose_files_were_edited_while_it_ran_is_not_called_flaky(project):
    edits = (
        "import time\n\nif os.path.exists('../tails'):\n    time.sleep(1)\n    open('data', 'w')\n"
    )
    project.commit({"test_coin.py": COIN + edits})
    run(project)
    assert run(project.write({"../tails": ""}))["history"] == NOTHING


def test_a_test_that_an_early_stop_never_reached_is_not_called_flaky(project):
    project.commit({"test_a.py": RED, "test_b.py": RED})
    run(project, "-x")
    result = run(project)
    assert result["history"] == NOTHING | {"already_failing": ["test_a.py::test_red"]}
    assert "Already failed" not in result["handoff"]  # nothing has changed, so that is no news


def test_a_pass_that_a_pipe_may_have_faked_is_not_remembered(project):
    project.commit({"test_a.py": RED})
    line = ("run", "--", "sh", "-c", "pytest | tail && [ ! -e ../tails ]")
    assert project.json(*line)["status"] == "PASSED"
    assert project.write({"../tails": ""}).json(*line)["history"] == NOTHING


def test_a_pass_of_other_tests_or_under_other_variables_is_no_sign_of_flakiness(project):
    project.commit({"test_coin.py": COIN})
    run(project, "--lf")
    project.json("run", "--", "pytest", env={"LENIENT": "1"})
    project.write({"../tails": ""})
    assert run(project, "--lf")["history"] == NOTHING
    assert run(project)["history"]["flaky"] == []


def test_a_failure_from_an_edit_during_the_run_is_not_laid_to_the_commit(project):
    edits = "import time\n\ntime.sleep(0.5)\nopen('data', 'w').write('edited')\n"
    project.commit({"test_a.py": edits + RED, "data": ""})
    run(project)
    assert run(project)["history"] == NOTHING


def test_an_old_failure_does_not_excuse_a_new_error_in_the_same_test(project):
    project.commit({"test_a.py": RED})
    run(project)
    project.write({"test_a.py": RED.replace("assert 0", "{}['key']")})
    assert run(project)["history"] == NOTHING
