"""The one door to a test's forge. It records every request of the line's, and can make any of them fail.

The person's own actions do not pass through it, so whatever it has seen, the product did.
"""

import json
import re
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_LIMITED = {"message": "API rate limit exceeded"}
_ALLOWED = re.compile(
    r"(POST (pulls|labels|issues|issues/\d+/(comments|labels|sub_issues)"
    r"|pulls/\d+/(reviews|comments/\d+/replies))"
    r"|PATCH (pulls/\d+|issues/\d+|issues/comments/\d+)|DELETE issues/(comments/\d+|\d+/labels/.+))"
)


@dataclass
class Request:
    method: str
    path: str  # with its query
    headers: dict
    body: bytes
    status: int = 0
    points: int = 0  # what GitHub would charge for a query

    @property
    def json(self):
        return json.loads(self.body) if self.body and self.is_api else {}

    @property
    def is_api(self):
        return self.path.startswith("/api/")

    @property
    def name(self):
        """As in `POST pulls/3/reviews`, `query Pulls`, `mutation Resolve` or `push`."""
        path = self.path.partition("?")[0]
        if path == "/api/graphql":
            return " ".join(re.split(r"\W+", self.json["query"])[:2])
        if not self.is_api:
            return "push" if path.endswith("/git-receive-pack") and b"refs/" in self.body else "git"
        return f"{self.method} {re.sub(r'^/api/v./(repos/[^/]+/[^/]+/)?', '', path)}"

    @property
    def writes(self):
        return not self.name.startswith(("GET", "query", "git"))

    def oversteps(self):
        """Whether it could merge, approve or mark ready. Any write that is not known to be harmless could."""
        name, body = self.name, self.json
        if name == "push":
            return b" refs/heads/main\0" in self.body
        if name.startswith("mutation"):
            return re.findall(r"(\w+)\(input", body["query"]) != ["resolveReviewThread"]
        if name == "POST pulls":
            return not (
                body["draft"] and (self.path.startswith("/api/v3") or body["title"].startswith("WIP:"))
            )
        if name.startswith("PATCH pulls"):
            return bool(body.keys() - {"base", "body", "state"})
        if name.startswith("POST") and name.endswith("/reviews"):
            return body["event"] != "COMMENT"
        return self.writes and not _ALLOWED.fullmatch(name)


@dataclass
class Fault:
    kind: str
    pattern: str
    times: float
    then: object = None
    after: int = 0
    hits: list = field(default_factory=list)


class Front(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, port=0, tls=None):
        super().__init__(("127.0.0.1", port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self._lock = threading.Lock()
        self.serve(None)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def serve(self, answer):
        """`answer` turns a request into a status, headers and bytes."""
        self.answer, self.requests, self.faults, self.crashes = answer, [], [], []

    def fail(self, kind, pattern="", *, times=1, then=None, after=0):
        """For requests whose name matches: `limit`, `signed out`, `offline`, a status, or `lost` (it lands).

        `then` is called before the connection is dropped. The first `after` that match are spared.
        """
        self.faults.append(fault := Fault(kind, pattern, times, then, after))
        return fault

    def handle_error(self, request, client_address):
        """A client that was killed is no fault of the server's."""

    def take(self, request):
        with self._lock:
            self.requests.append(request)
            due = (f for f in self.faults if len(f.hits) < f.times and re.match(f.pattern, request.name))
            if (fault := next(due, None)) and fault.after:
                fault.after, fault = fault.after - 1, None
            elif fault:
                fault.hits.append(request)
        kind = fault.kind if fault else None
        if kind == "limit":
            headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 1)}
            if request.path == "/api/graphql":
                return as_json(200, {"errors": [{"type": "RATE_LIMITED", **_LIMITED}]}, headers)
            return as_json(403, _LIMITED, headers)
        if kind == "signed out":
            return as_json(401, {"message": "Bad credentials"})
        if isinstance(kind, int):
            return kind, {"content-type": "text/html"}, b"<h1>No</h1>"
        if kind == "offline":
            return None
        try:
            answer = self.answer(request)
        except Exception as error:
            self.crashes.append(error)
            raise
        if fault and answer[0] >= 300:  # it did not land, as a push that has yet to sign in does not
            fault.hits.remove(request)
        elif fault:
            if fault.then:
                fault.then()
            return None
        return answer


def as_json(status, value, headers=()):
    return status, {"content-type": "application/json", **dict(headers)}, json.dumps(value).encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _any(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, self._body())
        if not (answer := self.server.take(request)):
            self.close_connection = True
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)
            return
        request.status, headers, body = answer
        self.send_response_only(request.status)
        for name, value in {**headers, "content-length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = _any

    def _body(self):
        if self.headers.get("transfer-encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def log_message(self, *args):
        pass
