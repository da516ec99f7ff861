"""What an hour of polling costs on GitHub's stand-in: `pytest -qs benchmarks/forge_polling.py`."""

# ruff: noqa: F401, F811
import pytest

from tests.conftest import factory, home, make_factory
from tests.forges.conftest import bench
from tests.forges.test_hosted import polled
from tests.support.hosts import only, site


@only("github")
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("busy", [False, True])
def test_an_hour(bench, monkeypatch, busy):
    # The requests that may be saved up are spent before the hour begins.
    rest, points = polled(bench, monkeypatch, issues=250, drafts=30, minutes=60, uncounted=20, busy=busy)
    print(f"\n{'a change every minute' if busy else 'idle'}: {rest} REST requests, {points} GraphQL points")
