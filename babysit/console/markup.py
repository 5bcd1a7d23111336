"""Untrusted text as HTML. All that is marked safe in the console is made here."""

import re
from collections.abc import Iterator

import nh3
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.token import Token, is_token_subtype
from pygments.util import ClassNotFound

from babysit.text import ANSI, lines

TAGS = {
    *("a", "b", "blockquote", "br", "code", "del", "details", "em", "h1", "h2", "h3", "h4", "h5", "h6", "hr"),
    *("i", "kbd", "li", "ol", "p", "pre", "s", "strong", "sub", "summary", "sup", "table", "tbody", "td"),
    *("th", "thead", "tr", "ul"),
}
SYNTAX = (
    (Token.Comment, "comment"),
    (Token.String, "string"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.Number, "constant"),
    (Token.Name.Builtin, "constant"),
    (Token.Name.Function, "name"),
    (Token.Name.Class, "name"),
)
COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
MOST_HIGHLIGHTED = 50_000  # characters; some lexers are slow on hostile input

_markdown = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
_markdown.add_render_rule("image", lambda _, tokens, index, *rest: escape(tokens[index].content))
_briefs = MarkdownIt("zero").enable(["heading", "list", "fence", "backticks"])


def markdown(text: str) -> SafeString:
    return _sanitised(_markdown.render(text))


def brief(text: str) -> SafeString:
    """Only its outline, so that a person sees every character that an agent would."""
    return _sanitised(_briefs.render(text))


def _sanitised(html: str) -> SafeString:
    """No image, no attribute but a link's address, and no link into the console itself."""
    html = nh3.clean(
        html,
        tags=TAGS,
        attributes={"a": {"href"}},
        attribute_filter=lambda tag, name, value: value if name == "href" and re.match("https?://", value) else None,
        link_rel="noopener noreferrer nofollow",
    )
    return mark_safe(html)


def ticks(text: str) -> SafeString:
    """Plain text in which `this` is code."""
    return mark_safe(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text)))


def code_lines(source: str, path: str) -> list[SafeString]:
    try:
        lexer = get_lexer_for_filename(path if len(source) < MOST_HIGHLIGHTED else "", stripnl=False)
    except ClassNotFound:
        lexer = TextLexer(stripnl=False)
    rows = [""]
    for token, value in lexer.get_tokens(source):
        kind = next((name for family, name in SYNTAX if is_token_subtype(token, family)), "")
        first, *more = (_span(kind, part) for part in value.split("\n"))
        rows[-1] += first
        rows += more
    return [mark_safe(row) for row in rows[:-1]]


def log_lines(output: str) -> Iterator[SafeString]:
    """Terminal output with its colours, and no other escape."""
    colour = ""
    bold = False
    for line in lines(output):
        html = ""
        position = 0
        for found in ANSI.finditer(line):
            html += _span(f"{colour} {'bold' * bold}".strip(), line[position : found.start()])
            position = found.end()
            if found[0].endswith("m"):
                colour, bold = _styled(found[0][2:-1], colour, bold)
        yield mark_safe(html + _span(f"{colour} {'bold' * bold}".strip(), line[position:]))


def _styled(codes: str, colour: str, bold: bool) -> tuple[str, bool]:
    for code in re.sub(r"\b[34]8;(5;\d+|2(;\d+){3})", "39", codes).split(";"):
        if code in ("", "0", "00"):
            colour = ""
            bold = False
        elif code in ("1", "01", "22"):
            bold = code != "22"
        elif re.fullmatch("[39][0-79]", code):
            colour = "" if code[1] == "9" else f"ansi-{COLOURS[int(code[1])]}"
    return colour, bold


def _span(kind: str, text: str) -> str:
    return format_html('<span class="{}">{}</span>', kind, text) if kind and text else escape(text)
