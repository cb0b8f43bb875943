import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

from turnledger import BudgetSet, GoalOpen, Ledger

PACKAGE = Path(__file__).parent.parent
ENVIRONMENT = os.environ | {"PYTHONPATH": str(PACKAGE)}


def with_goal(ledger):
    ledger.send(BudgetSet("tokens", "tokens", 1_000_000))
    ledger.send(GoalOpen("g", "Ship it", budgets=["tokens"]))
    return ledger


@pytest.fixture
def ledger():
    """In memory, with the Goal `g` on the budget `tokens`."""
    with Ledger.in_memory(by="owner:me") as ledger:
        yield with_goal(ledger)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "ledger"


@pytest.fixture
def on_disk(folder):
    """As `ledger`, in `folder` and on the machine's clock."""
    with Ledger.init(folder, by="owner:me") as ledger:
        yield with_goal(ledger)


@pytest.fixture
def start():
    """Starts a script in an interpreter of its own, and kills it when the test is over."""
    started = []

    def start(script, *arguments):
        command = [sys.executable, "-uc", "import os, sys\nfrom turnledger import *\n" + textwrap.dedent(script)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([*command, *map(str, arguments)], env=ENVIRONMENT, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def need(thing, name):
    if not thing:
        (pytest.fail if os.environ.get("TURNLEDGER_NO_SKIP") == "1" else pytest.skip)(f"this needs {name}")
    return thing


def eventually(is_so):
    while not is_so():
        time.sleep(0.01)
