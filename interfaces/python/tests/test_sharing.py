"""One ledger, several languages."""

import asyncio
import json
import os
import shutil
import subprocess
import uuid

import pytest
from conftest import PACKAGE, need, with_goal

import turnledger as t

TURNS = 150

PYTHON = """
    with Ledger.open(sys.argv[1], by="agent:python") as ledger:
        print("open")
        input()
        for _ in range(int(sys.argv[2])):
            with ledger.turn("g", reserve={"tokens": 10}) as turn:
                turn.report(usage={"tokens": 3})
"""
NODE = """
    import { once } from "node:events";
    import { Ledger } from "turnledger";
    const ledger = await Ledger.open(process.argv[1], { by: "agent:node" });
    console.log("open");
    await once(process.stdin, "data");
    for (let left = Number(process.argv[2]); left > 0; left--) {
      await ledger.turn("g", { reserve: { tokens: 10 } }, (turn) => turn.report({ usage: { tokens: 5 } }));
    }
    await ledger.close();
"""


def test_python_node_and_the_command_line_share_a_folder(folder, start):
    binary = need(os.environ.get("TURNLEDGER_BIN"), "the command line, as TURNLEDGER_BIN")
    node = need((PACKAGE / "../node/dist").exists() and shutil.which("node"), "the Node package")
    with_goal(t.Ledger.init(folder, by="owner:me")).close()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": PACKAGE / "../node"}

    # Python owns the folder, and leaves while the command line still has work, so there is a takeover too.
    python = start(PYTHON, folder, TURNS)
    assert python.stdout.readline() == "open\n"
    with (
        subprocess.Popen([node, "--input-type=module", "-e", NODE, folder, str(TURNS)], **pipes) as javascript,
        subprocess.Popen([binary, "--ledger", folder, "--by", "agent:cli", "apply"], **pipes) as cli,
    ):
        assert javascript.stdout.readline() == "open\n"
        for process in python, javascript:
            print(file=process.stdin, flush=True)
        for name in map(str, range(TURNS)):
            for op in (
                {"op": "turn.admit", "reserve": {"tokens": 10}},
                {"op": "turn.writeback", "outcome": "progress", "usage": {"tokens": 7}},
            ):
                print(json.dumps({"goal": "g", "turn": name, **op}), file=cli.stdin, flush=True)
                assert json.loads(cli.stdout.readline())["ok"]
            if name == str(TURNS - 10):
                python.wait()
    assert [process.wait() for process in (python, javascript, cli)] == [0, 0, 0]

    groups = t.Ledger.open(folder).view(t.SettlementsView(group_by="agent")).groups
    expected = {"agent:python": 3, "agent:node": 5, "agent:cli": 7}
    assert groups == {agent: {"tokens": tokens * TURNS, "turns": TURNS} for agent, tokens in expected.items()}
    report = t.replay(folder)
    assert (report.ok, report.records) == (True, 3 + 3 * 2 * TURNS)


def test_two_hosts_share_a_ledger_in_postgresql():
    server = need(os.environ.get("TURNLEDGER_TEST_POSTGRES"), "a server's URL, as TURNLEDGER_TEST_POSTGRES")
    url, admission = f"{server}?ledger=python_{uuid.uuid4().hex}", {"turn": "t", "reserve": {"tokens": 10}}

    async def rival():
        async with await t.AsyncLedger.open(url, by="owner:me") as other:
            with pytest.raises(t.ConflictError, match="may be running elsewhere"):
                async with other.turn("g", **admission):
                    pytest.fail("the body ran twice")

    with with_goal(t.Ledger.init(url, by="owner:me")) as ledger, ledger.turn("g", **admission) as turn:
        asyncio.run(rival())
        turn.report(usage={"tokens": 7})
    assert t.Ledger.open(url).view(t.BudgetView("tokens")).spent == 7
    assert t.replay(url).records == 5
