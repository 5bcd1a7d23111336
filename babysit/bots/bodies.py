"""From a comment's body to the claims in it. Only structure is read: what needs understanding is kept whole."""

import logging
import re
from dataclasses import replace
from typing import Literal

from babysit.bots import (
    analysers,
    bugbot,
    claims,
    claude,
    code,
    coderabbit,
    codex,
    commands,
    copilot,
    devin,
    gemini,
    greptile,
    kilo,
    layout,
    notices,
    others,
    prose,
    qodo,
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
    "Kilo": kilo.LAYOUT,
    **others.LAYOUTS,
    **analysers.LAYOUTS,
}
LONGEST_NOTICE = 400  # characters of prose; a longer body may be a review that only opens like a notice
LONGEST_ASIDE = 20  # characters; a thread that opens with so few may state no problem
COMMAND = "A command for a bot."
COMMIT = r"\W{0,2}[0-9a-f]{7,40}(?:\W{1,4}https?://[!-~]++)?"  # with its link
FIXED_IN = re.compile(rf"(?i)\W{{0,8}}(?:addressed|resolved) in (?:commits? )?{COMMIT}(?:\W? to {COMMIT})?\W*+")

log = logging.getLogger(__name__)


def read(body: str, bot: Bot | None, place: Place, paths: tuple[str, ...] = ()) -> Content:
    """`bot` is None for a person or an unknown bot. `paths` are the pull request's changed files."""
    body = body.replace("\r\n", "\n").replace("\r", "\n")
    if not body.strip():
        return Content(ignored="It has no text.")
    if commands.is_all(body):
        return Content(ignored=COMMAND)
    page = Page(body, Files(paths), LAYOUTS.get(bot.name, PLAIN) if bot else PLAIN)
    try:
        content = _from_bot(page, bot, place) if bot else _from_person(page, place)
        if content and (content.ignored or (content.claims and all(claim.text for claim in content.claims))):
            return content
        return _kept_whole(page)
    except Exception:  # No fault in a parser may lose a claim.
        log.debug("A comment could not be parsed, and is kept whole.", exc_info=True)
        return Content(claims=(Stated(text=body.strip(), whole=True),))


def _from_person(page: Page, place: Place) -> Content:
    """People's words are left as written. A prompt for agents gives away a bot that Babysit does not know."""
    text = prose.tidy(page.text) if code.PROMPT_LABEL.search(page.body) else code.mask(page.body)
    if place in ("review", "conversation"):
        return Content(claims=(Stated(text=code.unmask(text).strip(), whole=True),))
    claim = _as_written(text)
    is_aside = len(claim.text) <= LONGEST_ASIDE and not claim.suggestion and "`" not in claim.text
    return Content(claims=(replace(claim, whole=place == "reply" or is_aside),))


def _as_written(text: str) -> Stated:
    text, suggestions = code.take(text, ("suggestion",))
    said = code.unmask(text).strip() or (claims.ONLY_A_SUGGESTION if suggestions else "")
    return Stated(text=said, suggestion="\n\n".join(suggestions))


def _from_bot(page: Page, bot: Bot, place: Place) -> Content | None:
    if place == "thread":
        return Content(claims=tuple(page.layout.thread(page)))
    if place == "reply":
        return _reply(page)
    if page.layout is PLAIN:  # nothing is known of how a declared bot words its notices
        return None
    notice = _notice(page, bot)
    content = page.layout.summary(page)
    return notice if notice and not (content and content.claims) else content


def _reply(page: Page) -> Content:
    own_lines = "\n".join(line for line in code.mask(page.body).split("\n") if not line.startswith(">"))
    marker = page.layout.acknowledgement
    said = prose.tidy(claims.BADGES.sub(r"\1 ", page.text))
    if (marker and re.search(marker, own_lines)) or FIXED_IN.fullmatch(said):
        return Content(ignored=layout.ACKNOWLEDGEMENT)
    return Content(claims=(replace(_as_written(said), whole=True),))


def _notice(page: Page, bot: Bot) -> Content | None:
    reason = notices.reason(page.body, bot)
    if not reason or page.points_at_code():
        return None
    said = re.sub(r"https?://\S+", "", prose.tidy(page.text))
    is_all_of_it = len(said) <= LONGEST_NOTICE or notices.own_reason(page.body, bot)
    return Content(ignored=reason) if is_all_of_it else None


def _kept_whole(page: Page) -> Content:
    # Parsed afresh, as a reader may have taken the tree apart. If all of it looks like boilerplate, less is dropped.
    for each in (page.layout, PLAIN):
        if (claim := claims.whole(replace(page, layout=each).text)).text:
            return Content(claims=(claim,))
    return Content(claims=(Stated(text=page.body.strip(), whole=True),))
