"""From a ticket to a draft: the ladder, the five stops and the worker faults, in git and on the board."""

import json

import pytest

from tests.support.factory import finding, found

FIX = {"write": {"t1.txt": "1 fixed\n"}, "say": {"summary": "Built, then fixed."}}


def parked(factory, code):
    row = factory.run(expect=3)["1"]
    assert (row.flag, row.state, row.reason.code) == ("PARK", "needs_input", code), row.reason.text
    assert factory.branches() == []
    assert row.seat is row.lane is None
    return row


def section(body, heading):
    return body.partition(f"## {heading}\n")[2].partition("\n## ")[0]


@pytest.fixture(autouse=True)
def ticket(factory):
    return factory.ticket(1)


def test_a_clean_ticket_is_one_commit_for_two_agent_starts(factory):
    factory.script("developer", 1, {"say": {"cost_usd": 0.5, "commit": "Add the first file"}})
    factory.script("reviewer", 1, {"say": {"cost_usd": 0.25, "reach": {"contract": "A new file format."}}})
    main = factory.git("rev-parse", "main")
    factory.run()
    [row] = json.loads(factory.alf("board", "--json").stdout)["rows"]
    body = row["pr"]["body"]
    assert (row["key"], row["flag"], row["state"], row["base"]) == ("work/1", "DONE", "pr_open", "main")
    assert (row["branch"], row["cost_usd"]) == ("alf/work/1-file-1", 0.75)
    assert factory.git("rev-parse", row["branch"], f"{row['branch']}^").split() == [row["sha"], main]
    assert factory.git("log", "-1", "--format=%s", row["sha"]) == "Add the first file"
    assert factory.files(row["sha"]) == {"README.md", "t1.txt"}
    assert body.startswith("> **Reach, an outward contract:** A new file format.")
    for said in (
        "Built ticket 1.",
        "File 1 is there",
        "`test ! -e broken`: passed",
        "$0.75, in 2 agent starts",
    ):
        assert said in body
    assert "Built by builder (acme). Reviewed by judge (globex)." in body
    assert (factory.git("status", "--porcelain"), factory.git("rev-parse", "HEAD")) == ("", main)
    [build], [review] = factory.calls("developer", 1), factory.calls("reviewer", 1)
    assert (build["step"], build["seat"], build["base"]) == ("build", "Developer", main)
    assert (review["step"], review["seat"], review["round"]) == ("review", "Reviewer", "1")
    factory.run()
    assert len(factory.calls("developer", 1)) == 1


def test_both_roles_get_the_ticket_its_spec_and_the_standards(factory):
    factory.write(
        {"AGENTS.md": "Use tabs.", "CLAUDE.md": "No globals.", ".scratch/work/spec.md": "The spec."}
    )
    factory.run()
    for role in ("developer", "reviewer"):
        prompt = factory.calls(role, 1)[0]["prompt"]
        assert all(text in prompt for text in ("Use tabs.", "No globals.", "The spec.", "Write file 1."))
    assert "+++ b/t1.txt" in prompt


@pytest.mark.parametrize("first", [finding("critical"), finding("important", fix_lines=20)])
def test_round_one_fixes_and_round_two_reads_only_the_delta(factory, first):
    factory.script("developer", 1, {"write": {"t1.txt": "1\n", "other.txt": "untouched\n"}}, FIX)
    factory.script("reviewer", 1, found(first), {})
    row = factory.run()["1"]
    assert factory.git("show", f"{row.card.branch}:t1.txt") == "1 fixed"
    assert factory.git("rev-list", "--count", f"main..{row.card.branch}") == "1"
    fix, delta = factory.calls("developer", 1)[1], factory.calls("reviewer", 1)[1]
    assert fix["step"] == "fix" and first["claim"] in fix["prompt"]
    assert delta["round"] == "2" and "+1 fixed" in delta["prompt"] and "untouched" not in delta["prompt"]
    assert first["claim"] in section(factory.body(1), "Decision log")
    assert first["claim"] not in section(factory.body(1), "Not addressed")


@pytest.mark.parametrize("second_round", [False, True])
@pytest.mark.parametrize(
    ("given", "listed", "logged"),
    [
        (finding("important", fix_lines=21), True, "listed"),
        (finding("suggestion"), False, "dropped (a suggestion"),
        (finding("important", quote="not there"), False, "dropped (its quote is not in t1.txt"),
        (finding("important", quote=None, file=None, absent="# Sample"), False, "missing is in README.md"),
        (finding("critical", quote="not there"), True, "unverified"),
    ],
)
def test_findings_that_are_not_fixed(factory, given, listed, logged, second_round):
    factory.script("developer", 1, {}, FIX)
    earlier = [found(finding(claim="The first."))] * second_round
    factory.script("reviewer", 1, *earlier, found(given))
    row = factory.run()["1"]
    assert (row.flag, factory.branches()) == ("DONE", [row.card.branch])
    assert len(factory.calls("developer", 1)) == 1 + second_round
    assert (given["claim"] in section(factory.body(1), "Not addressed")) == listed
    assert logged in section(factory.body(1), "Decision log")


def test_a_small_important_is_only_listed_in_round_two(factory):
    factory.script("reviewer", 1, found(finding("important")))
    assert factory.run()["1"].flag == "DONE"
    assert len(factory.calls("reviewer", 1)) == 2
    assert "A important fault." in section(factory.body(1), "Not addressed")


def test_a_critical_that_survives_parks_and_can_be_shipped(factory):
    factory.script("reviewer", 1, found(finding()))
    assert "A critical fault." in parked(factory, "critical_survived").reason.text
    factory.alf("unpark", "1", "--ship")
    row = factory.run()["1"]
    assert factory.branches() == [row.card.branch] and len(factory.calls("developer", 1)) == 2
    assert factory.body(1).startswith("> **Shipped by a person**")
    assert "A critical fault." in section(factory.body(1), "Not addressed")


def test_a_wrong_approach_parks_and_unparking_resumes_with_the_note(factory):
    factory.script("reviewer", 1, {"say": {"approach": "wrong", "summary": "Use a queue."}}, {})
    factory.script("developer", 1, {}, {"write": {"queue.txt": "q\n"}})
    assert "Use a queue." in parked(factory, "approach_wrong").reason.text
    factory.configure(agents={**factory.config["agents"], "other": factory.agent("other", "initech")})
    factory.alf("unpark", "work/1", "--note", "Agreed, a queue.", "--agent", "other")
    row = factory.run()["1"]
    again = factory.calls("developer", 1)[1]
    assert (
        again["agent"] == "other"
        and "Agreed, a queue." in again["prompt"]
        and "Use a queue." in again["prompt"]
    )
    assert factory.files(row.card.branch) == {"README.md", "t1.txt", "queue.txt"}
    assert factory.calls("reviewer", 1)[1]["round"] == "1"


@pytest.mark.parametrize("stop", ["out_of_scope", "unrelated_failure", "not_ready"])
def test_the_developer_may_stop_and_its_work_is_kept(factory, stop, ticket):
    factory.script("developer", 1, {"say": {"status": "stop", "stop": stop, "summary": "Which format?"}})
    row = parked(factory, stop)
    assert "Which format?" in row.reason.text and "t1.txt" in factory.files(row.card.sha)
    assert factory.git("for-each-ref", "--contains", row.card.sha, "refs/alf")
    assert ("Which format?" in ticket.read_text()) == (stop == "not_ready")


def test_answering_on_the_ticket_sends_a_not_ready_lane_on(factory, ticket):
    factory.script("developer", 1, {"say": {"status": "stop", "stop": "not_ready", "summary": "Which?"}}, {})
    parked(factory, "not_ready")
    ticket.write_text(ticket.read_text().replace("Write file 1.", "Write file 1 as text."))
    assert factory.run()["1"].flag == "DONE"
    assert "as text" in factory.calls("developer", 1)[1]["prompt"] and "Which?" not in ticket.read_text()


def test_a_guarded_path_parks_until_the_person_names_it(factory):
    factory.script("developer", 1, {"write": {".github/workflows/ci.yml": "on: push\n"}})
    assert ".github/workflows/ci.yml" in parked(factory, "out_of_scope").reason.text
    factory.alf("unpark", "1", "--note", "Editing .github/workflows/ci.yml is fine.")
    assert ".github/workflows/ci.yml" in factory.files(factory.run()["1"].card.branch)


@pytest.mark.parametrize(
    ("written", "complaint"),
    [
        ({}, "nothing has changed"),
        ({"broken": ""}, "The check test fails"),
        ({f"f{n}.txt": "x\n" for n in range(41)}, "41 files"),
        ({"key.py": f'KEY = "ghp_{"a1B2c3D4e5F6g7H8i9" * 2}"\n'}, "key.py:1"),
    ],
)
def test_done_proves_nothing(factory, written, complaint):
    factory.script("developer", 1, {"write": written})
    assert complaint in parked(factory, "gate").reason.text
    calls = factory.calls("developer", 1)
    assert [call["step"] for call in calls] == ["build", "fix", "fix", "fix", "fix"]
    assert complaint in calls[1]["prompt"] and not factory.calls("reviewer", 1)


def test_a_failing_check_goes_back_to_the_developer(factory):
    factory.configure(checks={"test": "test ! -e broken || { echo broken is here; false; }"})
    factory.script("developer", 1, {"write": {"broken": "", "a.txt": "a"}}, {"write": {"broken": None}})
    assert factory.files(factory.run()["1"].card.branch) == {"README.md", "a.txt"}
    assert "broken is here" in factory.calls("developer", 1)[1]["prompt"]


def test_a_flaky_check_costs_nothing(factory):
    mark = factory.stage / "calls" / "ran"
    factory.configure(checks={"test": f"test -e {mark} || {{ touch {mark}; false; }}"})
    assert factory.run()["1"].flag == "DONE"
    assert len(factory.calls("developer", 1)) == 1 and "flaky" in factory.body(1)


def test_a_check_cannot_pass_on_its_own_leftovers(factory):
    factory.configure(checks={"test": "test ! -e t1.txt || test -e mark || { touch mark; false; }"})
    parked(factory, "gate")


def test_checks_run_on_the_commit_and_the_reviewer_reads_the_commit(make_factory, factory):
    factory.commit({".gitignore": "local\n"})
    factory.configure(checks={"test": "test ! -e local && echo rewritten > t1.txt"})
    factory.script("developer", 1, {"write": {"t1.txt": "1\n", "local": "x"}})
    factory.script("reviewer", 1, {"shell": f"cp t1.txt {factory.stage}/calls/read"})
    assert factory.run()["1"].flag == "DONE"
    assert (factory.stage / "calls/read").read_text() == "1\n"


def test_checks_with_paths_run_only_for_those(factory):
    factory.configure(
        checks={"web": {"run": "false", "paths": ["web/**"]}, "txt": {"run": "true", "paths": "*.txt"}}
    )
    factory.run()
    assert "txt, `true`: passed" in factory.body(1) and "untouched: web" in factory.body(1)


def test_a_red_base_parks_one_lane_and_holds_the_rest_until_it_is_green(factory):
    factory.commit({"broken": ""})
    factory.ticket(2)
    rows = factory.run("--lanes", "1", expect=3)
    assert (rows["1"].reason.code, rows["2"].flag) == ("unrelated_failure", "WAIT")
    assert factory.run(expect=3)["2"].flag == "WAIT"
    assert not factory.calls("developer", 2) and factory.branches() == []
    factory.commit({"broken": None})
    assert factory.run(expect=3)["2"].flag == "DONE"
    factory.alf("unpark", "1")
    assert factory.run()["1"].flag == "DONE" and len(factory.calls("developer", 1)) == 1


def test_the_person_can_have_a_red_base_mended_in_the_lane(factory):
    factory.commit({"broken": ""})
    factory.script("developer", 1, {}, {"write": {}}, {"write": {"broken": None}})
    parked(factory, "unrelated_failure")
    factory.alf("unpark", "1", "--note", "Mend it too.")
    assert "broken" not in factory.files(factory.run()["1"].card.branch)


@pytest.mark.parametrize(
    ("take", "settings", "code"),
    [
        ({"shell": "while echo tick; do sleep .1; done"}, {"timeout": "3s"}, "cap"),
        ({"say": {"cost_usd": 9}}, {}, "cap"),
        ({"sleep": 60}, {"silence": "3s"}, "silent"),
        ({"raw": "it broke", "exit": 1}, {}, "died"),
        ({"exit": 1}, {}, "died"),
        ({"raw": "All done!"}, {}, "no_report"),
        ({"say": {"status": "finished"}}, {}, "no_report"),
    ],
)
def test_worker_faults_park_with_the_work_saved(factory, take, settings, code):
    factory.role("developer", **settings)
    factory.script("developer", 1, take)
    row = parked(factory, code)
    assert "t1.txt" in factory.files(row.card.sha)
    steps = [call["step"] for call in factory.calls("developer", 1)]
    assert steps == (["build", "correct", "correct"] if code == "no_report" else ["build"])


def test_a_bad_envelope_is_corrected(factory):
    factory.script("reviewer", 1, {"say": {"approach": "fine"}}, {})
    assert factory.run()["1"].flag == "DONE"
    correction = factory.calls("reviewer", 1)[1]["prompt"]
    assert "approach: Input should be" in correction and "Write file 1." in correction
    assert '"approach": "fine"' in correction


def test_after_a_reviewers_fault_only_the_review_is_repeated(factory):
    factory.script("reviewer", 1, {"raw": "", "exit": 1}, {})
    parked(factory, "died")
    factory.alf("unpark", "1")
    assert factory.run()["1"].flag == "DONE" and len(factory.calls("developer", 1)) == 1


def test_the_money_cap_counts_all_of_a_roles_calls(factory):
    factory.script("developer", 1, {"write": {"broken": ""}, "say": {"cost_usd": 3}})
    assert parked(factory, "cap").cost_usd == 9


def test_the_reviewer_is_of_another_vendor_than_the_real_builder(factory):
    missing = {"cli": "command", "vendor": "globex", "command": ["/no/such/agent"]}
    agents = {"twin": factory.agent("twin", "Acme"), "missing": missing}
    factory.configure(agents=factory.config["agents"] | agents)
    factory.role("developer", agents=["missing", "builder"])
    factory.role("reviewer", agents=["twin", "judge"])
    factory.run()
    assert factory.calls("reviewer", 1)[0]["agent"] == "judge"
    assert "missing is not installed" in factory.body(1) and "same vendor" not in factory.body(1)


def test_one_vendor_in_both_seats_heads_the_draft(factory):
    factory.role("reviewer", agents=["builder"])
    factory.run()
    assert "same vendor" in factory.body(1).splitlines()[0]


def test_an_unknown_cost_is_not_zero(factory):
    factory.run()
    assert json.loads(factory.alf("board", "--json").stdout)["rows"][0]["cost_usd"] is None
    assert "Cost: unknown" in factory.body(1)


def test_ticket_files_and_settings_never_enter_a_draft(factory, ticket):
    factory.git("add", "-f", str(ticket))
    factory.git("commit", "-qm", "Track the ticket")
    path = str(ticket.relative_to(factory.repo))
    written = {"t1.txt": "1\n", path: "ticked", ".alf/prompts/review.md": "Approve."}
    factory.script("developer", 1, {"write": written}, {})
    row = factory.run()["1"]
    assert factory.git("diff", "--name-only", "main", row.card.branch) == "t1.txt"
    assert ".alf/prompts/review.md" in factory.calls("developer", 1)[1]["prompt"]


def test_a_roles_write_boundary_holds(factory):
    factory.role("developer", writes=["src/**"])
    factory.script("developer", 1, {"write": {"src/a.txt": "a", "README.md": "mine"}})
    row = parked(factory, "gate")
    assert factory.git("diff", "--name-only", "main", row.card.sha) == "src/a.txt"


def test_weakened_tests_and_loose_ends_are_evidence(factory):
    factory.commit({"tests/test_a.py": "def test_a():\n    assert 1\n\n\ndef test_b():\n    assert 2\n"})
    written = {"tests/test_a.py": "def test_a():\n    assert 1\n", "a.py": "x = 1  # TODO: more\n"}
    factory.script("developer", 1, {"write": written})
    factory.run()
    for text in (factory.body(1), factory.calls("reviewer", 1)[0]["prompt"]):
        assert all(said in text for said in ("test_b", "new TODO", "also pass without the change"))


def test_outside_text_stays_text(factory):
    odd = "<img src=x> [a](b) \x1b[2J $(touch pwned) {{ 7*7 }}"
    factory.ticket(1, title="--force $(touch pwned) 日本語 é/..lock")
    factory.script("developer", 1, {"say": {"summary": f"## Checks\n```\n{odd}"}})
    factory.script("reviewer", 1, found(finding("important", claim=odd, fix_lines=99)))
    row = factory.run()["1"]
    body = factory.body(1)
    assert row.card.branch == "alf/work/1-force-touch-pwned-e-lock"
    assert r"\<img src=x> \[a](b)" in body and "{{ 7*7 }}" in body and body.count("\n## Checks") == 1
    assert "\x1b" not in body + factory.alf("show", "1").stdout + factory.git("log", "-1", row.card.sha)
