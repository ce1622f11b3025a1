"""Long output is read in pieces, with the answers that reading it whole would give."""

import codecs
import json
import random
import tracemalloc

import pytest

from detour import explain
from detour.agents import long_payload
from detour.core.encoding import decode_document
from detour.core.long_document import LongDocument
from detour.diagnose import forensics, plain
from detour.diagnose.json_values import closed
from detour.diagnose.screen import both_ends
from detour.diagnose.tools import reports

PARTS = ("\n", "\n", "\r\n", "\r", "word ", "é", "\N{BUG}", "\x1b[31m", "[a] ", "[b] ", '"', "\\")


def texts(count=300):
    chance = random.Random(21)
    for _ in range(count):
        yield chance, "".join(chance.choices(PARTS, k=chance.randrange(120)))


def test_lines_do_not_depend_on_the_size_of_a_block(monkeypatch):
    for chance, text in texts():
        monkeypatch.setattr(plain, "MAX_OUTPUT", 10**6)
        monkeypatch.setattr(plain, "_BLOCK", 10**6)
        whole = plain.plain_lines(both_ends(text, 150))
        monkeypatch.setattr(plain, "MAX_OUTPUT", 150)
        monkeypatch.setattr(plain, "_BLOCK", chance.randrange(9))
        assert plain.plain_lines(text) == whole


def test_a_document_in_chunks_reads_as_it_does_whole():
    for chance, text in texts():
        data = text.encode(chance.choice(("utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-32")))
        data += chance.choice((b"", b"", b"\xe9", codecs.BOM_UTF8[:2]))
        size, whole = chance.randrange(4, 20), decode_document(data)
        document = LongDocument(data[at : at + size] for at in range(0, len(data), size))
        assert "".join(document) == whole
        assert both_ends(document.ends(30), 60) == both_ends(whole, 60)


def test_an_events_long_strings_keep_both_ends(monkeypatch):
    monkeypatch.setattr(long_payload, "_KEPT", 10)
    cut = 0
    for chance, text in texts():
        data = json.dumps({"a": [text, 1], "b": "c"}, ensure_ascii=chance.random() < 0.5).encode()
        found = json.loads(long_payload.shortened(data))
        assert found in ({"a": [each, 1], "b": "c"} for each in (text, text[:10] + text[-10:]))
        cut += found["a"][0] != text
    assert cut > 100


def test_any_start_of_a_document_closes_to_its_first_items():
    items = [{"a": ["]", '"}'], "b": {"c": number}} for number in range(4)]
    text = json.dumps(items)
    for end in range(text.index("}}") + 2, len(text) + 1):
        *whole, _ = json.loads(closed(text[:end]))
        assert whole == items[: len(whole)]
    assert json.loads(closed(text + " more")) == items


def test_a_report_that_is_too_long_to_parse_gives_its_first_findings(monkeypatch):
    for module in (plain, reports, forensics):
        monkeypatch.setattr(module, "MAX_OUTPUT", 4000)
    row = {"cell": None, "code": "F401", "message": "unused", "noqa_row": 1}
    ruff = json.dumps([row | {"filename": f"{n}.py"} for n in range(200)], indent=1)
    assert explain(ruff, command="ruff check", exit_code=1).findings[0].path == "0.py"
    report = {"test_failures": [{"type": "NameError", "name": "os"}] * 200}
    assert explain(report).kind == "missing-import"


def test_reading_takes_few_copies_of_the_text():
    line = "[build] \x1b[32m\N{PACKAGE}\x1b[0m compiled module {} of the project\r\n"
    text = "".join(map(line.format, range(10_000)))
    plain.plain_lines(line)
    tracemalloc.start()
    try:
        plain.plain_lines(text)
        assert tracemalloc.get_traced_memory()[1] < 3 * 4 * len(text)
    finally:
        tracemalloc.stop()


@pytest.mark.long
def test_the_command_gives_back_all_that_it_was_given(project):
    text = "é" * 70_000 + "\N{BUG}\n" + ("x" * 999 + "\n") * 8_600 + "sh: 1: nope: not found\n"
    answer = project.json("explain", "--exit-code", "127", input=text)
    assert (answer["kind"], answer["plain_error"] == text) == ("command-not-found", True)
