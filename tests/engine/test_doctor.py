from pathlib import Path


def codes(found, key="issues"):
    return [each["code"] for each in found[key]]


def test_a_healthy_project_has_no_issue(project):
    done = project.detour("doctor")
    assert (done.returncode, done.stdout) == (0, "No problems found.\n")


def test_a_damaged_journal_is_mended_and_a_bad_config_is_only_named(project):
    journal = Path(project.json("run", "--", "true")["log"]).with_name("journal.jsonl")
    events = project.json("log")["events"]
    journal.write_bytes(b'\0\xff{"event\n[1]\n' + journal.read_bytes())
    project.write({"detour.toml": "[[step]]\n"})
    assert codes(project.json("doctor")) == ["damaged_journal", "bad_config"]
    assert codes(project.json("doctor", "--fix")) == codes(project.json("doctor")) == ["bad_config"]
    assert project.json("log")["events"] == events


def test_a_leftover_git_lock_goes_only_with_its_own_consent(project):
    project.write({".git/index.lock": ""})
    assert codes(project.json("doctor", "--fix")) == ["leftover_git_lock"]
    assert (project / ".git/index.lock").exists()
    assert codes(project.json("doctor", "--fix", "--allow", "lock-removal")) == []
    assert not (project / ".git/index.lock").exists()


def test_forensics_finds_a_stuck_loop_and_a_step_that_cannot_run(project, isolated):
    for _ in range(3):
        project.detour("run", "--", "sh", "-c", f"echo 'error: ``` in {isolated}/x'; exit 1")
    project.detour("run", "--", "no-such-program-here")
    found = project.json("forensics")
    assert codes(found, "anomalies") == ["cannot_execute", "stuck_loop"]
    assert "````text" in found["report"]
    assert str(isolated) not in found["report"]


def test_init_writes_the_projects_tools_and_never_overwrites(project):
    settings = '[tool.ruff]\n[tool.isort]\nprofile = "black"\n'
    project.write({"pyproject.toml": settings, "tests/test_a.py": "def test_a():\n    pass\n"})
    assert project.json("init")["steps"] == {"lint": "ruff check .", "test": "pytest"}
    assert [step["status"] for step in project.json("run")["steps"]] == ["PASSED", "PASSED"]
    assert project.json("init")["error_type"] == "CONFIG_EXISTS"


def test_init_tells_mypy_what_to_check_unless_its_settings_do(project):
    project.write({"pyproject.toml": "[tool.mypy]\n[tool.x]\npackages = []\n", "src/a.py": ""})
    assert project.json("init")["steps"] == {"types": "mypy src"}
    (project / "detour.toml").unlink()
    assert project.write({"mypy.ini": "[mypy]\nfiles = a"}).json("init")["steps"] == {
        "types": "mypy"
    }
