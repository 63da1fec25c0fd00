"""Stands before every route, Gradio's included: asks for the login, and says whose request it is."""

import asyncio
import hmac

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from backend.studio import LOCAL
from ui.assets import ASSETS
from ui.web.origins import host_name, objection
from ui.web.visitors import Visitors

COOKIE = "quartet_visitor"
YEAR = 365 * 86400
# Gradio calls the last one itself as it starts.
OPEN_PATHS = ("/healthz", "/favicon.ico", "/gradio_api/startup-events")


class LoginMiddleware:
    def __init__(self, app: ASGIApp, visitors: Visitors, allowed_hosts: str) -> None:
        self._app, self._visitors = app, visitors
        self._allowed_hosts = {host_name(each) for each in allowed_hosts.replace(",", " ").split()}
        self._guessing = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] in OPEN_PATHS:
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        request = Request(scope, receive)
        key = request.headers.get("authorization", "").removeprefix("Bearer ")
        owner, admitted = self._visitors.read(key)
        if hmac.compare_digest(key.encode(), self._visitors.command_key.encode()):
            owner, admitted, scope["quartet.command"] = LOCAL, True, True
        if not admitted:
            owner, admitted = self._visitors.read(request.cookies.get(COOKIE, ""))

        if reason := objection(request, self._allowed_hosts, is_open=not self._visitors.are_told_apart):
            answer = refusal(403, reason)
        elif self._visitors.are_told_apart and (request.method, scope["path"]) == ("POST", "/login"):
            answer = await self._log_in(request, owner, admitted)
        elif (request.method, scope["path"]) == ("POST", "/logout"):
            answer = JSONResponse({}, headers={"set-cookie": self._cookie(request, None)})
        elif self._visitors.login and not admitted:
            wanted = "This studio needs a login; sign in on its page, and use the API key shown there."
            answer = _login_page("") if _wants_page(request) else refusal(401, wanted)
        else:
            scope["quartet.owner"] = owner or self._visitors.newcomer()
            return await self._app(scope, receive, send if owner else self._with_cookie(request, send))
        await answer(scope, receive, send)

    async def _log_in(self, request: Request, owner: str | None, admitted: bool) -> Response:
        """With the password, with the key of one's work in another browser, or with both."""
        async with request.form(max_files=0, max_fields=8, max_part_size=4096) as form:
            user, password = str(form.get("username", "")), str(form.get("password", ""))
            key = str(form.get("key", "")).strip()
        # Wrong guesses take a second each, however many come at once.
        async with self._guessing:
            wrong = ""
            if key and not (owner := self._visitors.read(key)[0]):
                wrong = "That is not a key of this studio; copy the whole of it again."
            elif self._visitors.login and not ((key and admitted) or self._visitors.admits(user, password)):
                wrong = "That user or password is wrong; ask the host for the current one."
            if wrong:
                await asyncio.sleep(1)
                return _login_page(wrong) if _wants_page(request) else refusal(401, wrong)
        owner = owner or self._visitors.newcomer()
        for_programs = {"success": True, "api_key": self._visitors.token(owner)}
        answer = RedirectResponse("./", 303) if _wants_page(request) else JSONResponse(for_programs)
        answer.headers.append("set-cookie", self._cookie(request, owner))
        return answer

    def _with_cookie(self, request: Request, send: Send) -> Send:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = self._cookie(request, request.scope["quartet.owner"])
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        return sending

    def _cookie(self, request: Request, owner: str | None) -> str:
        """Without an owner, it removes the cookie."""
        secure = request.headers.get("x-forwarded-proto", request.url.scheme) == "https"
        # Partitioned keeps a visitor known inside another site's frame, as on a Space.
        reach = "SameSite=None; Secure; Partitioned" if secure else "SameSite=Lax"
        token, seconds = (self._visitors.token(owner), YEAR) if owner else ("", 0)
        return f"{COOKIE}={token}; Path=/; Max-Age={seconds}; HttpOnly; {reach}"


def refusal(status: int, message: str) -> Response:
    """In OpenAI's shape."""
    code = "invalid_api_key" if status == 401 else None
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": code}
    return JSONResponse({"error": error}, status)


def _wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def _login_page(problem: str) -> Response:
    return HTMLResponse((ASSETS / "login.html").read_text("utf-8").replace("{problem}", problem), 401)
