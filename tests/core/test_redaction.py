import random

import pytest

from detour.core.redaction import ends, redact
from support.agents import Agent
from support.runs import stored_bytes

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
    "tool -u admin:{}",
    "password: {}",
    'API_KEY = "{}"',
    "https://hooks.slack.com/services/T01/B02/{}",
    "https://aws:" + "x" * 1500 + "{}@example.invalid/simple/",
    "API_TOKEN=\x1b[32m{}\x1b[0m",
    "\x1b[1msk-ant-{}",
    '\x1b[34m"password"\x1b[0m: \x1b[32m"{}"',
    "-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----",
]


@pytest.mark.parametrize("form", FORMS, ids=lambda form: ascii(form[:30]))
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
        "login(password=args.password, token=token)",
        "def connect(api_key=None, secret=False):",
        'GH_TOKEN=$OTHER API_KEY="${KEY}" make',
        "authorization: Optional[str] = None",
        "secret = settings.base64_encoded_secret",
        '{"url":"http://localhost:8080","by":"me@example.invalid"}',
        "docker run -u 1000:1000 a; docker exec --user postgres:postgres b",
        "\x1b[31mplain colour\x1b[0m",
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


def test_the_ends_of_a_line_never_hold_half_a_secret():
    for padding in (0, 20_000):
        for at in range(0, 200, 7):
            line = f"{' ' * at}https://me:{SECRET}@h{' ' * (300 + padding)}ghp_{SECRET}{' ' * at}"
            assert "Zq9" not in ends(line, 100, 100, "…")


@pytest.mark.parametrize("cut", [200, 248, 260, 800, -200])
def test_a_line_that_is_cut_through_a_secret_leaks_none_of_it(project, cut):
    padding = "." * (abs(cut) - 40)
    url = f" https://me:{SECRET}@example.invalid "
    message = padding + url + "." * 2000 if cut > 0 else "." * 2000 + url + padding
    project.write({"log": f"a.c:1: error: {message}\n" * 2 + f"ValueError: {message}\n"})
    line = "cat log; echo 'sh: 1: nope: not found'; exit 127"
    said = project.detour("run", "--json", "--", "sh", "-c", line).stdout
    said += project.detour("explain", input=project.read("log")).stdout
    said += Agent("claude", project).report(
        "./build", project.read("log") + "sh: 1: x: not found", 127
    )
    assert "a.c:1" in said
    assert "Zq9" not in said
    assert b"Zq9" not in stored_bytes()


def test_a_password_that_is_a_plain_word_does_not_break_a_fix(project, monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    monkeypatch.setenv("TOKENIZER_NAME", "bert_base")
    project.write({"postgres_bert_base.py": "print(os.sep)\n"})
    assert "detour fix" in Agent("claude", project).run("python postgres_bert_base.py")
    project.detour("fix")
    assert project.read("postgres_bert_base.py").startswith("import os")
