"""Only the profile's text: nothing here shows that macOS accepts or enforces it."""

from seats.sandbox.seatbelt import Seatbelt
from tests.seats.sandbox.place import Place, plant


def test_the_more_specific_rule_comes_later_and_paths_are_quoted(tmp_path, home):
    plant(home / ".ssh/id_rsa")
    place = Place(tmp_path, Seatbelt())
    place.allow(writable=[home / 'a"b'])
    _, _, profile, *argv = place.sandbox.confine(place.policy, ["true"])
    rules = profile.splitlines()
    in_order = [
        "(deny file-write*)",
        f'(allow file-write* (subpath "{place.seat}"))',
        f'(deny file-write* (subpath "{place.seat}/.git"))',
    ]
    assert [rule for rule in rules if rule in in_order] == in_order
    assert f'(deny file-read-data (subpath "{home}/.ssh"))' in rules
    assert f'(allow file-write* (subpath "{home}/Library/Keychains"))' in rules
    assert f'(allow file-write* (subpath "{home}/a\\"b"))' in rules
    assert argv == ["true"]
