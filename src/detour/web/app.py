"""The routes. A GET only reads; whatever changes something is a POST."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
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
from detour.text import PACKAGES, catalog, say
from detour.web import actions, notices, runs
from detour.web.gate import as_json, refusal
from detour.web.pairing import Pairing
from detour.web.repositories import Repositories, is_gone
from detour.web.wording import Json, short_path

RUNS_OF_EACH, RUNS_OF_CHOSEN = 5, 100
Fields = Mapping[str, Any]
T = TypeVar("T")


class Api:
    def __init__(self, repositories: Repositories, pairing: Pairing, language: str) -> None:
        self.repositories, self.pairing, self.language = repositories, pairing, language
        self.fixer = actions.Fixer()

    def words(self, _fields: Fields) -> Json:
        catalogs = {language: catalog(language, "page") for language in PACKAGES}
        return {"language": self.language, "catalogs": catalogs}

    def overview(self, fields: Fields) -> Json:
        roots = self.repositories.by_id()
        chosen = fields.get("chosen") if len(roots) > 1 else next(iter(roots), None)
        described = (self._describe(name, root, name == chosen) for name, root in roots.items())
        return {"repositories": [each for each in described if each]}

    def _describe(self, name: str, root: str, is_chosen: bool) -> Json | None:
        cards, gone = notices.notices_of(root), is_gone(root)
        if gone and not cards and root not in self.repositories.given:
            return None
        under_way = self.fixer.under_way
        return {
            "id": name,
            "name": os.path.basename(root) or root,
            "path": short_path(root),
            "is_gone": gone,
            "notices": [card | {"is_busy": (root, card["id"]) in under_way} for card in cards],
            **runs.runs_of(root, RUNS_OF_CHOSEN if is_chosen else RUNS_OF_EACH),
        }

    def timeline(self, fields: Fields) -> Json:
        return runs.timeline(*self._subject(fields))

    def log(self, fields: Fields) -> Json:
        return runs.log_of(*self._subject(fields))

    def error(self, fields: Fields) -> Json:
        return notices.whole_error(*self._subject(fields))

    def fix(self, fields: Fields) -> Json:
        kind, is_confirmed = _field(fields, "kind", str), fields.get("confirmed") is True
        return self.fixer.fix(*self._subject(fields), kind, is_confirmed)

    def undo(self, fields: Fields) -> Json:
        return actions.undo(*self._subject(fields))

    def dismiss_crash(self, fields: Fields) -> Json:
        return actions.dismiss_crash(*self._subject(fields))

    def dismiss(self, fields: Fields) -> Json:
        return actions.dismiss_notices(self._root(fields), _field(fields, "ids", list))

    def pair(self, fields: Fields) -> Json:
        self.pairing.pair(_field(fields, "key", str))
        return {}

    def _root(self, fields: Fields) -> str:
        return self.repositories.root(_field(fields, "repository", str))

    def _subject(self, fields: Fields) -> tuple[str, str]:
        return self._root(fields), _field(fields, "id", str)


def build(repositories: Repositories, token: str, pairing: Pairing, language: str) -> Starlette:
    api = Api(repositories, pairing, language)
    reads = (api.words, api.overview, api.timeline, api.log, api.error)
    writes = (api.fix, api.undo, api.dismiss, api.dismiss_crash, api.pair)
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
