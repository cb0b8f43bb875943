"""The Turn helper: it admits, keeps alive, and always settles."""

from datetime import timedelta

import pytest
from conftest import eventually

import turnledger as t

RESERVE = {"tokens": 100, "cents": 9}


@pytest.mark.parametrize("raises", [False, True])
@pytest.mark.parametrize(
    ("reports", "debits", "estimated"),
    [
        ([], RESERVE, True),
        ([{}], RESERVE, True),
        ([{"tokens": 5, "cents": 1}, {"tokens": 7, "images": 2}], {"tokens": 12, "cents": 1, "images": 2}, False),
        ([{"tokens": 5}], {"tokens": 5, "cents": 9}, True),
        ([{"tokens": 5, "images": 2}], {"tokens": 5, "cents": 9, "images": 2}, True),
        ([{"tokens": 0, "cents": 0}], {}, False),
        ([{"tokens": 5}, "unknown"], RESERVE, True),
        ([{"tokens": 5}, {"tokens": None}], RESERVE, True),
        ([{"tokens": 500, "cents": 1}, "unknown"], {"tokens": 500, "cents": 9}, True),
    ],
)
def test_what_is_charged(ledger, reports, debits, estimated, raises):
    try:
        with ledger.turn("g", reserve=RESERVE) as turn:
            for usage in reports:
                turn.report(usage=usage)
            if raises:
                raise KeyboardInterrupt("hunter2")
    except KeyboardInterrupt:
        assert next(ledger.subscribe(5)).command.summary == "The body raised KeyboardInterrupt."
    else:
        assert not raises
    assert turn.settled == ledger.view(t.TurnView("g", turn.id))
    assert (turn.settled.debits, turn.settled.estimated) == (debits | {"turns": 1}, estimated or raises)
    assert turn.settled.outcome == ("no_progress" if raises else "progress")


@pytest.mark.parametrize("usage", [{"tokens": -1}, {"tokens": 1.5}, {"tokens": object()}])
def test_a_bad_report_raises_at_once_and_the_reservation_is_charged(ledger, usage):
    with pytest.raises(t.InvalidError, match="usage"), ledger.turn("g", reserve={"tokens": 100}) as turn:
        turn.report(usage={"tokens": 5})
        turn.report(usage=usage)
    assert (turn.settled.debits["tokens"], turn.settled.estimated) == (100, True)
    with pytest.raises(t.InvalidError, match="has ended"):
        turn.report(usage={"tokens": 5})


def test_a_mistake_in_another_field_loses_no_usage(ledger):
    with pytest.raises(t.InvalidError, match="outcome"), ledger.turn("g", reserve={"tokens": 100}) as turn:
        turn.report(usage={"tokens": 900}, outcome="done")
    assert (turn.settled.debits["tokens"], turn.settled.estimated) == (900, False)


def test_a_report_fills_in_the_writeback_and_an_extension_reserves_more(ledger):
    with ledger.turn("g", by="agent:a", reserve={"tokens": 100}, labels={"a": "1"}) as turn:
        turn.report(outcome="no_progress", labels={"b": "2"})
        assert turn.extend({"tokens": 50}).reserve["tokens"] == 150
        with pytest.raises(t.BudgetExhaustedError):
            turn.extend({"tokens": 10**9})
    assert (turn.settled.outcome, turn.settled.labels) == ("no_progress", {"a": "1", "b": "2"})
    assert turn.settled.debits["tokens"] == 150


def test_an_outcome_that_is_refused_is_raised_and_the_turn_is_paid_anyway(ledger):
    with pytest.raises(t.RefusedError), ledger.turn("g", reserve={"tokens": 100}) as turn:
        turn.report(usage={"tokens": 5}, outcome="blocked", blocker="b", evidence=["e"], proof=t.Proof("causal"))
    settled = ledger.view(t.TurnView("g", turn.id))
    assert (settled.outcome, settled.debits["tokens"]) == ("no_progress", 5)


@pytest.mark.parametrize(("own_usage", "charged"), [(None, 5), ({"tokens": 8}, 8)])
def test_a_body_may_write_its_own_turn_back(ledger, own_usage, charged):
    with ledger.turn("g", reserve={"tokens": 100}) as turn:
        ledger.send(t.TurnWriteback("g", turn.id, "progress", usage=own_usage))
        turn.report(usage={"tokens": 5})
    assert turn.settled.debits["tokens"] == charged
    assert not any(entry.refusal for entry in ledger.subscribe(timeout=0))


def test_a_turn_that_expired_is_settled_late(ledger):
    with ledger.turn("g", reserve={"tokens": 100}) as turn:
        ledger.send(t.Tick(at=turn.admission.deadline))
        with pytest.raises(t.TurnClosedError):
            turn.check()
        turn.report(usage={"tokens": 5})
    assert (turn.settled.late, turn.settled.debits["tokens"]) == (True, 5)


def test_a_monitor_that_was_not_polled_is_settled(ledger):
    ledger.send(t.TodoAdd("g", "watch", "Watch the build", class_="monitor", cadence="1h"))
    with ledger.turn("g", todo="watch", reserve={"tokens": 1}) as turn:
        pass
    assert turn.settled.settlement == "blocked"


def test_it_is_kept_alive_with_its_lease_and_a_hold_is_noticed(ledger):
    # The manual clock stands still, so that a slow machine cannot let the Turn expire.
    def sent(op):
        return [entry for entry in ledger.subscribe(2, timeout=0) if entry.command.op == op]

    ledger.batch([t.GoalOpen("h", "Ship it", leases="hard"), t.TodoAdd("h", "todo", "Do it")])
    with ledger.turn("h", by="agent:a", pick=True, ttl=timedelta(milliseconds=60)) as turn:
        eventually(lambda: len(sent("turn.extend")) >= 3 and len(sent("lease.renew")) >= 3)
        assert sent("turn.extend")[0].command.ttl == timedelta(milliseconds=60)
        turn.check()
        ledger.send(t.HoldPlace("h", "user", "Lunch"))
        with pytest.raises(t.HeldError):
            turn.check()
    assert turn.settled.settlement == "paid"


def test_closing_settles_a_running_turn(on_disk, folder):
    with pytest.raises(t.ClosedError), on_disk.turn("g", reserve={"tokens": 100}) as turn:
        turn.report(usage={"tokens": 5})
        on_disk.close()
    assert t.Ledger.open(folder).view(t.TurnView("g", turn.id)).debits["tokens"] == 5


def refuses_to_run(ledger, rule, **name):
    with pytest.raises(t.ConflictError) as raised, ledger.turn("g", reserve={"tokens": 1}, **name):
        pytest.fail("the body ran")
    assert raised.value.facts["rule"] == rule


@pytest.mark.parametrize("name", [{"turn": "t"}, {"key": "k"}])
def test_a_body_runs_once(on_disk, folder, name):
    with t.Ledger.open(folder, by="owner:me") as other:
        with on_disk.turn("g", reserve={"tokens": 1}, **name):
            refuses_to_run(on_disk, "turn_running", **name)
            refuses_to_run(other, "turn_running", **name)
        refuses_to_run(other, "no_longer_live", **name)


def test_a_turn_is_taken_up_only_once_its_helper_has_died(on_disk, folder, start):
    script = """
        with Ledger.open(sys.argv[1], by="owner:me").turn("g", turn="t", reserve={"tokens": 1}):
            print("running")
            input()
    """
    first = start(script, folder)
    assert first.stdout.readline() == "running\n"
    refuses_to_run(on_disk, "turn_running", turn="t")
    first.kill()
    first.wait()
    with on_disk.turn("g", turn="t", reserve={"tokens": 1}):
        pass
    assert on_disk.view(t.SettlementsView()).totals == {"tokens": 1, "turns": 1}
