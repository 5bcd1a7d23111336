"""Qodo: folds in HTML tables in the older layout, numbered folds in the newer. It strikes out what is settled."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bs4 import Tag

from babysit.bots import claims, code, layout, markup, prose
from babysit.bots.layout import Layout, Page, opening
from babysit.bots.places import DIFF_ANCHOR, LINES, Spot
from babysit.bots.values import Content, Stated

TABLES = opening("pr code suggestions", "pr reviewer guide", "pr compliance guide")
NUMBERED = opening("code review by qodo")
SUMMARY = opening("pr summary by qodo", "review summary by qodo", "persistent review.{0,300}updated to latest commit")
NUMBER = re.compile(r"\W{0,8}\d{1,3}\\?\. +")
COUNTS = re.compile(r"(?i)(?:bugs|violations|gaps|issues|conflicts|insights) \((\d{1,6})\)")
LINK = re.compile(rf"\[(?P<path>[^\[\]\n]{{1,300}}?) ?\[[LR]?{LINES}\]\]\([^()\s]*+\)")
REFERENCE = re.compile(rf"qodo-finding-reference\s*+(?:<code>)?(?:↗ *)?(?P<path>[^\[\]\n<]{{1,300}}?) ?\[[LR]?{LINES}")
TAG = re.compile(r"`([^\w\s`]{1,3} [^`]{1,40})` *")
STATUS = re.compile(r"(?i)resolved|dismissed|\bnew\b")
NO_FINDING = opening("no ticket", "codebase context is not", "no custom compliance", "no security concerns")
ROUTINE_ROW = opening(
    r"(?:estimated effort|score|no |pr contains tests|relevant tests|recommended focus|contribution time)"
)
GUIDE_LINE = re.compile(r"(?m)^.{0,8}\*\*(?:Security concerns|Recommended focus areas for review)\*\* *$")


def thread(page: Page) -> list[Stated]:
    head, _, rest = prose.tidy(claims.BADGES.sub("", page.text)).partition("\n")
    if not NUMBER.match(head):
        return [claims.stated(page.text)]
    badge = claims.BADGES.search(page.text)
    return [_numbered(head, rest, badge[1] if badge else "", struck=bool(page.tree.find(["s", "del"])))]


def summary(page: Page) -> Content | None:
    if page.opens_with(NUMBERED):
        declared = sum(map(int, COUNTS.findall(page.body.partition("<details")[0])))
        found = list(_numbered_folds(page))
        is_clean = COUNTS.search(page.body) or "no issues found" in page.text.lower()
        return layout.counted(found, declared, layout.CLEAN) if found or is_clean else None
    if page.opens_with(TABLES):
        declared = page.body.count("Suggestion importance")
        found = [*_table_folds(page), *_guide_rows(page)]
        # Each fold that was read is gone, so a link to the diff that is left belongs to a finding in some other form.
        is_read = (page.tree.table or "No code suggestions" in page.text) and not _has_anchor(page)
        return layout.counted(found, declared, layout.CLEAN) if is_read else None
    return Content(ignored=layout.WALKTHROUGH) if page.opens_with(SUMMARY) else None


def _numbered_folds(page: Page) -> Iterator[Stated]:
    severity = ""
    for tag in page.tree.find_all(["img", "details"]):
        if tag.name == "img":
            severity = markup.badge(tag) or severity
        elif NUMBER.match(markup.label(tag)) and (head := markup.summary(tag)):
            claim = _numbered(page.text_of(head), page.inside(tag), severity, struck=bool(head.find(["s", "del"])))
            yield _spot(page, code.unmask(str(tag))).of(claim)


def _numbered(head: str, text: str, severity: str, struck: bool) -> Stated:
    """The number, tags and strike-through change as items are settled, so they stay out of the text."""
    head = claims.BADGES.sub("", head).strip()[:600]
    tags = [tag.partition(" ")[2] for tag in TAG.findall(head)]
    title = NUMBER.sub("", TAG.sub("", head), 1).strip("~ ")
    kinds = ", ".join(tag for tag in tags if not STATUS.search(tag))
    claim = claims.stated(f"**{title}**\n\n{text}", severity=severity, category=kinds)
    return replace(claim, addressed=claim.addressed or ((struck or "~~" in head) and "Dismissed" not in tags))


def _table_folds(page: Page) -> Iterator[Stated]:
    group = ""  # a category or a verdict, in a first cell that spans several rows
    for row in page.tree.find_all("tr"):
        cells = row.find_all("td", recursive=False)
        if len(cells) > 1 and not cells[0].details:
            group = markup.words(cells[0])
        impact = markup.words(cells[-1]) if len(cells) > 1 and not cells[-1].details else ""
        for fold in [fold for cell in cells for fold in cell.find_all("details", recursive=False)]:
            fold.extract()
            if (
                group != "🟢"
                and not NO_FINDING.match(markup.label(fold))
                and "Status: Passed" not in markup.words(fold)
            ):
                yield replace(_fold(page, fold), severity=impact, category=group if prose.has_words(group) else "")


def _fold(page: Page, fold: Tag) -> Stated:
    spot, head = _spot(page, code.unmask(str(fold))), markup.summary(fold)
    struck = bool(head and head.find(["s", "del"]))
    for wrap in fold.find_all("br"):  # Qodo wraps its prose by hand.
        wrap.replace_with(" " if isinstance(wrap.previous, str) and not wrap.previous.endswith(" ") else "")
    name = head.find("strong") if head else None
    title = markup.words(name.extract() if name else head.extract() if head else None).removeprefix("✅").strip()
    lead = page.text_of(head) if head and name else ""
    text = prose.without(LINK.sub("", f"{lead}\n\n{page.inside(fold)}"), re.compile(rf"{prose.RULE.pattern}$"))
    claim = claims.stated(f"**{title}**\n\n{text}", changes=("suggestion", "diff"))
    return spot.of(replace(claim, addressed=struck))


def _guide_rows(page: Page) -> Iterator[Stated]:
    """The reviewer's guide states security concerns and the like in rows without a fold."""
    for cell in page.tree.find_all("td") if "PR Reviewer Guide" in page.body[:200] else []:
        text = GUIDE_LINE.sub("", page.text_of(cell))
        if prose.has_words(text) and not ROUTINE_ROW.match(text.strip()):
            yield claims.stated(text) if "Security concerns" in markup.words(cell) else claims.whole(text)
            cell.clear()


def _spot(page: Page, source: str) -> Spot:
    link = LINK.search(source) or REFERENCE.search(source)
    return page.files.spot(link["path"], link) if link else page.files.find(source)


def _has_anchor(page: Page) -> bool:
    return bool(DIFF_ANCHOR.search(code.unmask(page.text_of(page.tree))))


LAYOUT = Layout(
    thread=thread,
    summary=summary,
    folds=r"suggestion (?:importance|impact)|code$|evidence$|relevance|compliance status legend|tips?\b|tool usage",
    lines=r"x?\W{0,6}(?:apply / chat|apply this suggestion\*|(?:more|update)\W*$)|to ensure code accuracy"
    r"|suggestion processed|description\*\*$|.{0,8}dismiss ↗|view ↗|copy this prompt|learn more about managing",
)
