"""The ledger's events reach `logging`."""

import asyncio
import logging
from pathlib import Path

import pytest

from turnledger import AsyncLedger, GoalOpen, Ledger, Tick


def test_events_are_logged_and_users_text_is_not(tmp_path: Path, caplog: pytest.LogCaptureFixture) -> None:
    caplog.set_level(logging.DEBUG, "turnledger")
    with Ledger.init(tmp_path / "ledger", by="owner:me") as ledger:
        ledger.send(GoalOpen(goal="g", objective="Feed the zebra"))
    assert ("turnledger", logging.DEBUG, 'a connection is open method="init"') in caplog.record_tuples
    assert "zebra" not in caplog.text


def test_asyncio_logs_them_too(tmp_path: Path, caplog: pytest.LogCaptureFixture) -> None:
    async def work() -> None:
        async with await AsyncLedger.init(tmp_path / "ledger", by="owner:me"):
            assert "a connection is open" in caplog.text

    caplog.set_level(logging.DEBUG, "turnledger")
    asyncio.run(work())


def test_the_level_is_followed(caplog: pytest.LogCaptureFixture) -> None:
    for level, count in [(logging.WARNING, 0), (logging.DEBUG, 1), (logging.WARNING, 1)]:
        caplog.set_level(level, "turnledger")
        Ledger.in_memory().close()
        assert caplog.text.count("a connection is open") == count


def test_a_handler_may_use_a_ledger(caplog: pytest.LogCaptureFixture) -> None:
    class Ticking(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            ledger.send(Tick())

    with Ledger.in_memory(by="owner:me") as ledger:
        before = ledger.head().seq
        caplog.set_level(logging.DEBUG, "turnledger")
        handler = Ticking()
        logging.getLogger("turnledger").addHandler(handler)
        try:
            Ledger.in_memory().close()
        finally:
            logging.getLogger("turnledger").removeHandler(handler)
        assert ledger.head().seq > before
