"""Checked by mypy and never run: what the stub allows, and what it catches."""

from datetime import datetime, timedelta
from typing import assert_type

from turnledger import AsyncLedger, BudgetView, GoalOpen, Ledger, RefusedError, Status, Tick, TurnAdmit


async def allowed(ledger: Ledger, awaited: AsyncLedger) -> None:
    assert_type(ledger.send(TurnAdmit("g", ttl=timedelta(minutes=5), by="agent:a")).result.deadline, datetime)
    assert_type((await awaited.view(BudgetView("b", as_of=3))).spent, int)
    for outcome in ledger.batch([GoalOpen("g", "Ship it")]):
        if not isinstance(outcome, RefusedError):
            assert_type(outcome.result.status, Status)
    ledger.batch([GoalOpen("g", "Ship it"), Tick()])


def caught(ledger: Ledger) -> None:
    ledger.send(GoalOpen("g"))  # type: ignore[call-arg]
    ledger.send(BudgetView("b"))  # type: ignore[arg-type]
    with ledger.turn("g", reserv={"tokens": 1}) as turn:  # type: ignore[call-arg]
        turn.report(outcome="fine")  # type: ignore[arg-type]
