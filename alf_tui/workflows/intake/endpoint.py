"""The HTTP endpoint. It answers once a report is in the store, and never waits for a forge."""

import hmac
import json
import os
import socket
import sqlite3
import threading
import time
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from alf_tui.config.intake import source_name
from alf_tui.errors import Delayed, UsageError
from alf_tui.workflows.intake.formats import FORMATS, reports
from alf_tui.workflows.intake.report import MAX_BYTES, TOKEN, TOO_LARGE
from alf_tui.workflows.intake.spool import Spool

_SHORTEST = 16  # characters of a token
_AT_ONCE = 32  # connections. The others wait to be accepted
_PATIENCE = 10  # seconds for a request's body, and for any silence


def read_tokens() -> dict[bytes, str]:
    """The source of each. Only its token says whose a report is, so no caller can claim a trusted name."""
    tokens: dict[bytes, str] = {}
    for name in sorted(name for name in os.environ if name == TOKEN or name.startswith(f"{TOKEN}_")):
        token = os.fsencode(os.environ[name].strip())
        if len(token) < _SHORTEST or token in tokens:
            raise UsageError(f"{name} needs a value of its own, of at least {_SHORTEST} characters.")
        try:
            tokens[token] = source_name(name.removeprefix(TOKEN) or "http")
        except ValueError as error:
            raise UsageError(f"After {TOKEN}_ in {name}, {error}.") from None
    if not tokens:
        raise UsageError(f"Set {TOKEN}, or {TOKEN}_NAME for each source, and start the line again.")
    return tokens


class Endpoint(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 1024

    def __init__(self, host: str, port: int, spool: Spool) -> None:
        self.tokens, self.spool = read_tokens(), spool
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._places, self._closing = threading.Semaphore(_AT_ONCE), False
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise UsageError(
                f"It cannot listen on {host}:{port} ({error.strerror}). Change `intake.port` or `host`."
            ) from None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self) -> None:
        self._closing = True
        self.shutdown()
        self.server_close()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        while not self._closing:
            if self._places.acquire(timeout=0.2):
                return True
        return False

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            super().finish_request(request, client_address)
        finally:
            self._places.release()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """The terminal is the board's. A sender that got no answer knows that nothing was accepted."""


class _Refused(Exception):
    def __init__(self, status: HTTPStatus, text: str) -> None:
        super().__init__(text)
        self.status = status


class _Handler(BaseHTTPRequestHandler):
    server: Endpoint
    timeout = _PATIENCE

    def do_POST(self) -> None:
        try:
            self._answer(HTTPStatus.ACCEPTED, accepted=self._take())
        except _Refused as refusal:
            self.send_error(refusal.status, str(refusal))
        except UsageError as error:
            self.send_error(HTTPStatus.BAD_REQUEST, str(error))
        except (Delayed, sqlite3.OperationalError) as error:
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, f"The report cannot be kept now: {error}")

    def do_GET(self) -> None:
        self.send_error(HTTPStatus.METHOD_NOT_ALLOWED, "Send a report with POST.")

    def _take(self) -> int:
        tokens = self.server.tokens
        scheme, _, given = self.headers.get("Authorization", "").partition(" ")
        bearer = given.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
        # Sentry sends no token. It signs the body with its integration's client secret.
        signature = self.headers.get("Sentry-Hook-Signature", "").strip().encode("latin-1")
        if not (bearer or signature):
            raise _Refused(
                HTTPStatus.UNAUTHORIZED, "The token is missing. Send `Authorization: Bearer TOKEN`."
            )
        body = self._body()
        for token in tokens:
            signed = hmac.new(token, body, "sha256").hexdigest().encode() if signature else b"none"
            if hmac.compare_digest(token, bearer) or hmac.compare_digest(signed, signature):
                break
        else:
            raise _Refused(HTTPStatus.UNAUTHORIZED, f"The {'token' if bearer else 'signature'} is wrong.")
        if (path := self.path.partition("?")[0].rstrip("/") or "/report") not in FORMATS:
            raise _Refused(HTTPStatus.NOT_FOUND, f"Post to one of {', '.join(FORMATS)}.")
        self.server.spool.accept(found := reports(path, tokens[token], body))
        return len(found)

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "").strip()
        if not length.isdecimal():
            raise _Refused(HTTPStatus.LENGTH_REQUIRED, "Send the body with a Content-Length.")
        if len(length) > 10 or int(length) > MAX_BYTES:
            raise _Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, TOO_LARGE)
        body, deadline = bytearray(), time.monotonic() + _PATIENCE
        while missing := int(length) - len(body):
            if time.monotonic() > deadline or not (more := self.rfile.read1(missing)):
                raise UsageError("The body is shorter than its Content-Length, or comes too slowly.")
            body += more
        return bytes(body)

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        self._answer(code, error=message or HTTPStatus(code).phrase)
        # To close on a sender that is still writing would reset the connection, and lose it the answer.
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_WR)
            self.connection.settimeout(2)
            deadline = time.monotonic() + 2
            while time.monotonic() < deadline and self.connection.recv(1 << 16):
                pass

    def _answer(self, status: int, **fields: object) -> None:
        body = f"{json.dumps(fields)}\n".encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if status == HTTPStatus.UNAUTHORIZED:
            self.send_header("WWW-Authenticate", "Bearer")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is the board's."""
