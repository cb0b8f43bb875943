"""The handle for asyncio."""

import os
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from typing import Any, Self, TypeVar, Unpack, cast

from ._link import Handle, Link, Place, Timeout, duration
from .errors import ClosedError, RefusedError
from .model import Agenda, Clock, Command, Entry, Head, Receipt, TurnOptions, View
from .turns import AsyncTurnHelper

T = TypeVar("T")


class AsyncLedger(Handle):
    """`Ledger` for asyncio. Nothing blocks the event loop, and tasks that write at the same time share one sync.

    Cancelling a call does not take its command back.
    """

    @classmethod
    async def init(cls, place: Place, *, by: str | None = None, clock: Clock = "system") -> Self:
        """As `Ledger.init`: opens the ledger, and makes it first if there is none."""
        link = Link()
        await link.submit("init", {"place": os.fspath(place), "clock": clock}, None)
        return cls(link, by)

    @classmethod
    async def open(cls, place: Place, *, by: str | None = None) -> Self:
        """As `Ledger.open`: opens a ledger or an export, and never makes one."""
        link = Link()
        await link.submit("open", {"place": os.fspath(place)}, None)
        return cls(link, by)

    async def send(self, command: Command[T]) -> Receipt[T]:
        """As `Ledger.send`: sends one command, and raises if it is refused."""
        return cast("Receipt[T]", await self._link.submit("send", command, self._by))

    async def preview(self, command: Command[T]) -> T:
        """As `Ledger.preview`: the result that a command would get."""
        return cast(T, await self._link.submit("preview", command, self._by))

    async def batch(self, commands: Iterable[Command[T]]) -> list[Receipt[T] | RefusedError]:
        """As `Ledger.batch`: sends commands in order, and returns each one's receipt or refusal."""
        return cast("list[Receipt[T] | RefusedError]", await self._link.submit("batch", list(commands), self._by))

    async def view(self, view: View[T]) -> T:
        """As `Ledger.view`: answers a view."""
        return cast(T, await self._link.submit("view", view, self._by))

    def turn(self, goal: str, **admission: Unpack[TurnOptions]) -> AsyncTurnHelper:
        """Runs the body of an `async with` as one Turn, which is settled even if the task is cancelled."""
        return AsyncTurnHelper(self._link, self._by, goal, admission)

    async def subscribe(self, start: int = 1, *, timeout: Timeout = None) -> AsyncIterator[Entry[Any]]:
        """As `Ledger.subscribe`: yields every record from `start` on, until closed or `timeout` passes with none."""
        with suppress(ClosedError):
            while page := await self._link.wait("records", {"start": start, "timeout": duration(timeout)}):
                start = page[-1].seq + 1
                for entry in page:
                    yield entry

    async def wait_for_agenda(self, known: Agenda, *, agent: str | None = None, timeout: Timeout = None) -> Agenda:
        """As `Ledger.wait_for_agenda`: the agenda once it differs from `known`, or as it is at the timeout."""
        return cast(Agenda, await self._link.wait("agenda", dict(known=known, agent=agent, timeout=duration(timeout))))

    async def head(self) -> Head:
        """The latest durable record."""
        return cast(Head, await self._link.submit("head", {}, None))

    async def export(self, file: Place, *, replace: bool = False) -> Head:
        """As `Ledger.export`: writes the journal to `file` as JSON Lines."""
        return cast(Head, await self._link.submit("export", {"file": os.fspath(file), "replace": replace}, None))

    async def close(self) -> None:
        """As `Ledger.close`. Calls that were already made are answered first."""
        await self._link.insist("close", {}, None)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
