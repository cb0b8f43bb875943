"""Requests to a model, booked as calls within a Turn."""

import asyncio
from types import SimpleNamespace

import pytest

from turnledger import AsyncLedger, BudgetExhaustedError, BudgetView, GoalOpen, InvalidError

REQUEST = {"model": "m", "max_tokens": 400, "messages": []}
ANSWER = {"id": "msg_1", "usage": {"input_tokens": 5, "output_tokens": 7}}
PRICES = ["m=0/10"]


class StatusError(Exception):
    def __init__(self, status_code):
        self.status_code = status_code


@pytest.mark.parametrize("answer", [ANSWER, ANSWER["usage"], SimpleNamespace(model_dump=lambda: ANSWER)])
def test_a_call_is_charged_its_answer(ledger, answer):
    with ledger.turn("g", free=["tokens"]) as turn, turn.call(REQUEST, prices=PRICES, labels={"step": "1"}) as call:
        call.report(answer)
    assert call.settled.debits == {"usd_micros": 70, "tokens": 12, "input_tokens": 5, "output_tokens": 7}
    assert (call.settled.within, call.settled.labels) == (turn.id, {"model": "m", "step": "1"})
    assert ledger.view(BudgetView("tokens")).spent == 12


@pytest.mark.parametrize(("raised", "micros"), [(StatusError(429), 0), (StatusError(504), 4000), (OSError(), 4000)])
def test_only_a_rejection_costs_nothing(ledger, raised, micros):
    with ledger.turn("g", free=["tokens"]) as turn:
        with pytest.raises(type(raised)), turn.call(REQUEST, prices=PRICES) as call:
            raise raised
        assert (call.settled.debits.get("usd_micros", 0), call.settled.estimated) == (micros, micros > 0)


def test_a_call_that_cannot_be_capped_does_not_begin(ledger):
    with ledger.turn("g", free=["tokens"]) as turn:
        with pytest.raises(InvalidError, match="no price"), turn.call(REQUEST):
            pytest.fail("it began")
        with pytest.raises(BudgetExhaustedError), turn.call({**REQUEST, "max_tokens": 2_000_000}, prices=PRICES):
            pytest.fail("it began")


def test_prices_come_from_the_folder_and_a_reservation_may_be_given(on_disk, folder):
    (folder / "prices.txt").write_text("m=1/1\n")
    reserve = {"tokens": 50, "usd": 0.01}
    with on_disk.turn("g", free=["tokens"]) as turn, turn.call({"model": "m"}, reserve=reserve) as call:
        call.report(ANSWER)
    assert (call.settled.reserve["usd_micros"], call.settled.debits["usd_micros"]) == (10_000, 12)
    assert call.settled.ref == "msg_1"


def test_an_agent_makes_calls_side_by_side():
    async def ask(turn):
        async with turn.call(REQUEST, prices=PRICES) as call:
            await asyncio.sleep(0)
            call.report(ANSWER)

    async def main():
        ledger = AsyncLedger.in_memory(by="owner:me")
        await ledger.send(GoalOpen("g", "Ship it"))
        async with ledger.turn("g", by="agent:a") as turn:
            await asyncio.gather(*(ask(turn) for _ in range(8)))
        return turn.settled

    assert asyncio.run(main()).call_debits["usd_micros"] == 8 * 70
