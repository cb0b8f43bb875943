"""The manual's page and the examples run, and print what they say."""

import ast
import re
import subprocess
import sys

import pytest
from conftest import ENVIRONMENT, PACKAGE

import turnledger

PAGES = "".join((PACKAGE / "../.." / page).read_text() for page in ("README.md", "docs/python.md"))
BLOCKS = re.findall(r"```python\n(.*?)```", PAGES, re.DOTALL)


def printed(folder, *arguments):
    return subprocess.check_output([sys.executable, *arguments], cwd=folder, env=ENVIRONMENT, text=True).splitlines()


@pytest.mark.parametrize("number", range(len(BLOCKS)))
def test_the_page(tmp_path, number):
    assert printed(tmp_path, "-c", BLOCKS[number]) == re.findall(r"print\(.*\)  # (.*)", BLOCKS[number]) != []


def test_the_service_stops_each_customer_at_its_cap(tmp_path):
    lines = printed(tmp_path, PACKAGE / "examples/customer_caps.py")
    served = int(re.fullmatch(r"globex: (\d+) served, \d+ refused", lines[1])[1])
    assert lines[0] == "acme: 20 served, 0 refused" and 6 <= served <= 9
    assert lines[2:4] == ["customer=acme: 12000 tokens", f"customer=globex: {served * 600} tokens"]


def test_the_graph_ends_when_its_budget_does(tmp_path):
    assert printed(tmp_path, PACKAGE / "examples/langgraph_agent.py")[-4:] == [
        "ai: Draft 3",
        "human: Make it shorter.",
        "ai: Stopped: Budget essay has 1400 tokens available, and this needs 2000.",
        "Spent 3600 of 5000 tokens.",
    ]


def test_the_stub_declares_what_the_module_builds():
    def fields(node):
        names = [line.target.id for line in node.body if isinstance(line, ast.AnnAssign)]
        return [name for name in names if name not in ("_", "op", "view", "type")]

    stub = ast.parse((PACKAGE / "turnledger/model.pyi").read_text()).body
    classes = {node.name: fields(node) for node in stub if isinstance(node, ast.ClassDef)}
    aliases = [node.target.id for node in stub if isinstance(node, ast.AnnAssign)]
    assert [*classes, *aliases] == turnledger.model.__all__
    assert classes == {name: list(getattr(turnledger, name).__annotations__) for name in classes}
