"""Commands that people address to a known bot."""

import itertools
import re
from collections.abc import Iterator

from babysit.bots import code, known

HANDLES = "|".join(sorted({"codex", "greptile", "greptileai", *(login for bot in known.BOTS for login in bot.logins)}))
VERBS = (
    r"(?:(?:full |security |re-?)?review(?: (?:this|again|it))?(?: pr)?|summary|pause|resume|resolve|approve|help"
    r"|ignore|dismiss|guide|title|configuration|run|generate (?:docstrings|unit tests|sequence diagram))"
)
COMMAND = re.compile(
    rf"(?i)(?:@(?:{HANDLES})(?:\[bot\])?,?|/gemini|bugbot|cursor) (?:please )?{VERBS}(?:,? please)?|@(?:{HANDLES})"
    r"|/(?:agentic_)?(?:review|improve|describe|compliance|help)(?: --?\S+)*"
)
REQUESTS = {command: bot for bot in known.BOTS for command in (bot.review_command, *bot.other_commands) if command}
REQUEST = re.compile(rf"(?ai)(?:{'|'.join(map(re.escape, REQUESTS))})(?![\w/-])")
SENTENCE_END = re.compile(r"(?<=[.!?]) +|(?<=[\u3002\uff01\uff1f]) *(?=\S)")
COMMIT = re.compile(r"`[0-9a-f]{7,40}`")
ALSO_PROSE = ("/review", "cursor review")  # as in "/review gives a 500"
LONGEST_REQUEST = 160  # characters


def is_all(body: str) -> bool:
    """Whether a comment holds nothing but commands."""
    sentences = [sentence for sentence in _sentences(body) if sentence]
    return bool(sentences) and all(_is_command(sentence) for sentence in sentences)


def asked_to_review(body: str) -> Iterator[known.Bot]:
    """A request begins a sentence. Anywhere else it is only mentioned."""
    for before, sentence in itertools.pairwise(["", *_sentences(body)]):
        request = REQUEST.match(sentence)
        runs_on = before[-1:].isalnum() and not _is_command(before)
        if request and not runs_on:
            yield REQUESTS[request[0].lower()]


def _sentences(body: str) -> Iterator[str]:
    """None spans two lines, and a blank line gives an empty one. What is quoted stays in one piece."""
    for line in code.HTML_COMMENT.sub("", code.mask(body)).split("\n"):
        said = " ".join(line.split())
        is_quoted = said.startswith(">") or code.is_fence(said)
        yield from [said] if is_quoted else SENTENCE_END.split(said)


def _is_command(sentence: str) -> bool:
    """The rest of a request's sentence is for the bot too, unless it names code and so may state a problem."""
    if COMMAND.fullmatch(sentence.rstrip(".!")):
        return True
    names_code = "`" in COMMIT.sub("", sentence)
    may_be_prose = sentence[0].isupper() or sentence.startswith(ALSO_PROSE)
    return bool(REQUEST.match(sentence)) and len(sentence) <= LONGEST_REQUEST and not names_code and not may_be_prose
