"""The manual's commands, examples and links are real, and it leaves out nothing public."""

import ast
import re
import sys
import tomllib

import pytest

import detour
from detour.cli.descriptions import DESCRIPTIONS
from detour.cli.main import COMMANDS, parser_for
from detour.core.config_parser import parse_config, parse_user_config
from support import REPOSITORY

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda p: str(p.relative_to(REPOSITORY)))


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def options(parser):
    found = set(parser._option_string_actions)
    for action in parser._subparsers._group_actions if parser._subparsers else ():
        found.update(*map(options, action.choices.values()))
    return found


def check_commands(text):
    lines = re.findall(
        r"(?m)(?:`|^ {2,}(?:\$ )?|run: |^\$ |^|\| |\$\()detour ([a-z][^`\n#<>|)]*)", text
    )
    for line in lines:
        name, *words = re.sub(r""""[^"]*"|'[^']*'|[][]""", "", line).partition(" -- ")[0].split()
        assert name in COMMANDS, line
        used = {word for word in words if re.fullmatch(r"--?[a-z][a-z-]*", word)}
        assert used <= options(parser_for(name)), line


@each_page
def test_every_command_and_option_exists(page):
    check_commands(page.read_text())


def test_so_does_every_one_in_the_help():
    check_commands("\n".join(DESCRIPTIONS.values()))


def test_an_option_in_a_table_of_options_exists():
    real = set().union(*(options(parser_for(name)) for name in COMMANDS))
    text = "".join(page.read_text() for page in PAGES)
    tables = re.findall(r"(?m)^\| (?:Option|Argument) \|.*\n((?:\|.*\n)+)", text)
    first_cells = " ".join(re.findall(r"(?m)^\|([^|]*)", "".join(tables)))
    assert {"--fresh"} <= set(re.findall(r"`(-[\w-]+)", first_cells)) <= real


def test_everything_public_is_in_the_reference():
    text = "".join(page.read_text() for page in PAGES if page.parent.name == "reference")
    pinned = (REPOSITORY / "tests/compatibility/surface.txt").read_text()
    flags = set().union(*(options(parser_for(name)) for name in COMMANDS)) - {"-h"}
    names = {*flags, *detour.__all__, *(f"detour {name}" for name in COMMANDS)}
    names |= set(re.findall(r"(?m)^json .*\.(\w+)$", pinned))
    names |= set(re.findall(r"(?m)^(?:kind|status|action|outcome) (\S+)$", pinned))
    keys = (REPOSITORY / "tests/compatibility/test_config_keys.py").read_text()
    names |= set(re.findall(r"(?m)^([a-z_]+) = ", keys))
    code = " ".join(re.findall(r"(?s)```.*?```|`[^`]+`", text))
    assert not [name for name in names if not re.search(rf"(?<![\w-]){name}(?![\w-])", code)]


@each_page
def test_every_example_parses(page):
    for text in blocks(page, "toml"):
        if not {"project", "mcp_servers"} & tomllib.loads(text).keys():
            parse_config(text, "detour.toml")
    for text in blocks(page, "ini"):  # the user's own config
        parse_user_config(text, "config.toml")
    for text in blocks(page, "python"):
        ast.parse(text)


@each_page
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]


def test_the_index_lists_every_reference_page():
    index = REPOSITORY / "docs/reference/README.md"
    listed = set(re.findall(r"\]\(([\w-]+\.md)\)", index.read_text()))
    assert listed == {page.name for page in index.parent.glob("*.md")} - {index.name}


def test_the_librarys_examples_run(project):
    project.commit({"test_a.py": "def test_a():\n    assert os.sep\n"})
    code = "\n".join(blocks(REPOSITORY / "docs/reference/library.md", "python"))
    done = project.call(sys.executable, "-c", code)
    assert (done.stdout, done.stderr) == ("[('test_a.py',)]\nmissing-dependency dep-fix\n", "")


def test_the_plug_in_example_repairs(project):
    [code] = blocks(REPOSITORY / "docs/reference/own-detours.md", "python")
    entry = "[detour.detours]\nstamp = my_package:STAMP\n"
    project.write({"../my_package.py": code, "../my-1.dist-info/entry_points.txt": entry})
    project.write({"../my-1.dist-info/METADATA": "Name: my\nVersion: 1\n"})
    argv = ("--yes", "--", "sh", "-c", "cat stamp || { echo no stamp; false; }")
    assert (
        project.json("run", *argv, env={"PYTHONPATH": str(project / "..")})["status"] == "REPAIRED"
    )


def test_the_catalog_page_is_current(project):
    made = project.call(sys.executable, REPOSITORY / "scripts/catalog-page").stdout
    assert made == (REPOSITORY / "docs/reference/catalog.md").read_text()
