"""CodeRabbit: threads, and entries folded by section and file in the review body."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bs4 import Tag

from babysit.bots import claims, code, layout, markup, notices, prose
from babysit.bots.layout import Layout, Page, opening
from babysit.bots.places import LINES
from babysit.bots.values import Content, Stated

COUNTED = re.compile(r"(?P<name>.+?)(?: \((?P<old>\d{1,6})\)|: (?P<new>\d{1,6}))")
SECTION = re.compile(r"(?i)[^./]*\bcomments?\b[^./]*")
DECLARED = re.compile(r"(?i)<summary>[^<./\n]{0,60}\bcomments?\b[^<./\n(:]{0,40}(?:\(|: )(\d{1,6})\)?</summary>")
HEADING = re.compile(
    r"(?im)^(?:> )?\*\*[^./\n*]{0,60}\bcomments?\b[^./\n*(:]{0,40}\((\d{1,6})\)\*\* *$"
)  # an unfolded section
PLACE = re.compile(rf"(?P<path>.{{1,300}}):L?{LINES}")
ACTIONS = opening("actions? performed")
RECEIPT = re.compile(r"(?:`@[\w\[\]-]+`)?[^`\n]{0,120}")  # the one short line above them
ENTRY = re.compile(rf"(?m)^(?:Line range hint )?`(?:(?P<path>[^`\n:]{{1,300}}):)?L?{LINES}`(?(path):? *$|: *)")
FIELD = r"(?:_[^_\n]{1,60}_|\*\*[^*\n]{1,60}\*\*)"
HEADER = re.compile(rf"(?m)^(?:{FIELD}(?: *[|·] *{FIELD}){{1,5}}|_[^\w\s][^_\n]{{1,60}}_) *$")
SEVERITIES = {"Critical", "Major", "Minor", "Trivial", "Info"}
UNVERIFIED = opening(r"unverified finding\*", "verification ran but")
ACTIONABLE = opening("(?:no )?actionable comments")
FRAME = opening(
    "actionable comments posted",
    "no actionable comments",
    r"!(?:caution|note|warning|tip)\]",
    "some comments are outside",
    "due to the large number",
    "inline review comments failed",
    "quiet mode",
    "included review",
)


def thread(page: Page) -> list[Stated]:
    starts = [header.start() for header in HEADER.finditer(page.text)][1:]
    parts = [page.text[start:end] for start, end in zip([0, *starts], [*starts, None], strict=True)]
    found = [_claim(part) for part in parts]
    return [replace(claim, addressed=found[-1].addressed) for claim in found if claim.text]


def summary(page: Page) -> Content | None:
    sections = [fold for fold in page.tree.find_all("details") if _section_name(fold)]
    declared = sum(int(number) for number in DECLARED.findall(page.body) + HEADING.findall(page.body))
    if not (sections or declared or page.opens_with(ACTIONABLE)):
        return _status(page)
    entries = [(_section_name(fold), claim) for fold in sections for claim in _entries(page, fold.extract())]
    loose = [fold for fold in page.tree.find_all("details") if _place_in_label(fold)]
    entries += [("", _placed_entry(page, fold.extract())) for fold in loose]
    if len(entries) < declared:
        return None
    unclear = [claim for name, claim in entries if "additional" in name.lower() and not _is_marked(claim)]
    found = [claim for _, claim in entries if claim not in unclear]
    if unclear:
        found.append(Stated(text="\n\n".join(map(_with_place, unclear)), whole=True))
    rest = prose.without(HEADING.sub("", page.text_of(page.tree)), FRAME)
    if prose.has_words(rest) and not _is_walkthrough(page):
        found.append(claims.whole(rest))
    return layout.counted(found, 0, layout.COUNT)


def _status(page: Page) -> Content | None:
    if _is_walkthrough(page):
        return Content(ignored=notices.reason(page.body) or layout.WALKTHROUGH)
    obeys_a_command = any(ACTIONS.match(markup.label(fold)) for fold in page.tree.find_all("details"))
    if obeys_a_command and RECEIPT.fullmatch(prose.tidy(page.text)):
        return Content(ignored=layout.ACKNOWLEDGEMENT)
    return None


def _is_walkthrough(page: Page) -> bool:
    marked = re.search(r"auto-generated comment: [\w ]{1,40} by coderabbit|walkthrough_start", page.notes)
    return bool(marked) or page.opens_with(opening(r"walkthrough\b"))


def _section_name(fold: Tag) -> str:
    counted = COUNTED.fullmatch(markup.label(fold))
    return counted["name"] if counted and SECTION.fullmatch(counted["name"]) else ""


def _entries(page: Page, section: Tag) -> Iterator[Stated]:
    for fold in section.find_all("details"):
        if fold.find_parent("details") is not section:
            continue
        if _place_in_label(fold):
            yield _placed_entry(page, fold)
            continue
        counted = COUNTED.fullmatch(markup.label(fold))
        name = counted["name"] if counted else ""
        path = name if name in page.files.paths else re.sub(r"-\d+-\d+$", "", name)
        for entry, text in prose.entries(page.inside(fold), ENTRY):
            yield page.files.spot(entry["path"] or path, entry).of(_claim(text))


def _place_in_label(fold: Tag) -> re.Match[str] | None:
    """A fold that holds one entry ends its label with the place."""
    label = markup.summary(fold)
    spans = label.find_all("code") if label else []
    return PLACE.fullmatch(markup.words(spans[-1])) if spans else None


def _placed_entry(page: Page, fold: Tag) -> Stated:
    place = _place_in_label(fold)
    assert place
    text = page.inside(fold).lstrip()
    repeated = ENTRY.match(text)
    return page.files.spot(place["path"], place).of(_claim(text[repeated.end() :] if repeated else text))


def _claim(text: str) -> Stated:
    header = HEADER.match(text := text.lstrip())
    fields = [re.sub(r"^[\W_]+", "", each).rstrip("_* ") for each in re.split("[|·]", header[0])] if header else []
    said = text[header.end() :] if header else text
    verified = prose.without(said, UNVERIFIED)
    kinds = [code.unmask(each) for each in fields if each not in SEVERITIES]
    return claims.stated(
        verified,
        changes=("suggestion", "diff"),
        severity=next((each for each in fields if each in SEVERITIES), ""),
        category=kinds[0] if kinds else "Unverified finding" if verified != said else "",
    )


def _is_marked(claim: Stated) -> bool:
    """`Additional comments` is mostly praise. Without a label or a change, only a reader can tell."""
    return bool(claim.severity or claim.category or claim.suggestion)


def _with_place(claim: Stated) -> str:
    return f"`{claim.path}:{claim.line}`: {claim.text}"


LAYOUT = Layout(
    thread=thread,
    summary=summary,
    folds=r"analysis chain|tools$|learnings? (?:added|used)|(?:recent )?review (?:details|info)|additional context used"
    r"|actions? performed|autofix|fix all|commits$|files (?:selected|ignored|skipped)|run configuration|tips$|share$",
    lines=r"source: [^\n]{1,80}_$|(?:duplicate_comment|approve_code_changes)\]"
    r"|x?\W{0,8}fix (?:all |coderabbit )?comments|review thread resolved|you are interacting with an ai",
    spans=r"(?s)<!-- This is an auto-generated comment: tweet message.{0,3000}?<!-- end of [^<>]*-->",
    acknowledgement=r"<!-- <review_comment_(?:addressed|withdrawn)> -->",
)
