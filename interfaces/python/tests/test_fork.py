"""After `fork` a ledger works or raises. Each script has a fresh interpreter, so that nothing else has used sled."""

import pytest

import turnledger as t


def test_an_inherited_handle_raises_and_leaves_the_parent_alone(folder, start):
    script = """
        import asyncio
        ledger = Ledger.init(sys.argv[1], by="owner:me")
        asyncio.run(ledger.aio.send(GoalOpen("g", "Ship it")))
        with ledger.turn("g", turn="t") as turn:
            if os.fork() == 0:
                for use in ledger.head, turn.check, lambda: asyncio.run(ledger.aio.send(Tick())):
                    try:
                        use()
                    except ForkedError as error:
                        print(error.code)
                sys.exit()  # It leaves the `with`, and runs what is registered for the exit.
            assert os.wait()[1] == 0
            print(ledger.view(TurnView("g", "t")).state)
        print(turn.settled.outcome)
    """
    assert start(script, folder).communicate()[0].split() == ["forked"] * 3 + ["admitted", "progress"]
    assert t.replay(folder).ok


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_workers_that_open_the_ledger_themselves_are_guests(folder, tmp_path, start, method):
    (tmp_path / "worker.py").write_text("""
from turnledger import Ledger
def work(folder, number):
    with Ledger.open(folder) as ledger, ledger.turn("g", by=f"agent:{number}") as turn:
        turn.report(usage={"tokens": 7})
    return turn.settled
""")
    script = """
        import multiprocessing, threading
        sys.path.append(sys.argv[3])
        from worker import work
        ledger = Ledger.init(sys.argv[1], by="owner:me")
        ledger.send(GoalOpen("g", "Ship it"))
        # The forks happen while other threads are waiting and writing.
        threading.Thread(target=lambda: list(ledger.subscribe()), daemon=True).start()
        writer = threading.Thread(target=lambda: [ledger.send(Tick()) for _ in range(300)])
        writer.start()
        with multiprocessing.get_context(sys.argv[2]).Pool(3, maxtasksperchild=2) as pool:
            settled = pool.starmap(work, [(sys.argv[1], number) for number in range(12)], 1)
        writer.join()
        print(sum(turn.debits["tokens"] for turn in settled), ledger.view(SettlementsView()).totals["tokens"])
    """
    assert start(script, folder, method, tmp_path).communicate()[0] == "84 84\n"


@pytest.mark.parametrize("ending", ["os.kill(os.getpid(), 9)", "ledger.close()"])
def test_a_child_that_outlives_its_parent_holds_nothing(folder, start, ending):
    script = f"""
        ledger = Ledger.init(sys.argv[1])
        print("open")
        input()
        if os.fork() == 0:
            print("forked")
            os._exit(len(sys.stdin.read()))
        {ending}
    """
    parent = start(script, folder)
    parent.stdout.readline()
    with t.Ledger.open(folder, by="owner:me") as guest:
        print(file=parent.stdin, flush=True)
        assert parent.stdout.readline() == "forked\n"
        parent.wait()
        assert guest.send(t.Tick()).seq == 2


def test_a_child_that_would_have_to_own_the_ledger_raises(folder, start):
    script = """
        Ledger.init(sys.argv[1]).close()
        if os.fork() == 0:
            for use in Ledger.open, replay, lambda place: Ledger.init(place + "-new"):
                try:
                    use(sys.argv[1])
                except ForkedError as error:
                    print(error.code)
            print(Ledger.in_memory().head().seq)
            sys.exit()
        os.wait()
        print(Ledger.open(sys.argv[1]).head().seq, os.path.exists(sys.argv[1] + "-new"))
    """
    assert start(script, folder).communicate()[0].split() == ["forked"] * 3 + ["1", "1", "False"]
