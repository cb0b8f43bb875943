"""Steers schemathesis toward ids that exist, so that requests get past `not_found`, and keeps its waits short."""

import zlib
from typing import Any

import schemathesis

KNOWN_IDS = {
    "goal": ["search", "api-docs", "inbox", "checkout"],
    "turn": ["t1", "t2", "t7"],
    "todo": ["ranking", "cutover", "publish"],
    "claim": ["c1", "c2"],
    "budget": ["daily-spend", "search-tokens"],
    "agent": ["agent:coder", "agent:writer"],
    "by": ["owner:fuzz"],
}


def steer(request: object) -> None:
    """Swaps three in four of a request's made-up ids for real ones."""
    if not isinstance(request, dict):
        return
    for field, known in KNOWN_IDS.items():
        choice = zlib.crc32(ascii(request).encode())
        if isinstance(request.get(field), str) and choice % 4:
            request[field] = known[choice // 4 % len(known)]


@schemathesis.hook
def before_call(_context: object, case: schemathesis.Case, _options: dict[str, Any]) -> None:
    for request in [case.query, *(case.body if isinstance(case.body, list) else [case.body])]:
        steer(request)
    if case.path in ("/v1/agenda", "/v1/head"):
        case.query = {**(case.query or {}), "timeout": "1ms"}
