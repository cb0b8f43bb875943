"""A LangGraph graph whose model calls are admitted and settled. It revises a draft until its budget says no.

It needs `pip install langgraph`. The model is a fake that reports usage as a real chat model does.
"""

import itertools
import tempfile
from typing import Literal

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from turnledger import BudgetSet, BudgetView, GoalOpen, Ledger, RefusedError

USAGE = {"input_tokens": 900, "output_tokens": 300, "total_tokens": 1200}
model = GenericFakeChatModel(messages=(AIMessage(f"Draft {n}", usage_metadata=USAGE) for n in itertools.count(1)))


def main(ledger: Ledger) -> None:
    ledger.send(BudgetSet("essay", "tokens", 5000))
    ledger.send(GoalOpen("essay", "Write the essay", budgets=["essay"]))

    def write(state: MessagesState) -> Command[Literal["review", "__end__"]]:
        try:
            with ledger.turn("essay", by="agent:writer", reserve={"tokens": 2000}, labels={"node": "write"}) as turn:
                reply = model.invoke(state["messages"])
                if reply.usage_metadata:  # Without a report, the reservation is charged as an estimate.
                    turn.report(usage={"tokens": reply.usage_metadata["total_tokens"]}, summary=reply.text)
        except RefusedError as refusal:
            return Command(update={"messages": [AIMessage(f"Stopped: {refusal.message}")]}, goto="__end__")
        return Command(update={"messages": [reply]}, goto="review")

    def review(state: MessagesState) -> MessagesState:
        return {"messages": [HumanMessage("Make it shorter.")]}

    graph = StateGraph(MessagesState).add_node(write).add_node(review)
    graph.add_edge(START, "write").add_edge("review", "write")
    for message in graph.compile().invoke({"messages": [HumanMessage("Write an essay.")]})["messages"]:
        print(f"{message.type}: {message.text}")
    print(f"Spent {ledger.view(BudgetView('essay')).spent} of 5000 tokens.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Ledger.init(folder, by="owner:me") as opened:
        main(opened)
