"""The Verifier through the pinned `claude` and `codex`, with a scripted model; and on a forge's milestone."""
# ruff: noqa: F811

import pytest

from alf_tui.store import history, jobs, matrix
from tests.support.factory import ALF, PYTHON, TARGET
from tests.support.hosts import site  # noqa: F401
from tests.support.model_server import envelope, shell
from tests.support.offline import run_offline
from tests.support.shop import KEY, MENDED, Shop


@pytest.fixture
def shop(tmp_path):
    made = Shop(tmp_path)
    yield made
    made.end_jobs()


@pytest.mark.parametrize("cli", ["claude", "codex"])
@pytest.mark.real
def test_a_real_agent_reaches_the_product_in_each_state_in_one_conversation(shop, home, cli):
    shop.run()
    shop.configure(agents={**shop.config["agents"], "walker": {"cli": cli}})
    connect = "import os, http.client as h; c = h.HTTPConnection(os.environ['ALF_URL'][7:])"
    fetch = f"{connect}; c.request('GET', '/order')"
    cells = [{"journey": each, "result": "PASS", "saw": "Seen.", "evidence": ["got"]} for each in (1, 2)]
    walk = [
        shell(f'{PYTHON} -c "{fetch}; print(c.getresponse().read())" > "$ALF_EVIDENCE/got"'),
        envelope({"cells": cells}),
    ]
    done = run_offline([ALF, "verify", TARGET], cwd=shop.repo, home=home, **{cli: walk * 2})
    assert done.returncode == 0, done.stdout + done.stderr
    shown = matrix.read(shop.store, KEY)
    off, on = (history.artefact(shop.store, KEY, shown.cell(0, state).evidence[0]) for state in (0, 1))
    assert '"total": 100' in off and '"total": 90' in on
    assert [job.fresh for job in jobs.of_run(shop.store, KEY) if job.kind == "agent"] == [True, False]


@pytest.mark.timeout(900)
def test_a_milestones_failure_becomes_an_issue_whose_fix_is_verified_with_it(shop, site):
    site.adopt(shop, forge=site.name, poll="2s")
    for title in ("Coupons", "Receipts"):
        site.ticket(title, milestone="v1")
    shop.run(target="milestone:v1")
    shop.alf("verify", "milestone:v1", expect=3)
    (ask,) = [row for row in shop.board().rows if row.flag == "ASK"]
    shop.script("developer", "any", {"write": {"features/receipt.py": MENDED}})
    shop.alf("approve", ask.key)
    shop.alf("run")
    assert "Verified" in shop.alf("verify", "milestone:v1").stdout and len(site.pulls()) == 3
