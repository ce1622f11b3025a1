import random

import pytest
from support.runs import stored_bytes

from detour.core.redaction import redact

SECRET = "Zq9" * 12
FORMS = [
    "https://me:{}@example.invalid/a.git",
    "https://{}@example.invalid/a.git",
    "postgres://app:p@{}@db/x",
    "ghp_{}",
    "glpat-{}",
    "sk-ant-{}",
    "Authorization: Basic {}",
    "API_TOKEN={}",
    "AWS_SECRET_ACCESS_KEY={}",
    "https://example.invalid/?access_token={}&x=1",
    '{{"password": "{}"}}',
    "tool --api-key {}",
    "curl -u me:{} example.invalid",
    "-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----",
]


@pytest.mark.parametrize("form", FORMS)
def test_a_secret_is_removed_from_any_surroundings(form):
    rng = random.Random(form)
    for _ in range(50):
        left, right = ("".join(rng.choices("ab :/é\n", k=9)) for _ in range(2))
        cleaned = redact(f"{left} {form.format(SECRET)} {right}")
        assert "Zq9" not in cleaned
        assert cleaned.startswith(left)
        assert redact(cleaned) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "token = lexer.next_token()",
        "login(password=get_password())",
        "ssh://git@example.invalid:22/a.git",
        "https://example.invalid:8080/@scope/pkg",
        "assert token==expected",
        "task-runner-with-a-very-long-name-indeed",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def test_no_secret_reaches_anything_stored_or_reported(project):
    line = (
        f"echo error: https://me:{SECRET}@example.invalid $DEPLOY_TOKEN; exit 1 # --token {SECRET}"
    )
    env = {"DEPLOY_TOKEN": "plain-Zq9-value"}
    passed_through = project.detour("run", "--", "sh", "-c", line, env=env)
    assert SECRET in passed_through.stdout
    reports = [project.detour("run", "--json", "--", "sh", "-c", line, env=env).stdout]
    reports += [project.detour(name, "--json").stdout for name in ("status", "log", "forensics")]
    assert "Zq9" not in "".join(reports) + passed_through.stderr
    assert b"Zq9" not in stored_bytes()


def test_a_command_with_a_secret_cannot_be_resumed(project):
    project.detour("run", "--", "sh", "-c", "kill -9 $PPID", "--token", SECRET)
    assert "held a secret" in project.json("resume")["message"]
    assert b"Zq9" not in stored_bytes()
