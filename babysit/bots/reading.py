"""From a comment's body to the claims in it."""

from typing import Literal

from babysit.bots.known import Bot
from babysit.bots.values import Content, Stated

Place = Literal["thread", "reply", "review", "conversation"]


def read(body: str, bot: Bot | None, place: Place, paths: tuple[str, ...] = ()) -> Content:
    """`bot` is None for a person or an unknown bot. `paths` are the pull request's changed files."""
    if not body.strip():
        return Content(ignored="It has no text.")
    if bot and place == "reply":
        return Content(ignored="A bot's acknowledgement.")
    return Content(claims=(Stated(text=body.strip(), whole=place != "thread"),))
