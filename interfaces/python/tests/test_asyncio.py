"""The same ledger under asyncio."""

import asyncio
import os
import signal

import pytest

import turnledger as t


def test_many_tasks_keep_exact_totals(folder):
    async def work(ledger):
        for _ in range(10):
            async with ledger.turn("g", reserve={"tokens": 10}) as turn:
                await turn.check()
                await turn.extend({"tokens": 1})
                turn.report(usage={"tokens": 7})

    async def main():
        async with await t.AsyncLedger.init(folder, by="owner:me") as ledger:
            await ledger.batch([t.GoalOpen("g", "Ship it")])
            await asyncio.gather(*(work(ledger.acting_as(f"agent:{number}")) for number in range(64)))
            assert (await ledger.view(t.SettlementsView())).totals == {"tokens": 4480, "turns": 640}
            assert (await ledger.view(t.SettlementsView(as_of=2))).count == 0

    asyncio.run(main())
    assert t.replay(folder).ok


def test_each_task_gets_its_own_answer_and_closing_waits_for_them(ledger):
    async def main(ledger):
        calls = [ledger.send(t.GoalOpen("h", "Ship it")), ledger.send(t.GoalOpen("i", "")), ledger.send(object())]
        calls += [ledger.view(t.CardView("h")), ledger.preview(t.GoalStop("j")), ledger.head()]
        calls += [ledger.close(), ledger.send(t.Tick())]
        return [type(answer) for answer in await asyncio.gather(*calls, return_exceptions=True)]

    expected = [t.Receipt, t.InvalidError, t.InvalidError, t.Card, t.NotFoundError, t.Head, type(None), t.ClosedError]
    assert asyncio.run(main(ledger.aio)) == expected


@pytest.mark.parametrize(("moment", "tokens"), [("admission", None), ("body", 100), ("settlement", 5)])
def test_a_cancelled_task_settles_its_turn(ledger, moment, tokens):
    async def main():
        reached = asyncio.Event()

        async def work():
            if moment == "admission":
                reached.set()
            async with ledger.turn("g", turn="t", reserve={"tokens": 100}) as turn:
                reached.set()
                if moment == "body":
                    await asyncio.Future()
                turn.report(usage={"tokens": 5})

        task = asyncio.create_task(work())
        await reached.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    settled = ledger.view(t.TurnView("g", "t"))
    assert (settled.settlement, settled.debits.get("tokens")) == ("paid", tokens)


def test_waits_can_be_awaited_and_cancelled(ledger):
    async def main(ledger):
        known, records = await ledger.view(t.AgendaView()), ledger.subscribe(4)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(ledger.wait_for_agenda(known), 0.05)
        waits = asyncio.gather(ledger.wait_for_agenda(known), anext(records))
        await ledger.send(t.GoalStop("g"))
        agenda, entry = await waits
        assert (agenda.runnable, entry.seq) == ([], (await ledger.head()).seq)
        await ledger.close()
        assert [entry async for entry in records] == []

    asyncio.run(main(ledger.aio))


def test_the_loop_runs_while_the_owner_is_frozen(folder, start):
    owner = start("ledger = Ledger.init(sys.argv[1]); print('open'); input()", folder)
    owner.stdout.readline()

    async def main():
        ledger = await t.AsyncLedger.open(folder, by="owner:me")
        owner.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, owner.pid, os.WSTOPPED)
        calls = [ledger.send(t.Tick()), ledger.view(t.GoalsView()), ledger.head(), t.AsyncLedger.open(folder)]
        done, waiting = await asyncio.wait(map(asyncio.ensure_future, calls), timeout=0.2)
        assert not done
        owner.send_signal(signal.SIGCONT)
        await asyncio.gather(*waiting)

    asyncio.run(main())
