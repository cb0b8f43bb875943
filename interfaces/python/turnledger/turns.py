"""The Turn helper's syntax. Claiming, keeping alive and settling are done natively."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from typing import TypeVar, Unpack, cast

from ._link import Link, tickets
from .errors import InvalidError, LedgerError
from .model import Admission, Extension, ReportOptions, TurnDetail, TurnOptions


class _Running:
    admission: Admission
    """What the ledger allowed: the Todo that it picked, the model to use, and the first deadline."""
    settled: TurnDetail | None = None
    """The Turn as it was settled, once the body is over."""

    def __init__(self, link: Link, goal: str) -> None:
        self._link, self._ticket = link, next(tickets)
        self.goal = goal
        """The Goal's id."""

    @property
    def id(self) -> str:
        """The Turn's id."""
        return self.admission.turn

    def report(self, **fields: Unpack[ReportOptions]) -> None:
        """Notes something for the writeback, and never blocks. `usage` and `estimated` add up, and others replace."""
        # Usage goes first and alone, so that a mistake in another field does not lose it.
        if "usage" in fields:
            try:
                self._link.call("turn.report", self._about({"usage": fields.pop("usage")}), None)
            except InvalidError:  # Something was used, and it is not known how much.
                self._link.call("turn.report", self._about({"usage": "unknown"}), None)
                raise
        if fields:
            self._link.call("turn.report", self._about(fields), None)

    def _about(self, fields: object) -> dict[str, object]:
        return {"id": self._ticket, "fields": fields}


class Turn(_Running):
    """A Turn whose body is running."""

    def check(self) -> None:
        """Raises a refusal if the work must stop: a hold stands, or the Goal, the Run or the Turn is over."""
        self._link.call("turn.check", self._about({}), None)

    def extend(self, reserve: Mapping[str, int | Decimal]) -> Extension:
        """Adds to the reservation, or raises `BudgetExhaustedError`."""
        return cast(Extension, self._link.call("turn.extend", self._about({"reserve": reserve}), None))


class AsyncTurn(_Running):
    """A Turn whose body is running under asyncio."""

    async def check(self) -> None:
        """Raises a refusal if the work must stop: a hold stands, or the Goal, the Run or the Turn is over."""
        await self._link.submit("turn.check", self._about({}), None)

    async def extend(self, reserve: Mapping[str, int | Decimal]) -> Extension:
        """Adds to the reservation, or raises `BudgetExhaustedError`."""
        return cast(Extension, await self._link.submit("turn.extend", self._about({"reserve": reserve}), None))


_UNSTARTED = {"failure": "It was interrupted before its body began.", "unstarted": True}
R = TypeVar("R", bound=_Running)


class AsyncTurnHelper:
    """Admits a Turn on entry, and settles it on exit. It is for one `async with`."""

    def __init__(self, link: Link, by: str | None, goal: str, admission: TurnOptions) -> None:
        self._link, self._by, self._goal = link, by, goal
        self._admit = {**admission, "op": "turn.admit", "goal": goal}
        self._turn: _Running

    def _new(self, kind: type[R]) -> R:
        if hasattr(self, "_turn"):
            raise RuntimeError("A Turn helper is used once: call ledger.turn() again.")
        self._turn = turn = kind(self._link, self._goal)
        return turn

    async def __aenter__(self) -> AsyncTurn:
        turn = self._new(AsyncTurn)
        try:
            turn.admission = await self._link.insist("turn.begin", turn._about(self._admit), self._by)
        except asyncio.CancelledError as cancelled:
            with _behind(cancelled):
                await self._link.insist("turn.end", turn._about(_UNSTARTED), None)
            raise
        return turn

    async def __aexit__(self, _: object, raised: BaseException | None, __: object) -> None:
        with _behind(raised):
            self._turn.settled = await self._link.insist("turn.end", self._turn._about(_ending(raised)), None)


class TurnHelper(AsyncTurnHelper):
    """Admits a Turn on entry, and settles it on exit. It is for one `with` or `async with`."""

    def __enter__(self) -> Turn:
        turn = self._new(Turn)
        try:
            turn.admission = self._link.call("turn.begin", turn._about(self._admit), self._by)
        except LedgerError:
            raise
        except BaseException as interruption:
            # A signal's handler runs as the call returns, by when the Turn may be admitted.
            with _behind(interruption):
                self._link.call("turn.end", turn._about(_UNSTARTED), None)
            raise
        return turn

    def __exit__(self, _: object, raised: BaseException | None, __: object) -> None:
        with _behind(raised):
            self._turn.settled = self._link.call("turn.end", self._turn._about(_ending(raised)), None)


def _ending(raised: BaseException | None) -> dict[str, object]:
    if raised is None:
        return {}
    killed = isinstance(raised, asyncio.CancelledError | KeyboardInterrupt | SystemExit)
    # An exception's message may hold anything, and a record is for ever.
    return {"failure": f"The body raised {type(raised).__name__}.", "killed": killed}


@contextmanager
def _behind(raised: BaseException | None) -> Iterator[None]:
    """Lets the body's own exception go first, with any trouble in settling as a note on it."""
    try:
        yield
    except LedgerError as trouble:
        if raised is None:
            raise
        raised.add_note(f"While its Turn was being settled: {trouble}")
