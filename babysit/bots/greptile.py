"""Greptile: threads, `Additional Comments` in the conversation, and a summary that it rewrites."""

import re
from collections.abc import Iterator
from dataclasses import replace

from babysit.bots import claims, code, layout, markup, prose
from babysit.bots.layout import Layout, Page, opening
from babysit.bots.places import LINES, THREAD_LINK
from babysit.bots.values import Content, Stated

EXTRA = re.compile(r"(?i)(?:additional comments|comments outside (?:of )?(?:the )?diff) \((\d{1,6})\)")
ENTRY = re.compile(
    rf"(?m)^(?:\*\*`(?P<bold>[^`\n]{{1,300}})`\*\*,? *(?=$|line)|\d{{1,3}}\. `(?P<path>[^`\n]{{1,300}})`, )"
    rf"(?:lines? {LINES})?(?: \(\[link\]\(\S*+)?"
)
BULLETS_PLACE = re.compile(r"(?<=\*\*) ++`[^`\n]++`(?= *+(?:\[▶|$))| ?\[▶\]\([^()\s]*+\)")
PROMPT_LINES = re.compile(rf"(?m)^ *Line: {LINES}")
MOVED_LINES = re.compile(rf"(?m)^{code.FOLD_END}{LINES}$")
KIND = re.compile(r"\A\s*+(?:\*\*)?(logic|syntax|style):(?:\*\*)? *")
SUMMARY = re.compile(r"(?i)greptile (?:summary|overview)|confidence score")
LOW_SCORE = re.compile(r"(?i)confidence score: [0-3]/5")
PROBLEMS = re.compile(r"(?im)^(?:#+ |\*\*)[^\n*]{0,30}\b(?:findings|issues|concerns|bugs)\b[^\n*]{0,20}\**:?$")
COUNT = opening(r"\d+ files? reviewed, (?:\d+|no) comments?", "edit code review agent settings")


def summary(page: Page) -> Content | None:
    if "greptile_outside_diff" in page.notes and not SUMMARY.search(page.text):
        return _outside_the_diff(page)
    if declared := sum(map(int, EXTRA.findall(page.body))):
        return layout.counted(list(_extra(page)), declared, layout.COUNT)
    if page.says_only(COUNT):
        return Content(ignored=layout.COUNT)
    if not SUMMARY.search(page.body):
        return None
    listed = [block.text for _, text in prose.entries(page.text, PROBLEMS) for block in _first_list(text)]
    unposted = [_claim(prose.unbulleted(item)) for item in listed if not THREAD_LINK.search(item)]
    if listed:
        return layout.counted([page.files.find(claim.text).of(claim) for claim in unposted], 0, layout.COUNT)
    # With no list to go by, a poor score or a line number means that the prose may hold a finding.
    if LOW_SCORE.search(page.body) or page.points_at_code() or PROBLEMS.search(page.text):
        return None
    return Content(ignored=layout.WALKTHROUGH)


def _outside_the_diff(page: Page) -> Content | None:
    """One bullet for each finding, which Greptile takes out once its file changes."""
    found = []
    blocks = prose.blocks(page.text)
    for item in (prose.unbulleted(block.text) for block in blocks if block.is_item):
        head, _, rest = item.partition("\n")
        # The place changes with each push, so it stays out of the text.
        claim = _claim(f"{BULLETS_PLACE.sub('', head)}\n{rest}")
        found.append(page.files.find(head).of(claim))
    if not found and page.points_at_code():
        return None
    found += page.stray("\n".join(block.text for block in blocks if not block.is_item))
    return layout.counted(found, len(claims.BADGES.findall(page.text)), layout.CLEAN)


def _extra(page: Page) -> Iterator[Stated]:
    for fold in page.tree.find_all("details"):  # Only its prompt gives an entry's lines.
        if page.layout.noisy_folds.match(markup.label(fold)):
            lines = PROMPT_LINES.search(code.unmask(fold.get_text()))
            fold.replace_with(f"\n{code.FOLD_END}{lines[0].split()[1]}\n" if lines else "\n")
    for entry, text in prose.entries(page.text_of(page.tree), ENTRY):
        lines = entry if entry["line"] else MOVED_LINES.search(text)
        said = MOVED_LINES.sub("", text)
        yield page.files.spot(entry["bold"] or entry["path"], lines).of(_claim(prose.unbulleted(said)))


def _first_list(text: str) -> Iterator[prose.Block]:
    for block in prose.blocks(text):
        if not block.is_item:
            return
        yield block


def _claim(text: str) -> Stated:
    kind = KIND.match(text)
    return replace(claims.stated(text[kind.end() :]), category=kind[1]) if kind else claims.stated(text)


LAYOUT = Layout(
    thread=lambda page: [_claim(page.text)],
    summary=summary,
    folds=r"important files changed|sequence diagram|flowchart|file analysis",
    lines=r"confidence score: \d|last reviewed commit|reviews \(\d+\)|(?:context|rule) used:\*",
)
