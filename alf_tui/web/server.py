"""The page and its socket, behind a token.

Jobs can reach loopback, so the token is all that keeps an agent from approving its own work. It is in the
address and never in a cookie, which a browser would also send to a preview on another port. It is new at
each start, so whatever listens on the port in between learns nothing from an old tab.
"""

import asyncio
import ipaddress
import os
import secrets
import shlex
import socket
import sys
import textwrap
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from textual_serve.server import Server
from yarl import URL

from alf_tui.errors import UsageError

_PAGE = Path(__file__).with_name("page")
# With -P it imports nothing of the repository's.
_GUEST = f"exec {shlex.quote(sys.executable)} -P -m alf_tui.web.guest $PPID"
_CLOSING_SECONDS = 0.5
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; font-src 'self'; img-src data:;"
        " style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Door:
    """`public` is the address of a proxy in front of it, if there is one."""

    def __init__(self, host: str, port: int, public: str | None) -> None:
        self._public = _origin(public) if public else None
        if public and not (self._public and URL(public).path_qs == "/"):
            raise UsageError(f"--url takes an address with no path, as in https://box.example. Not {public}")
        self._token = secrets.token_urlsafe(24)
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self._listener = socket.create_server((host, port), family=family)
        except OSError as error:
            why = os.strerror(error.errno) if error.errno and error.errno > 0 else error
            raise UsageError(f"Cannot listen on {host}, port {port}: {why}. See --host and --port.") from None
        address, port = self._listener.getsockname()[:2]
        bound = ipaddress.ip_address(address)
        self.exposed = not bound.is_loopback
        own = URL.build(
            scheme="http", host=socket.gethostname() if bound.is_unspecified else address, port=port
        )
        self.origin = self._public or own
        self._names = {"localhost", host.lower(), own.host, self.origin.host}

    @property
    def link(self) -> str:
        return f"{self.origin}/{self._token}/"

    @contextmanager
    def open(self) -> Iterator[None]:
        """It answers in a thread of its own."""
        loop = asyncio.new_event_loop()
        runner = web.AppRunner(self._application(), access_log=None, shutdown_timeout=_CLOSING_SECONDS)
        loop.run_until_complete(runner.setup())
        loop.run_until_complete(web.SockSite(runner, self._listener).start())
        thread = threading.Thread(target=loop.run_forever, name="web", daemon=True)
        thread.start()
        try:
            yield
        finally:
            asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()

    def _application(self) -> web.Application:
        textual, root = Server(_GUEST), f"/{self._token}"

        async def page(request: web.Request) -> web.StreamResponse:
            return web.FileResponse(_PAGE / "index.html")

        async def to_page(request: web.Request) -> web.StreamResponse:
            raise web.HTTPFound(f"{root}/")

        async def stamp(request: web.Request, response: web.StreamResponse) -> None:
            response.headers.update(_HEADERS)

        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            if refusal := self._refusal(request):
                raise web.HTTPForbidden(text=textwrap.fill(refusal, 36))  # a phone does not wrap plain text
            return await handler(request)

        application = web.Application(middlewares=[guard])
        application.on_response_prepare.append(stamp)
        application.add_routes(
            [
                web.get(root, to_page),
                web.get(f"{root}/", page),
                web.get(f"{root}/ws", textual.handle_websocket),
                web.static(f"{root}/page", _PAGE),
                web.static(f"{root}/textual", textual.statics_path),
            ]
        )
        return application

    def _refusal(self, request: web.Request) -> str | None:
        given = request.raw_path.removeprefix("/").partition("?")[0].partition("/")[0]
        if not secrets.compare_digest(given.encode("utf-8", "replace"), self._token.encode()):
            return "This needs the current link, which `alf-tui serve --link` prints."
        asked = _origin(f"http://{request.host}")
        if not (asked and (asked.host in self._names or _is_address(asked.host))):
            return "This server does not go by that name. Start it with --url."
        sender = request.headers.get("Origin")
        if sender is not None and (_origin(sender) or "") not in (asked, self._public):
            return "That came from another site's page. If it is a proxy of yours, start this with --url."
        return None


def _origin(address: str) -> URL | None:
    try:
        url = URL(address)
        return url.origin() if url.scheme in ("http", "https") and url.host else None
    except ValueError:
        return None


def _is_address(host: str | None) -> bool:
    """A name can be pointed here by a stranger's DNS. A number cannot."""
    try:
        ipaddress.ip_address(host or "")
    except ValueError:
        return False
    return True
