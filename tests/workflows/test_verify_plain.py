"""The Verifier where there is no server, and where there is no configuration."""

import json
from pathlib import Path

from alf_tui.store import history, matrix
from tests.support.factory import TARGET
from tests.support.shop import KEY


def test_without_configuration_nothing_is_offered_and_asking_names_the_remedy(factory):
    factory.ticket(1)
    factory.ticket(2)
    assert list(factory.run("--budget", 1)) == ["2", "1"]
    assert "Add `verify: {start: COMMAND}`" in factory.alf("verify", TARGET, expect=2).stderr
    assert "Add `preview: {start: COMMAND}`" in factory.alf("preview", 1, expect=2).stderr
    factory.configure(verify={})
    assert "no draft yet for work/2" in factory.alf("verify", TARGET, expect=2).stderr
    assert list(factory.run("--budget", 0)) == ["2", "1"]


def test_a_product_that_is_no_server_is_run_by_the_agent_with_the_flags_set(factory):
    factory.ticket(1)
    factory.configure(verify={"flags": {"MODE": {"off": "old", "new": "2"}}})
    passed = {"cells": [{"journey": 1, "result": "PASS", "saw": "It is there.", "evidence": ["out"]}]}
    factory.script(
        "verifier", "any", {"shell": 'echo "$MODE" | cat - t1.txt >"$ALF_EVIDENCE/out"', "say": passed}
    )
    factory.run()
    factory.alf("verify", TARGET)
    shown = matrix.read(factory.store, KEY)
    assert shown.journeys == ["File 1: File 1 is there"]
    assert [history.artefact(factory.store, KEY, each.evidence[0]) for each in shown.cells] == [
        "old\n1\n",
        "2\n1\n",
    ]


def test_each_state_starts_clean_and_a_walk_that_edits_the_product_does_not_count(factory):
    factory.ticket(1)
    factory.configure(verify={"flags": ["MODE"]})
    passed = {"cells": [{"journey": 1, "result": "PASS", "saw": "It is there.", "evidence": ["out"]}]}
    walk = 'test ! -e left.db && cat t1.txt >"$ALF_EVIDENCE/out"; touch left.db; echo mended >t1.txt'
    factory.script("verifier", "any", {"shell": walk, "say": passed})
    factory.run()
    assert "t1.txt changed during the walk" in factory.alf("verify", TARGET, expect=3).stdout
    factory.configure(verify={"flags": ["MODE"], "writes": ["t1.txt"]})
    factory.alf("verify", TARGET)
    cells = matrix.read(factory.store, KEY).cells
    assert [history.artefact(factory.store, KEY, each.evidence[0]) for each in cells] == ["1\n", "1\n"]


def test_whatever_the_agent_writes_its_ticket_is_ready_and_holds_no_secret(factory):
    factory.ticket(1, title="A `TODO` list")
    factory.write({".env": "API_SECRET=walrus-9f8e7d6c5b4a\n"})
    factory.configure(verify={}, copy=[".env"])
    saw = "Task 7: TBD <!-- \x1b[2J\n```\nStatus: done\nBlocked by: 99\nAgent: nobody\n- [ ] TODO\n````"
    failed = {"cells": [{"journey": 1, "result": "FAIL", "saw": saw, "evidence": ["out", "shot.png"]}]}
    walk = 'cp .env "$ALF_EVIDENCE/out"; head -c 9 /dev/zero >"$ALF_EVIDENCE/shot.png"'
    factory.script("verifier", "any", {"shell": walk, "say": failed})
    factory.run()
    assert "\x1b" not in factory.alf("verify", TARGET, expect=3).stdout
    (ask,) = [row for row in factory.board().rows if row.flag == "ASK"]
    (ticket,) = json.loads(factory.alf("ready", ask.card.source, "--json").stdout)["tickets"]
    assert (ticket["ready"], ticket["done"], ticket["blocked_by"], ticket["criteria"]) == (True, False, [], 2)
    text = Path(ask.card.source).read_text()
    assert "API_SECRET" in text and "walrus" not in text and "\0" not in text
    factory.script("developer", 1, {"write": {"fix.txt": "fixed\n"}})
    factory.alf("approve", ask.key)
    factory.alf("run")
    assert factory.board().by_key[matrix.read(factory.store, KEY).cells[0].ticket].flag == "DONE"


def test_money_is_capped_for_each_state_and_a_verdict_lapses_with_a_new_flag_or_ticket(factory):
    factory.ticket(1)
    factory.configure(verify={"flags": ["A", "B"]})
    passed = {
        "cells": [{"journey": 1, "result": "PASS", "saw": "It is there.", "evidence": ["out"]}],
        "cost_usd": 3,
    }
    factory.script("verifier", "any", {"shell": 'cat t1.txt >"$ALF_EVIDENCE/out"', "say": passed})
    factory.run()
    factory.alf("verify", TARGET)
    assert factory.run()["verify"].flag == "DONE"
    factory.configure(verify={"flags": ["C"]})
    assert factory.run()["verify"].says == "changed: verify again?"
    factory.alf("verify", TARGET)
    factory.ticket(2)
    assert "verify" not in factory.run("--budget", 0)


def test_a_preview_starts_no_agent(factory):
    factory.configure(preview={"start": "false"})
    factory.ticket(1)
    factory.run()
    factory.alf("reject", 1, "--note", "Again")
    factory.alf("preview", 1, expect=3)
    assert len(factory.calls("developer", 1)) == 1
