"""QA, the simplification and Security, and the docs after a merge."""

import json

import pytest

from alf_tui.store import history
from tests.support.factory import finding, found


def tried(result="pass", artefact="1.txt", shell='cat t1.txt > "$ALF_EVIDENCE/1.txt"'):
    criteria = [{"criterion": 1, "result": result, "saw": f"I saw it {result}.", "artefact": artefact}]
    return {"shell": shell, "say": {"criteria": criteria}}


def order(factory):
    roles = ("developer", "qa", "simplify", "reviewer", "security")
    calls = [call for role in roles for call in factory.calls(role, 1)]
    return [call["role"] for call in sorted(calls, key=lambda call: call["at"])]


@pytest.fixture
def risky(factory):
    path = factory.ticket(1)
    path.write_text(path.read_text().replace("**Blocked", "**Risk:** high\n\n**Blocked"))
    factory.script("qa", 1, tried())
    return factory


def test_a_ticket_of_no_stated_risk_costs_two_starts(factory):
    factory.ticket(1)
    factory.run()
    assert order(factory) == ["developer", "reviewer"]


def test_a_path_rule_and_a_level_choose_the_stages(factory):
    factory.ticket(1)
    factory.configure(risk={"high": ["t1.txt"]}, stages={"qa": "off", "simplify": "off"})
    factory.run()
    assert order(factory) == ["developer", "reviewer", "security"]


def test_a_high_risk_ticket_goes_through_every_stage(risky):
    risky.script("developer", 1, {"write": {"t1.txt": "1\n", "needless.txt": "x"}})
    risky.script("qa", 1, tried(shell='cat t1.txt > "$ALF_EVIDENCE/1.txt"; echo QA > t1.txt'))
    risky.script("simplify", 1, {"write": {"needless.txt": None}, "say": {"summary": "One file went."}})
    risky.script("security", 1, {"say": {"summary": "No input reaches it."}})
    row = risky.run()["1"]
    assert order(risky) == ["developer", "qa", "simplify", "reviewer", "security"]
    assert risky.files(row.card.branch) == {"README.md", "t1.txt"}
    assert risky.git("show", f"{row.card.branch}:t1.txt") == "1"
    assert history.artefact(risky.store, row.key, "qa/1.txt") == "1\n"
    for said in (
        "QA, before the simplification: passed. I saw it pass.",
        "One file went.",
        "No input reaches it.",
        "as security",
    ):
        assert said in risky.body(1)
    assert "needless" not in risky.calls("reviewer", 1)[0]["prompt"]


def test_a_failure_in_each_stage_sends_it_back(risky):
    risky.script("developer", 1, *({"write": {"t1.txt": f"1\n{n}\n"}} for n in "abc"))
    risky.script("qa", 1, tried("fail", shell='echo "HTTP 500" > "$ALF_EVIDENCE/1.txt"'), tried())
    risky.script("simplify", 1, {"write": {"broken": ""}})
    risky.script("reviewer", 1, found(finding("important", claim="Untidy.")), found())
    risky.script("security", 1, found(finding(claim="Anyone can read it.")), found())
    row = risky.run()["1"]
    assert order(risky) == [
        *("developer", "qa", "developer", "qa", "simplify", "reviewer", "security"),
        *("developer", "qa", "reviewer", "security"),
    ]
    _, second, third = (call["prompt"] for call in risky.calls("developer", 1))
    assert "HTTP 500" in second and "Anyone can read it." in third and "Untidy." in third
    assert "broken" not in risky.files(row.card.branch)
    assert "It was undone. The check test fails" in risky.body(1) and "as simplify" not in risky.body(1)
    assert "Attempt 2" not in risky.body(1)


def test_qa_and_the_checks_share_five_attempts(risky):
    risky.script("developer", 1, {"write": {"t1.txt": "1", "broken": ""}}, {"write": {"broken": None}}, {})
    risky.script("qa", 1, tried("fail"))
    reason = risky.run(expect=3)["1"].reason
    assert (reason.code, order(risky).count("developer"), order(risky).count("qa")) == ("gate", 5, 4)
    assert reason.text.startswith("QA finds a criterion unmet: File 1 is there")


def test_a_security_finding_that_survives_round_two_parks(risky):
    risky.script("security", 1, found(finding()))
    assert risky.run(expect=3)["1"].reason.code == "critical_survived"
    assert order(risky).count("security") == 2 and not risky.branches()


def test_no_draft_opens_while_security_has_not_reported(risky):
    risky.script("security", 1, {"raw": "", "exit": 1}, found())
    assert risky.run(expect=3)["1"].reason.code == "died" and not risky.branches()
    risky.alf("unpark", "1", "--agent", "builder")
    assert risky.run()["1"].flag == "DONE"
    assert [call["agent"] for call in risky.calls("security", 1)] == ["judge", "builder"]


@pytest.mark.parametrize(
    "take",
    [
        tried(shell="true"),
        tried(shell='touch "$ALF_EVIDENCE/1.txt"'),
        tried(shell='ln -s /etc/passwd "$ALF_EVIDENCE/1.txt"'),
        tried(artefact="/etc/passwd"),
        {"say": {"criteria": []}},
    ],
)
def test_a_pass_needs_its_evidence(risky, take):
    risky.script("qa", 1, take)
    assert risky.run(expect=3)["1"].reason.code == "gate" and order(risky) == ["developer", "qa", "qa", "qa"]


def test_a_simplification_that_died_half_way_is_undone_too(risky):
    risky.script("simplify", 1, {"write": {"half": ""}, "raw": "", "exit": 1})
    risky.run(expect=3)
    risky.alf("unpark", "1")
    assert "half" not in risky.files(risky.run()["1"].card.branch) and "It was undone" in risky.body(1)
    assert order(risky).count("developer") == 1


def merge(factory, ticket):
    factory.git("merge", "-q", "--no-edit", factory.rows()[ticket].card.branch)


def test_the_docs_follow_the_last_merge_once_and_touch_only_documents(factory):
    factory.configure(docs=True)
    factory.ticket(1), factory.ticket(2)
    edits = {"README.md": "# Two files\n", "t1.txt": "no", "AGENTS.md": "no", "docs/adr/1.md": "no"}
    edits |= dict.fromkeys(["CLAUDE.local.md", "skills/x/SKILL.md", "doc/adr/1.md", "docs/.site/c.js"], "no")
    factory.script("docs", "docs", {"write": edits}, {})
    factory.run()
    merge(factory, "1")
    assert "docs" not in factory.run()
    merge(factory, "2")
    row = factory.run()["docs"]
    assert factory.git("diff", "--name-only", "main", row.card.branch) == "README.md"
    assert "Built ticket 2." in factory.calls("docs", "docs")[0]["prompt"] and factory.calls(
        "reviewer", "docs"
    )
    merge(factory, "docs")
    factory.run()
    rows = json.loads(factory.alf("board", "--json").stdout)["rows"]
    assert {row["id"]: row["state"] for row in rows} == dict.fromkeys(("1", "2", "docs"), "done")


def test_docs_that_are_right_already_make_no_draft(factory):
    factory.configure(docs=True)
    factory.ticket(1)
    factory.run()
    merge(factory, "1")
    row = factory.run()["docs"]
    assert (row.state, row.says, factory.calls("reviewer", "docs")) == ("done", "nothing to change", [])


def test_the_board_names_a_stand_in(factory):
    absent = {"cli": "claude", "command": ["no-such-claude"]}
    factory.configure(agents={**factory.config["agents"], "absent": absent})
    factory.role("developer", agents=["absent", "builder"])
    factory.ticket(1)
    assert factory.run()["1"].says == "draft by builder" and "builder stands in" in factory.body(1)
