"""Random tasks that trigger each other, on a world of tickets, labels and outcomes."""

from hypothesis import given
from hypothesis import strategies as st

from alf_tui.config.schema import Config
from alf_tui.config.tasks import Task
from alf_tui.engine import firing
from alf_tui.engine.data import Data
from alf_tui.engine.firing import Books
from alf_tui.engine.triggers import Clock, Failed, Outcome, PullOpened, TicketCreated, TicketLabelled
from alf_tui.engine.workflow import Code, End, Step, Workflow
from alf_tui.forges.inbox import Entry
from alf_tui.store.runs import Card, Reason, Run, Status

NAMES = "abcd"
TRIGGERS = [
    TicketCreated(),
    TicketLabelled("x"),
    TicketLabelled("y"),
    Failed(),
    PullOpened("line"),
    Clock("0 3 * * *"),
]
TRIGGERS += [Outcome(name, "ended") for name in NAMES]
EFFECTS = ["file", "file x", "label x", "label y", "unlabel x", "unlabel y", "fail", "draft"]
TASKS = st.lists(
    st.tuples(
        st.lists(st.sampled_from(TRIGGERS), min_size=1, max_size=3),
        st.lists(st.sampled_from(EFFECTS), max_size=2),
    ),
    min_size=1,
    max_size=len(NAMES),
)


class World:
    config, now = Config(), 1_800_000_000.0

    def __init__(self):
        self.labels, self.started, self.causes = {}, {}, {}

    def tickets(self):
        return [
            Entry(id, id, "", "", "text", frozenset(labels), True, id) for id, labels in self.labels.items()
        ]

    def runs(self):
        return list(self.started.values())

    def cause(self, *effects):
        return next(filter(None, map(self.causes.get, effects)), ())

    def act(self, name, effects, fired):
        for verb, _, label in (effect.partition(" ") for effect in effects):
            if verb == "file":
                number = str(len(self.labels) + 1)
                self.labels[number], self.causes[f"filed {number}"] = {label} - {""}, fired.chain
                self.causes[f"filed {number} {label}"] = fired.chain
            elif verb == "label":
                self.labels["1"].add(label)
                self.causes[f"ticket 1 {label}"] = fired.chain
            elif verb == "unlabel":
                self.labels["1"].discard(label)
        data = {"chain": fired.chain, "subject": fired.subject, "work": {"landed": None}}
        reason = Reason("died", "") if "fail" in effects else None
        card = Card(says="ended", pr=fired.key if "draft" in effects else None)
        self.started[fired.key] = Run(fired.key, name, "", "", data, Status.ENDED, reason=reason, card=card)


@given(TASKS, st.randoms(use_true_random=False))
def test_every_chain_ends_and_a_restart_repeats_nothing(tasks, chance):
    world, step = World(), [Step("do", Code(str), {"done": End()})]
    made = {
        name: (Workflow(name, Data, step, when=when), effects)
        for name, (when, effects) in zip(NAMES, tasks, strict=False)
    }
    stored = dict.fromkeys(made, "{}")

    def poll(*, killed=False):
        busy = False
        for name, (workflow, effects) in made.items():
            books = Books.model_validate_json(stored[name])
            for trigger in workflow.when:
                firing.notice(books, workflow, Task(), trigger, world)
            due = firing.release(books, Task(), world.now, world.started.get, ())
            stored[name], busy = books.model_dump_json(), busy or bool(books.queue)
            for each in () if killed else due:
                assert each.key not in world.started
                world.act(name, effects, each)
        return busy

    poll()
    world.labels["1"], world.now = {"x"}, world.now + 10 * 86400
    for _ in range(5):
        poll(killed=chance.random() < 0.5)
    assert not all(poll() for _ in range(30)), "it is still firing"
    for run in world.runs():
        assert len(set(run.data["chain"])) == len(run.data["chain"])
    for name, (workflow, _) in made.items():
        strokes = [run for run in world.runs() if run.workflow == name and not run.data["subject"]]
        assert len(strokes) == any(isinstance(each, Clock) for each in workflow.when)
