"""The status document and the exports."""

import json

import pytest

from babysit.findings.models import Claim
from tests.support.sample import ADD, BOT


def test_the_status_document(babysit, pull):
    thread, held = ADD.raise_on(pull), pull.comment("sample-stranger", "Hello", association="NONE")
    babysit.watch(pull)
    status = babysit.status(pull)
    assert (status["url"], status["head"]) == (pull.url, pull.head)
    (finding,) = status["findings"]
    claim = {"url": thread.comments[0].url, "author": BOT[:-5], "path": "calc.py", "line": 2, "text": ADD.comment}
    claim |= {"id": Claim.objects.get().pk, "outcome": "pending", "whole": False}
    assert (finding["title"], finding["claims"]) == ("add subtracts its operands", [claim])
    assert [(each["url"], each["reason"][:4]) for each in status["ignored"]] == [(held.url, "Held")]


@pytest.mark.both_databases
def test_the_report_exports_as_markdown_and_json(babysit, pull, approver):
    pull.title = "![x](https://example.invalid/p)"
    babysit.settle(pull, ADD)
    (finding,) = json.loads(approver.pull(pull, "report.json").response.content)["findings"]
    assert (finding["proof"]["files"], len(finding["runs"])) == (ADD.proof["files"], 7)
    text = approver.pull(pull, "report.md").response.text
    assert text.startswith("# !\\[x\\]")
    assert "+    total = a + b" in text
