"""Static analysers. Each states an issue in a thread, and sums up its run outside any."""

import re
from dataclasses import replace

from babysit.bots import claims, layout, prose
from babysit.bots.layout import Layout, Page, opening
from babysit.bots.values import Content, Stated

GATE_PASSED = "The quality gate passed. Whatever else the analyser found stays on its own site."

RELATED_PLACE = re.compile(r"\[([^\[\]\n]{1,300})\]\(\d+\)")  # a link that leads nowhere outside the alert's page
SCANNING_IS_NEW = opening(
    "this pull request sets up github code scanning", "you are seeing this message because github code scanning"
)
DEEPSOURCE_SEVERITY = re.compile(r"/severity_(?:indicator_)?([a-z]+)\.svg")
DEEPSOURCE_CATEGORY = re.compile(r"/category_([a-z_-]+)\.svg")
DEEPSOURCE_REPORT = opening("deepsource code review", "here.s the code health analysis summary")
CODESCENE_ISSUE = re.compile(
    r"\A\s*+(?P<mark>[^\w\s]{1,2}) (?P<kind>[\w ]{1,40}): \[?\*\*(?P<rule>[^*\n]{1,100})\*\*\S*"
)
CODESCENE_GATE = re.compile(r"(?i)\bgates?(?:\W{1,6})(passed|failed|ok)\b")
SONAR_GATE = re.compile(r"(?i)quality gate (passed|failed)")


def _scanning_thread(page: Page) -> list[Stated]:
    return [claims.stated(RELATED_PLACE.sub(r"\1", page.text))]


def _scanning_summary(page: Page) -> Content | None:
    return Content(ignored=layout.CHATTER) if page.opens_with(SCANNING_IS_NEW) else None


def _deepsource_thread(page: Page) -> list[Stated]:
    """Its labels are images with no text, so their file names are read."""
    severity = DEEPSOURCE_SEVERITY.search(page.body)
    category = DEEPSOURCE_CATEGORY.search(page.body)
    return [
        claims.stated(page.text, severity=severity[1] if severity else "", category=category[1] if category else "")
    ]


def _deepsource_summary(page: Page) -> Content | None:
    is_report = page.opens_with(DEEPSOURCE_REPORT) and not page.points_at_code()
    return Content(ignored=layout.COUNT) if is_report else None


def _codescene_thread(page: Page) -> list[Stated]:
    issue = CODESCENE_ISSUE.match(page.text)
    if not issue:
        return [claims.stated(page.text)]
    claim = claims.stated(f"**{issue['rule']}**\n\n{prose.tidy(page.text[issue.end() :])}", category=issue["kind"])
    return [replace(claim, whole=issue["mark"].startswith("✅"))]  # it also reports what got better


def _gate(page: Page, verdict: re.Pattern[str]) -> Content | None:
    verdicts = {each.lower() for each in verdict.findall(page.body)}
    return Content(ignored=GATE_PASSED) if verdicts and "failed" not in verdicts else None


SCANNING = Layout(thread=_scanning_thread, summary=_scanning_summary, lines=r"show more details\]")
LAYOUTS = {
    "Code scanning": SCANNING,
    "Code quality": SCANNING,
    "DeepSource": Layout(thread=_deepsource_thread, summary=_deepsource_summary),
    "CodeScene": Layout(
        thread=_codescene_thread,
        summary=lambda page: _gate(page, CODESCENE_GATE),
        lines=r"cs-code-health\)|suppress\]|our agent can fix|quality gate profile:|install codescene",
        spans=r"\[!\[\]\([^()\s]*+\)\]\(#\)",
    ),
    "SonarQube": Layout(
        summary=lambda page: _gate(page, SONAR_GATE),
        lines="catch issues before they fail",
        spans=r"(?m)\[!\[[^\[\]\n]*+\]\([^()\n]*+\)\]\([^()\s]*+\) ?|!\[[^\[\]\n]*+\]\([^()\n]*+\) ?|^## *$",
    ),
}
