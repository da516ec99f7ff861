"""Previews that start by themselves, on a hosted forge."""
# ruff: noqa: F811

import pytest

from tests.support.factory import eventually
from tests.support.hosts import only, site  # noqa: F401


@pytest.mark.real
@only("github")
def test_a_deploys_address_is_posted_on_its_pull_request(factory, site):
    preview = {"deploy": "echo http://127.0.0.1/$ALF_PREVIEW", "stop": "true", "auto": True}
    site.adopt(factory, forge=site.name, poll="2s", preview=preview)
    factory.ticket(1)
    pull = int(factory.run()["1"].card.pr)
    with factory.running("--watch"):
        [said] = eventually(lambda: site.said(pull), 180)
    assert "is at <http://127.0.0.1/work-1>, until" in said
