"""The Cantonese keeps to the glossary in docs/reference/languages.md."""

import pkgutil
import re

import detour.text.zh_hk
from detour.text import catalog
from support import REPOSITORY

MANDARIN = ["的", "這", "沒有", "們"]


def test_one_thing_has_one_term():
    glossary = (
        (REPOSITORY / "docs/reference/languages.md").read_text("utf-8").partition("## Glossary")[2]
    )
    columns = re.findall(r"([一-鿿、]+) \|$", glossary, re.MULTILINE)
    unwanted = [term for column in columns for term in column.split("、")]
    assert "倉庫" in unwanted

    assert not [
        (area.name, key, term)
        for area in pkgutil.iter_modules(detour.text.zh_hk.__path__)
        for key, entry in catalog("zh-HK", area.name).items()
        for term in unwanted + MANDARIN
        if term in "".join(entry)
    ]
