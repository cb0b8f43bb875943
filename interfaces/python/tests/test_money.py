"""Dollars, as `Decimal` and otherwise."""

from decimal import Decimal

import pytest

import turnledger as t


def test_usd_means_exact_millionths_of_a_dollar(ledger):
    cap = ledger.send(t.BudgetSet("cap", "usd", Decimal("20"), all_goals=True)).result
    assert (cap.unit, cap.limit) == ("usd_micros", 20_000_000)
    assert ledger.send(t.BudgetGrant("cap", Decimal("8.20"), "Paid")).result.granted == 8_200_000
    with ledger.turn("g", reserve={"usd": Decimal("0.50"), "tokens": 9}) as turn:
        assert turn.extend({"usd": 1}).reserve["usd_micros"] == 1_500_000
        for dollars in [0.1, 0.2, Decimal("5E-7"), Decimal("0.0000005")]:
            turn.report(usage={"usd": dollars, "tokens": 1})
        turn.report(estimated=["usd"])
    books = ledger.view(t.SettlementsView())
    assert books.totals == {"usd_micros": 300_001, "tokens": 4, "turns": 1}
    assert books.estimated == {"usd_micros": 300_001}


@pytest.mark.parametrize("limit", ["12,50", Decimal("NaN"), Decimal("-1"), Decimal("0.0000001")])
def test_a_doubtful_limit_is_invalid(ledger, limit):
    with pytest.raises(t.InvalidError, match="limit"):
        ledger.send(t.BudgetSet("cap", "usd", limit))


def test_a_unit_named_usd_keeps_its_meaning(ledger):
    admit = t.TurnAdmit("g", reserve={"usd": 2, "tokens": 9})
    made, admitted = ledger.batch([t.BudgetSet("old", "usd", 5, all_goals=True), admit])
    assert made.result.unit == "usd"
    assert ledger.view(t.TurnView("g", admitted.result.turn)).reserve == {"usd": 2, "tokens": 9, "turns": 1}
    with pytest.raises(t.InvalidError, match="has a unit named usd"):
        ledger.send(t.TurnAdmit("g", reserve={"usd": Decimal("0.50")}))
