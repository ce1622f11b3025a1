"""The routes. A GET only reads; whatever changes something is a POST."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from detour.core.errors import DetourError, UsageError
from detour.engine.crashes import summarise_exception
from detour.store.history import revision_of
from detour.text import PACKAGES, catalog, say
from detour.web import actions, notices, run_list, runs
from detour.web.gate import as_json, refusal
from detour.web.pairing import Pairing
from detour.web.reading_ahead import ReadingAhead
from detour.web.repositories import Repositories, is_gone, labels_of
from detour.web.summary import summary_of
from detour.web.wording import Json, short_path

RUNS_OF_CHOSEN, MOST_DAYS = 100, 7
Fields = Mapping[str, Any]
T = TypeVar("T")


class Api:
    def __init__(self, repositories: Repositories, pairing: Pairing, language: str) -> None:
        self.repositories, self.pairing, self.language = repositories, pairing, language
        self.fixer = actions.Fixer()
        self._reading = ReadingAhead(list(repositories.by_id().values()))
        cards = notices.Cards()
        self._cards = lru_cache(maxsize=512)(lambda root, _revision: cards.of(root))

    def words(self, _fields: Fields) -> Json:
        catalogs = {language: catalog(language, "page") for language in PACKAGES}
        return {"language": self.language, "catalogs": catalogs}

    def overview(self, fields: Fields) -> Json:
        roots = self.repositories.by_id()
        chosen = fields.get("chosen") if len(roots) > 1 else next(iter(roots), None)
        wanted = run_list.Wanted(
            words=tuple(fields.get("query", "").casefold().split()),
            show=fields.get("show", ""),
            pinned=tuple(fields.get("open", "").split(",")),
        )
        if wanted.show not in run_list.FILTERS:
            raise UsageError(say("page.bad_request"))
        if wanted.words or wanted.show:
            self._reading.wait()
        paged = wanted._replace(limit=RUNS_OF_CHOSEN, before=fields.get("before", ""))
        labels = labels_of(list(roots.values()))
        described = (
            self._describe(name, root, label, paged if name == chosen else wanted)
            for (name, root), label in zip(roots.items(), labels, strict=True)
        )
        return {"repositories": [each for each in described if each]}

    def _describe(self, name: str, root: str, label: str, wanted: run_list.Wanted) -> Json | None:
        revision, gone = revision_of(root), is_gone(root)
        cards = self._cards(root, revision)
        if gone and not cards and root not in self.repositories.given:
            return None
        under_way = self.fixer.under_way
        return {
            "id": name,
            "name": os.path.basename(root) or root,
            "path": short_path(root),
            "is_gone": gone,
            "notices": [card | {"is_busy": (root, card["id"]) in under_way} for card in cards],
            **run_list.runs_of(root, wanted, revision),
            "label": label,
            "revision": revision,
        }

    def summary(self, fields: Fields) -> Json:
        roots, starts = self.repositories.by_id(), _field(fields, "days", str).split(",")
        if len(starts) > MOST_DAYS or starts != sorted(starts):
            raise UsageError(say("page.bad_request"))
        self._reading.wait()
        return summary_of(roots, starts, fields.get("chosen"))

    def timeline(self, fields: Fields) -> Json:
        return runs.timeline(*self._subject(fields))

    def log(self, fields: Fields) -> Json:
        return runs.log_of(*self._subject(fields))

    def error(self, fields: Fields) -> Json:
        return notices.whole_error(*self._subject(fields))

    def look(self, fields: Fields) -> Json:
        """A POST although it changes nothing, since it may start the project's tools."""
        return notices.look_ahead(*self._subject(fields))

    def fix(self, fields: Fields) -> Json:
        kind, is_confirmed = _field(fields, "kind", str), fields.get("confirmed") is True
        plan = _field(fields, "plan", str) if "plan" in fields else None
        return self.fixer.fix(*self._subject(fields), kind, is_confirmed, fields.get("time"), plan)

    def undo(self, fields: Fields) -> Json:
        return actions.undo(*self._subject(fields))

    def dismiss_crash(self, fields: Fields) -> Json:
        return actions.dismiss_crash(*self._subject(fields))

    def dismiss(self, fields: Fields) -> Json:
        times = _field(fields, "times", dict) if "times" in fields else {}
        return actions.dismiss_notices(self._root(fields), _field(fields, "ids", list), times)

    def pair(self, fields: Fields) -> Json:
        self.pairing.pair(_field(fields, "key", str))
        return {}

    def _root(self, fields: Fields) -> str:
        return self.repositories.root(_field(fields, "repository", str))

    def _subject(self, fields: Fields) -> tuple[str, str]:
        return self._root(fields), _field(fields, "id", str)


def build(repositories: Repositories, token: str, pairing: Pairing, language: str) -> Starlette:
    api = Api(repositories, pairing, language)
    reads = (api.words, api.overview, api.summary, api.timeline, api.log, api.error)
    writes = (api.look, api.fix, api.undo, api.dismiss, api.dismiss_crash, api.pair)
    routes = [
        *(_route("GET", handler) for handler in reads),
        *(_route("POST", handler) for handler in writes),
    ]
    files = StaticFiles(directory=Path(__file__).with_name("static"), html=True)
    return Starlette(routes=[Mount(f"/{token}/api", routes=routes), Mount(f"/{token}", files)])


def _route(method: str, handler: Callable[[Fields], Json]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            fields = request.query_params if method == "GET" else _parsed(await request.body())
            response = as_json(await run_in_threadpool(handler, fields))
        except DetourError as error:
            return refusal(error, 400 if isinstance(error, UsageError) else 409)
        except Exception as error:
            message = say("page.broke", error=summarise_exception(error))
            return refusal(DetourError(message, "INTERNAL_ERROR"), 500)
        return _unless_unchanged(request, response)

    return Route(f"/{handler.__name__}", endpoint, methods=[method])


def _unless_unchanged(request: Request, response: Response) -> Response:
    tag = f'"{hashlib.sha256(response.body).hexdigest()[:16]}"'
    response.headers["ETag"] = tag
    is_known = request.method != "POST" and request.headers.get("if-none-match") == tag
    return Response(status_code=304, headers={"ETag": tag}) if is_known else response


def _parsed(body: bytes) -> Fields:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise UsageError(say("page.bad_request"))
    return fields


def _field(fields: Fields, name: str, kind: type[T]) -> T:
    value = fields.get(name)
    if not isinstance(value, kind) or not value:
        raise UsageError(say("page.bad_request"))
    return value
