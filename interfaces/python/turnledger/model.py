"""Every command, view, result, event and refusal, built from the ledger's own definitions.

`model.pyi` declares them, and is generated from the same description.
"""

import json
from collections.abc import Mapping, Sequence  # noqa: F401 (annotations name these)
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta  # noqa: F401
from decimal import Decimal  # noqa: F401
from types import new_class
from typing import Any, ClassVar, Generic, Literal, TypedDict, TypeVar  # noqa: F401

from . import _native
from .errors import RefusedError

_T = TypeVar("_T", covariant=True)


class _Data:
    """What the dataclasses share. Compiling these methods for each would double the time to import."""

    _tag: ClassVar[tuple[str, ...]] = ()
    """The field and the word by which JSON tells a command, a view or an event from the others."""

    def _given(self) -> dict[str, object]:
        return {each.name: value for each in fields(self) if (value := getattr(self, each.name)) is not None}

    def __eq__(self, other: object) -> bool:
        return self._given() == other._given() if type(other) is type(self) else NotImplemented

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._given().items())})"


def _build(name: str, doc: str, base: str, tag: list[str] | None, fields: list[dict[str, Any]]) -> type:
    annotations = {each["name"]: each["annotation"] for each in fields}
    body = {"__module__": __name__, "__doc__": doc, "__annotations__": annotations} | dict([tag] if tag else [])
    if base in ("TypedDict", "RefusedError"):
        bases, options = ((TypedDict,), {"total": False}) if base == "TypedDict" else ((RefusedError,), {})
        return new_class(name, bases, options, lambda namespace: namespace.update(body))
    body |= {each["name"]: field(default=None, kw_only=True) for each in fields if each["is_optional"]}
    body |= {"_tag": tuple(tag)} if tag else {}
    bases = {"": (_Data,), "Generic": (_Data, Generic[_T])}.get(base) or (globals()[base],)
    return dataclass(new_class(name, bases, {}, lambda namespace: namespace.update(body)), eq=False, repr=False)


class _Events:
    """A receipt keeps its events as JSON, until they are first asked for."""

    def __get__(self, receipt: Any, _: type | None = None) -> Any:
        if receipt is None:
            return self
        receipt.events = events = _native.events(receipt._events)
        return events


def _define_all() -> list[str]:
    description = json.loads(_native.describe())
    for each in description["classes"]:
        globals()[each["name"]] = _build(**each)
    globals()["Receipt"].events = _Events()
    for name, expression, _ in description["aliases"]:
        globals()[name] = eval(expression)
    return [each["name"] for each in description["classes"]] + [name for name, *_ in description["aliases"]]


__all__ = _define_all()
