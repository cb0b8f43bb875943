"""The exceptions. Each refusal's code has a subclass of `RefusedError`, such as `BudgetExhaustedError`."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .model import Fault

__all__ = ["ClosedError", "ForkedError", "InvalidError", "LedgerError", "PlaceError", "RefusedError", "StorageError"]


class LedgerError(Exception):
    """Anything that the ledger raises."""

    code: str = ""
    """A stable name for programs to match on, such as `budget_exhausted`."""
    message: str = ""
    """What stands in the way."""
    next: str = ""
    """What to do instead."""
    retry_at: datetime | None = None
    """When the same command may succeed with no other change, if the ledger can tell."""
    seq: int | None = None
    """The record that holds the refusal. A preview or a view has none."""
    facts: Mapping[str, Any] = MappingProxyType({})
    """What the message was made from, as JSON: a refusal's `rule` and what it saw, or the `field` that is invalid."""


class RefusedError(LedgerError):
    """The ledger said no, and changed nothing."""

    def __init_subclass__(cls) -> None:
        _REFUSALS.setdefault(cls.code, cls)


class InvalidError(LedgerError, ValueError):
    """The request is wrong on its face. Nothing was recorded."""


class PlaceError(LedgerError):
    """The folder, file or database is not one that this call can use."""


class StorageError(LedgerError):
    """The command may or may not have been recorded. Close the ledger, open it again, and resend."""


class ClosedError(LedgerError):
    """The ledger was closed, through this handle or one that shares it."""


class ForkedError(LedgerError):
    """A forked child used its parent's handle, or would have had to own the ledger itself."""


_REFUSALS: dict[str, type[RefusedError]] = {}
_KINDS: dict[str, type[LedgerError]] = {
    "invalid": InvalidError,
    "place": PlaceError,
    "storage": StorageError,
    "closed": ClosedError,
    "forked": ForkedError,
}


def _exception_of(fault: Fault) -> LedgerError:
    """Called by the native module."""
    kind = _REFUSALS[fault.code] if fault.kind == "refused" else _KINDS.get(fault.kind, LedgerError)
    error = kind(f"{fault.message.removesuffix('.')}. {fault.next}")
    error.code, error.message, error.next = fault.code, fault.message, fault.next
    error.retry_at, error.seq, error.facts = fault.retry_at, fault.seq, fault.facts
    return error
