"""The library, called as a program would call it."""

import json
import pickle

import pytest

import detour
from detour.text import render


def test_forensics_may_be_a_dict_and_one_fact_a_string():
    assert detour.explain({"lint": {"errors": 5, "fixable": 5}}).routing.detour_id == "lint-fix"
    assert detour.explain("", facts="detached-head").kind == "detached-head-rescue-branch"


def test_a_sentence_in_a_result_is_text():
    reason = detour.explain({"lint": {"errors": 5, "fixable": 5}}).routing.reason
    assert json.loads(json.dumps(reason)) == reason == "5 lint errors can be fixed"


def test_errors_hold_text_and_can_cross_from_a_worker_process(project):
    session = detour.PatchSession(project.write({"a.py": "x = 1\n"}).root)
    for base_hash in ("0" * 64, None, None):
        with pytest.raises(detour.DetourError) as raised:
            session.safe_patch("a.py", "no edit", base_hash=base_hash)
        error, copy = raised.value, pickle.loads(pickle.dumps(raised.value))
        assert (type(copy), copy.as_json()) == (type(error), error.as_json())
        assert render(copy.message, "zh-HK") == render(error.message, "zh-HK")
    assert "write_file" in error.message


def test_a_plug_in_may_raise_an_error_in_its_own_words():
    assert str(detour.DetourError("no stamp")) == "no stamp"


def test_a_notifier_that_would_never_be_awaited_is_refused():
    async def notify(text):
        print(text)

    with pytest.raises(detour.DetourError, match="not awaited"), detour.unit("a", 1, notify=notify):
        pytest.fail("the block ran")
