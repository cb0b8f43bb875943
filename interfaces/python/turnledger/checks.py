"""Checks of a whole journal. They append nothing and release the GIL: under asyncio, use `asyncio.to_thread`."""

import os
from typing import Any, TypeAlias, cast

from . import _native
from ._link import Handle, Place
from .model import Report

Source: TypeAlias = Handle | Place
"""An open ledger, a ledger's place, or an export file."""


def verify(source: Source) -> Report:
    """Checks the hash chain: whether a record was edited, dropped or moved."""
    return cast(Report, _check("verify", source))


def replay(source: Source) -> Report:
    """Checks the chain, decides every command again, and checks the invariants."""
    return cast(Report, _check("replay", source))


def _check(method: str, source: Source, **options: object) -> Any:
    if isinstance(source, Handle):
        return source._link.call(method, options, None)
    return _native.Connection().call(method, {"place": os.fspath(source), **options}, None)
