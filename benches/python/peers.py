"""`peers.py PEER FOLDER STEPS` prints the seconds that the steps took, after a warm-up.

Each peer is on SQLite with its own default settings, and does less than a ledger does: it checks no budget.
"""

import sqlite3
import sys
import time
from collections.abc import Callable
from typing import TypedDict

TOKENS = 5200
WARM_UP = 64


def timed(run: Callable[[int], int], steps: int) -> float:
    """`run` takes some durable steps, and returns the tokens that they come to."""
    assert run(WARM_UP) == WARM_UP * TOKENS
    began = time.perf_counter()
    total = run(steps)
    seconds = time.perf_counter() - began
    assert total == steps * TOKENS
    return seconds


def eventsourcing(database: str, steps: int) -> float:
    """One event saved for each command, on an aggregate that stays in memory."""
    from eventsourcing.application import Application
    from eventsourcing.domain import Aggregate, event

    class Budget(Aggregate):
        def __init__(self) -> None:
            self.spent = 0

        @event("Spent")
        def spend(self, tokens: int) -> None:
            self.spent += tokens

    application = Application(env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": database})

    def run(steps: int) -> int:
        budget = Budget()
        for _ in range(steps):
            budget.spend(TOKENS)
            application.save(budget)
        return budget.spent

    seconds = timed(run, steps)
    assert application.recorder.max_notification_id() == 2 + WARM_UP + steps
    return seconds


def langgraph(database: str, steps: int) -> float:
    """A graph of one node in a loop, whose checkpoint is written before the next step starts."""
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph import END, START, StateGraph

    class State(TypedDict):
        left: int
        spent: int

    graph = StateGraph(State)
    graph.add_node("spend", lambda state: {"left": state["left"] - 1, "spent": state["spent"] + TOKENS})
    graph.add_edge(START, "spend").add_conditional_edges("spend", lambda state: "spend" if state["left"] else END)
    compiled = graph.compile(checkpointer=SqliteSaver(sqlite3.connect(database, check_same_thread=False)))

    def run(steps: int) -> int:
        config = {"configurable": {"thread_id": str(steps)}, "recursion_limit": steps + 10}
        compiled.invoke({"left": steps, "spent": 0}, config, durability="sync")
        return compiled.get_state(config).values["spent"]

    return timed(run, steps)


def dbos(database: str, steps: int) -> float:
    """The steps of one workflow."""
    from dbos import DBOS

    url = f"sqlite:///{database}"
    DBOS(config={"name": "bench", "system_database_url": url, "run_admin_server": False, "log_level": "ERROR"})

    @DBOS.step()
    def spend() -> int:
        return TOKENS

    @DBOS.workflow()
    def run(steps: int) -> int:
        return sum(spend() for _ in range(steps))

    DBOS.launch()
    try:
        return timed(run, steps)
    finally:
        DBOS.destroy()


if __name__ == "__main__":
    peer = {"eventsourcing": eventsourcing, "langgraph": langgraph, "dbos": dbos}[sys.argv[1]]
    print(peer(f"{sys.argv[2]}/peer.sqlite", int(sys.argv[3])))
