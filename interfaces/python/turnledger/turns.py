"""The Turn helper's syntax. Claiming, keeping alive and settling are done natively."""

import asyncio
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import TypeVar, Unpack, cast

from ._link import Link, tickets
from .errors import InvalidError, LedgerError
from .model import Admission, Extension, ReportOptions, TurnDetail, TurnOptions


class _Admitted:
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

    def _about(self, fields: object) -> dict[str, object]:
        return {"id": self._ticket, "fields": fields}


class Call(_Admitted):
    """A request to a model that is on its way."""

    def report(self, answer: object) -> None:
        """Prices the provider's response, or its usage object. It never blocks, and replaces an earlier report."""
        self._link.call("turn.report", self._about({"answer": _as_json(answer)}), None)


class _Running(_Admitted):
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

    def call(
        self,
        request: Mapping[str, object],
        *,
        prices: Sequence[str] | None = None,
        reserve: Mapping[str, int | Decimal] | None = None,
        labels: Mapping[str, str] | None = None,
    ) -> "CallHelper":
        """Runs the body of a `with` or `async with` as one request to a model, and reserves the most that it costs."""
        fields = {"request": _as_json(request), "prices": prices, "reserve": reserve, "labels": labels}
        return CallHelper(self._link, None, self.goal, "call.begin", {"within": self._ticket, **fields})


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
R = TypeVar("R", bound=_Admitted)


class _Helper:
    def __init__(self, link: Link, by: str | None, goal: str, begin: str, fields: Mapping[str, object]) -> None:
        self._link, self._by, self._goal = link, by, goal
        self._begin, self._fields = begin, fields
        self._turn: _Admitted

    def _new(self, kind: type[R]) -> R:
        if hasattr(self, "_turn"):
            raise RuntimeError("A helper is used once: call ledger.turn() or turn.call() again.")
        self._turn = turn = kind(self._link, self._goal)
        return turn

    async def _enter_awaited(self, kind: type[R]) -> R:
        turn = self._new(kind)
        try:
            turn.admission = await self._link.insist(self._begin, turn._about(self._fields), self._by)
        except asyncio.CancelledError as cancelled:
            with _behind(cancelled):
                await self._link.insist("turn.end", turn._about(_UNSTARTED), None)
            raise
        return turn

    def _enter(self, kind: type[R]) -> R:
        turn = self._new(kind)
        try:
            turn.admission = self._link.call(self._begin, turn._about(self._fields), self._by)
        except LedgerError:
            raise
        except BaseException as interruption:
            # A signal's handler runs as the call returns, by when the Turn may be admitted.
            with _behind(interruption):
                self._link.call("turn.end", turn._about(_UNSTARTED), None)
            raise
        return turn

    def _ending(self, raised: BaseException | None) -> dict[str, object]:
        return self._turn._about(_ending(raised))

    async def __aexit__(self, _: object, raised: BaseException | None, __: object) -> None:
        with _behind(raised):
            self._turn.settled = await self._link.insist("turn.end", self._ending(raised), None)

    def _exit(self, raised: BaseException | None) -> None:
        with _behind(raised):
            self._turn.settled = self._link.call("turn.end", self._ending(raised), None)


class AsyncTurnHelper(_Helper):
    """Admits a Turn on entry, and settles it on exit. It is for one `async with`."""

    def __init__(self, link: Link, by: str | None, goal: str, admission: TurnOptions) -> None:
        super().__init__(link, by, goal, "turn.begin", {**admission, "op": "turn.admit", "goal": goal})

    async def __aenter__(self) -> AsyncTurn:
        return await self._enter_awaited(AsyncTurn)


class TurnHelper(AsyncTurnHelper):
    """Admits a Turn on entry, and settles it on exit. It is for one `with` or `async with`."""

    def __enter__(self) -> Turn:
        return self._enter(Turn)

    def __exit__(self, _: object, raised: BaseException | None, __: object) -> None:
        self._exit(raised)


class CallHelper(_Helper):
    """Admits a call on entry, and settles it on exit. It is for one `with` or `async with`."""

    async def __aenter__(self) -> Call:
        return await self._enter_awaited(Call)

    def __enter__(self) -> Call:
        return self._enter(Call)

    def __exit__(self, _: object, raised: BaseException | None, __: object) -> None:
        self._exit(raised)

    def _ending(self, raised: BaseException | None) -> dict[str, object]:
        status = getattr(raised, "status_code", None)
        return self._turn._about({**_ending(raised), "status": status if status in range(600) else None})


def _as_json(value: object) -> str:
    """The SDKs' objects are Pydantic models, and so is a class that is given as the format of an answer."""

    def plain(part: object) -> object:
        if isinstance(part, Mapping):
            return dict(part)
        dump = getattr(part, "model_json_schema" if isinstance(part, type) else "model_dump", None)
        return dump() if dump else getattr(part, "__dict__", None) or None

    return json.dumps(value, default=plain)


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
