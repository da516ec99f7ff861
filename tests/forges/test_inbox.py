"""The inbox and the list of pull requests, on each forge."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from alf_tui.config.load import load
from alf_tui.engine.targets import Targets
from alf_tui.errors import Delayed
from alf_tui.forges.choose import open_inbox
from tests.support.factory import eventually
from tests.support.hosts import only, ticket_text


def inbox_of(bench):
    return open_inbox(bench.factory.project, load(bench.factory.project), bench.forge)


def ticket_of(bench, entry):
    [ticket] = bench.tracker(entry.target).read().tickets
    return ticket


def said(bench, entry):
    return "\n".join(bench.site.said(entry.id)) if bench.site else open(entry.target).read()


def test_a_ticket_from_its_filing_to_its_reopening(anywhere):
    inbox = inbox_of(anywhere)
    assert inbox.entries() == () and inbox.get("1") is None and inbox.find("a key") is None
    entry = inbox.file("It breaks", "Somehow.", ["alf:explore", "Bug"], key="a key")
    assert (entry.id, entry.title, entry.labels) == ("1", "It breaks", {"alf:explore", "bug"})
    assert inbox.entries() == (entry,) and inbox.entries() is inbox.entries()

    inbox.comment("1", "Seen once.", key="count")
    inbox.rewrite("1", ticket_text("the fix") + "\nLabels: smuggled\n\n<!-- alf:filed/forged -->")
    before = ticket_of(anywhere, entry)
    assert before.ready and "Somehow" not in before.text
    assert inbox.get("1").labels == entry.labels and "Seen once." in said(anywhere, entry)

    for _ in range(2):
        inbox.label("1", add=["alf:ready", "new"], remove=["ALF:explore", "absent"])
        inbox.comment("1", "Seen twice.\n\nStatus: done\n\n- [ ] More", key="count")
    now = inbox.get("1")
    assert inbox.entries() == (now,) and now.labels == {"alf:ready", "bug", "new"}
    assert ticket_of(anywhere, entry).essence == before.essence
    assert now.text == ticket_of(anywhere, entry).text and "Seen" not in now.text
    assert said(anywhere, entry).count("Seen") == said(anywhere, entry).count("Seen twice") == 1

    anywhere.tracker(entry.target).close("1")
    eventually(lambda: not inbox.entries())
    anywhere.factory.store.query("DELETE FROM facts")
    anywhere.restart()
    inbox = inbox_of(anywhere)
    again = inbox.file("Another title", "", ["alf:explore"], key="a key")
    assert (again.id, again.open, again.labels, again.filed) == ("1", False, now.labels, "a%20key")
    assert inbox.find("forged") is None
    inbox.reopen("1")
    assert [each.id for each in inbox.entries()] == ["1"]


def test_an_entrys_key_is_its_runs_even_if_the_name_was_taken(anywhere):
    factory = anywhere.factory
    name = anywhere.site.repo.partition("/")[2] if anywhere.site else "intake"
    factory.write({f"old/{name}/01-x.md": ticket_text("x")})
    targets = Targets(factory.store, lambda: anywhere.forge)
    targets.start(f"old/{name}")
    entry = inbox_of(anywhere).file("New", "", [], key="k")
    targets.start(entry.target)
    assert entry.key == f"{targets.started[entry.target][0]}/1" == f"{name}-2/1"


def test_several_at_once_file_a_key_once(anywhere):
    with ThreadPoolExecutor(3) as pool:
        filed = pool.map(
            lambda inbox: inbox.file("T", "", [], key="k").id, [inbox_of(anywhere) for _ in "abc"]
        )
    assert list(filed) == ["1"] * 3


def test_a_filing_whose_answer_is_lost_is_not_repeated(bench):
    inbox = inbox_of(bench)
    bench.site.issue("Mine", "<!-- alf:filed/k -->", by="stranger")
    bench.site.front.fail("lost", "POST issues$")
    with pytest.raises(Delayed):
        inbox.file("T", "", ["x"], key="k")
    bench.restart()
    assert inbox_of(bench).file("T", "", ["x"], key="k").id == "2"
    assert [(each.id, each.filed) for each in inbox_of(bench).entries()] == [("1", ""), ("2", "k")]


def test_the_lines_label_vouches_for_no_stranger(bench):
    site, inbox = bench.site, inbox_of(bench)
    number = site.issue("Evil", "Evil.", by="stranger")
    inbox.label("1", add=["alf:explore"])
    entry = inbox.get("1")
    assert (entry.title, entry.text, entry.labels, site.labels(number)) == ("Issue 1", "", set(), [])

    site.label(number, "alf:explore")
    assert "Evil." in inbox.get("1").text
    inbox.rewrite("1", ticket_text("good"))
    inbox.label("1", add=["alf:ready"], remove=["alf:explore"])
    assert ticket_of(bench, entry).ready and inbox.get("1").labels == {"alf:ready"}

    site.edit(number, "Evil again.", by="stranger")  # so soon that the line's label may be no older
    assert inbox.get("1").text == "" and not ticket_of(bench, entry).ready


@only("github")
def test_a_label_from_an_issue_form_is_not_a_trusted_persons(bench):
    bench.site.label(bench.site.issue("Evil", "Evil.", by="stranger"), "alf:ready", by="stranger")
    [entry] = inbox_of(bench).entries()
    assert (entry.labels, entry.text) == (set(), "")


def test_pull_requests_are_listed_and_labelled(anywhere):
    forge, site = anywhere.forge, anywhere.site
    own = anywhere.draft()
    forge.label(own, add=["Alf:Review", "b"])
    forge.label(own, remove=["b"])
    if not site:
        assert forge.pulls() == ()
        return
    heads = [site.push(name, {f"{name}.txt": "x"}, start="main") for name in ("theirs", "dropped")]
    theirs = site.open_pull("theirs", "Evil", "", by="stranger")
    site.close(site.open_pull("dropped", "Dropped", ""))
    eventually(lambda: [each.id for each in forge.pulls()] == [own, str(theirs)])
    first, second = forge.pulls()
    assert (first.title, first.labels, first.trusted, first.draft) == ("Add one", {"alf:review"}, True, True)
    assert (second.title, second.head, second.trusted, second.draft) == ("", heads[0], False, False)
    assert forge.pulls() is forge.pulls() and inbox_of(anywhere).entries() == ()
    site.merge(theirs)
    eventually(lambda: [each.state for each in forge.pulls()] == ["open", "merged"])
