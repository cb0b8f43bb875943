"""The way from a handle to the native module: waiting for a call, or awaiting it."""

import asyncio
import itertools
import os
import weakref
from collections.abc import Awaitable
from datetime import timedelta
from typing import Any, Self, TypeAlias

from . import _native

Place: TypeAlias = str | os.PathLike[str]
"""A ledger's folder, an export file, or a `postgres://` URL."""

Timeout: TypeAlias = float | timedelta | None
"""Seconds, a duration, or `None` for no limit."""

tickets = itertools.count()


def duration(timeout: Timeout) -> timedelta | None:
    if timeout is None or timeout == float("inf"):
        return None
    return max(timeout if isinstance(timeout, timedelta) else timedelta(seconds=timeout), timedelta())


class Link:
    """One open ledger. It closes when its last handle is collected, or the interpreter exits."""

    def __init__(self) -> None:
        self._connection = _native.Connection()
        self.call = self._connection.call
        weakref.finalize(self, _close, self._connection)

    def submit(self, method: str, argument: object, actor: str | None) -> Awaitable[Any]:
        """Starts a call that is over soon. Cancelling does not take it back."""
        loop = asyncio.get_running_loop()
        return self._start(method, argument, actor, loop.create_future(), next(tickets), _inbox_of(loop))

    def insist(self, method: str, argument: object, actor: str | None) -> Awaitable[Any]:
        """As `submit`, but a task that is cancelled meanwhile learns of that only when the call is over."""
        inbox = _inbox_of(asyncio.get_running_loop())
        return self._start(method, argument, actor, _Uncancellable(), next(tickets), inbox)

    async def wait(self, method: str, argument: object) -> Any:
        """Makes a call that may last for ever, and ends it if the task is cancelled."""
        loop = asyncio.get_running_loop()
        ticket = next(tickets)
        inbox = _inbox_of(loop)
        try:
            return await self._start(method, argument, None, loop.create_future(), ticket, inbox)
        finally:
            inbox.answers.cancel(ticket)

    def _start(
        self,
        method: str,
        argument: object,
        actor: str | None,
        future: asyncio.Future[Any],
        ticket: int,
        inbox: "_Inbox",
    ) -> asyncio.Future[Any]:
        self._connection.submit(method, argument, actor, inbox.answers, ticket)
        inbox.awaited[ticket] = future
        return future


def _close(connection: _native.Connection) -> None:
    # On an event loop's thread it is left to be dropped, which closes it on a thread of its own.
    if asyncio._get_running_loop() is None:
        connection.call("close", {}, None)


class _Uncancellable(asyncio.Future[Any]):
    def cancel(self, msg: object = None) -> bool:
        return False


class _Inbox:
    """The calls that one event loop awaits. The loop is woken once for all the answers that a commit gives."""

    def __init__(self) -> None:
        self.answers = _native.AnswerQueue()
        self.awaited: dict[int, asyncio.Future[Any]] = {}

    def hand_out(self) -> None:
        for ticket, answer in self.answers.take():
            future = self.awaited.pop(ticket, None)
            if future is None or future.done():
                continue
            if isinstance(answer, BaseException):
                future.set_exception(answer)
            else:
                future.set_result(answer)
        _native.forward_log()


_inboxes: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, _Inbox] = weakref.WeakKeyDictionary()


def _inbox_of(loop: asyncio.AbstractEventLoop) -> _Inbox:
    inbox = _inboxes.get(loop)
    if inbox is None:
        inbox = _inboxes[loop] = _Inbox()
        loop.add_reader(inbox.answers.fileno(), inbox.hand_out)
    return inbox


class Handle:
    """What `Ledger` and `AsyncLedger` share."""

    def __init__(self, link: Link, by: str | None) -> None:
        """Use `init`, `open` or `in_memory`."""
        self._link = link
        self._by = by

    @classmethod
    def in_memory(cls, *, by: str | None = None) -> Self:
        """A ledger for tests. Its clock starts in 1970, and moves only with a command's `at`."""
        link = Link()
        link.call("in_memory", {}, None)
        return cls(link, by)

    def acting_as(self, actor: str) -> Self:
        """A handle on the same ledger, whose commands come from `actor` unless they say otherwise."""
        return type(self)(self._link, actor)

    def __repr__(self) -> str:
        return f"<turnledger.{type(self).__name__} by={self._by!r}>"
