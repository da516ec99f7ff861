"""What senders post, in the shapes that Sentry and Alertmanager document, and a way to post it."""

import http.client
import json
import os
import socket
from contextlib import closing, suppress

TOKEN, SENTRY_SECRET = "dummy-token-of-the-button", "dummy-secret-of-the-sentry-app"


def alert(name="SlowQueries", status="firing", instance="db-1"):
    return {
        "status": status,
        "labels": {"alertname": name, "instance": instance},
        "annotations": {"summary": "Loans load slowly", "description": "p95 is 4.2 s"},
        "startsAt": "2027-01-04T10:00:00Z",
        "endsAt": "0001-01-01T00:00:00Z",
        "generatorURL": "http://prometheus.example.test/graph",
        "fingerprint": f"{name}-{instance}".encode().hex(),
    }


def alerts(*given):
    return {"version": "4", "groupKey": "{}:{}", "status": "firing", "receiver": "alf", "alerts": list(given)}


def sentry_event():
    frame = {
        "filename": "shop/loans.py",
        "lineno": 12,
        "function": "renew",
        "context_line": "  due = row['due']",
    }
    raised = {"type": "KeyError", "value": "'due_date_of_loan'", "stacktrace": {"frames": [frame]}}
    event = {
        "title": "KeyError: 'due_date_of_loan'",
        "issue_id": "4711",
        "level": "error",
        "message": "",
        "release": None,
        "web_url": "https://sentry.example.test/issues/4711/",
        "exception": {"values": [raised, {"type": "Bare", "stacktrace": None}]},
        "user": {"email": "member@example.test"},
    }
    return {"action": "triggered", "data": {"event": event, "triggered_rule": "New errors"}}


def sentry_issue(action):
    return {"action": action, "data": {"issue": {"id": "4711", "title": "KeyError", "culprit": "renew"}}}


def free_port():
    """Below those that the system hands out, so that no connection takes it meanwhile."""
    for port in range(12_000 + os.getpid() % 1_800 * 10, 32_000):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


def is_listening(port):
    with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def post(port, body, path="/report", token=TOKEN, headers=()):
    """The status, and the answer's JSON."""
    headers = {**dict(headers), **({"Authorization": f"Bearer {token}"} if token else {})}
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("POST", path, body if isinstance(body, bytes) else json.dumps(body), headers)
        answer = connection.getresponse()
        return answer.status, json.loads(answer.read())
