"""`ours.py TASKS FOLDER COMMANDS` prints the seconds that the commands took. With 0 tasks, one caller blocks.

Each Turn is admitted against a budget and written back, and each of those is awaited until it is on the disk.
"""

import asyncio
import sys
import time

from turnledger import BudgetSet, BudgetView, GoalOpen, Ledger, TurnAdmit, TurnWriteback

WARM_UP = 1280


def block(ledger: Ledger, turns: int) -> None:
    agent = ledger.acting_as("agent:0")
    for _ in range(turns):
        turn = agent.send(TurnAdmit("g", reserve={"tokens": 8000})).result.turn
        agent.send(TurnWriteback("g", turn, "progress", usage={"tokens": 5200}))


async def gather(ledger: Ledger, turns: int, tasks: int) -> None:
    async def work(name: str) -> None:
        agent = ledger.aio.acting_as(name)
        for _ in range(turns // tasks):
            turn = (await agent.send(TurnAdmit("g", reserve={"tokens": 8000}))).result.turn
            await agent.send(TurnWriteback("g", turn, "progress", usage={"tokens": 5200}))

    await asyncio.gather(*(work(f"agent:{number}") for number in range(tasks)))


def main(tasks: int, folder: str, commands: int) -> None:
    with Ledger.init(folder, by="owner:bench") as ledger:
        ledger.send(BudgetSet("tokens", "tokens", 10**15))
        ledger.send(GoalOpen("g", "Measure", budgets=["tokens"]))
        for count in WARM_UP, commands:
            began = time.perf_counter()
            if tasks:
                asyncio.run(gather(ledger, count // 2, tasks))
            else:
                block(ledger, count // 2)
            seconds = time.perf_counter() - began
    with Ledger.open(folder) as ledger:
        assert ledger.view(BudgetView("tokens")).spent == (WARM_UP + commands) // 2 * 5200
        assert ledger.head().seq == 3 + WARM_UP + commands
    print(seconds)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
