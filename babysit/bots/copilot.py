"""GitHub Copilot: untitled threads, and a review body with a verdict and the comments that got no thread."""

import re

from babysit.bots import claims, layout, markup, prose
from babysit.bots.code import FOLD_END
from babysit.bots.layout import Layout, Page, opening
from babysit.bots.places import LINES, THREAD_LINK
from babysit.bots.values import Content, Stated

ENTRY = re.compile(rf"(?m)^(?:\*\*|`){{1,2}}(?P<path>[^\n:`]{{1,300}}):{LINES}(?:\*\*|`){{1,2}} *$")
ENTRY_END = re.compile(rf"(?m)^(?:{FOLD_END}|#{{1,6}} |---|\*\*Previously missed)")
SUPPRESSED = re.compile(r"(?i)(?:suppressed|low.confidence|previously missed)[^\n()]{0,40}\((\d{1,6})\)")
OPEN = re.compile(r"(?i)\b(\d{1,6}) open (?:finding|issue)s?|\*\*open \((\d{1,6})\)")
RESOLVED = opening(r"(?:\d+ )?(?:(?:finding|issue)s? )?resolved\b")
OVERVIEW = re.compile(r"(?im)^#+ (?:pull request overview|copilot review overview)|^copilot reviewed \d+ out of")
VERDICT = re.compile(
    r"(?im)^#+ (?:(?P<approves>🟢|\W{0,4}(?:approval recommended|ready to approve))"
    r"|(?P<wants_changes>🟡|\W{0,4}(?:changes recommended|not ready to approve))|[🔵🟠🔴]|\W{0,4}needs a closer look).*"
)
GROUNDS_END = re.compile(r"(?m)^#{1,6} ")
TALLY = opening(r"findings:\*", r"(?:\d+|no) open (?:finding|issue)s?\*", r"copilot reviewed \d+ out of")
AGENT = opening(r"(?:[\w-]+ )?I.ve opened a new pull request")


def summary(page: Page) -> Content | None:
    for fold in page.tree.find_all("details"):
        if RESOLVED.match(markup.label(fold)):
            fold.extract()
    found = _titled(page)
    text = page.text_of(page.tree)
    for entry, said in prose.entries(text, ENTRY):
        claim = claims.stated(prose.unbulleted(ENTRY_END.split(said, 1)[0]))
        found.append(page.files.spot(entry["path"], entry).of(claim))
    links = len(THREAD_LINK.findall(text))
    listed = OPEN.search(text)
    declared = max(map(int, SUPPRESSED.findall(page.body)), default=0)
    if len(found) < declared or (listed and int(listed[1] or listed[2]) > links + len(found)):
        return None
    verdict = VERDICT.search(text)
    if verdict and not verdict["approves"]:
        sums_up_threads = verdict["wants_changes"] and links
        found += [] if sums_up_threads else _grounds(page)
        return layout.counted(found, 0, layout.COUNT) if found or links else None
    if found or links or verdict or OVERVIEW.search(text):
        return layout.counted(found, 0, layout.COUNT if links else layout.WALKTHROUGH)
    return Content(ignored=layout.REPORT) if page.opens_with(AGENT) else None


def _titled(page: Page) -> list[Stated]:
    """Takes out the entries that have a fold each, with the title as its label."""
    found = []
    for fold in page.tree.select("details details"):
        label = markup.summary(fold)
        text = page.inside(fold).lstrip()
        entry = ENTRY.match(text)
        if not label or not entry or SUPPRESSED.search(markup.label(fold)):
            continue
        head = page.text_of(label)
        badge = claims.BADGES.search(head)
        title = claims.BADGES.sub("", head).strip().strip("*")
        claim = claims.stated(f"**{title}**\n\n{text[entry.end() :]}", severity=badge[1] if badge else "")
        found.append(page.files.spot(entry["path"], entry).of(claim))
        fold.extract()
    return found


def _grounds(page: Page) -> list[Stated]:
    """What stands beneath a verdict that does not approve. It may be the only place that names the problem."""
    for fold in page.tree.find_all("details"):
        fold.extract()
    text = page.text_of(page.tree)
    verdict = VERDICT.search(text)
    beneath = text[verdict.end() :] if verdict else text
    said = prose.without(GROUNDS_END.split(beneath, 1)[0], TALLY)
    return [claims.whole(said)] if prose.has_words(said) else []


LAYOUT = Layout(
    summary=summary,
    folds=r"show a summary per file|what changed in this pr|file summaries|files not reviewed",
    lines=r"(?:review effort(?: level)?|files reviewed|comments generated):\*|tip:\*|copilot uses ai"
    r"|give feedback about copilot"
    r"|.{0,80}(?:configure mcp servers|add (?:copilot )?custom instructions).{0,300}(?:reviews|learn)",
)
