"""A new package.json with more packages in it, as the package manager would write it."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from detour.core.errors import DetourError
from detour.fix.files import WriteFile
from detour.text import say


def declare(path: Path, sections: Mapping[str, str], ranges: Mapping[str, str]) -> WriteFile:
    """Both are by package. Indent, line ends, BOM and the order of what is there stay."""
    before = path.read_bytes()
    try:
        text = before.decode()
        document = json.loads(text.removeprefix("\ufeff"))
        for name, section in sections.items():
            entries = [each for each in document.get(section, {}).items() if each[0] != name]
            place = next((at for at, each in enumerate(entries) if each[0] > name), len(entries))
            document[section] = dict([*entries[:place], (name, ranges[name]), *entries[place:]])
        indent = re.match(r'[^"]*\n([ \t]*)"', text)
        body = json.dumps(document, indent=indent[1] if indent else "  ", ensure_ascii=False)
        body = body.replace("\n", "\r\n") if "\r\n" in text else body
        after = (text[: text.index("{")] + body + text[text.rindex("}") + 1 :]).encode()
    except (ValueError, AttributeError, RecursionError):
        raise DetourError(say("deps.cannot_edit", file=path.name, name=list(sections))) from None
    return WriteFile(path, before, after)
