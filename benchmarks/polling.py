"""What an hour of polling costs on GitHub's stand-in. It starts `gh` for each request, and takes minutes."""

from collections.abc import Iterator

import pytest

from benchmarks import inputs
from benchmarks.figures import Figure
from tests.forges.conftest import Bench
from tests.forges.test_hosted import polled
from tests.support.hosts import open_site


def hour() -> Iterator[Figure]:
    """It begins once the requests that may be saved up are spent."""
    for busy, what in ((False, "idle"), (True, "with a comment a minute")):
        with (
            inputs.home() as folder,
            inputs.project(folder) as made,
            pytest.MonkeyPatch.context() as patches,
            open_site("github", folder, patches) as site,
        ):
            size = {"issues": 250, "drafts": 30, "minutes": 60, "uncounted": 20}
            rest, points = polled(Bench(made, site), patches, **size, busy=busy)
        what = f"an hour's polling of 250 issues and 30 drafts, {what}"
        yield Figure(what, [rest], " requests", note=f"and {points} GraphQL points")


CASES = {"hour": hour}
