"""Requests to a host: one queue for writes, one pause for everything, and what each answer means."""

import json
import threading
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

from alf_tui.errors import SignedOut, UsageError
from alf_tui.forges.hosted.pacing import Pause
from seats.text import one_line

DEADLINE = 60  # seconds for one request
_MAX_PAGES = 400
_REMEMBERED = 300  # answers, for conditional requests


@dataclass(frozen=True)
class Answer:
    status: int  # 0 if there was none, and then the text says why
    headers: Mapping[str, str]  # in lower case
    text: str

    def json(self) -> Any:
        try:
            return json.loads(self.text)
        except ValueError:
            return None

    def errors(self) -> list[Any]:
        body = self.json() if '"errors"' in self.text else None
        return body.get("errors") or [] if isinstance(body, dict) else []

    def message(self) -> str:
        body = self.json()
        parts = [body, *self.errors()] if isinstance(body, dict) else [self.text]
        said = (part.get("message") or "" if isinstance(part, dict) else str(part) for part in parts)
        return one_line(": ".join(filter(None, said)), 300)


Send = Callable[[str, str, Any, Mapping[str, str]], Answer]  # method, path, body and headers


class Wire:
    def __init__(self, title: str, send: Send, poll: float, *, sign_in: str, gap: float = 0) -> None:
        """`gap` is the seconds between writes."""
        self._title, self._send, self._sign_in, self._gap = title, send, sign_in, gap
        self._pause = Pause(poll)
        self._queue, self._written = threading.Lock(), 0.0
        self._known: dict[str, Answer] = {}
        self._thread = threading.local()
        self.before_write: Callable[[], None] = lambda: None
        self.overloads = 0  # how often the host has given up on an answer

    @property
    def spent(self) -> int:
        """How many of this thread's requests have counted against a limit."""
        return getattr(self._thread, "spent", 0)

    def get(self, path: str, *, ok: Collection[int] = ()) -> Any:
        """None for a status in `ok`."""
        answer = self.read(path, ok=ok)
        return None if answer.status in ok else answer.json()

    def read(self, path: str, *, ok: Collection[int] = ()) -> Answer:
        known = self._known.get(path)
        unless = {"If-None-Match": known.headers["etag"]} if known else {}
        answer = self.ask("GET", path, headers=unless, ok=(304, *ok))
        if known and answer.status == 304:
            return known
        if answer.status == 200 and "etag" in answer.headers:
            if len(self._known) >= _REMEMBERED:
                self._known = {}
            self._known[path] = answer
        return answer

    def pages(self, path: str, *, ok: Collection[int] = ()) -> list[Any]:
        """The whole list or an error, and never a part."""
        items: list[Any] = []
        for page in count(1):
            answer = self.read(f"{path}{'&' if '?' in path else '?'}per_page=100&limit=50&page={page}", ok=ok)
            found = [] if answer.status in ok else answer.json() or []
            items += found
            # Some of Gitea's lists have only the count. The link is never followed: it may name another host.
            more = len(items) < int(answer.headers.get("x-total-count", 0))
            if not (found and (more or 'rel="next"' in answer.headers.get("link", ""))):
                break
            if page == _MAX_PAGES:
                raise UsageError(
                    f"{self._title} has over {len(items):,} entries in {path}, which is too many."
                )
        return items

    def write(self, method: str, path: str, body: Any = None, *, ok: Collection[int] = ()) -> Answer:
        """Never repeated here: after Delayed it may have landed, so the caller must look first."""
        with self._queue:
            self._pause.check()
            self.before_write()
            time.sleep(max(0, self._written + self._gap - time.monotonic()))
            try:
                return self.ask(method, path, body, ok=ok)
            finally:
                self._written = time.monotonic()

    def ask(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        headers: Mapping[str, str] = {},
        ok: Collection[int] = (),
    ) -> Answer:
        what = f"{method} {body['operationName'] if path == 'graphql' else path.partition('?')[0]}"
        self._pause.check(what)
        answer = self._send(method, path, body, headers)
        self._thread.spent = self.spent + (answer.status != 304)
        if _limited(answer):
            text = f"{self._title}'s rate limit is reached"
            raise self._pause.begin(what, text, seconds=_told_to_wait(answer.headers), first=60)
        if answer.status == 401:
            lapsed = self._pause.begin(what, f"{self._title} does not accept the sign-in. {self._sign_in}")
            raise SignedOut(str(lapsed), lapsed.until)
        if not answer.status:
            raise self._pause.begin(what, f"{self._title} cannot be reached: {one_line(answer.text)}")
        if answer.status >= 500 or answer.status == 408 or _gave_up(answer):
            self.overloads += answer.status in (200, 502, 504)
            text = f"{self._title} has a fault of its own (HTTP {answer.status})"
            raise self._pause.begin(what, text, alone=True)
        is_json = answer.status == 200 and not path.endswith("/logs")
        if (
            is_json and answer.text.strip() != "null" and answer.json() is None
        ):  # cut short, or a proxy's page
            raise self._pause.begin(what, f"{self._title}'s answer cannot be read")
        self._pause.worked(what)
        if answer.status >= 300 and answer.status not in ok:
            raise self.refusal(what, answer)
        return answer

    def refusal(self, what: str, answer: Answer) -> UsageError:
        return UsageError(
            f"{self._title} refused {what} (HTTP {answer.status}): {answer.message()}\n"
            "Check that `origin` is right, and that your sign-in may write to the repository."
        )


def _limited(answer: Answer) -> bool:
    if answer.status == 200:
        return any("RATE_LIMIT" in str(error.get("type")) for error in answer.errors())
    told = _told_to_wait(answer.headers) is not None
    return answer.status == 429 or (answer.status == 403 and (told or "rate limit" in answer.text.lower()))


def _gave_up(answer: Answer) -> bool:
    """GraphQL's own way to say 5xx."""
    said = (str(error.get("message")) for error in answer.errors()) if answer.status == 200 else ()
    return any(each.startswith("Something went wrong") for each in said)


def _told_to_wait(headers: Mapping[str, str]) -> float | None:
    if headers.get("retry-after", "").isdigit():
        return int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
        return min(max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + 1, 3600)  # clocks may differ
    return None
