"""The map as the person and the agents meet it."""

import json

from alf_tui.codemap.atlas import CACHE
from alf_tui.codemap.cache import Cache
from alf_tui.codemap.view import View
from tests.support.factory import eventually

FILES = {"cart.py": "def price():\n    return 1\n", "pay.py": "from cart import price\n\nprice()\n"}


def places(factory, *args, **options):
    found = json.loads(factory.alf("map", *args, "--json", **options).stdout)
    return [[(each["file"], each["line"]) for each in found[kind]] for kind in ("definitions", "references")]


def test_the_command(make_factory):
    factory = make_factory({**FILES, "sub/odd\x1b[2J.py": "def odd(a='\x1b[2J'): ...\n"})
    (factory.repo / ".alf/config.yaml").unlink()
    expected = [[("cart.py", 1)], [("pay.py", 1), ("pay.py", 3)]]
    assert places(factory, "price", cwd=factory.repo / "sub") == places(factory, "cart.price()") == expected
    assert factory.alf("map", "price").stdout == "Defined\n  cart.py:1  def price()\nUsed\n  pay.py:1, 3\n"
    for unknown in ("Price", "pay.price", '"*', ""):
        assert places(factory, unknown) == [[], []]
    assert "nothing is not on the map" in factory.alf("map", "nothing").stderr
    for shown in (factory.alf("map").stdout, factory.alf("map", "odd").stdout):
        assert "odd\\x1b[2J.py" in shown and "\x1b" not in shown
    overview = json.loads(factory.alf("map", "--about", "paying", "--json").stdout)
    assert overview["files"] == {"Python": 3} and overview["outline"].startswith("pay.py")
    assert "no commit nowhere" in factory.alf("map", "--at", "nowhere", expect=2).stderr


def test_the_command_maps_the_head_of_the_worktree_that_it_is_in(make_factory, tmp_path):
    factory = make_factory(FILES)
    factory.git("worktree", "add", "-q", "-b", "old", tmp_path / "old")
    factory.commit({"cart.py": "\n" + FILES["cart.py"]})
    assert places(factory, "price")[0] == [("cart.py", 2)]
    assert places(factory, "price", cwd=tmp_path / "old")[0] == [("cart.py", 1)]
    assert places(factory, "price", "--at", "old")[0] == [("cart.py", 1)]


def test_the_developer_gets_the_slice_and_the_reviewer_the_callers(make_factory):
    factory = make_factory(FILES)
    factory.ticket(1, what="Double the price.")
    factory.script("developer", 1, {"write": {"cart.py": "def price():\n    return 2\n"}})
    factory.alf("map")  # or a loaded machine would go without
    assert factory.run()["1"].flag == "DONE"
    [built], [reviewed] = factory.calls("developer", 1), factory.calls("reviewer", 1)
    assert "<code-map>\ncart.py\n     1 def price()\n" in built["prompt"]
    assert "<callers>\nprice (cart.py:1), changed\n  used at pay.py:1,3\n" in reviewed["prompt"]
    assert "<callers>" not in built["prompt"] and "<code-map>" not in reviewed["prompt"]


def test_the_map_follows_the_base_branch(make_factory):
    factory = make_factory(FILES)
    factory.ticket(1)

    def is_mapped(commit):
        with Cache(factory.project.state / CACHE).reading() as db:
            return View.of(db, commit) is not None

    with factory.running("--watch"):
        factory.wait_for(1, "DONE")
        merged = factory.commit({"new.py": "def fresh(): ...\n"})
        eventually(lambda: is_mapped(merged))


def test_a_broken_map_is_said_and_stops_no_ticket(make_factory):
    factory = make_factory(FILES)
    factory.ticket(1)
    factory.script("developer", 1, {"write": {"cart.py": "def price():\n    return 2\n"}})
    (factory.project.state / CACHE).mkdir(parents=True)
    with factory.running("--watch"):
        factory.wait_for(1, "DONE")
        eventually(lambda: "going without the code map" in "".join(factory.board().warnings()))
    assert "cannot be built" in factory.alf("map", expect=1).stderr


def test_a_build_that_does_not_end_holds_up_neither_a_ticket_nor_the_exit(make_factory):
    factory = make_factory(FILES)
    factory.ticket(1)
    with Cache(factory.project.state / CACHE).writing():
        assert factory.run()["1"].flag == "DONE"
    assert "<code-map>" not in factory.calls("developer", 1)[0]["prompt"]
