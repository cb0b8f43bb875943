"""An asyncio service with a monthly cap for each customer, and a report by label. The model is a fake.

Run it with no arguments for a temporary ledger, or give it a folder to keep one.
"""

import asyncio
import sys
import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime

from turnledger import AsyncLedger, BudgetExhaustedError, BudgetSet, GoalOpen, SettlementsView

MONTHLY_TOKENS = {"acme": 100_000, "globex": 6_000}
MAX_TOKENS = 1_000


@dataclass
class Completion:
    text: str
    tokens: int


async def fake_model(prompt: str) -> Completion:
    await asyncio.sleep(0.01)
    return Completion(prompt.upper(), 600)


async def enrol(ledger: AsyncLedger, customer: str, tokens: int) -> None:
    """Both commands are safe to send at every start."""
    owner = ledger.acting_as("owner:billing")
    await owner.send(BudgetSet(f"{customer}-monthly", "tokens", tokens, resets="month"))
    await owner.send(GoalOpen(customer, f"Serve {customer}", budgets=[f"{customer}-monthly"]))


async def handle(ledger: AsyncLedger, customer: str, feature: str, prompt: str) -> tuple[int, str]:
    """One request. However many run at once, their reservations never pass the cap."""
    labels = {"customer": customer, "feature": feature}
    try:
        async with ledger.turn(customer, reserve={"tokens": MAX_TOKENS}, labels=labels) as turn:
            completion = await fake_model(prompt)
            turn.report(usage={"tokens": completion.tokens})
    except BudgetExhaustedError as refusal:
        return 429, f"{refusal.message} Retry at {refusal.retry_at}."
    return 200, completion.text


async def main(folder: str) -> None:
    # A host may have many Turns open on one Goal, where an agent has one.
    async with await AsyncLedger.init(folder, by="host:api") as ledger:
        for customer, tokens in MONTHLY_TOKENS.items():
            await enrol(ledger, customer, tokens)
            features = ["chat", "search"] * 10
            responses = await asyncio.gather(*(handle(ledger, customer, feature, "hello") for feature in features))
            statuses = [status for status, _ in responses]
            print(f"{customer}: {statuses.count(200)} served, {statuses.count(429)} refused")

        month = datetime.now(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
        for label in ("customer", "feature"):
            report = await ledger.view(SettlementsView(since=month, group_by=f"label:{label}"))
            for value, totals in (report.groups or {}).items():
                print(f"{label}={value}: {totals['tokens']} tokens")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(sys.argv[1] if len(sys.argv) > 1 else scratch))
