"""The handle for code that blocks."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Self, TypeVar, Unpack, cast

from ._link import Handle, Link, Place, Timeout, duration
from .asynchronous import AsyncLedger
from .errors import ClosedError, RefusedError
from .model import Agenda, Clock, Command, Entry, Head, Receipt, TurnOptions, View
from .turns import TurnHelper

T = TypeVar("T")


class Ledger(Handle):
    """A handle on a ledger, which any number of threads and processes may use at once.

    No call returns before what it wrote is on the disk. Calls release the GIL, so threads share their syncs.
    """

    @classmethod
    def init(cls, place: Place, *, by: str | None = None, clock: Clock = "system") -> Self:
        """Opens the ledger at `place`, and makes it first if there is none. Commands come from `by` by default."""
        link = Link()
        link.call("init", {"place": os.fspath(place), "clock": clock}, None)
        return cls(link, by)

    @classmethod
    def open(cls, place: Place, *, by: str | None = None) -> Self:
        """Opens a ledger, or an export to look at. It never makes one, so a wrong path grants no fresh budget."""
        link = Link()
        link.call("open", {"place": os.fspath(place)}, None)
        return cls(link, by)

    @property
    def aio(self) -> AsyncLedger:
        """The same ledger and actor, for asyncio."""
        return AsyncLedger(self._link, self._by)

    def send(self, command: Command[T]) -> Receipt[T]:
        """Sends one command. A refusal is raised, and so is a replayed admission that is no longer live."""
        return cast("Receipt[T]", self._link.call("send", command, self._by))

    def preview(self, command: Command[T]) -> T:
        """The result that a command would get, or its refusal raised. Nothing is written."""
        return cast(T, self._link.call("preview", command, self._by))

    def batch(self, commands: Iterable[Command[T]]) -> list[Receipt[T] | RefusedError]:
        """Sends commands in order, with one sync for all. If any is invalid, none is sent.

        Each is decided on its own, so a refusal is returned in its place and not raised.
        """
        return cast("list[Receipt[T] | RefusedError]", self._link.call("batch", list(commands), self._by))

    def view(self, view: View[T]) -> T:
        """Answers a view. One that names something unknown raises `NotFoundError`."""
        return cast(T, self._link.call("view", view, self._by))

    def turn(self, goal: str, **admission: Unpack[TurnOptions]) -> TurnHelper:
        """Runs the body of a `with` or `async with` as one Turn: admits it, keeps it alive, and always settles it."""
        return TurnHelper(self._link, self._by, goal, admission)

    def subscribe(self, start: int = 1, *, timeout: Timeout = None) -> Iterator[Entry[Any]]:
        """Yields every record from `start` on, and then each new one once it is durable.

        It ends when the ledger is closed, or when `timeout` passes with no record.
        """
        with suppress(ClosedError):
            while page := self._link.call("records", {"start": start, "timeout": duration(timeout)}, None):
                start = page[-1].seq + 1
                yield from page

    def wait_for_agenda(self, known: Agenda, *, agent: str | None = None, timeout: Timeout = None) -> Agenda:
        """Returns the agenda once it lists something other than `known` does, or as it is at the timeout."""
        return cast(Agenda, self._link.call("agenda", dict(known=known, agent=agent, timeout=duration(timeout)), None))

    def head(self) -> Head:
        """The latest durable record."""
        return cast(Head, self._link.call("head", {}, None))

    def export(self, file: Place, *, replace: bool = False) -> Head:
        """Writes the journal as JSON Lines, and returns its last record. Only `replace` overwrites a file."""
        return cast(Head, self._link.call("export", {"file": os.fspath(file), "replace": replace}, None))

    def close(self) -> None:
        """Closes the ledger for every handle that shares it, and settles the Turns that helpers are still running."""
        self._link.call("close", {}, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
