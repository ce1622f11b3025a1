"""Which tests a first run leaves out. A pytest plug-in.

Time goes on tests that work in a real folder, since they start git, Detour and the tools that it
repairs. A first run keeps the first few of those in each file, so it reaches every area, and takes
no longer as a file grows. The others are long, like any test marked `long`.
"""

import os
from collections import Counter, defaultdict

import pytest

KEPT_OF_A_FILE = 3
LEFT_OUT = pytest.StashKey[int]()


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the long tests too, as CI does")


def wants_all(config):
    """Whoever names a path or a pattern gets every test that it covers."""
    option = config.option
    is_named = config.args_source is pytest.Config.ArgsSource.ARGS
    is_chosen = option.keyword or option.markexpr or getattr(option, "lf", False)
    return option.long or os.environ.get("CI") or is_named or is_chosen


def long_tests(items):
    long = {item for item in items if item.get_closest_marker("long")}
    files, cases = defaultdict(list), Counter()
    for item in items:
        is_quick = item.get_closest_marker("quick") or "tmp_path" not in item.fixturenames
        if item not in long and not is_quick:
            cases[item.function] += 1
            files[item.path].append((cases[item.function], item))
    for numbered in files.values():
        numbered.sort(key=lambda pair: pair[0])  # one case of each test before a second of any
        long.update(item for _, item in numbered[KEPT_OF_A_FILE:])
    return long


def pytest_collection_modifyitems(config, items):
    if wants_all(config):
        return
    long = long_tests(items)
    config.hook.pytest_deselected(items=[item for item in items if item in long])
    items[:] = [item for item in items if item not in long]
    config.stash[LEFT_OUT] = len(long)
    getattr(config, "workeroutput", {})["left_out"] = len(long)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    """Under xdist only the workers collect."""
    if left_out := getattr(node, "workeroutput", {}).get("left_out"):
        node.config.stash[LEFT_OUT] = left_out


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_terminal_summary(terminalreporter, config):
    yield
    if left_out := config.stash.get(LEFT_OUT, 0):
        line = f"Long tests left out: {left_out:,}. To run them too: scripts/test --long"
        terminalreporter.write_line(line)
