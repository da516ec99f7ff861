"""A repository with one ticket, and what became of it."""

import pytest


def drafted(factory, ticket=1, on="main"):
    """The draft's branch, once it is seen to be one commit on `on`."""
    row = factory.rows()[str(ticket)]
    assert row.flag == "DONE"
    assert factory.git("rev-parse", f"refs/heads/{row.card.branch}^") == factory.git("rev-parse", on)
    return row.card.branch


def parked(factory, code):
    row = factory.run(expect=3)["1"]
    assert (row.flag, row.reason.code) == ("PARK", code), row.reason.text
    return row.reason.text


def hook(factory, name, script):
    path = factory.repo / ".git/hooks" / name
    path.write_text(f"#!/bin/sh -e\n{script}\n")
    path.chmod(0o755)


@pytest.fixture
def factory(make_factory):
    made = make_factory({".gitignore": "*.local\n"})
    made.ticket(1)
    return made
