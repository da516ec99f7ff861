"""The stats and the leaks of histories that the real engine made, against figures worked out by hand."""

import json
import time

import pytest

from alf_tui.store import jobs
from tests.support.factory import finding, found

BUILD, REVIEW = {"say": {"cost_usd": 1}}, {"say": {"cost_usd": 0.25}}


def fix(files):
    return {"write": files, "say": {"cost_usd": 0.5}}


def faulty(number):
    fault = finding(file=f"t{number}.txt", quote=str(number), claim=f"File {number} has no header.")
    return found(fault, cost_usd=0.25)


def stats(factory):
    return json.loads(factory.alf("stats", "--json").stdout)


def part(found, expected):
    return {name: found[name] for name in expected}


def test_a_known_history(factory):
    """
    ticket  story                                       builder  judge  rounds  cost
    1       clean, merged                               1        1      1       1 + .25
    2       a check fails once, merged                  2        1      1       1 + .5 + .25
    3       a finding; then the draft is sent back      3        3      3       1 + .5 + .5 + .75
    4       a Critical survives, parked                 2        2      2       1 + 1 + .5
    5       `other`, unpriced, corrected; cancelled     (2)      1      1       .25 + ?
    6       not ready
    """
    factory.configure(agents={**factory.config["agents"], "other": factory.agent("other", "initech")})
    paths = {number: factory.ticket(number) for number in range(1, 7)}
    paths[5].write_text(paths[5].read_text().replace("**Blocked", "**Agent:** other\n\n**Blocked"))
    paths[6].write_text("# Vague\n")
    factory.script("developer", "any", BUILD)
    factory.script("reviewer", "any", REVIEW)
    factory.script("developer", 1, {**BUILD, "sleep": 0.5})
    factory.script(
        "developer", 2, {**BUILD, "write": {"t2.txt": "2\n", "broken": "x"}}, fix({"broken": None})
    )
    factory.script("developer", 3, BUILD, fix({"t3.txt": "3 fixed\n"}), fix({"t3.txt": "3 again\n"}))
    factory.script("reviewer", 3, faulty(3), REVIEW)
    factory.script("reviewer", 4, faulty(4))
    factory.script("developer", 5, {"raw": "No report."}, {})
    rows = factory.run(expect=3)
    for number in "12":
        factory.git("merge", "--no-edit", rows[number].card.branch)
    factory.alf("reject", "3", "--note", "Name the columns.")
    factory.alf("cancel", "5")
    factory.run(expect=3)

    got = stats(factory)
    expected = {
        "tickets": 5,
        "drafted": 4,
        "merged": 2,
        "closed": 1,
        "merge_rate": 0.5,
        "agent_starts_per_ticket": 3.6,
        "agent_calls_per_ticket": 3.6,
        "rounds_per_ticket": 1.6,
        "cost_usd": 8.5,
        "unpriced_calls": 2,
        "cost_per_drafted_usd": 2.125,
        "cost_per_merged_usd": 4.25,
        "tickets_by_calls": {"2": 1, "3": 2, "4": 1, "6": 1},
        "tickets_by_rounds": {"1": 3, "2": 1, "3": 1},
        "parks": {"critical_survived": 1, "not_ready": 1},
        "leaks": {"build": 4, "agent": 1, "review": 1, "ticket": 1},
    }
    assert part(got, expected) == expected
    columns = (
        "calls",
        "built",
        "first_time",
        "merged",
        "corrections",
        "sent_back",
        "cost_usd",
        "unpriced_calls",
    )
    assert {each["name"]: tuple(part(each, columns).values()) for each in got["agents"]} == {
        "builder": (8, 4, 1, 2, 0, 0, 6.5, 0),
        "judge": (8, 0, 0, 0, 0, 2, 2, 0),
        "other": (2, 1, 0, 0, 1, 0, None, 2),
    }
    stages = {each["name"]: each for each in got["stages"]}
    assert [stages[name]["cost_usd"] for name in ("build", "fix", "check", "review")] == [4, 2.5, 0, 2]
    ran = [job for number in paths for job in jobs.of_run(factory.store, f"work/{number}")]
    for name, stage in stages.items():
        seconds = sum(job.ended - job.started for job in ran if job.step == name)
        assert stage["seconds"] == pytest.approx(seconds, abs=1e-4)
    assert stages["build"]["seconds"] > 0.5
    assert [sum(day[name] or 0 for day in got["days"]) for name in ("cost_usd", "drafted", "merged")] == [
        8.5,
        4,
        2,
    ]

    shown = factory.alf("stats").stdout
    assert all(text in shown for text in ("$8.50+?", "$4.25+?", "50%", "cost of 2 agent calls is unknown"))
    traced = json.loads(factory.alf("retro", "--json").stdout)["leaks"]
    assert {(each["stage"], each["what"]): [case["key"] for case in each["cases"]] for each in traced} in [
        {
            ("build", "the review found faults"): order,
            ("build", "a check failed"): ["work/2"],
            ("build", "parked: a Critical finding survived"): ["work/4"],
            ("agent", "a report had to be corrected"): ["work/5"],
            ("review", "you sent a draft back"): ["work/3"],
            ("ticket", "parked: it was not ready"): ["work/6"],
        }
        for order in (["work/3", "work/4"], ["work/4", "work/3"])
    ]
    retro = " ".join(factory.alf("retro").stdout.split())
    for said in ("File 3 has no header.", "The check test fails", "work/3 Name the columns.", "JSON report"):
        assert said in retro


def test_with_no_history_nothing_is_made_up(factory):
    expected = {"drafted": 0, "cost_usd": 0, "agent_starts_per_ticket": None, "cost_per_merged_usd": None}
    assert part(stats(factory), expected) == expected
    assert "no figures yet" in factory.alf("stats").stdout
    assert "no stage has leaked" in factory.alf("retro").stdout
    assert "nothing to learn from" in factory.alf("retro", "--propose", expect=2).stderr


def test_a_wait_ends_with_the_command_and_an_unknown_cost_is_not_zero(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"say": {"status": "stop", "stop": "out_of_scope"}}, {})
    began = time.time()
    factory.run(expect=3)
    parked = time.time()
    assert stats(factory)["waiting_seconds"]["parked"] > 0
    asking = time.time()
    factory.alf("unpark", "1")
    asked = time.time()
    factory.run()
    drafted = time.time()
    got = stats(factory)
    [(sent,)] = factory.store.query("SELECT sent FROM signals WHERE name = 'unpark'")
    [(at,)] = factory.store.query("SELECT at FROM events WHERE kind = 'park'")
    assert began < at < parked < asking < sent < asked < drafted
    assert got["waiting_seconds"]["parked"] == pytest.approx(sent - at, abs=1e-4)
    assert 0 < got["waiting_seconds"]["drafts"] < time.time() - asked
    assert (got["cost_usd"], got["cost_per_drafted_usd"], got["unpriced_calls"]) == (None, None, 3)
    assert "$?" in factory.alf("stats").stdout


def test_a_new_ticket_under_a_merged_ones_number_counts_by_itself(factory):
    factory.ticket(1)
    factory.git("merge", factory.run()["1"].card.branch)
    assert factory.run()["1"].flag == "MERGED"
    path = factory.ticket(1, title="Another thing")
    path.write_text(path.read_text().replace("File 1 is there", "Another is there"))
    factory.script("developer", 1, {"write": {"another.txt": "x\n"}})
    assert factory.run()["1"].flag == "DONE"
    expected = {"tickets": 2, "drafted": 2, "merged": 1, "agent_starts_per_ticket": 2}
    assert part(stats(factory), expected) == expected


def test_the_deeper_stages_are_traced_and_security_is_no_round(factory):
    def tried(result):
        criteria = [{"criterion": 1, "result": result, "saw": f"I saw it {result}.", "artefact": "1.txt"}]
        return {"shell": 'echo seen > "$ALF_EVIDENCE/1.txt"', "say": {"criteria": criteria}}

    path = factory.ticket(1)
    path.write_text(path.read_text().replace("**Blocked", "**Risk:** high\n\n**Blocked"))
    factory.script("developer", 1, {}, fix({"t1.txt": "1 works\n"}), fix({"t1.txt": "1 is safe\n"}))
    factory.script("qa", 1, tried("fail"), tried("pass"))
    factory.script("simplify", 1, {"write": {"broken": "x"}})
    factory.script("security", 1, faulty(1), {})
    factory.run()
    roles = ("developer", "qa", "simplify", "reviewer", "security")
    expected = {
        "leaks": {"checks": 1, "review": 1, "simplify": 1},
        "rounds_per_ticket": 2,
        "agent_calls_per_ticket": sum(len(factory.calls(role, 1)) for role in roles),
    }
    assert part(stats(factory), expected) == expected
    assert "File 1 has no header." in " ".join(factory.alf("retro").stdout.split())
