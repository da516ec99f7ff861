"""`doctor` starts the product."""

from tests.support.shop import Shop


def test_doctor_says_which_servers_listen_and_leaves_none(tmp_path):
    shop = Shop(tmp_path)
    shop.configure(preview={"start": "echo no module named shop; exit 1"})
    said = shop.alf("doctor").stdout
    assert "ok    verify.start listens" in said and not shop.servers()
    assert (
        "note  preview.start, on main: It did not listen" in said and "\n      no module named shop" in said
    )
