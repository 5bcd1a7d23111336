"""From a piece of masked Markdown to a claim, by the conventions that the bots share."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from babysit.bots import code, prose
from babysit.bots.code import BADGE
from babysit.bots.values import Stated

ONLY_A_SUGGESTION = "Make the suggested change."
BADGES = re.compile(f"{BADGE}([^{BADGE}]*){BADGE} *")
PRIORITY = re.compile(r"(\*\*)?\[?(?P<level>P[0-4])[\]:](?(1)\*\*) +")
ADDRESSED = re.compile(
    r"(?i)(?:✅[ *_]*(?:addressed|confirmed as addressed|resolved|fixed)\b"
    r"|[*_]{0,2}(?:addressed|resolved) in (?:commits? )?[\[`]{0,2}[0-9a-f]{7,40}\b)"
)
LEAD_IN = re.compile(r"(?i)apply (?:this|these|the following) (?:diff|change|patch|fix)\w*\b[^.]*:$")
TITLE = re.compile(r"#{1,6} +(.+)|\*\*((?:(?!\*\*).)+)\*\*$|\*\*((?:(?!\*\*).)+[.!?])\*\* ")
BOLD_LEAD = re.compile(r"\*\*((?:(?!\*\*).){1,200})\*\*")
SEVERAL = re.compile(r"(?i)\b(?:issues|problems|bugs|concerns)\b")
REMEDIES = re.compile(r"(?i)\b(?:to (?:fix|address|resolve)|options|steps|approaches|ways)\b")


def stated(text: str, *, changes: Collection[str] = ("suggestion",), severity: str = "", category: str = "") -> Stated:
    """`changes` are the languages of the fences that hold a suggested change."""
    text, suggestions = code.take(text, changes)
    unmarked = prose.without(text, ADDRESSED)
    badge = BADGES.search(text)
    said = prose.tidy(BADGES.sub("", prose.without(unmarked, LEAD_IN) if suggestions else unmarked))
    if priority := PRIORITY.match(said):
        said, severity = said[priority.end() :], severity or priority["level"]
    title = TITLE.match(said.partition("\n")[0][:400])
    return Stated(
        text=code.unmask(said) or (ONLY_A_SUGGESTION if suggestions else ""),
        title=prose.plain(title[1] or title[2] or title[3]).removesuffix(".") if title else "",
        severity=severity or (badge[1] if badge else ""),
        category=category,
        suggestion="\n\n".join(dict.fromkeys(suggestions)),
        addressed=unmarked != text,
    )


def whole(text: str) -> Stated:
    # Badges stay as words, since each may belong to a different problem.
    return replace(stated(BADGES.sub(r"\1 ", text)), title="", severity="", addressed=False, whole=True)


def several(text: str) -> Sequence[Stated]:
    """A claim for each item where a comment announces problems and lists them under bold names; otherwise one."""
    single, blocks = stated(text), prose.blocks(BADGES.sub("", prose.without(text, ADDRESSED)))
    first = next((at for at, block in enumerate(blocks) if block.is_item), len(blocks))
    last = next((at for at in range(first, len(blocks)) if not blocks[at].is_item), len(blocks))
    items = [prose.unbulleted(block.text) for block in blocks[first:last]]
    names = [name[1] for item in items if (name := BOLD_LEAD.match(item))]
    lead = blocks[first - 1].text if first else ""
    if len(names) < max(len(items), 2) or not SEVERAL.search(lead) or REMEDIES.search(lead):
        return [single]
    # What surrounds the list is said once, so that the claims don't look alike.
    items[0] += "\n".join(["", *(block.text for block in blocks[:first] if block.kind != "heading")])
    items[-1] += "\n".join(["", *(block.text for block in blocks[last:])])
    return [
        replace(single, text=stated(item).text, title=prose.plain(name).rstrip(".:"))
        for item, name in zip(items, names, strict=True)
    ]
