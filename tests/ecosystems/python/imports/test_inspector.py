import subprocess
import sys
from pathlib import Path

import pytest

from detour.ecosystems.python.environment import Environment
from detour.ecosystems.python.imports.installed import Question, ask
from detour.ecosystems.python.imports.scopes import Names
from detour.ecosystems.python.imports.statements import Import
from detour.ecosystems.python.source import Source
from support import lacks, needs

CODE = b"""
datetime.now(), time(), Counter("a"), importlib.util.find_spec("os"), json.frobnicate, np.zeros
x: Iterable[int] = JSONDecodeError
"""
EXPECTED = {
    Import("datetime", "datetime"): "found",
    Import("time", "time"): "found",
    Import("datetime", "time"): "unfit",
    Import("collections", "Counter"): "found",
    Import("typing", "Counter"): "unfit",
    Import("typing", "Iterable"): "found",
    Import("os", "JSONDecodeError"): "unnamed",
    Import("absentlib", "", "np"): "absent",
}


@pytest.mark.parametrize("python", ["python3.8", sys.executable], ids=["oldest", "ours"])
def test_the_oldest_supported_python_gives_the_same_answers(tmp_path, python):
    if subprocess.run([needs(python), "-c", ""], capture_output=True).returncode:
        lacks(python)  # only a version manager's shim
    uses = Names(Source(tmp_path / "app.py", CODE)).undefined
    items = [*EXPECTED, Import("importlib"), Import("json")]
    environment = Environment(Path(needs(python)), "system", tmp_path, {})
    *answers, importlib, json = ask(environment, [Question(i, uses[i.bound]) for i in items])
    assert [each.state for each in answers] == list(EXPECTED.values())
    assert (importlib.needs, json.missing) == ([".util"], ["frobnicate"])
