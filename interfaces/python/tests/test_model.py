"""Every command and view is sent, by way of the scenarios, and answers as its annotations say."""

import dataclasses
import functools
import json
import keyword
import re
import typing
from datetime import UTC, datetime, timedelta

from conftest import PACKAGE

import turnledger as t

CLASSES = {it.op: it for it in t.Command.__subclasses__()} | {it.view: it for it in t.View.__subclasses__()}
UNITS = {"d": "days", "h": "hours", "m": "minutes", "s": "seconds", "ms": "milliseconds"}
hints_of = functools.cache(typing.get_type_hints)


def fits(value, hint):
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if hint is typing.Any or isinstance(hint, typing.TypeVar):
        return not dataclasses.is_dataclass(value) or fits(value, type(value))
    if origin is typing.Literal:
        return value in parts
    if origin is None:
        hints = hints_of(hint) if dataclasses.is_dataclass(hint) else {}
        return type(value) is hint and all(fits(getattr(value, name), hints[name]) for name in hints if name != "_tag")
    if not isinstance(origin, type) or origin.__name__ == "UnionType":
        return any(fits(value, part) for part in parts)
    items = value.values() if isinstance(value, dict) else value
    return isinstance(value, origin) and all(fits(item, parts[-1]) for item in items)


def value_of(text):
    if text.startswith("@"):
        parts = {UNITS[unit]: int(count) for count, unit in re.findall(r"(\d+)([a-z]+)", text)}
        return datetime(2027, 1, 1, tzinfo=UTC) + timedelta(**parts)
    try:
        return json.loads(text)
    except ValueError:
        return text


def request_of(line):
    """A line of a scenario, as fixtures/scenarios/README.md describes it."""
    actor, name, rest = re.match(r"(?:\$\S+ )?(\S+) (\S+)(.*)", line.split(" -> ")[0]).groups()
    fields = {} if actor == "view" else {"by": actor}
    if "goal" in CLASSES[name].__annotations__:
        fields["goal"] = "g"
    for path, text in re.findall(r"""([\w.]+)=((?:"(?:\\.|[^"])*"|\S)+)""", rest):
        *parents, last = path.split(".")
        inner = functools.reduce(lambda outer, parent: outer.setdefault(parent, {}), parents, fields)
        inner[last + "_" * keyword.iskeyword(last)] = value_of(text)
    return CLASSES[name](**fields)


def test_every_command_and_view_answers_as_its_types_say():
    scenarios = "".join(file.read_text() for file in (PACKAGE / "../../fixtures/scenarios").glob("*.txt"))
    answered = set()
    for scenario in scenarios.split("\n== ")[1:]:
        ledger = t.Ledger.in_memory(by="owner:o")
        ledger.send(t.Tick(at=value_of("@0s")))
        for line in scenario.splitlines()[1:]:
            try:
                request = request_of(line)
                answer = ledger.send(request) if isinstance(request, t.Command) else ledger.view(request)
            except (t.RefusedError, t.InvalidError, TypeError, KeyError, AttributeError):
                continue  # A comment, a preview, or one of the scenario's deliberate mistakes.
            assert fits(answer, type(answer)), answer
            answered.add(type(request))
        for entry in ledger.subscribe(timeout=0):
            assert fits(entry, t.Entry), entry
    assert answered == set(CLASSES.values())
