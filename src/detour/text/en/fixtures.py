from detour.text import Catalog

MESSAGES: Catalog = {
    "all": "{steps}",
    "move": "move fixture {name} from {place} to {file}",
    "along": "move fixture {name} with it",
    "rename": "correct {name} to {meant} in {files}",
    "create": "create fixture {name} in {file} from its template",
    "unknown": (
        "No fixture {name} exists, and nothing shows what it should be. Write it in {file}:\n"
        "{skeleton}\n{uses}"
    ),
    "uses": "The tests use it as: {uses}",
    "unused": "The tests never use its value. If they do not need it, remove the request.",
    "no_test": "No test file of this project asks for fixture {name}. Run the tests again here.",
    "receiver": (
        "Pytest takes {name} for a fixture, because a test that is no method has it as a "
        "parameter. Remove the parameter, or put the test in its class."
    ),
    "stray": (
        "Pytest collected {function} by its name, but it is not in a test module, and with a "
        "fixture {name} it would run. Import it under another name, or set its `__test__` to False."
    ),
    "several": "Fixture {name} is defined at {places}. Move the right one to a conftest.py.",
    "ambiguous": "Fixture {name} could be a misspelling of any of {matches}. Choose one.",
    "plugins": "Fixture {name} could come from any of {plugins}. Install the right one.",
    "unsure": "Fixture {name} looks like {meant}, but renaming is not safe. Correct one of them.",
    "not_loaded": (
        "Fixture {name} is at {place}, but pytest did not load that file. "
        "Check --rootdir, --confcutdir and --noconftest."
    ),
    "unmovable": "Fixture {name} is at {place}, out of the test's reach. {why} Move it to {file}.",
    "shared": "It depends on {name}, which cannot move with it.",
    "imported": "{file} imports it from there.",
    "in_plugin": "That file is a plugin, which this run did not load.",
    "nested": "It belongs to a class, a function or a condition.",
    "automatic": "{name} is autouse, so moving it would change other tests.",
    "taken": "The conftest.py already has another {name}.",
    "linked": "{file} is a link, so Detour does not edit it. Add the fixture by hand.",
    "bad_template": "The template for {name} in detour.toml cannot be used. {why}",
    "empty_template": "The template for {name} in detour.toml defines no such fixture. Correct it.",
    "still_missing": "pytest still cannot find fixture {name}.",
    "broken_conftest": "pytest cannot load the conftest.py: {output}",
}
