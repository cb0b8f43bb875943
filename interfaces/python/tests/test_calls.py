"""Commands, views, previews and batches, and the values that cross."""

import dataclasses
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone
from types import MappingProxyType

import pytest

import turnledger as t

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def test_a_receipt_has_native_values_and_typed_events(ledger):
    at = datetime(2027, 3, 2, 18, 0, 0, 250_000, tzinfo=timezone(timedelta(hours=9)))
    receipt = ledger.send(t.TurnAdmit("g", turn="t", reserve={"tokens": 5}, ttl=timedelta(seconds=90.5), at=at))
    assert (receipt.seq, receipt.at, receipt.replayed) == (4, at, False)
    assert receipt.result == t.Admission("t", at + timedelta(seconds=90.5), False)
    [event] = receipt.events
    assert isinstance(event, t.TurnAdmittedEvent)
    assert (event.type, event.reserve, event.todo) == ("turn.admitted", {"tokens": 5, "turns": 1}, None)
    assert ledger.view(t.PolicyView()).turn_ttl == timedelta(minutes=45)
    assert pickle.loads(pickle.dumps(receipt)) == receipt
    assert dataclasses.asdict(receipt)["result"]["turn"] == "t"


def test_a_refusal_is_an_exception_of_its_code(ledger):
    ledger.send(t.BudgetSet("hourly", "turns", 1, window="1h", all_goals=True))
    with ledger.turn("g", reserve={"tokens": 1}):
        pass
    with pytest.raises(t.BudgetExhaustedError) as raised:
        ledger.send(t.TurnAdmit("g", reserve={"tokens": 1}))
    for error in raised.value, pickle.loads(pickle.dumps(raised.value)):
        assert (error.code, error.retry_at, error.seq) == ("budget_exhausted", EPOCH + timedelta(hours=1), 7)
        assert error.next.startswith("Try again at") and error.next in str(error)
        assert error.facts["budget"] == "hourly"
    with pytest.raises(t.NotFoundError):
        ledger.view(t.CardView("nothing"))


def circular():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        (t.TurnAdmit("g", ttl=timedelta(hours=25)), "ttl: must be at most 24h"),
        (t.TurnAdmit("g", ttl=timedelta(seconds=-1)), "ttl: must be a duration"),
        (t.TurnAdmit("g", ttl=60), "ttl: "),
        (t.TurnAdmit("g", reserve={"tokens": 2**53}), "reserve.tokens: "),
        (t.TurnAdmit("g", reserve={"tokens": 2**200}), "reserve: tokens: is too large"),
        (t.TurnAdmit("g", reserve={"tokens": True}), "reserve.tokens: "),
        (t.TurnAdmit("g", reserve={1: 1}), "reserve: must have strings as its keys"),
        (t.TurnAdmit("g", capabilities=circular()), "nested too deeply"),
        (t.TurnAdmit(object()), "goal: cannot be a object"),
        (t.Tick(at=datetime(2027, 1, 1)), "at: must be an RFC 3339 time with a zone"),
        (t.GoalOpen("h", "half a pair \ud800"), "objective: .*surrogate"),
        (
            t.GoalOpen("h", "Tune", loop=t.LoopSettings(baseline=float("nan"))),
            "loop: baseline: must be a finite number",
        ),
        (t.CardView("g"), "this is a view"),
    ],
)
def test_bad_input_names_its_field_and_records_nothing(ledger, command, problem):
    with pytest.raises(t.InvalidError, match=problem):
        ledger.send(command)
    assert ledger.head().seq == 3


def test_text_and_names_stay_as_they_were_given(ledger):
    text, labels = 'é 🦀 "\\ \n 2027-01-01T00:00:00Z', {"at": "1970-01-01T00:00:00Z", "class_": "90s"}
    ledger.send(t.GoalOpen("h", text, criteria=("one", "two")))
    ledger.send(t.TurnAdmit("h", turn="t", labels=MappingProxyType(labels)))
    ledger.send(t.TodoAdd("h", "todo", "Approve", class_="user_gate"))
    assert ledger.view(t.CardView("h")).objective == text
    assert ledger.view(t.TurnView("h", "t")).labels == labels
    assert ledger.view(t.TodoView("h", "todo")).class_ == "user_gate"


def test_totals_past_64_bits_are_exact():
    ledger, most = t.Ledger.in_memory(by="owner:me"), 2**53 - 1
    ledger.send(t.GoalOpen("g", "Ship it"))
    for name in map(str, range(2051)):
        ledger.batch([t.TurnAdmit("g", turn=name), t.TurnWriteback("g", name, "progress", usage={"nano": most})])
    assert ledger.view(t.SettlementsView()).totals["nano"] == 2051 * most > 2**64


def test_a_preview_writes_nothing(ledger):
    assert ledger.preview(t.GoalStop("g")).status == "stopped"
    with pytest.raises(t.ForbiddenError):
        ledger.acting_as("agent:a").preview(t.GoalStop("g"))
    assert ledger.head().seq == 3


def test_a_batch_returns_refusals_and_sends_nothing_if_any_is_invalid(ledger):
    opened, refused = ledger.batch([t.GoalOpen("h", "Ship it"), t.GoalStop("h", by="agent:a")])
    assert opened.result.status == "active" and isinstance(refused, t.ForbiddenError)
    with pytest.raises(t.InvalidError, match=r"objective.*command 1"):
        ledger.batch([t.GoalOpen("i", "Ship it"), t.GoalOpen("j", " ")])
    assert (ledger.head().seq, ledger.batch([])) == (5, [])


def test_only_init_makes_a_ledger_and_a_closed_one_says_so(folder):
    with pytest.raises(t.PlaceError) as raised:
        t.Ledger.open(folder)
    assert raised.value.code == "no_ledger" and not folder.exists()
    with t.Ledger.init(folder, clock="manual") as ledger:
        assert ledger.send(t.Tick(by="host:h", at=EPOCH + timedelta(days=1))).at.day == 2
        other = ledger.acting_as("host:h")
    ledger.close()
    with pytest.raises(t.ClosedError):
        other.send(t.Tick())
    assert t.Ledger.open(folder).head().seq == 2


def test_threads_keep_exact_totals(on_disk):
    def work(number):
        with on_disk.turn("g", by=f"agent:{number}", reserve={"tokens": 10}) as turn:
            turn.report(usage={"tokens": 7})

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(200)))
    assert on_disk.view(t.SettlementsView()).totals == {"tokens": 1400, "turns": 200}


def test_a_subscription_follows_the_journal_and_ends_with_the_ledger(ledger):
    ledger.batch([t.Tick()] * 600 + [t.GoalStop("g", by="agent:a")])
    entries = list(ledger.subscribe(timeout=0))
    assert [entry.seq for entry in entries] == list(range(1, 605))
    assert entries[0].command is None and entries[2].result.status == "active"
    assert entries[2].command == t.GoalOpen("g", "Ship it", budgets=["tokens"])
    assert (entries[-1].by, entries[-1].refusal.code) == ("agent:a", "forbidden")

    following = ledger.subscribe(605)
    threading.Timer(0.15, ledger.send, [t.GoalStop("g")]).start()
    assert next(following).events[0].goal == "g"
    threading.Timer(0.05, ledger.close).start()
    assert list(following) == []


def test_the_wait_on_the_agenda_ends_on_a_change_or_at_its_timeout(ledger):
    known = ledger.view(t.AgendaView())
    began = datetime.now()
    assert ledger.wait_for_agenda(known, timeout=0.05) == known
    assert datetime.now() - began >= timedelta(seconds=0.05)
    threading.Timer(0.15, ledger.send, [t.GoalOpen("h", "Ship it")]).start()
    assert [item.goal for item in ledger.wait_for_agenda(known).runnable] == ["g", "h"]
    assert len(ledger.wait_for_agenda(known).runnable) == 2


def test_a_signal_ends_a_wait(start):
    script = """
        import signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            next(Ledger.in_memory().subscribe(2))
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert start(script).communicate()[0] == "interrupted\n"


def test_replay_and_the_regression_kit(ledger, tmp_path):
    export, baseline = tmp_path / "export.jsonl", tmp_path / "baseline.jsonl"
    assert ledger.export(export) == ledger.head()
    with pytest.raises(t.PlaceError, match="exists"):
        t.regression.record(export, export)
    assert ledger.export(export, replace=True).seq == 3
    assert t.replay(ledger).ok and t.verify(export).head == ledger.head().hash
    assert t.regression.trace(export).steps == t.regression.trace(ledger).steps != []
    assert t.regression.record(export, baseline).records == 3
    assert t.regression.compare(ledger, baseline, strict=True).ok

    baseline.write_text(baseline.read_text().replace('"active"', '"stopped"'))
    assert "card.status" in [change.field for change in t.regression.compare(export, baseline).differences]
    with pytest.raises(t.PlaceError, match="read only"):
        t.Ledger.open(export).send(t.Tick(by="host:h"))
    with pytest.raises(t.PlaceError, match="missing"):
        t.regression.compare(ledger, tmp_path / "missing")
    export.write_text(export.read_text().replace("Ship it", "Sink it"))
    assert not t.verify(export).ok and t.verify(export).findings[0].severity == "fault"
