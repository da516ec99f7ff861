"""What a seat is given: setup, copied files, ports and variables."""
# ruff: noqa: F811

from alf_tui.store import jobs
from tests.journeys.lanes import meet
from tests.journeys.one_ticket import drafted, factory, hook, parked  # noqa: F401


def setups(factory, key):
    return [job.seat for job in jobs.of_run(factory.store, key) if job.kind == "setup"]


def test_setup_runs_once_a_seat_and_again_when_a_lock_file_changes(factory):
    factory.commit({"uv.lock": "one\n"})
    check = "cmp uv.lock deps/installed"
    factory.configure(lanes=1, setup="mkdir -p deps && cp uv.lock deps/installed", checks={"test": check})
    for ticket in (2, 3, 4):
        factory.ticket(ticket)
    factory.script("developer", 3, {"write": {"uv.lock": "two\n", "deps/installed": "two\n"}})
    factory.script("developer", 4, {"shell": "cp deps/installed t4.txt"})
    factory.run()
    assert [setups(factory, f"work/{ticket}") for ticket in (1, 2, 3, 4)] == [
        ["Developer", "Reviewer"],
        [],
        ["Reviewer"],
        ["Developer", "Reviewer"],
    ]
    assert factory.git("diff", "--name-only", "main", drafted(factory, 3)) == "uv.lock"
    assert factory.git("show", f"{drafted(factory, 4)}:t4.txt") == "one"


def test_a_failing_setup_starts_no_agent_and_is_tried_again_once_mended(factory):
    factory.configure(setup="echo No such package; false")
    assert "No such package" in parked(factory, "cannot_start")
    assert factory.calls("developer", 1) == []
    factory.configure(setup="true")
    factory.alf("unpark", 1)
    factory.run()
    drafted(factory)


def test_a_setup_that_the_developer_breaks_goes_back_to_the_developer(factory):
    factory.configure(setup="! grep -s nonesuch requirements.txt")
    takes = ({"write": {"requirements.txt": f"{name}\n"}} for name in ("nonesuch", "walrus"))
    factory.script("developer", 1, *takes)
    factory.run()
    assert "nonesuch" in factory.calls("developer", 1)[1]["prompt"]
    assert factory.git("show", f"{drafted(factory)}:requirements.txt") == "walrus"


def test_only_setup_gets_the_credentials_that_it_is_given(factory, monkeypatch):
    monkeypatch.setenv("NPM_TOKEN", "dummy-registry")
    monkeypatch.setenv("GH_TOKEN", "dummy-forge")
    factory.configure(
        setup='test "$NPM_TOKEN$GH_TOKEN" = dummy-registry',
        setup_credentials=["NPM_TOKEN"],
        checks={"test": 'test -z "$NPM_TOKEN"'},
    )
    hook(factory, "pre-commit", 'test -z "$NPM_TOKEN"')
    factory.script("developer", 1, {"shell": 'echo "[$NPM_TOKEN]" > t1.txt'})
    factory.run()
    assert factory.git("show", f"{drafted(factory)}:t1.txt") == "[]"


def test_copied_files_are_in_each_seat_and_in_no_draft(factory):
    factory.commit({".env.example": "A=\n", "conf/app.ini": "committed\n"})
    factory.write(
        {".env": "A=1\n", "conf/db.local": "db\n", "conf/app.ini": "dirty\n", "certs/a/b.pem": "b\n"}
    )
    check = "grep A=1 .env && cat conf/db.local certs/a/b.pem && grep committed conf/app.ini"
    factory.configure(copy=[".env*", "conf", "certs"], setup="test -e .env", checks={"test": check})
    write = {".env": "A=2\n", ".env.example": "A=\nB=\n", "conf/new.ini": "new\n"}
    factory.script("developer", 1, {"write": write})
    factory.run()
    assert factory.git("diff", "--name-only", "main", drafted(factory)).split() == [
        ".env.example",
        "conf/new.ini",
    ]
    assert (factory.repo / ".env").read_text() == "A=1\n"


def test_one_tickets_ignored_leftovers_do_not_reach_the_next(factory):
    check = "test ! -e built.local -a -e deps.local && mkdir checked.local $TMPDIR/checked __pycache__"
    check += " && touch run/pids/1 && mkdir empty"
    factory.configure(
        lanes=1,
        setup="touch deps.local; mkdir -p run/pids __pycache__; touch __pycache__/a.pyc",
        checks={"test": check},
    )
    factory.ticket(2)
    factory.script("developer", 1, {"write": {"t1.txt": "1\n", "built.local": "", "sub/deep.local": ""}})
    factory.script("developer", 2, {"shell": "find . -name '*.local' > t2.txt"})
    factory.run()
    assert factory.git("show", f"{drafted(factory, 2)}:t2.txt") == "./deps.local"
    assert "flaky" not in factory.body(2)


def test_each_seat_has_its_own_ports_and_variables(factory):
    factory.ticket(2)
    note = f'echo "$ALF_PORTS $URL" > {factory.stage}/calls/seat-$ALF_SEAT'
    factory.configure(env={"URL": "localhost:$ALF_PORT/${ALF_SEAT}"}, checks={"test": note})
    factory.script("developer", "any", {"shell": f"{note}; {meet(factory, 'building')}"})
    factory.run()
    taken = []
    for seat in ("Developer", "Developer-2", "Reviewer", "Reviewer-2"):
        ports, url = (factory.stage / f"calls/seat-{seat}").read_text().split()
        first, last = map(int, ports.split("-"))
        assert url == f"localhost:{first}/{seat}"
        taken += range(first, last + 1)
    assert len(set(taken)) == len(taken) == 200


def test_an_exclusive_check_never_runs_twice_at_once(factory):
    factory.ticket(2)
    log = factory.stage / "calls/e2e"
    alone = {"run": f"echo in >> {log}; sleep 0.5; echo out >> {log}", "exclusive": True}
    factory.configure(checks={"together": meet(factory, "checking"), "e2e": alone})
    factory.run()
    assert log.read_text().split() == ["in", "out", "in", "out"]
