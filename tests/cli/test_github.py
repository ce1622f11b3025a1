import re
from collections import Counter

import yaml

from support import REPOSITORY
from support.agents import NAME_ERROR

FLOW = '[[steps]]\nid = "app"\nrun = "python app.py"\n'


def in_actions(project, tmp_path, *arguments):
    summary = tmp_path / "summary.md"
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    done = project.detour(
        "run", "--fail-on-fix", *arguments, env=env | {"GITHUB_WORKSPACE": str(tmp_path)}
    )
    annotations = [line for line in done.stderr.splitlines() if line.startswith("::")]
    return done, annotations, summary.read_text() if summary.exists() else ""


def test_a_repair_is_annotated_summarised_and_kept_as_a_patch(project, tmp_path):
    name = "a,b:100%.py"
    project.commit({name: NAME_ERROR["app.py"], "detour.toml": FLOW.replace("app.py", name)})
    done, [annotation], summary = in_actions(project, tmp_path)
    assert done.returncode == 1
    assert annotation.startswith(
        "::warning file=project/a%2Cb%3A100%25.py,title=Detour%3A import-fix::"
    )
    assert "+import os" in summary
    patch, fixed = project.detour("log", "--patch").stdout, project.read(name)
    project.git("checkout", ".")
    assert project.call("git", "apply", input=patch).returncode == 0
    assert project.read(name) == fixed


def test_output_cannot_add_commands_markup_or_secrets(project, tmp_path):
    secret = "ghp_" + "a1" * 18
    project.write({"out": f"error: </pre><img src=x> {secret}\n\n::add-mask::error: y\n"})
    done, [annotation], summary = in_actions(
        project, tmp_path, "--json", "--", "sh", "-c", "cat out; exit 3"
    )
    assert done.returncode == 3
    assert annotation.startswith("::error title=")
    assert "%0A" in annotation
    assert "&lt;img" in summary
    assert "\n\n" not in summary
    assert secret not in annotation + summary


def test_no_failure_is_lost_behind_fixes_or_other_failures(project, tmp_path):
    mend = '[detours.mend]\nmatch = "stale"\nfix = "touch $(seq 30)"\nchanges = ["*"]\n'
    fixed = '[[steps]]\nid = "fixed"\nrun = "test -e 1 || { echo stale; exit 1; }"\n'
    project.commit({"detour.toml": fixed + mend})
    project.detour("trust")
    _, first, _ = in_actions(project, tmp_path, "--yes")
    assert Counter(line.split()[0] for line in first) == {"::warning": 5, "::notice": 10}
    # Another run in the same step of the job.
    failing = '[[steps]]\nid = "check-{:02}"\nrun = "echo stale; exit 3"\n'
    failing += 'max_attempts = 0\non_limit = "advance"\n'
    project.write({"detour.toml": "".join(map(failing.format, range(12))) + mend}).detour("trust")
    _, second, summary = in_actions(project, tmp_path, "--yes")
    kept = [line for line in first + second if line.startswith("::warning")][:10]
    for number in range(12):
        assert f"check-{number:02}" in "".join(kept)
        assert f"check-{number:02}" in summary


def test_a_patch_does_not_cost_the_step_its_summary(project, tmp_path):
    project.commit({"app.py": "# " + '"' * 120_000 + "\nos.getcwd()\n", "detour.toml": FLOW})
    (tmp_path / "summary.md").write_text("x" * 600_000)
    _, _, summary = in_actions(project, tmp_path)
    assert "import-fix" in summary
    assert len(summary.encode()) < 2**20


def test_a_pass_or_another_ci_gets_no_report(project, tmp_path):
    assert in_actions(project, tmp_path, "--", "true")[1:] == ([], "")
    assert not re.search("^::", project.detour("run", "--fail-on-fix", "--", "false").stderr, re.M)


def test_the_pre_commit_hook_repairs_and_stops_the_commit(project):
    manifest = REPOSITORY / ".pre-commit-hooks.yaml"
    assert project.call("pre-commit", "validate-manifest", manifest).returncode == 0
    [hook] = yaml.safe_load(manifest.read_text())
    config = {"repos": [{"repo": "local", "hooks": [hook]}]}
    project.write({".pre-commit-config.yaml": yaml.dump(config), "detour.toml": FLOW, **NAME_ERROR})
    project.call("pre-commit", "install")
    project.git("add", "-A")
    assert project.call("git", "commit", "-m", "First").returncode == 1
    project.git("commit", "-am", "First")
    assert "import os" in project.git("show", "HEAD:app.py")
