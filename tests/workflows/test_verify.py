"""The Verifier on a real web app. Its agent is scripted, and really makes the requests."""

from pathlib import Path

import pytest

from alf_tui.store import history, matrix
from tests.support.factory import TARGET
from tests.support.shop import KEY, MENDED, Shop

PASSED = ["PASS", "PASS"]


@pytest.fixture
def shop(tmp_path):
    made = Shop(tmp_path)
    yield made
    made.end_jobs()


@pytest.fixture
def sound(shop):
    shop.script("developer", 2, {"write": {"features/receipt.py": MENDED}})
    shop.run()
    return shop


def asks(shop):
    return [row for row in shop.board().rows if row.flag == "ASK"]


def test_a_fault_of_two_drafts_with_the_flag_off_is_found_ticketed_fixed_and_verified(shop):
    rows = shop.run()  # each draft passes the same requests alone, and the offer needs nobody
    assert [rows[each].flag for each in ("1", "2", "verify")] == ["DONE", "DONE", "READY"]
    assert not shop.calls("verifier", "any")

    said = shop.alf("verify", TARGET, expect=3).stdout
    assert shop.marks() == {"COUPONS off": ["PASS", "FAIL"], "COUPONS on": PASSED}
    assert "Failed: FAIL in 1 of 4 cells" in said and shop.is_quiet()
    cell = matrix.read(shop.store, KEY).cell(1, 0)
    assert "500\nTypeError" in history.artefact(shop.store, KEY, cell.evidence[0])
    (ask,) = asks(shop)
    assert f"alf-tui approve {ask.key}" in said and cell.ticket in ask.card.question
    ticket = Path(ask.card.source).read_text()
    assert "should have caught it: plan" in ticket and "TypeError" in ticket and "COUPONS off" in ticket
    shop.alf("ready", ask.card.source)

    shop.alf("verify", TARGET, expect=3)  # the same failure is the same ticket, and one leak
    assert [row.key for row in asks(shop)] == [ask.key]
    leaks = [each.text for each in history.events(shop.store, KEY) if each.kind == "leak"]
    assert leaks == ["plan: /receipt answers 500"]

    shop.script("developer", 1, {"write": {"features/receipt.py": MENDED}})  # the inbox's first ticket
    shop.alf("approve", ask.key)
    shop.alf("run")
    rows = shop.board().by_key
    fix = rows[cell.ticket]
    assert fix.flag == "DONE" and sorted(fix.blockers) == ["work/1", "work/2"]
    assert shop.git("diff", "--name-only", f"{fix.card.sha}^", fix.card.sha) == "features/receipt.py"
    assert [key for key, row in rows.items() if row.flag == "READY"] == [KEY]

    assert "Verified: PASS in 4 of 4 cells" in shop.alf("verify", TARGET).stdout
    assert shop.marks() == {"COUPONS off": PASSED, "COUPONS on": PASSED} and shop.is_quiet()
    assert shop.board().by_key[KEY].flag == "DONE" and "PASS" in shop.alf("show", KEY).stdout
    assert shop.git("status", "--porcelain") == "" and shop.files("main") == {"README.md", "app.py"}


def test_no_agents_word_alone_verifies_a_milestone(sound):
    sound.habits(bare=True)
    assert "Not verified: NOT RUN in 4 of 4" in sound.alf("verify", TARGET, expect=3).stdout
    assert "names no file" in sound.calls("verifier", "any")[1]["prompt"]

    sound.habits(skip="")
    sound.alf("verify", TARGET, expect=3)
    assert sound.marks() == {"COUPONS off": ["NOT RUN", "NOT RUN"], "COUPONS on": PASSED}
    assert sound.rows()["verify"].flag == "PARK" and not asks(sound)

    sound.habits(waive="")
    assert "nothing was walked with COUPONS off" in sound.alf("verify", TARGET, expect=3).stdout


def test_a_verdict_outlasts_a_merge_and_not_a_rework(sound):
    sound.alf("verify", TARGET)
    sound.git("merge", "-q", "--no-edit", sound.rows()["1"].card.branch)
    assert sound.run()["verify"].flag == "DONE"
    sound.script("developer", 2, {"write": {"features/receipt.py": MENDED + "# Tidied.\n"}})
    sound.alf("reject", 2, "--note", "Tidy it")
    row = sound.run()["verify"]
    assert (row.flag, row.says) == ("READY", "changed: verify again?")
    sound.alf("verify", TARGET)
    sound.git("merge", "-q", "--no-edit", sound.rows()["2"].card.branch)
    assert sound.run()["verify"].flag == "MERGED"


def test_a_product_that_does_not_start_is_a_fault_in_one_state_and_a_wrong_command_in_all(sound):
    sound.configure(verify={"start": "echo no such thing; exit 7", "flags": ["COUPONS"]})
    said = sound.alf("verify", TARGET, expect=3).stderr
    assert "does not start the product" in said and "no such thing" in said and not asks(sound)

    sound.configure(verify={"start": f'test -n "$COUPONS" && {sound.start}', "flags": ["COUPONS"]})
    sound.alf("verify", TARGET, expect=3)
    assert sound.marks() == {"COUPONS off": ["FAIL", "FAIL"], "COUPONS on": PASSED}
    (ask,) = asks(sound)
    assert ask.title.startswith("The product did not start")
    sound.alf("ready", ask.card.source)


def test_drafts_that_conflict_park_it(shop):
    shop.script("developer", 2, {"write": {"features/coupons.py": "OTHER = 1\n"}})
    shop.run()
    assert "conflict in features/coupons.py" in shop.alf("verify", TARGET, expect=3).stderr
