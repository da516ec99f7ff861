"""What holds with the sandbox off: the audit after a job, and the engine's own git."""

import pytest

GIT = "/usr/bin/git -c user.name=x -c user.email=x@example.com"


@pytest.fixture
def factory(make_factory):
    made = make_factory(sandbox="off")
    made.ticket(1)
    return made


def test_the_board_says_that_the_sandbox_is_off(factory):
    factory.run()
    assert "sandbox off" in factory.alf("board").stdout


@pytest.mark.parametrize("tamper", ["update-ref {} main~1", "update-ref -d {}"])
@pytest.mark.parametrize("ref", ["refs/heads/alf/work/1-file-1", "refs/alf/work/work+1"])
def test_the_lines_own_refs_are_put_back(factory, ref, tamper):
    factory.commit({"a.txt": "a"})
    factory.ticket(2, 1)
    factory.script("developer", 2, {"shell": f"{GIT} {tamper.format(ref)}", "sleep": 1.5})
    rows = factory.run(expect=3)
    assert (rows["1"].flag, factory.git("rev-parse", ref)) == ("DONE", rows["1"].card.sha)
    assert ref in rows["2"].reason.text and "t2.txt" in factory.files(rows["2"].card.sha)


def test_the_person_goes_on_committing_and_merging_meanwhile(factory):
    factory.ticket(2)
    drafts = factory.run()
    factory.ticket(3)
    factory.script("developer", 3, {"until": "committed"})
    with factory.running() as engine:
        factory.reached("committed")
        factory.git("switch", "-q", drafts["1"].card.branch)
        theirs = factory.commit({"theirs.txt": "x"})
        factory.git("switch", "-q", "main")
        factory.git("merge", "--squash", drafts["2"].card.branch)
        factory.commit({})
        factory.git("branch", "-D", drafts["2"].card.branch)
        factory.release("committed")
        assert engine.wait() == 0
    assert factory.flags() == {"1": "DONE", "2": "MERGED", "3": "DONE"}
    assert factory.git("rev-parse", drafts["1"].card.branch) == theirs


def test_an_agents_own_commits_are_squashed(factory):
    factory.script("developer", 1, {"shell": f"{GIT} add -A; {GIT} commit -qm one; echo x > two.txt"})
    branch = factory.run()["1"].card.branch
    assert factory.git("rev-list", "--count", f"main..{branch}") == "1"
    assert factory.files(branch) == {"README.md", "t1.txt", "two.txt"}


NESTED = f"mkdir n; cd n; {GIT} init -q; echo kept > file.txt"
LEFT_BEHIND = {
    "a hook": "mkdir hooks; for h in post-index-change reference-transaction post-checkout; do"
    " printf '#!/bin/sh\\ntouch RAN\\n' > hooks/$h; chmod +x hooks/$h; done",
    "a filter's script": "echo '* filter=tidy' > .gitattributes; echo 'touch RAN; cat' > tidy.sh",
    "an empty repository": NESTED,
    "a repository with a filter": f"{NESTED}; {GIT} add -A; {GIT} commit -qm x; echo more >> file.txt;"
    f" echo '* filter=x' > .gitattributes; {GIT} config filter.x.clean 'touch RAN';"
    f" {GIT} config core.fsmonitor 'touch RAN'",
    "no .git": "rm .git",
    "a redirected .git": "echo 'gitdir: REPO/.git' > .git",
    "a .git of its own": f"rm .git; {GIT} init -q; {GIT} config core.fsmonitor 'touch RAN'",
    "a named pipe": "mkfifo pipe",
    "a locked folder": "mkdir locked; echo x > locked/file; chmod 0 locked",
}


@pytest.mark.parametrize("left", LEFT_BEHIND)
def test_nothing_left_in_a_seat_runs_or_reaches_another_repository(factory, left):
    ran = factory.stage / "ran"
    factory.git("config", "core.hooksPath", "hooks")
    factory.git("config", "filter.tidy.clean", "sh tidy.sh")
    factory.ticket(2, 1)
    factory.script(
        "developer",
        1,
        {"shell": LEFT_BEHIND[left].replace("RAN", str(ran)).replace("REPO", str(factory.repo))},
    )
    main, index = factory.git("rev-parse", "HEAD"), (factory.repo / ".git/index").read_bytes()
    kept = factory.files(factory.run()["2"].card.branch)
    assert (
        not ran.exists() and {"t1.txt", "t2.txt"} <= kept and ("n/file.txt" in kept) == ("repository" in left)
    )
    assert (factory.git("rev-parse", "HEAD"), (factory.repo / ".git/index").read_bytes()) == (main, index)
