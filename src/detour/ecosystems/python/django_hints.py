"""What Django cannot find: a static file, a URL's name, a template, a field or an app."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from detour.core.shell import commands
from detour.core.slips import near_names
from detour.ecosystems.python.imports.modules import Modules
from detour.ecosystems.python.misnamed import near_member
from detour.ecosystems.python.project import nearest_project
from detour.fix.proposal import Situation
from detour.fix.relaunch import shown
from detour.fix.suspicion import printed
from detour.host.project_files import read_text
from detour.text import Message, say

_NO_STATIC = r"ValueError: Missing staticfiles manifest entry for '([^'\n]+)'"
_NO_URL = r"NoReverseMatch: Reverse for '([\w.-]+)' not found\. "
_NO_TEMPLATE = r"TemplateDoesNotExist: ([\w./-]+\.\w+)"
_NO_FIELD = r"\(admin\.E\d+\) The value of \S+ refers to '(\w+)', which is not .* '\w+\.(\w+)'\."
_NO_APP = r"No installed app with label '(\w+)'"
_APPS = r"(?m)^INSTALLED_APPS\b"
_NO_TESTS = r"(?m)^=* ?no tests ran in "
_URL_NAME = r"""\bname *= *['"]([\w.-]+)['"]"""
_NAMESPACE = r"""(?m)^app_name *= *['"]([\w-]+)['"]"""
_RAISED = r"(?m)^(?:E +)?([\w.]*[A-Z]\w+: .+)"
_ERROR_PAGE = "= handle_uncaught_exception("
_MOST_NAMED, _MAX_MESSAGE = 3, 300


def hints(situation: Situation) -> Iterator[Message | None]:
    output = printed(situation)
    if buried := _buried(situation):
        yield say("near.error_page", cause=buried)
    elif said := re.search(_NO_STATIC, output):
        yield _uncollected(situation, said[1])
    if said := re.search(_NO_URL, output):
        yield _url(situation, said[1])
    if said := re.search(_NO_TEMPLATE, output):
        yield _template(situation, said[1])
    if said := re.search(_NO_FIELD, output):
        yield near_member(Modules(situation.worktree), said[2], said[1])
    if said := re.search(_NO_APP, output):
        yield _unlisted(situation, said[1])
    if re.search(_NO_TESTS, output) and "ERROR" not in output:
        yield own_runner(situation, nearest_project(situation.cwd, situation.root))


def own_runner(situation: Situation, project: Path) -> Message | None:
    """Not if any test is written for pytest, which Django's runner would pass over."""
    manager = project / "manage.py"
    if "django" not in read_text(manager):
        return None
    tests = [name for name in situation.worktree.names if name.endswith(".py") and "test" in name]
    texts = (read_text(situation.root / name) for name in tests)
    if any(re.search(r"(?m)pytest|^(?:async )?def test", text) for text in texts):
        return None
    line = commands(situation.failure.command)
    before = (each.wrapper for each in line if each.program == "pytest")
    command = shlex.join((*next(before, ()), "python", shown(situation, manager), "test"))
    return say("near.django_runner", command=command)


def _unlisted(situation: Situation, label: str) -> Message | None:
    """Not if the settings have the word: then the label differs, or a condition leaves it out."""
    modules = Modules(situation.worktree)
    apps = [each for each in modules.files if f"/{each}".endswith(f"/{label}/apps.py")]
    texts = {e: read_text(situation.root / e) for e in modules.containing("INSTALLED_APPS", "")}
    lists = [(file, found) for file, text in texts.items() if (found := re.search(_APPS, text))]
    if len(apps) != 1 or len(lists) != 1 or re.search(rf"\b{label}\b", "".join(texts.values())):
        return None
    [(file, found)] = lists
    line = found.string.count("\n", 0, found.start()) + 1
    return say("near.unlisted", folder=apps[0].removesuffix("apps.py"), place=f"{file}:{line}")


def _buried(situation: Situation) -> str | None:
    """The view's own error, if the last one shown is only that of the page that reports it."""
    output = printed(situation)
    first = next((each for each in situation.findings if each.code), None)
    last = "".join(re.findall(_RAISED, output)[-1:])
    if not first or not last or _ERROR_PAGE not in output:
        return None
    if any(each.message.startswith(last) for each in situation.findings):
        return None
    path = situation.locate(first.path)
    place = f"{situation.relative(path)}:{first.line}: " if path else ""
    return place + first.message[:_MAX_MESSAGE]


def _uncollected(situation: Situation, name: str) -> Message | None:
    """If no such file exists, the name is at fault, and collecting would not help."""
    files = (each for each in situation.worktree.names if f"/{each}".endswith(f"/static/{name}"))
    if not (file := next(files, None)):
        return None
    command = "python manage.py collectstatic --noinput"
    for words in (each.words for each in commands(situation.failure.command)):
        if at := next((n for n, word in enumerate(words, 1) if word.endswith("manage.py")), 0):
            settings = (word for word in words if word.startswith("--settings="))
            command = shlex.join((*words[:at], "collectstatic", "--noinput", *settings))
    return say("near.uncollected", file=file, command=command)


def _url(situation: Situation, name: str) -> Message | None:
    """Django leaves the namespace out of its message, so the very name may be there."""
    known: dict[str, list[str]] = {}
    for file in situation.worktree.names:
        if re.search(r"(?:^|/)urls(?:/\w+)?\.py$", file):
            text = read_text(situation.root / file)
            prefix = "".join(f"{each}:" for each in re.findall(_NAMESPACE, text)[:1])
            for each in re.findall(_URL_NAME, text):
                known.setdefault(each, []).append(f"`{prefix}{each}` ({file})")
    near = [name] if name in known else near_names(name, known)
    names = [entry for each in near for entry in known[each] if not entry.startswith(f"`{name}`")]
    return say("near.url", names=names[:_MOST_NAMED]) if names else None


def _template(situation: Situation, name: str) -> Message | None:
    last = name.rpartition("/")[2]
    files = [each for each in situation.worktree.names if each.rpartition("/")[2] == last]
    if len(files) != 1:
        return None
    _, folder, called = f"/{files[0]}".rpartition("/templates/")
    # Each application has its `list.html`: only a folder too many or too few is a slip.
    is_slip = f"/{called}".endswith(f"/{name}") or f"/{name}".endswith(f"/{called}")
    if folder and called != name:
        return say("near.template", file=files[0], called=called, name=name) if is_slip else None
    return say("near.unsearched", file=files[0]) if called.endswith(name) else None
