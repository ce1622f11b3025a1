"""Every key of a released `detour.toml` keeps its meaning."""

from detour.core.config_parser import parse_config

EVERY_KEY = """
notify = ["say"]

[[steps]]
id = "test"
type = "check"
run = "pytest"
on_limit = "advance"
max_attempts = 3
timeout = 60
idle_timeout = 1.5
repeat = false
needs_upstream = true

[[flows.release.steps]]
run = ["deploy"]

[detours.literal]
match = "stale"
fix = ["make"]
verify = ["check"]
changes = ["gen/**"]
safety = "auto"
description = "Regenerates."

[detours.pattern]
regex = "no (.+)"
fix = ["make", "{1}"]

[fallback]
agent = ["agent"]

[fixtures.db]
template = "source"

[packages]
yaml = "PyYAML"

[merge]
check = ["tests"]

[node]
install_scripts = true
"""


def test_each_released_key_is_read_as_it_was():
    config = parse_config(EVERY_KEY, "/srv/detour.toml")
    [step], [deploy], (literal, pattern) = *config.flows.values(), config.detours

    assert (list(config.flows), deploy.id, deploy.argv) == (
        ["default", "release"],
        "step-1",
        ("deploy",),
    )
    assert (step.id, step.type, step.command, step.on_limit) == (
        "test",
        "check",
        "pytest",
        "advance",
    )
    assert (step.max_attempts, step.timeout, step.idle_timeout) == (3, 60, 1.5)
    assert (step.repeat, step.needs_upstream) == (False, True)
    assert (literal.match, literal.fix, literal.verify) == ("stale", ("make",), ("check",))
    assert (literal.changes, literal.safety, literal.description) == (
        ("gen/**",),
        "auto",
        "Regenerates.",
    )
    assert (pattern.regex, pattern.changes, pattern.safety) == ("no (.+)", None, "confirm")
    assert (config.notify, config.fallback_agent, config.merge_check) == (
        ("say",),
        ("agent",),
        ("tests",),
    )
    assert (config.fixture_templates, config.packages) == ({"db": "source"}, {"yaml": "PyYAML"})
    assert config.install_scripts is True
