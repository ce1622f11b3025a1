import ast
import pkgutil
import re
import string

import pytest

import detour.text.en
import detour.text.zh_hk
from detour.core.kinds import KINDS
from detour.text import catalog, recalled, render, say, store
from support import REPOSITORY


def areas(package):
    return sorted(module.name for module in pkgutil.iter_modules(package.__path__))


def placeholders(entry):
    templates = entry if isinstance(entry, tuple) else (entry,)
    fields = (field for text in templates for _, field, _, _ in string.Formatter().parse(text))
    return set(filter(None, fields))


ENGLISH = {
    f"{area}.{key}": entry
    for area in areas(detour.text.en)
    for key, entry in catalog("en", area).items()
}
SOURCES = [
    ast.parse(path.read_bytes())
    for path in (REPOSITORY / "src/detour").rglob("*.py")
    if path.parent.name not in ("en", "zh_hk")
]


@pytest.mark.parametrize("area", areas(detour.text.en))
def test_both_languages_have_the_same_keys_and_placeholders(area):
    assert areas(detour.text.zh_hk) == areas(detour.text.en)
    english, cantonese = (catalog(language, area) for language in ("en", "zh-HK"))
    assert english.keys() == cantonese.keys()
    for key, entry in english.items():
        chooses_plural = {"count"} if isinstance(entry, tuple) else set()
        assert (
            placeholders(entry) | chooses_plural == placeholders(cantonese[key]) | chooses_plural
        ), key


def test_every_message_in_the_code_exists_and_is_given_its_values():
    calls = [
        node
        for tree in SOURCES
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "say"
    ]
    assert len(calls) > 300
    for call in calls:
        given = {keyword.arg for keyword in call.keywords}
        first = call.args[0]
        for key in (first.body, first.orelse) if isinstance(first, ast.IfExp) else (first,):
            if isinstance(key, ast.Constant):
                entry = ENGLISH[key.value]
                wanted = placeholders(entry) | ({"count"} if isinstance(entry, tuple) else set())
                assert None in given or wanted <= given, key.value


def test_every_kind_and_detour_is_explained():
    for name, kind in KINDS.items():
        assert {f"kinds.{name}", f"kinds.{name}.next"} <= ENGLISH.keys()
        assert kind.detour is None or f"catalog.{kind.detour}" in ENGLISH


def test_bilingual_is_composed_from_the_two():
    message = say("run.next", step=say("run.next_flags", flags="--yes"))
    english, cantonese = render(message, "bilingual").split("\n")
    assert (english, cantonese) == (render(message, "en"), render(message, "zh-HK"))
    assert english.isascii()
    assert re.findall("[a-z]+", cantonese) == ["yes"]


def test_a_stored_message_nests_in_one_language_at_a_time():
    cause = say("crash.reboot")
    message = say("run.next", step=recalled(store(cause)))
    assert render(message, "bilingual") == render(say("run.next", step=cause), "bilingual")
