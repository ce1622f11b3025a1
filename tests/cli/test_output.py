LINES = "import sys\nfor n in range(30):\n    print('line', n, 'Needle' * (n in (9, 20)))\n"


def test_the_last_commands_output_is_printed_and_searched_without_running_it(project):
    project.write({"app.py": LINES + "open('runs', 'a').write('x')\nprint('TOKEN=MadeUp7Secret')"})
    project.detour("run", "--", "echo", "older")
    first = project.json("run", "--", "python", "app.py")["run_id"]
    project.detour("patch", "new.txt", "--write", input="no command\n")

    lines = project.detour("output").stdout.splitlines()
    assert (lines[0], len(lines), "MadeUp7Secret" in lines[-1]) == ("line 0 ", 31, False)
    found = project.detour("output", "--search", "needle").stdout.splitlines()
    assert (found[2], found[5], len(found)) == ("10:line 9 Needle", "--", 11)
    assert project.detour("output", "--search", "hay").returncode == 1
    assert project.read("runs") == "x"

    project.detour("run", "--", "true")
    assert "`true`" in project.detour("output").stderr
    assert project.json("output", first)["command"] == "python app.py"


def test_after_a_repair_it_is_the_final_run_and_can_be_cut_to_its_failures(project):
    tests = "def test_a():\n    assert os.sep\n\n\ndef test_b():\n    assert 1 == 2\n"
    project.commit({"test_a.py": tests})
    project.detour("run", "--", "pytest", "-q")
    shown = project.detour("output").stdout
    assert ("1 failed, 1 passed" in shown, "NameError" in shown) == (True, False)
    failure, totals = project.detour("output", "--failures").stdout.splitlines()
    assert "test_a.py::test_b" in failure
    assert totals.startswith("1 failed, 1 passed")


def test_a_log_that_was_cut_says_so(project):
    project.detour("run", "--json", "--", "python", "-c", "print('a line\\n' * 2_000_000, 'end')")
    done = project.detour("output")
    assert ("too long" in done.stderr, done.stdout[-4:]) == (True, "end\n")


def test_with_nothing_kept_it_says_why(project):
    assert project.json("output")["error_type"] == "NO_OUTPUT"
