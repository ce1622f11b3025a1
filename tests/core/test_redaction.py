import random
import re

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
    "SMTP_PW={}",
    'dbPass: "{}"',
    "SIGNING_KEY={}",
    "AccountName=a;AccountKey={}==;",
    "[dump, --password, {}]",
    "twine upload -u me -p {}",
    "['mongosh', '-u', 'me', '-p', '{}']",
    "machine example.invalid login me password {}",
    "keytool -storepass {}",
    "openssl rsa -passin pass:{}",
    "<password>{}</password>",
    "[(b'authorization', b'Basic {}')]",
    "cookies={{'sid': '{}'}}",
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
    "Command '['backup', '--password', '{}']' died",
    '["tool","--api-key","{}"]',
    '"tool" "--token" "{}"',
    r'"[\"tool\", \"--token\", \"{}\"]"',
    r'"{{\"password\": \"{}\"}}"',
    "spawnargs: [\n  '--db-pass',\n  '{}'\n]",
    "api | '--secret',\napi |   '{}',",
    "['curl', '-u', 'me:{}']",
    "('http', '--user', 'me:{}')",
    "['mysql', '-u', 'root', '-p{}']",
    "['docker', 'login', '-u', 'me', '-p', '{}']",
    "DB_PASS={}",
    "SMTPPASS={}",
    "MYSQL_PWD={}",
    "db_pass: {}",
    "Server=db;Uid=me;Pwd={};",
    "GPG_PASSPHRASE={}",
    "SECRET_KEY_BASE={}",
    "mysql -u mysql -p{} shop",
    "/usr/bin/mysqldump -h db \\\n  -p'{}' shop",
    "docker login -u me -p {} registry.invalid",
    "podman login -p={}",
    "sshpass -p {} ssh host",
    "redis-cli -h db -a {}",
    "> Cookie: theme=dark; sid={}",
    "set-cookie: sid={}; HttpOnly",
    'Cookie: sid="{}"',
    "{{'Cookie': 'sid={}'}}",
    "curl --cookie 'sid={}' x",
    "curl -b sid={} x",
    "https://b.invalid/o?X-Amz-Expires=60&X-Amz-Signature={}",
    "https://b.invalid/o?sv=2024&sig=a%2B{}&se=1",
    "https://b.invalid/o?Expires=1&amp;Signature={}",
    "db | -----BEGIN EC PRIVATE KEY-----\ndb | {0}\ndb | Zq9=\ndb | -----END EC PRIVATE KEY-----",
    "10:01 -----BEGIN PRIVATE KEY-----\r\n10:02 {0}\r\n10:03 {0}\r\n",
    "#8 -----BEGIN RSA PRIVATE KEY-----\n#8 Proc-Type: 4,ENCRYPTED\n#8\n#8 {0}\n#8 {0}\n",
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
        "unexpected token=')'",
        'unexpected token="=>" at 3',
        "unexpected token='else'",
        "unexpected token=; near 3",
        "Unexpected token: '}'",
        "pass=12 fail=0 NUM_PASS=3 BYPASS=always first_pass=True",
        "--- PASS: TestLoad2Items3AtOnce (0.00s)",
        "PWD=/home/me OLDPWD=/srv",
        'parser.add_argument("--password", "-p", help="x")',
        "password = getpass(prompt)",
        "token = tokens[0]",
        "password: ${{ secrets.DB }}",
        "mysql -u root -p shop",
        "docker run --name mysql -p3306:3306 mysql",
        "find /var/lib/mysql -print",
        "docker login --password-stdin && mkdir -p out",
        "pytest tests/login -p no:cacheprovider",
        "cookie: str = None",
        "https://a.invalid/?key=name&design=flat",
        'if "-----BEGIN PRIVATE KEY-----" in text:\n    end = "-----END PRIVATE KEY-----"',
        "task-runner-with-a-very-long-name-indeed",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def test_what_only_stands_near_a_secrets_name_stays():
    text = (
        "docker run -u node -p 8080:80 web\npsql -u me -p 5432\nmysql -u root -p shop\n"
        "password authentication failed\n<password>${env.PW}</password>\nCACHE_KEY=build20\n"
        "use --password, or a prompt\nfirstPass=true\n['authorization', 'content-type']\n"
    )
    assert redact(text) == text


@pytest.mark.parametrize(
    "form",
    [
        "DB_PASSWORD={}",
        "export DB_PASS='{}'",
        'SECRET_KEY = "{}"',
        "SECRET_KEY: str = '{}'",
        "config['password'] = '{}'",
        "password: {}",
        "tool --password {}",
        "['tool', '--password', '{}']",
        "mysql -p{}",
        "docker login -p {}",
    ],
)
def test_no_sign_in_a_password_ends_it_early(form):
    rng = random.Random(form)
    for _ in range(300):
        signs = [rng.choice("#&!@%^*"), *rng.choices("#&!@$%^*()+-_;,", k=2)]
        password = "Zq9" + "Zq9".join(signs) + "Zq9"
        cleaned = redact(f"{form.format(password)} next")
        assert "Zq9" not in cleaned, password
        assert cleaned.endswith(" next")


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("/?access_token=a1b2&page=2", "/?access_token=[redacted]&page=2"),
        ("Password=a!b;Database=shop", "Password=[redacted];Database=shop"),
        ("login(password=a1b2, user=3)", "login(password=[redacted], user=3)"),
        ("API_TOKEN=a1b2; make", "API_TOKEN=[redacted]; make"),
        ("['x', '--token', 'a b', 'y']", "['x', '--token', [redacted], 'y']"),
    ],
)
def test_what_follows_a_secret_stays(text, cleaned):
    assert redact(text) == cleaned


def test_each_line_of_a_variables_secret_is_known(monkeypatch):
    monkeypatch.setenv("SIGNING_PASS", f"{SECRET}a\n{SECRET}b")
    assert redact(f"1 | {SECRET}a\n2 | {SECRET}b") == "1 | [redacted]\n2 | [redacted]"


def test_no_form_is_stored_from_output_or_from_arguments(project):
    project.write({"log": "".join(f"{form.format(SECRET)}\n" for form in FORMS)})
    for arguments in (["mysql", f"-p{SECRET}"], ["docker", "login", "-p", SECRET]):
        done = project.detour("run", "--", "sh", "-c", "cat log; exit 1", *arguments)
        assert SECRET in done.stdout
    assert b"[redacted]" in stored_bytes()
    assert b"Zq9" not in stored_bytes()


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


def test_the_word_of_a_passing_run_wakes_no_pattern(monkeypatch):
    searched = []
    monkeypatch.setattr(re, "sub", lambda pattern, _, text: searched.append(pattern) or text)
    redact("PASSED: 12 passed")
    assert searched == []
    redact("DB_PASS=passed")
    assert searched
