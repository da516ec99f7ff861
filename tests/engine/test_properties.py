"""The state machine and the scheduler, over seeded random histories."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from alf_tui.branches.work import Base, Work
from alf_tui.engine import moves
from alf_tui.engine.scheduler import Claim, grant
from alf_tui.engine.states import MOVES, State
from alf_tui.engine.workflow import Again, Lane, Result, Start, Stop
from alf_tui.store.runs import Status
from alf_tui.store.signals import Signal
from alf_tui.tickets.ticket import Ticket
from alf_tui.workflows.ticket import ATTEMPTS, ROUNDS, WORKFLOW
from alf_tui.workflows.ticket.data import Hold, TicketData


@given(st.randoms(use_true_random=False))
def test_a_ticket_walks_only_legal_moves_whatever_happens(random):
    data = TicketData(
        ticket=Ticket("1", "One", "01.md", "text", "text"),
        work=Work(base=Base(name="main", commit="0")),
        hold=Hold(says="held", tip="0", footing={}),
    )
    run = moves.begin(WORKFLOW, Start("ticket", "t/1", data), 0).run
    finished = Counter()  # since the person last set it off
    for _ in range(120):
        before, by_signal = run, False
        if run.status is Status.ACTIVE and random.random() > 0.03:
            step = WORKFLOW[run.step]
            run = moves.seat(WORKFLOW, run, 1 if step.needs == Lane else None).run
            # Mostly the outcomes that go on, so that the loops are spent.
            going = [
                name for name, edge in step.next.items() if isinstance(edge, str) or hasattr(edge, "counter")
            ]
            results = [Result(name) for name in [*going * 10, *step.next]] + [
                Again(),
                Again(at=1),
                Stop("died", "x"),
            ]
            result = random.choice(results)
            finished[run.step] += isinstance(result, Result)
            run = moves.finish(WORKFLOW, run, TicketData.model_validate(run.data), result, 0).run
        elif run.deadline:
            run = moves.expire(WORKFLOW, run, 1).run
        else:
            name = random.choice(run.accepts)
            run, by_signal = moves.receive(WORKFLOW, run, Signal(name, run.key), 0).run, name in WORKFLOW.on
            assert run.version > before.version
            finished.clear()
        assert by_signal or State(run.state) in MOVES[State(before.state)]
        assert (run.reason is not None) == (run.status is Status.PARKED)
        assert run.status is Status.ACTIVE or run.lane is run.seat is None
        assert run.status is not Status.ACTIVE or (run.visit > before.visit and not run.settled)
        assert run.status is before.status or run.version > before.version
        assert finished["review"] <= ROUNDS and finished["fix"] <= ATTEMPTS + ROUNDS - 1


claims = st.lists(
    st.tuples(
        st.sampled_from([Lane, Lane, Lane, "Guardian", "Verifier"]),
        st.booleans(),
        st.booleans(),
        st.integers(0, 4),
        st.sampled_from([None, 1, 2]),
    ),
    max_size=8,
).map(lambda rows: [Claim(str(key), *row) for key, row in enumerate(rows)])


@given(
    claims, st.integers(1, 5), st.integers(-1, 3), st.sets(st.integers(1, 2)), st.sets(st.just("Guardian"))
)
def test_the_scheduler_keeps_its_limits_and_wastes_no_lane(claims, lanes, budget, held, seats):
    granted = grant(claims, lanes=lanes, budget=budget, held=held, seats=seats)
    started = [claim for claim in claims if claim.key in granted]
    in_lanes = [claim for claim in started if claim.needs == Lane]
    numbers = [*held, *(granted[claim.key] for claim in in_lanes)]
    named = [*seats, *(claim.needs for claim in started if claim.needs != Lane)]
    room, fresh = min(lanes, 2), sum(not claim.drafted for claim in in_lanes)
    assert len(set(numbers)) == len(numbers) <= max(room, len(held)) and set(numbers) <= {1, 2}
    assert len(set(named)) == len(named) and fresh <= max(budget, 0)
    for left in (claim for claim in claims if claim.key not in granted):
        if left.needs != Lane:
            assert left.needs in named
        elif left.drafted or fresh < budget:
            assert len(numbers) >= room
            assert all((claim.begun, claim.chain) >= (left.begun, left.chain) for claim in in_lanes)
