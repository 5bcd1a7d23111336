"""The status document over values. Only its list of ignored comments comes from the database."""

import json

import pytest

from babysit.reports import status
from tests.support.story import CODEX, Story

pytestmark = pytest.mark.usefixtures("db")


def document(story):
    return json.loads(json.dumps(status.document(story.overview())))


def test_a_pull_request_that_has_not_been_read_has_no_head(settings):
    story = Story().with_pull(head="", title="Add arithmetic")
    reason = {"code": "not_read", "text": "It has not been read yet.", "move": "Babysit"}
    assert document(story) == {
        "url": story.pull.url,
        "title": "Add arithmetic",
        "authorize_url": settings.CONSOLE_URL + story.pull.scope_url,
        "head": None,
        "stack": [],
        "readiness": {"state": "waiting", "reasons": [reason]},
        "findings": [],
        "ignored": [],
    }


def test_a_finding_is_listed_with_its_claims_of_which_babysits_own_link_to_the_pull_request():
    finding = Story().raised(path="calc.py", line=2, text="Theirs.").claimed(text="Ours.").proven()
    theirs, ours = finding.rows["claims"]
    ours.comment = None
    assert document(finding.story)["findings"] == [
        {
            "id": finding.finding.pk,
            "title": "It subtracts",
            "label": "[calc.py] It subtracts",
            "outcome": "reproduced",
            "stage": "fix",
            "summary": "It ran.",
            "by_hand": None,
            "follow_up": None,
            "claims": [
                {
                    "id": theirs.pk,
                    "url": theirs.comment.url,
                    "author": CODEX.login,
                    "path": "calc.py",
                    "line": 2,
                    "text": "Theirs.",
                    "outcome": "reproduced",
                    "whole": False,
                },
                {
                    "id": ours.pk,
                    "url": finding.story.pull.url,
                    "author": "babysit",
                    "path": None,
                    "line": None,
                    "text": "Ours.",
                    "outcome": "reproduced",
                    "whole": False,
                },
            ],
        }
    ]
