"""The routes of the page and of the JSON API."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from http import HTTPStatus
from importlib.resources import files
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, Field
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from dialog_gym.common.formats import Model, validated
from dialog_gym.logs import MAX_RATING
from sb3_lhua.assistant.web import views
from sb3_lhua.assistant.web.access import HEADERS, Access
from sb3_lhua.assistant.web.desk import Desk, Refusal

if TYPE_CHECKING:
    from sb3_lhua.assistant.teaching.background import BackgroundTeacher

MAX_BODY_BYTES = 16 * 1024
SECONDS_FOR_BODY = 10.0
SECONDS_BETWEEN_SWEEPS = 5.0
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}

Handler = Callable[[Request], Awaitable[Response]]


class _Start(BaseModel, strict=True, extra="forbid"):
    goal_card: bool = False


class _Message(BaseModel, strict=True, extra="forbid"):
    # With a constraint, pydantic also refuses text that is not valid Unicode.
    text: Annotated[str, Field(max_length=MAX_BODY_BYTES)]
    turn: int | None = None


class _Rating(BaseModel, strict=True, extra="forbid"):
    success: bool | None = None
    rating: Annotated[int, Field(ge=1, le=MAX_RATING)] | None = None
    comment: Annotated[str, Field(max_length=MAX_BODY_BYTES)] = ""


def create_app(desk: Desk, access: Access, teacher: "BackgroundTeacher | None" = None) -> Starlette:
    """Return the ASGI application that serves a desk's conversations.

    :param teacher: The teacher whose progress the owner's page shows, if the model is learning
    """
    site = views.site_view(desk, views.mode_of(desk, teacher))

    async def describe(request: Request) -> Response:
        return _json(site)

    async def start(request: Request) -> Response:
        body = await _read(request, _Start)
        return _json(views.history_view(desk, desk.start(body.goal_card)), HTTPStatus.CREATED)

    async def find(request: Request) -> Response:
        return _json(views.history_view(desk, await desk.find(request.path_params["id"])))

    async def say(request: Request) -> Response:
        body = await _read(request, _Message)
        visit = await desk.say(request.path_params["id"], body.text, body.turn)
        return _json(views.visit_view(desk, visit))

    async def give_up(request: Request) -> Response:
        visit = await desk.give_up(request.path_params["id"])
        return _json(views.visit_view(desk, visit) | {"is_over": True})

    async def rate(request: Request) -> Response:
        body = await _read(request, _Rating)
        await desk.rate(request.path_params["id"], body.success, body.rating, body.comment)
        return _json({})

    async def results(request: Request) -> Response:
        return _json(views.results_view(desk, teacher))

    visitor, owner = access.check_visitor, access.check_owner
    routes = [
        _route("POST", "/api/conversations/{id}/messages", say, visitor),
        _route("POST", "/api/conversations", start, visitor),
        _route("GET", "/api/conversations/{id}", find, visitor),
        _route("POST", "/api/conversations/{id}/end", give_up, visitor),
        _route("POST", "/api/conversations/{id}/rating", rate, visitor),
        _route("GET", "/api/site", describe, visitor),
        _route("GET", "/api/results", results, owner),
        _route("GET", "/", _file("chat.html"), visitor),
        _route("GET", "/owner", _file("owner.html"), owner),
        # Scripts and styles hold no data, so they need no token.
        *(
            Route(f"/static/{name}", _file(name))
            for name in ("style.css", "chat.css", "owner.css", "page.js", "chat.js", "owner.js")
        ),
    ]

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        sweeping = asyncio.create_task(_sweep(desk))
        yield
        sweeping.cancel()
        await desk.close_idle(everyone=True)

    handlers = dict.fromkeys((Refusal, HTTPException, Exception), _explain)
    return Starlette(routes=routes, lifespan=lifespan, exception_handlers=handlers)


def _route(method: str, path: str, handler: Handler, check: Callable[[Request], None]) -> Route:
    async def checked(request: Request) -> Response:
        check(request)
        return await handler(request)

    return Route(path, checked, methods=[method])


def _file(name: str) -> Handler:
    content = (files(__package__) / "static" / name).read_bytes()

    async def send(request: Request) -> Response:
        return Response(content, headers=HEADERS, media_type=MEDIA_TYPES[PurePath(name).suffix])

    return send


def _json(data: Any, status: int = HTTPStatus.OK) -> Response:
    return Response(json.dumps(data), status, HEADERS, "application/json")


async def _read(request: Request, model: type[Model]) -> Model:
    """Return a request's JSON, and stop reading as soon as it is too long or too slow."""
    body = b""
    try:
        async with asyncio.timeout(SECONDS_FOR_BODY):
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_BODY_BYTES:
                    reason = f"A request can have {MAX_BODY_BYTES // 1024} kB."
                    raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
    except (TimeoutError, ClientDisconnect):
        raise Refusal(HTTPStatus.REQUEST_TIMEOUT, "The request didn't arrive in time.") from None
    try:
        data = json.loads(body or "{}")
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise Refusal(HTTPStatus.BAD_REQUEST, "The request must be a JSON object, in UTF-8.")
    try:
        return validated(model, data)
    except ValueError as error:
        raise Refusal(HTTPStatus.BAD_REQUEST, str(error)) from None


async def _explain(request: Request, error: Exception) -> Response:
    """Return an error as JSON to a program, and as plain text to a person who opened a link."""
    status: int
    if isinstance(error, Refusal):
        status, reason = error.status, str(error)
    elif isinstance(error, HTTPException):
        status, reason = error.status_code, error.detail
    else:
        status, reason = HTTPStatus.INTERNAL_SERVER_ERROR, "Something went wrong on the server."
    if request.scope["path"].startswith("/api/"):
        return _json({"error": reason}, status)
    return Response(reason, status, HEADERS, "text/plain")


async def _sweep(desk: Desk) -> None:
    while True:
        await asyncio.sleep(SECONDS_BETWEEN_SWEEPS)
        await asyncio.shield(desk.close_idle())
