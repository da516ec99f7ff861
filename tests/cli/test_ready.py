import json
import subprocess

import pytest

from tests.support.machine import FIXTURES

TICKETS = FIXTURES / "tickets"


def ready(*args, cwd=None):
    return subprocess.run(["alf-tui", "ready", *args], capture_output=True, text=True, cwd=cwd)


@pytest.mark.parametrize("target", ["forms", "plan.md"])
def test_every_fixture_gives_its_expected_answer(target):
    result = ready(TICKETS / target, "--json")
    tickets = json.loads(result.stdout)["tickets"]
    for ticket in tickets:
        assert ticket.pop("title")
        ticket["problems"] = [problem["code"] for problem in ticket["problems"]]
    assert tickets == json.loads((TICKETS / "expected.json").read_text())[target]
    assert result.returncode == 3


@pytest.mark.parametrize("name", ["02-borrow-a-packet.md", "35-choose-drawer-order.md"])
def test_only_an_open_refused_ticket_of_the_target_needs_the_person(name):
    assert ready(TICKETS / "forms" / name).returncode == 0


def test_the_listing_says_what_to_add_and_obeys_no_escape(tmp_path):
    (tmp_path / "1.md").write_text(text := "# Clear\x1b[2J\n\nBlocked by: none\n\n- [ ] Works\n")
    lines = ready(".", cwd=tmp_path).stdout.splitlines()
    assert lines[0] == r"refused  1  Clear\x1b[2J"
    assert lines[1].strip().startswith('no_what: Add a "What to build"')
    assert lines[-1] == "0 ready, 1 refused, 0 done"
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]


def test_a_bad_target_is_one_message(tmp_path):
    result = ready("nowhere", "--json", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
