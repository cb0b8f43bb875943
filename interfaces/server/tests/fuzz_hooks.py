"""Steers schemathesis toward ids that exist, so that requests get past `not_found`, and keeps its waits short."""

import zlib
from typing import Any

import schemathesis

KNOWN_IDS: dict[str, list[Any]] = {
    "goal": ["search", "api-docs", "inbox", "checkout"],
    "turn": ["t1", "t2", "t7"],
    "todo": ["ranking", "cutover", "publish"],
    "claim": ["c1", "c2"],
    "budget": ["daily-spend", "search-tokens"],
    "agent": ["agent:coder", "agent:writer"],
    "assignee": ["agent:coder"],
    "by": ["owner:fuzz"],
    "unit": ["tokens", "turns"],
    "key": [None],
    **{key: ["a", "b"] for key in ["run", "from", "workspace", "proposal", "worker", "act", "obligation", "model"]},
}


def steer(request: object) -> None:
    """Swaps seven in eight of a request's made-up ids for real ones."""
    if not isinstance(request, dict):
        return
    for field, known in KNOWN_IDS.items():
        choice = zlib.crc32(ascii(request).encode())
        if isinstance(request.get(field), str) and choice % 8:
            request[field] = known[choice // 8 % len(known)]


@schemathesis.hook
def before_call(_context: object, case: schemathesis.Case, _options: dict[str, Any]) -> None:
    for request in [case.query, *(case.body if isinstance(case.body, list) else [case.body])]:
        steer(request)
    if case.headers and zlib.crc32(ascii(case.body).encode()) % 8:
        case.headers.pop("Idempotency-Key", None)
    if case.path in ("/v1/agenda", "/v1/head"):
        case.query = {**(case.query or {}), "timeout": "1ms"}
