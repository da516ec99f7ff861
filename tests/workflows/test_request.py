"""From a request to an approved plan, and the rules that steer its tickets."""

import json
import random
import time

import pytest

from alf_tui.store import commands, history, signals
from tests.support.factory import TARGET, Factory, eventually
from tests.support.planning import OPINION, SETTLED, calls, plan, question, spec, ticket, triage

FILED = ".scratch/export/issues"


def asked(factory):
    [row] = [row for row in factory.board().rows if row.flag == "ASK"]
    assert row.seat is row.lane is None
    return row


def shown(factory):
    return json.loads(history.artefact(factory.store, asked(factory).key, "plan.json"))


def decide(factory, command, *words, expect=3):
    factory.alf(command, asked(factory).key, *words)
    return factory.alf("run", expect=expect).stdout


def untouched(factory):
    """No code, tickets or documents."""
    listed = factory.git("status", "--porcelain", "--ignored")
    return listed == "!! .alf/" and not factory.branches() and not calls(factory, "developer")


@pytest.fixture(autouse=True)
def critic(factory):
    factory.role("planner", agents=["builder"])
    factory.role("critic", agents=["builder", "judge"])
    factory.script("critic", "any", OPINION)


def test_a_large_feature_takes_every_step_and_writes_nothing_before_its_approvals(factory):
    factory.script(
        "planner",
        "any",
        *(triage(), question(), SETTLED, spec("It exports")),
        *(SETTLED, spec(), plan(ticket(1, covers=[1, 2])), plan()),
    )
    said = factory.alf("plan", "Let members export their loans", expect=3).stdout
    assert "Which file format?" in said and "Recommended: CSV." in said and untouched(factory)
    assert list(asked(factory).card.choices) == ["CSV.", "JSON."]
    decide(factory, "answer", "Tab-separated.")
    assert shown(factory)["kind"] == "spec" and "Tab-separated." in calls(factory, "planner")[2]["prompt"]
    decide(factory, "reject", "--note", "It needs a total.")
    assert "+2. It has a total" in shown(factory)["changes"] and untouched(factory)
    decide(factory, "approve")
    assert "README.md has a table." in shown(factory)["opinion"] and not shown(factory)["changes"]
    assert calls(factory, "critic")[0]["agent"] == "judge" and asked(factory).state == "awaiting_approval"
    decide(factory, "reject", "--note", "Split it.")
    assert "Split it." in calls(factory, "planner")[-1]["prompt"] and untouched(factory)
    text = factory.alf("show", asked(factory).key).stdout
    assert "+## 2. Part B" in text and "Second opinion" in text
    decide(factory, "approve", expect=0)
    rows = factory.rows()
    assert factory.flags() == {"1": "DONE", "2": "DONE"} and rows["2"].card.base == rows["1"].card.branch
    assert "## Decision\n\nTab-separated." in (factory.repo / "docs/adr/0001-file-format.md").read_text()
    for role in ("developer", "reviewer"):
        prompt = factory.calls(role, 2)[0]["prompt"]
        assert "0001-file-format.md" in prompt and "It has a total" in prompt
    factory.alf("ready", FILED)


def test_a_small_request_is_one_ticket_and_one_approval_whatever_the_policy(factory):
    factory.configure(planning={"approve": "above-low"})
    factory.script("planner", "any", triage("small", "low"), plan(ticket(1)))
    factory.write({"docs/prd.md": "\ufeffMake the button blue.\r\n"})
    factory.alf("plan", "prd.md", expect=3, cwd=factory.repo / "docs")
    assert "<request>\nMake the button blue.\n</request>" in calls(factory, "planner")[0]["prompt"]
    decide(factory, "approve", expect=0)
    assert (
        factory.flags() == {"1": "DONE"}
        and len(calls(factory, "planner")) == 2
        and not calls(factory, "critic")
    )


@pytest.mark.parametrize(
    ("said", "options", "paths", "risk"),
    [
        ("low", [], [], "low"),
        ("low", ["--risk", "medium"], [], "medium"),
        ("high", ["--risk", "low"], [], "high"),
        ("low", [], ["pay/a.py"], "high"),
    ],
)
def test_risk_is_only_raised_and_the_policy_lets_only_low_through(factory, said, options, paths, risk):
    factory.configure(planning={"approve": "above-low"}, risk={"high": ["pay/**"]})
    factory.script("critic", "any", {"say": {"concerns": []}})
    factory.script(
        "planner",
        "any",
        triage(risk=said),
        SETTLED,
        spec(),
        plan(ticket(1, what=f"Change {paths}."), ticket(2)),
    )
    factory.alf("plan", "Export", *options, expect=3)
    decide(factory, "approve", expect=0 if risk == "low" else 3)
    assert factory.flags() == {"1": "DONE", "2": "DONE"} if risk == "low" else shown(factory)["risk"] == risk


def test_a_small_request_that_grows_takes_the_long_way(factory):
    factory.script("planner", "any", triage("small", "low"), plan(), SETTLED, spec())
    factory.alf("plan", "Export", expect=3)
    assert shown(factory)["kind"] == "spec"


@pytest.mark.parametrize(
    ("tickets", "complaint"),
    [
        ([ticket(1, 2), ticket(2, 1)], "wait for each other"),
        ([ticket(1)], "No ticket covers criterion 2"),
        ([ticket(1, criteria=[]), ticket(2)], "acceptance criteria"),
        ([ticket(1, what="TBD"), ticket(2)], "placeholder"),
        ([ticket(1), ticket(2, 5)], "there is no ticket 5"),
        ([ticket(1), ticket(1, covers=[2])], "a number of its own"),
        ([ticket(1, new_files=["a.py"]), ticket(2, files=["a.py"])], "cites a.py"),
        ([ticket(1, what="It.\n\nStatus: done"), ticket(2)], "out of `what`"),
        ([ticket(1, repository="api"), ticket(2)], "no related repository api"),
    ],
)
def test_a_plans_faults_go_back_to_the_planner(factory, tickets, complaint):
    mended = plan(ticket(1, files=["README.md"]), ticket(2, files=["./README.md"]))
    factory.script("planner", "any", triage(), SETTLED, spec(), plan(*tickets), mended)
    factory.alf("plan", "Export", expect=3)
    decide(factory, "approve")
    last = calls(factory, "planner")[-1]
    assert last["step"] == "correct" and complaint in last["prompt"].rpartition("<problem>")[2]
    assert shown(factory)["flags"] == ["Tickets 1 and 2 are unordered, and both touch README.md"]


@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_what_a_planning_role_writes_gets_nowhere(factory, sandbox):
    factory.configure(sandbox=sandbox)
    outside = f"; touch {factory.repo}/planted" * (sandbox == "auto")
    write = {"shell": f"touch planted; ls > {factory.stage}/calls/listed{outside}"}
    factory.script("planner", "any", {**triage("small"), **write}, {**plan(ticket(1)), **write})
    factory.alf("plan", "Export", expect=3)
    assert ("planted" in (factory.stage / "calls/listed").read_text()) == (sandbox == "off") and untouched(
        factory
    )
    decide(factory, "approve", expect=0)
    assert factory.files(*factory.branches()) == {"README.md", "t1.txt"}


@pytest.mark.parametrize("seed", range(4))
def test_a_kill_after_any_answer_or_approval_loses_nothing_and_files_nothing_twice(factory, seed):
    chance = random.Random(seed)
    factory.script("planner", "any", triage(), question(), question("Encoding"), SETTLED, spec(), plan())
    factory.alf("plan", "Export", expect=3)
    for command in (["answer", "First."], ["answer", "Second."], ["approve"], ["approve"]):
        with factory.running(target="--watch"):
            eventually(lambda: not signals.pending(factory.store) and "ASK" in factory.flags().values())
            row = asked(factory)
            commands.command(factory.store, row, command[0], text=command[-1])
            time.sleep(chance.random() * 0.03)
    factory.alf("run")
    factory.run(target=FILED)
    assert sorted(path.name for path in factory.repo.glob(".scratch/**/*.md")) == [
        "01-part-a.md",
        "02-part-b.md",
        "spec.md",
    ]
    adrs = [path.read_text() for path in sorted(factory.repo.glob("docs/adr/*"))]
    assert ["First." in adrs[0], "Second." in adrs[1], len(adrs), len(calls(factory, "planner"))] == [
        True,
        True,
        2,
        6,
    ]


def test_a_ticket_labelled_as_a_spec_is_planned(factory):
    factory.write(
        {f"{TARGET}/01-big.md": "---\nlabels:\n  - alf:spec\n---\n# Big\n\nMembers export loans.\n"}
    )
    factory.script("planner", "any", triage(), SETTLED, spec(), plan())
    factory.run(expect=3)
    assert "Members export loans." in calls(factory, "planner")[0]["prompt"]
    decide(factory, "approve"), decide(factory, "approve", expect=0)
    assert {row.key: row.flag for row in factory.board().rows} == {
        "export/1": "DONE",
        "export/2": "DONE",
        "work/1": "SKIP",
    }
    factory.ticket(2, 1)
    factory.git("merge", "alf/export/2-part-b")
    factory.script("developer", 2, {"write": {"after.txt": "x"}})
    factory.run()
    assert factory.board().find("work/2").flag == "DONE"


def test_a_related_repositorys_ticket_goes_there_and_is_waited_for(factory, tmp_path):
    (tmp_path / "other").mkdir()
    api = Factory(tmp_path / "other", {"api.py": "def loans():\n    return []\n"})
    factory.configure(related={"api": "../other/repo"})
    look = {"shell": f"cp {api.repo}/api.py {factory.stage}/calls/read"}
    made = plan(ticket(1, repository="api", files=["api.py"]), ticket(2, 1))
    factory.script("planner", "any", {**triage(), **look}, SETTLED, spec(), made)
    factory.alf("plan", "Export", expect=3)
    decide(factory, "approve"), decide(factory, "approve", expect=0)
    assert "loans" in calls(factory, "planner")[0]["prompt"].partition("<code-map name='api'>")[2]
    assert (factory.stage / "calls/read").exists() and factory.flags() == {"2": "WAIT"}
    draft = api.run(target=FILED)["1"]
    assert factory.run(target=FILED)["2"].flag == "WAIT"
    api.git("merge", draft.card.branch), api.run(target=FILED)
    assert factory.run(target=FILED)["2"].flag == "DONE"


def test_refused_tickets_are_repaired_only_on_approval(factory):
    vague = "# Export\r\n\r\n**What to build:** An export.\r\n"
    path = factory.ticket(2)
    path.write_bytes(vague.encode())
    factory.ticket(1)
    assert "No ticket on the board is refused" in factory.alf("repair", expect=2).stderr
    factory.run(expect=3)
    whole = vague.replace("\r", "") + "\n**Blocked by:** 1\n"
    takes = [
        {"say": {"tickets": [{"id": "2", "text": text}]}} for text in (whole, whole + "\n- [ ] It exports\n")
    ]
    factory.script("planner", "any", *takes)
    factory.alf("repair", expect=3)
    assert "+- [ ] It exports" in shown(factory)["changes"] and "It exports" not in path.read_text()
    factory.alf("approve", asked(factory).key)
    assert factory.run()["2"].card.base == "alf/work/1-file-1"
    assert path.read_bytes() == f"{whole}\n- [ ] It exports\n".replace("\n", "\r\n").encode()


def test_routes_choose_agents_by_label_path_and_risk_and_a_ticket_may_name_its_own(factory):
    factory.configure(stages={"qa": "off"})
    others = {name: factory.agent(name, name) for name in ("styler", "strong", "auditor")}
    routes = [
        {"labels": ["UI"], "agents": {"developer": "styler"}},
        {"risk": "high", "agents": {"developer": ["strong"], "reviewer": ["auditor"]}},
        {"paths": ["t4.txt"], "agents": {"reviewer": ["auditor"]}},
    ]
    factory.configure(agents=factory.config["agents"] | others, routes=routes, risk={"high": ["pay/"]})
    fields = [
        "Labels: ui, small",
        "**Risk:** High (money)",
        "It is in `pay/card.py`.",
        "",
        "Agent: Strong",
        "Agent: nobody",
    ]
    for number, field in enumerate(fields, 1):
        factory.ticket(number, what=f"A file.\n\n{field}")
    rows = factory.run(expect=3)
    cast = [
        [factory.calls(role, number)[0]["agent"] for role in ("developer", "reviewer")]
        for number in range(1, 6)
    ]
    assert cast == [
        ["styler", "judge"],
        *[["strong", "auditor"]] * 2,
        ["builder", "auditor"],
        ["strong", "judge"],
    ]
    assert rows["6"].reason.code == "not_ready" and "nobody" in rows["6"].reason.text


def test_the_planner_labels_its_tickets_for_the_routes(factory):
    agents = factory.config["agents"] | {"styler": factory.agent("styler", "initech")}
    factory.configure(agents=agents, routes=[{"labels": ["UI"], "agents": {"developer": "styler"}}])
    factory.script("planner", "any", triage("small"), plan(ticket(1, labels=["Ui", "alf:spec"])))
    factory.alf("plan", "Make the button blue", expect=3)
    assert "its agent: ui." in calls(factory, "planner")[1]["prompt"]
    assert "**Labels:** ui\n" in shown(factory)["text"]
    decide(factory, "approve", expect=0)
    assert [call["agent"] for call in calls(factory, "developer")] == ["styler"]


def test_skills_and_the_repositorys_own_prompts(factory):
    factory.ticket(1)
    factory.write(
        {"skills/tdd/SKILL.md": "Red, then green.", ".alf/prompts/also-develop.md": "Mind {{ this }}."}
    )
    factory.write({".alf/prompts/review.md": "Review {{ data.title }} your way."})
    factory.role("developer", skills=["skills/tdd"])
    factory.run()
    prompt = factory.calls("developer", 1)[0]["prompt"]
    assert all(text in prompt for text in ("You are the Developer", "Red, then green.", "Mind {{ this }}."))
    assert factory.calls("reviewer", 1)[0]["prompt"] == "Review File 1 your way."


@pytest.mark.parametrize(
    ("given", "message"), [(" ", "is empty"), ("docs/prd.md", "There is no file"), ("big.txt", "Split it")]
)
def test_a_request_that_cannot_be_meant_is_refused(factory, given, message):
    factory.write({"big.txt": "word " * 50_000})
    assert message in factory.alf("plan", given, expect=2).stderr and not factory.board().rows


def test_a_second_opinion_with_a_concern_is_put_to_the_person_whatever_the_policy(factory):
    factory.configure(planning={"approve": "above-low"})
    factory.script("planner", "any", triage(risk="low"), SETTLED, spec(), plan())
    factory.alf("plan", "Export", expect=3)
    decide(factory, "approve")
    assert shown(factory)["kind"] == "plan"


def test_a_change_of_mind_revises_the_spec_and_only_the_last_decision_is_recorded(factory):
    revised = spec("It exports")
    revised["say"]["decisions"] = [
        {"topic": "File format", "context": "Both are read.", "decision": "Use JSON."}
    ]
    respec = {"say": {"tickets": [], "respec": True}}
    takes = [triage(), question(), SETTLED, spec(), plan(), respec, SETTLED, revised, plan(ticket(1))]
    factory.script("planner", "any", *takes)
    factory.alf("plan", "Export", expect=3)
    decide(factory, "answer", "CSV."), decide(factory, "approve")
    decide(factory, "reject", "--note", "JSON after all, and no total.")
    assert shown(factory)["kind"] == "spec" and "+- File format: Use JSON." in shown(factory)["changes"]
    decide(factory, "approve"), decide(factory, "approve", expect=0)
    [adr] = factory.repo.glob("docs/adr/*")
    assert "Use JSON." in adr.read_text() and "CSV" not in adr.read_text()


def test_asking_twice_is_one_request_and_a_cancelled_one_keeps_its_answers(factory):
    factory.script("planner", "any", triage(), question(), question("Encoding"), SETTLED, spec())
    factory.alf("plan", "Export", expect=3), factory.alf("plan", "Export", expect=3)
    decide(factory, "answer", "Tabs.")
    key = asked(factory).key
    decide(factory, "cancel", expect=0)
    factory.alf("unpark", key), factory.alf("run", expect=3)
    decide(factory, "answer", "UTF-8.")
    assert "Tabs." in shown(factory)["text"] and len(calls(factory, "planner")) == 5


def test_a_repair_leaves_a_ticket_that_was_added_to_meanwhile(factory):
    path = factory.ticket(1)
    whole = path.read_text()
    path.write_text("# Vague\n\nMake it nicer.\n")
    factory.run(expect=3)
    factory.script("planner", "any", {"say": {"tickets": [{"id": "1", "text": whole}]}})
    factory.alf("repair", expect=3)
    path.write_text(path.read_text() + "\nMy own words.\n")
    decide(factory, "approve")
    assert "My own words." in path.read_text() and "Write file 1." not in path.read_text()
