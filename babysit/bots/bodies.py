"""From a comment's body to the claims in it."""

import logging
import re
from dataclasses import replace
from typing import Literal

from babysit.bots import (
    bugbot,
    claims,
    claude,
    code,
    coderabbit,
    codex,
    copilot,
    devin,
    gemini,
    greptile,
    layout,
    notices,
    others,
    prose,
    qodo,
    remarks,
    sourcery,
)
from babysit.bots.known import Bot
from babysit.bots.layout import Layout, Page
from babysit.bots.places import Files
from babysit.bots.values import Content, Stated

Place = Literal["thread", "reply", "review", "conversation"]

PLAIN = Layout()
LAYOUTS = {
    "CodeRabbit": coderabbit.LAYOUT,
    "Codex": codex.LAYOUT,
    "Cursor Bugbot": bugbot.LAYOUT,
    "Copilot": copilot.LAYOUT,
    "Gemini": gemini.LAYOUT,
    "Greptile": greptile.LAYOUT,
    "Claude": claude.LAYOUT,
    "Qodo": qodo.LAYOUT,
    "Sourcery": sourcery.LAYOUT,
    "Devin": devin.LAYOUT,
    **others.LAYOUTS,
}
LONGEST_NOTICE = 400  # characters of prose; a longer body may be a review that only opens like a notice
HAS_PROMPT = re.compile(rf"(?i)<summary>.{{0,30}}(?:{layout.AGENT_PROMPT})")

log = logging.getLogger(__name__)


def read(body: str, bot: Bot | None, place: Place, paths: tuple[str, ...] = ()) -> Content:
    """`bot` is None for a person or an unknown bot. `paths` are the pull request's changed files."""
    body = body.replace("\r\n", "\n").replace("\r", "\n")
    if not body.strip():
        return Content(ignored="It has no text.")
    if reason := remarks.pleasantry(body):
        return Content(ignored=reason)
    page = Page(body, Files(paths), LAYOUTS.get(bot.name, PLAIN) if bot else PLAIN)
    try:
        content = _from_bot(page, place) if bot else _from_person(page, place)
        if content and (content.ignored or (content.claims and all(claim.text for claim in content.claims))):
            return content
        return _kept_whole(page)
    except Exception:  # No fault in a parser may lose a claim.
        log.debug("A comment could not be parsed, and is kept whole.", exc_info=True)
        return Content(claims=(Stated(text=body.strip(), whole=True),))


def _from_person(page: Page, place: Place) -> Content:
    """People's words are left as written. A prompt for agents gives away a bot that Babysit does not know."""
    text = prose.tidy(page.text) if HAS_PROMPT.search(page.body) else code.mask(page.body)
    if place in ("review", "conversation"):
        return Content(claims=(Stated(text=code.unmask(text).strip(), whole=True),))
    text, suggestions = code.take(text, ("suggestion",))
    said = code.unmask(text).strip() or claims.ONLY_A_SUGGESTION
    return Content(claims=(Stated(text=said, suggestion="\n\n".join(suggestions)),))


def _from_bot(page: Page, place: Place) -> Content | None:
    if place == "thread":
        return Content(claims=tuple(page.layout.thread(page)))
    if place != "reply":
        notice, content = _notice(page), page.layout.summary(page)
        return notice if notice and not (content and content.claims) else content
    if (notice := _notice(page)) and not remarks.OBJECTS.search(page.text):
        return notice
    if remarks.acknowledges(page.text):
        return Content(ignored=layout.ACKNOWLEDGEMENT)
    return Content(claims=tuple(page.layout.thread(page)))


def _notice(page: Page) -> Content | None:
    reason = notices.reason(page.body)
    if not reason or page.points_at_code():
        return None
    said = re.sub(r"https?://\S+", "", prose.tidy(page.text))
    return Content(ignored=reason) if len(said) <= LONGEST_NOTICE else None


def _kept_whole(page: Page) -> Content:
    # Parsed afresh, as a reader may have taken the tree apart. If all of it looks like boilerplate, less is dropped.
    for each in (page.layout, PLAIN):
        if (claim := claims.whole(replace(page, layout=each).text)).text:
            return Content(claims=(claim,))
    return Content(claims=(Stated(text=page.body.strip(), whole=True),))
