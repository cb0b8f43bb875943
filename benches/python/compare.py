"""Durable commands a second from Python and Node, beside the peers. Start it with `benches/python/run`.

Each measurement has a process and a folder of its own, and checks its totals. Rounds interleave the contenders, and
each ratio is the median of the rounds' own ratios.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

HERE = Path(__file__).parent
PEERS = ["eventsourcing", "langgraph", "dbos"]
# Each contender's command, and how many durable steps it times: about a second's worth.
CONTENDERS = {
    "python": ([sys.executable, HERE / "ours.py", "0"], 5120),
    "eventsourcing": ([sys.executable, HERE / "peers.py", "eventsourcing"], 2560),
    "asyncio x1": ([sys.executable, HERE / "ours.py", "1"], 5120),
    "node x1": (["node", HERE / "../node/ours.js", "1"], 5120),
    "langgraph": ([sys.executable, HERE / "peers.py", "langgraph"], 640),
    "asyncio x64": ([sys.executable, HERE / "ours.py", "64"], 51200),
    "node x64": (["node", HERE / "../node/ours.js", "64"], 51200),
    "dbos": ([sys.executable, HERE / "peers.py", "dbos"], 256),
}
TARGETS = [
    ("python", "eventsourcing", 1.5),
    ("python", "langgraph", 5),
    ("python", "dbos", 10),
    ("asyncio x64", "best peer", 10),
    ("node x1", "asyncio x1", 0.8),
    ("node x64", "asyncio x64", 0.8),
]


def measure(name: str, parent: str) -> float:
    command, steps = CONTENDERS[name]
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        printed = subprocess.check_output([*command, folder, str(steps)], text=True)
    return steps / float(printed.split()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--folder", default=str(HERE), help="where the data goes, which must be on a real disk")
    options = parser.parse_args()

    rounds = [{name: measure(name, options.folder) for name in CONTENDERS} for _ in range(options.rounds)]
    for name in CONTENDERS:
        rates = [rates[name] for rates in rounds]
        label = f"{name} {version(name)}" if name in PEERS else name
        print(f"{label:22}{statistics.median(rates):8.0f} a second  ({min(rates):.0f} to {max(rates):.0f})")
    print()
    for rates in rounds:
        rates["best peer"] = max(rates[peer] for peer in PEERS)
    for ours, theirs, target in TARGETS:
        ratio = statistics.median(rates[ours] / rates[theirs] for rates in rounds)
        print(f"{f'{ours} / {theirs}':28}{ratio:6.2f}x  {'meets' if ratio >= target else 'MISSES'} {target}x")


if __name__ == "__main__":
    main()
