"""Well-formed input for each target, for mutation to start from."""

from targets import BREAK, TESTS

_FILE = "class A:\n    def f(self):\n        return 1\n\n    def g(self):\n        return 1\n"
_EDITS = (
    "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -2,3 +2,3 @@ class A:\n"
    "     def f(self):\n-        return 1\n+        return 2\n \n\\ No newline at end of file\n",
    'diff --git a/a.py "b/\\303.py"\nold mode 100644\nnew mode 100755\n'
    "rename from a.py\nrename to b\n",
    "a.py\n```\n<<<<<<< SEARCH\nclass A:\n...\n\tdef g(self):\n=======\nclass B:\n...\n"
    "\tdef h(self):\n>>>>>>> REPLACE\n```\n",
    "<<<<<<< SEARCH\n2: def f(self):\n3:     return 1\n=======\n2: f = 1\n>>>>>>> REPLACE\n",
    "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@ def g\n # x\n-    return 1\n"
    "+    pass\n*** End of File\n*** Add File: c\n+x\n*** Delete File: d\n*** End Patch\n",
)
_CONFLICTS = (
    ("import a\n", "import a\nfrom b import (c,\n d)\n", "import a, e\n"),
    ('version = "1.0"\n', 'version = "1.1"\nx = [1]\n', 'version = "2.0rc1"\n'),
    ('{"a": 1,\n"b": 1}\n', '{"a": 2,\n"b": 1}\n', '{"a": 1,\n"b": 2}\n'),
    ("a==1\nb\n", "a==2\nb\n", "a==1\nb>=2\n"),
    ("", "## 1.0\n- Ann <a@b.c>\n", "## 1.0\n- Bo\n"),
)
_CONFIG = """notify = "true"
[[steps]]
id = "a"
run = ["a", "b"]
timeout = 1.5
on_limit = "advance"
[[flows.x.steps]]
run = "a"
[detours.d]
regex = "(a|b){2}"
fix = "a"
changes = ["gen/**"]
[fixtures.db]
template = "x"
[packages]
a = "b"
"""
_PAYLOADS = (
    '{"tool_input": {"command": "git add ."}, "error": "Exit code 1\\nfatal: bad object"}',
    '{"hook_event_name": "AfterTool", "tool_name": "run_shell_command", "tool_input": {"command": '
    '["a"], "dir_path": "b"}, "tool_response": {"llmContent": "Output: x\\nExit Code: 2"}}',
    '{"hook_event_name": "PostToolUse", "tool_name": "apply_patch", "tool_input": {"command": '
    '"*** Update File: a"}, "tool_response": "Invalid patch"}',
    '{"tool_name": "Edit", "tool_input": {"file_path": "a"}}',
    '{"hook_event_name": "SessionStart"}',
)


def _outputs() -> list[str]:
    files = sorted(TESTS.glob("diagnose/samples/*.txt"))
    samples = [each for file in files for each in file.read_text().split("# command: ")[1:]]
    return [each.partition("\n")[0] + BREAK + each.partition("####\n")[2] for each in samples]


SEEDS: dict[str, list[str]] = {
    "output": [*_outputs(), '{"lint": {"errors": [{"rule": "x", "count": 3}]}, "git_status": {}}'],
    "edit": [_FILE + BREAK + each for each in _EDITS],
    "merge": [f"<<<<<<< a\n{a}||||||| o\n{o}=======\n{b}>>>>>>> b\n" for o, a, b in _CONFLICTS],
    "config": [_CONFIG],
    "shell_line": [
        "cd 'a b' && X=1 timeout 5 uv run pytest -q 2>&1 | tail; git -C x -c a=b push -f +a",
        'sh -c "git commit -m \\"$(cat <<E\nx\nE\n)\\" || (env a `b`) &" < c # d',
        "time -p env -S 'bash --norc -eo a -c -- \"make -C b c\"' | sudo -u d su -c 'git push'",
    ],
    "redaction": [
        'a://b:c@d --token e "password": "f" API_KEY=g\x1b[1m Authorization: Bearer h curl -u i:j',
        "-----BEGIN PRIVATE KEY-----\neyJa.b.c sk-d xoxb-e AKIA secret = 'f' https://g@h",
        "['mysql', '-pa', '--pass',\n'b'] docker login -p c Cookie: d=e ?sig=f DB_PASS=g&h pwd:i",
        "a | -----BEGIN PRIVATE KEY-----\na | " + "b" * 32 + "\na | -----END curl -b c=d redis-cli",
    ],
    "hook": list(_PAYLOADS),
    "state": [chr(field) + chr(field // 3) for field in range(0, 600, 7)],
}
