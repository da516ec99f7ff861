"""Previews: a server or a deploy, and each way in which it ends."""

import signal

import pytest

from alf_tui.store import previews
from tests.support.factory import eventually
from tests.support.shop import get


def test_a_preview_serves_its_draft_until_it_is_replaced_stopped_or_merged(shop):
    with shop.line():
        first = shop.preview(1)
        assert first.startswith("http://127.0.0.1:") and get(first, "/receipt")[0] == 404
        assert shop.preview(1) == first and first in shop.alf("board").stdout
        before = shop.servers()
        assert get(shop.preview(2), "/receipt") == (200, "Paid 100, saved 0")
        assert before and not set(before) & set(shop.servers())
        shop.alf("preview", 2, "--stop")
        assert shop.is_quiet()
        assert "has no preview" in shop.alf("preview", 2, "--stop", expect=2).stderr

        shop.preview(1)
        shop.git("merge", "-q", "--no-edit", shop.rows()["1"].card.branch)
        eventually(lambda: len(shop.preview_ends()) == 3)
        assert shop.is_quiet()
    assert shop.preview_ends() == [
        "stopped for another preview",
        "stopped",
        "stopped, as its draft is no longer open",
    ]
    assert "nothing to preview" in shop.alf("preview", 1, expect=2).stderr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_preview_ends_when_its_line_quits(shop, how):
    with shop.command("preview", "2") as alone:
        assert get(alone.stdout.readline(), "/receipt")[0] == 200
        alone.send_signal(how)
        alone.wait()
    assert shop.is_quiet() and shop.preview_ends() == ["stopped as the line quit"] and not shop.board().live


def test_with_auto_each_draft_has_its_turn_but_only_in_a_line_that_stays(shop):
    shop.configure(preview={"deploy": "echo http://127.0.0.1/$ALF_PREVIEW", "stop": "true", "auto": True})
    shop.run()
    assert not shop.preview_ends()

    def up():
        return [address for row in shop.board().live if (address := previews.address(row))]

    with shop.line():
        assert eventually(up) == ["http://127.0.0.1/work-1"]
        shop.alf("preview", 1, "--stop")
        assert eventually(up) == ["http://127.0.0.1/work-2"]
    assert shop.preview_ends() == ["stopped"]


def test_a_preview_ends_after_a_while(shop):
    shop.configure(preview={"start": shop.start, "lasts": "0.5s"})
    assert "its time was up" in shop.alf("preview", 1).stderr
    assert shop.is_quiet()


def test_a_preview_that_never_listens_is_parked_with_its_output_and_can_be_asked_for_again(shop):
    shop.configure(preview={"start": "echo no module named shop; exit 1"})
    assert "no module named shop" in shop.alf("preview", 1, expect=3).stderr
    shop.configure(preview={"start": shop.start})
    with shop.line():
        assert get(shop.preview(1), "/order")[0] == 200


def test_a_deploy_shows_its_address_and_is_taken_down_on_stop_and_on_quit(shop, monkeypatch):
    site, address = shop.stage / "calls" / "site", "http://127.0.0.1/work-1"
    monkeypatch.setenv("DEPLOY_TOKEN", "dummy")
    shop.configure(
        preview={
            "deploy": f'test "$DEPLOY_TOKEN" && ls features >{site} && echo "At http://127.0.0.1/$ALF_PREVIEW."',
            "stop": f'test "$ALF_URL" = {address} && rm {site}',
            "credentials": ["DEPLOY_TOKEN"],
        }
    )
    with shop.line() as engine:
        assert shop.preview(1) == address and site.read_text() == "coupons.py\n"
        shop.alf("preview", 1, "--stop")
        assert not site.exists()
        shop.preview(1)
        engine.terminate()
        engine.wait()
    shop.run()  # a quit waits only so long for it
    assert not site.exists()
    with shop.line():
        shop.preview(1)
    assert site.exists()
    shop.run()
    assert not site.exists() and shop.is_quiet()
