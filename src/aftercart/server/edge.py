"""What every request passes through: an id, the browser's safety headers, a line in the log, and no stack trace out."""

import logging
import time
from uuid import uuid4

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bound_contextvars

from aftercart.server.problems import Refused, as_json, as_refusal
from aftercart.server.service import Service

log = logging.getLogger(__name__)

MAX_BODY = 64 * 1024
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors {}"
)
_METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS")
_POLLED = ("/healthz", "/metrics", "/v1/queues")


class Edge:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service
        self._embedders = " ".join(("'self'", *service.settings.allowed_origins))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request_id, began, answered = uuid4().hex, time.perf_counter(), False

        async def sending(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                self._add_headers(MutableHeaders(scope=message), scope["path"], request_id)
                self._note(scope, message["status"], time.perf_counter() - began)
            await send(message)

        with bound_contextvars(request_id=request_id):
            try:
                await self._app(scope, _limited(receive), sending)
            except Exception as error:
                log.exception("A request failed.", extra={"code": "internal"})
                if not answered:
                    await as_json(Request(scope), as_refusal(error))(scope, receive, sending)

    def _add_headers(self, headers: MutableHeaders, path: str, request_id: str) -> None:
        headers["Content-Security-Policy"] = _POLICY.format(self._embedders if path == "/chat" else "'none'")
        headers["Cache-Control"] = "no-cache" if path.startswith("/static/") else "no-store"
        headers["X-Content-Type-Options"], headers["Referrer-Policy"] = "nosniff", "same-origin"
        headers["X-Request-Id"] = request_id

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        """The route's pattern stands for the path, which may hold somebody's id."""
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self._service.metrics.requests.labels(method, route, status).observe(seconds)
        if status >= 400 or route not in _POLLED:
            about = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
            log.info("request", extra=about | ({"code": scope["aftercart.code"]} if "aftercart.code" in scope else {}))


def _limited(receive: Receive) -> Receive:
    """FastAPI's own limit answers in plain text, with no code."""
    size = 0

    async def receiving() -> Message:
        nonlocal size
        size += len((message := await receive()).get("body", b""))
        if size > MAX_BODY:
            raise Refused(413, "too_large", f"A request's body may be {MAX_BODY:,} bytes at most.")
        return message

    return receiving
