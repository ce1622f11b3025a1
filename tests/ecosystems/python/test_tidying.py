import ast
import os
from types import SimpleNamespace

import pytest

from detour.core.model import Failure
from detour.ecosystems.python.source import Source
from detour.ecosystems.python.tidying import tidy

UNTIDY = "x = [ 1 ]\n"


def tidied(project, before, after):
    step = SimpleNamespace(
        root=project.root, cwd=project.root, env=os.environ, failure=Failure(""), findings=()
    )
    path = project / "app.py"
    return tidy(step, Source(path, before.encode()), Source(path, after.encode())).text


def test_a_file_that_the_formatter_would_change_is_not_formatted(project):
    project.write({"ruff.toml": ""})
    assert tidied(project, UNTIDY, f"{UNTIDY}y = [ 2 ]\n") == f"{UNTIDY}y = [ 2 ]\n"
    assert tidied(project, "x = 1\n", "x = 1\ny = [ 2 ]\n") == "x = 1\ny = [2]\n"


@pytest.mark.parametrize(
    "signature",
    [
        "def f(first: int, second: str = ')') -> tuple[()]:",
        "async def f(first: dict[str, int], /, *, second: tuple[int, int] = (1, 2), **rest: int):",
    ],
)
def test_a_signature_that_grew_too_long_is_wrapped(project, signature):
    project.write({".flake8": "[flake8]\nmax-line-length = 48\n"})
    after = f"{signature}\n    pass\n"
    result = tidied(project, "", after)
    assert max(map(len, result.splitlines())) <= 48
    assert ast.dump(ast.parse(result)) == ast.dump(ast.parse(after))
